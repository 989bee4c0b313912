//! Works out a table's layout from its first lines.

use itertools::Itertools;

use super::fields::{Decimal, Fields, Splitter};
use crate::io::columns::Name;

/// In order of preference: a file with semicolons has commas in its numbers, and any file may have spaces.
const DELIMITERS: [u8; 4] = *b"\t;, ";

/// A header shows itself within this many fields.
const MOST_HEADINGS: usize = 8;

#[derive(Debug)]
pub(super) struct Layout {
    pub(super) delimiter: u8,
    pub(super) decimal: Decimal,
    /// With an empty first name where R left the row names without one.
    pub(super) header: Option<Vec<String>>,
    /// The place in the sample of the first row of data.
    pub(super) start: usize,
    /// The sample's rows of data.
    pub(super) rows: Vec<Fields>,
    pub(super) width: usize,
    /// The header as it was written, or no fields.
    pub(super) heading: Fields,
}

impl Layout {
    /// `sample` holds lines that are not blank. Comments are among them, since a header may be written as one.
    pub(super) fn of(sample: &[&str], given: Option<u8>, has_header: Option<bool>) -> Self {
        let uncommented = sample.iter().copied().filter(|line| !is_comment(line)).collect_vec();
        let delimiter = given.unwrap_or_else(|| delimiter(if uncommented.is_empty() { sample } else { &uncommented }));
        let rows = split_all(sample, delimiter);
        let content =
            (0..sample.len()).filter(|&line| !is_comment(sample[line]) && rows[line].filled() > 0).collect_vec();
        let body = content[content.len() / 2..].iter().map(|&line| &rows[line]).collect_vec();

        let cells = content.iter().flat_map(|&line| rows[line].iter().skip(1));
        let decimal = match (cells.clone().any(Decimal::shows_comma), delimiter) {
            (true, _) => Decimal::Comma,
            (false, b';') => Decimal::Either,
            _ => Decimal::Point,
        };
        let shape = Shape::of(&body);
        let (header_line, start) = shape.find_start(&rows, &content);
        let is_commented_header = |&line: &usize| is_comment(sample[line]) && shape.is_commented_header(&rows[line]);
        let (header_line, start) = match (has_header, header_line) {
            (Some(false), _) => (None, header_line.unwrap_or(start)),
            (_, Some(_)) => (header_line, start),
            (_, None) => match start.checked_sub(1).filter(is_commented_header) {
                None if has_header == Some(true) && start < rows.len() => (Some(start), start + 1),
                commented => (commented, start),
            },
        };

        let heading = header_line.map(|line| rows[line].clone()).unwrap_or_default();
        let data = content.iter().filter(|&&line| line >= start).map(|&line| &rows[line]);
        let data = data.filter(|row| !row.iter().eq(heading.iter())).collect_vec();
        let header = header_line.map(|_| names(&heading, &data));
        let width = header.as_ref().map_or(data.first().map_or(0, |row| row.filled()), Vec::len);
        Self { delimiter, decimal, start, rows: data.into_iter().cloned().collect(), width, header, heading }
    }
}

/// The first delimiter that splits all lines alike, or else most lines, outside quotes. A space before a bracket, as in `LCK (3932)`, splits nothing.
fn delimiter(sample: &[&str]) -> u8 {
    let unquoted = sample.iter().map(|line| line.split('"').step_by(2).join("_").replace(" (", "(")).collect_vec();
    let splits_most = |&delimiter: &u8| {
        let rows = split_all(&unquoted.iter().map(String::as_str).collect_vec(), delimiter);
        let split = rows.iter().filter(|row| row.len() > 1).count();
        2 * split > rows.len()
            || (delimiter != b' ' && rows.last().is_some_and(|row| row.len() > 1) && 3 * split >= rows.len())
    };
    let splits_evenly = |&delimiter: &u8| {
        let mut counts = unquoted.iter().map(|line| line.matches(char::from(delimiter)).count());
        delimiter != b' ' && counts.all_equal_value().is_ok_and(|count| count > 0)
    };
    let is_tabbed = splits_most(&b'\t').then_some(b'\t');
    is_tabbed
        .or(DELIMITERS.into_iter().find(splits_evenly))
        .or(DELIMITERS.into_iter().find(splits_most))
        .unwrap_or(b'\t')
}

/// A spreadsheet quotes a comment that has a comma, but one quoted word is a name.
#[inline]
pub(super) fn is_comment(line: &str) -> bool {
    match line.as_bytes().trim_ascii_start() {
        [b'"', b'#', rest @ ..] => rest.iter().take_while(|&&byte| byte != b'"').any(u8::is_ascii_whitespace),
        bytes => bytes.first() == Some(&b'#'),
    }
}

fn split_all(sample: &[&str], delimiter: u8) -> Vec<Fields> {
    let mut splitter = Splitter::new(delimiter);
    let split = |line: &&str| {
        let mut fields = Fields::default();
        // An open quote is reported, with its line, when the row is read.
        _ = splitter.split(line, &mut fields).or_else(|_| splitter.split(&line.replace('"', ""), &mut fields));
        fields
    };
    sample.iter().map(split).collect()
}

/// What the rows of data look like.
struct Shape {
    width: usize,
    /// The first column that holds anything.
    first: usize,
    numeric_columns: Vec<usize>,
}

impl Shape {
    fn of(body: &[&Fields]) -> Self {
        let counts = body.iter().map(|row| row.len()).counts();
        let width = counts.into_iter().max_by_key(|&(width, count)| (count, width)).map_or(0, |(width, _)| width);
        let is_numeric = |&column: &usize| {
            let filled = body.iter().map(|row| row.get(column)).filter(|field| !field.is_empty());
            2 * filled.clone().filter(|field| is_number(field)).count() > filled.count()
        };
        let first = (0..width).find(|&column| body.iter().any(|row| !row.get(column).is_empty())).unwrap_or(0);
        Self { width, first, numeric_columns: (0..width).filter(is_numeric).collect() }
    }

    /// The line of the header, if there is one, and of the first row of data. What comes before them is a title.
    fn find_start(&self, rows: &[Fields], content: &[usize]) -> (Option<usize>, usize) {
        let Some(&first) = content.first() else { return (None, rows.len()) };
        let headings = |&line: &usize| self.headings(&rows[line], &rows[line + 1..]);
        let data = content.iter().position(|line| self.is_data(&rows[*line]) && headings(line) == 0);
        let (data, before) = (data.unwrap_or(content.len()), &content[..data.unwrap_or(content.len())]);
        // Without numbers to go by, a title of several words can pass for data, so a header may come a little later.
        let titles = content[data..].iter().take(2).take_while(|&&line| rows[line].iter().any(|it| it.contains(' ')));
        let candidates = if self.numeric_columns.is_empty() {
            &content[..content.len().min(data + titles.count() + 1)]
        } else {
            before
        };
        let named = candidates.iter().rev().max_by_key(|line| headings(line)).filter(|line| headings(line) > 0);
        let fits = |&&line: &&usize| {
            rows[line].filled() > 1 || rows[line].len() + 1 == self.width && !self.numeric_columns.is_empty()
        };
        let unnamed = before.last().filter(fits).filter(|&&line| rows[line].len().abs_diff(self.width) <= 1);
        match named.or(unnamed) {
            Some(&header) => (Some(header), header + 1),
            // Only a lone field is surely a title. Any other row is read, and refused if it does not fit.
            None => (
                None,
                before.iter().find(|&&line| rows[line].filled() > 1).or(content.get(data)).map_or(first, |&line| line),
            ),
        }
    }

    fn is_data(&self, row: &Fields) -> bool {
        let has_numbers = self.numeric_columns.iter().any(|&column| is_number(row.get(column)));
        match self.width {
            1 => !row.get(0).replace(" (", "(").contains(char::is_whitespace),
            width if self.numeric_columns.is_empty() => {
                row.len() == width && row.filled() > 1 && !row.get(self.first).is_empty()
            }
            width => {
                row.len() == width
                    && has_numbers
                    && !row.get(self.first).is_empty()
                    && (row.filled() > 1 || is_number(row.get(0)))
            }
        }
    }

    /// How many of a row's fields read as a header's. A name that comes again in a `later` row is a value.
    fn headings(&self, row: &Fields, later: &[Fields]) -> usize {
        if row.len().abs_diff(self.width) > 1 || self.width == 2 && row.len() != 2 {
            return 0;
        }
        let has_numbers = self.numeric_columns.iter().any(|&column| is_number(row.get(column)));
        let fields = row
            .iter()
            .filter(|field| !field.is_empty())
            .take(if has_numbers { 1 } else { MOST_HEADINGS })
            .collect_vec();
        let names = fields.iter().map(|field| Name::new(field)).collect_vec();
        let others = later.iter().filter(|other| !other.iter().eq(row.iter()));
        let recurs = |at: usize| others.clone().any(|it| it.iter().take(MOST_HEADINGS).contains(&fields[at]));
        // ID1 and ID2 are human genes, and R heads a bare vector with x.
        let is_end = |at: usize| names.iter().any(|other| names[at].pairs_with(other).is_some()) && fields[at] != "ID1";
        let is_heading = |at: usize| names[at].is_heading() || is_end(at) || self.width == 1 && fields[at] == "x";
        let (headings, values): (Vec<_>, Vec<_>) = (0..fields.len()).partition(|&at| is_heading(at));
        let is_header =
            !headings.is_empty() && (self.width == 1 || row.filled() > 1) && !values.into_iter().any(recurs);
        if is_header { headings.into_iter().filter(|&at| !recurs(at)).count() } else { 0 }
    }

    fn is_commented_header(&self, row: &Fields) -> bool {
        row.len() == self.width && row.filled() > 1 && (row.get(0) != "#" || !row.text.starts_with("# "))
    }
}

/// A number or a missing value, but not an empty field.
fn is_number(field: &str) -> bool {
    !field.is_empty() && Decimal::Either.parse(field).is_some()
}

fn names(header: &Fields, data: &[&Fields]) -> Vec<String> {
    let mut names = header.iter().map(String::from).collect_vec();
    if let Some(first) = names.first_mut() {
        *first = first.trim_start_matches('#').trim_start().into();
    }
    let is_short = !data.is_empty() && 2 * data.iter().filter(|row| row.len() > names.len()).count() > data.len();
    if is_short && data.iter().any(|row| row.filled() == names.len() + 1) && !header.get(0).is_empty() {
        names.insert(0, String::new());
    }
    names
}
