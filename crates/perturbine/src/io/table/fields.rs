//! From a line to its fields, and from a field to a number.

use std::ops::Range;

use csv_core::ReadRecordResult;
use itertools::Itertools;

pub(super) const OPEN_QUOTE: &str = "a quote is opened but not closed";

/// The fields of one line, without their quotes and padding.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Fields<Text = String, Spans = Vec<Range<usize>>> {
    pub(super) text: Text,
    pub(super) spans: Spans,
}

/// Fields that lie in a batch.
pub(super) type Borrowed<'a> = Fields<&'a str, &'a [Range<usize>]>;

impl<Text: AsRef<str>, Spans: AsRef<[Range<usize>]>> Fields<Text, Spans> {
    pub(super) fn len(&self) -> usize {
        self.spans.as_ref().len()
    }

    /// The length without empty fields at the end.
    pub(super) fn filled(&self) -> usize {
        self.spans.as_ref().iter().rposition(|span| !span.is_empty()).map_or(0, |last| last + 1)
    }

    /// Empty past the end.
    #[inline]
    pub(super) fn get(&self, index: usize) -> &str {
        self.spans.as_ref().get(index).map_or("", |span| &self.text.as_ref()[span.clone()])
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.filled()).map(|index| self.get(index))
    }
}

impl Fields {
    #[inline(always)]
    fn push(&mut self, mut span: Range<usize>, keep_empty: bool) {
        let bytes = &self.text.as_bytes()[span.clone()];
        if !matches!(bytes, [first, ..] if first.is_ascii_graphic() && bytes[bytes.len() - 1].is_ascii_graphic()) {
            span = self.trimmed(span);
        }
        if keep_empty || !span.is_empty() {
            self.spans.push(span);
        }
    }

    #[cold]
    fn trimmed(&self, span: Range<usize>) -> Range<usize> {
        let padded = &self.text[span.clone()];
        let start = span.end - padded.trim_start().len();
        start..start + padded.trim().len()
    }
}

/// Splits lines at one delimiter. A run of spaces counts as one.
pub(super) struct Splitter {
    delimiter: u8,
    quotes: csv_core::Reader,
}

impl Splitter {
    pub(super) fn new(delimiter: u8) -> Self {
        Self { delimiter, quotes: csv_core::ReaderBuilder::new().delimiter(delimiter).build() }
    }

    /// Adds the line's fields to `fields`.
    #[inline]
    pub(super) fn split(&mut self, line: &str, fields: &mut Fields) -> Result<(), String> {
        if memchr::memchr(b'"', line.as_bytes()).is_some() {
            if self.split_quoted(line, fields).is_some() {
                return Ok(());
            }
            // Between tabs, which need no quoting, a stray quote is part of a name.
            if self.delimiter != b'\t' {
                return Err(OPEN_QUOTE.into());
            }
        }
        let (offset, mut start) = (fields.text.len(), 0);
        fields.text.push_str(line);
        for (end, byte) in line.bytes().enumerate() {
            if byte == self.delimiter {
                fields.push(offset + start..offset + end, self.delimiter != b' ');
                start = end + 1;
            }
        }
        fields.push(offset + start..offset + line.len(), self.delimiter != b' ');
        Ok(())
    }

    /// `None` if a quote is not closed.
    fn split_quoted(&mut self, line: &str, fields: &mut Fields) -> Option<()> {
        // The reader honours a quote only at the very start of a field, so padding before one must go.
        let delimiter = char::from(self.delimiter);
        let mut pieces =
            line.split(delimiter).map(|piece| Some(piece.trim_start()).filter(|p| p.starts_with('"')).unwrap_or(piece));
        let tight = pieces.join(delimiter.encode_utf8(&mut [0])) + "\n";
        let (mut bytes, mut ends) = (vec![0; tight.len()], vec![0; tight.matches(delimiter).count() + 2]);
        self.quotes.reset();
        let (ReadRecordResult::Record, _, written, count) =
            self.quotes.read_record(tight.as_bytes(), &mut bytes, &mut ends)
        else {
            return None;
        };
        let offset = fields.text.len();
        fields.text.push_str(str::from_utf8(&bytes[..written]).ok()?);
        for (&start, &end) in [0].iter().chain(&ends[..count]).tuple_windows() {
            fields.push(offset + start..offset + end, self.delimiter != b' ');
        }
        Some(())
    }
}

/// The character before a number's fraction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Decimal {
    Point,
    Comma,
    /// The start of a file with semicolons showed neither.
    Either,
}

impl Decimal {
    /// NaN stands for a missing value, and `None` for text that is no number.
    pub(super) fn parse(self, field: &str) -> Option<f64> {
        // Calls and scores are short whole numbers.
        if (1..=4).contains(&field.len()) && field.bytes().all(|byte| byte.is_ascii_digit()) {
            return Some(field.bytes().fold(0, |sum, digit| 10 * sum + u32::from(digit - b'0')).into());
        }
        // Among decimal commas, a point would separate thousands.
        if self == Self::Comma && field.contains('.') && !field.contains(['e', 'E']) {
            return None;
        }
        field.parse().ok().or_else(|| match field.to_ascii_lowercase().as_str() {
            "" | "na" | "n/a" | "#n/a" | "null" | "none" => Some(f64::NAN),
            "true" => Some(1.0),
            "false" => Some(0.0),
            _ if self == Self::Point => field.replace('−', "-").parse().ok(),
            _ => field.replace('−', "-").replace(',', ".").parse().ok(),
        })
    }

    /// Whether a field has a comma that can only be a decimal one, unlike that of `1,234`.
    pub(super) fn shows_comma(field: &str) -> bool {
        let could_be_thousands = |whole: &str, fraction: &str| {
            fraction.len() == 3 && whole.trim_start_matches('-').parse::<u16>().is_ok_and(|n| (1..1000).contains(&n))
        };
        field.split_once(',').is_some_and(|(whole, fraction)| !could_be_thousands(whole, fraction))
            && Self::Comma.parse(field).is_some()
    }
}
