//! Works out a table's layout from its first lines.

use itertools::Itertools;

use super::fields::{Decimal, Fields, Splitter};
use super::names::names_genes;

/// In order of preference: a file with semicolons has commas in its numbers, and any file may have spaces.
const DELIMITERS: [u8; 4] = *b"\t;, ";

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
    /// Whether the first column only numbers the rows.
    pub(super) numbered: bool,
}

impl Layout {
    /// `sample` holds lines that are not blank. Comments are among them, since a header may be written as one.
    pub(super) fn of(sample: &[&str]) -> Self {
        let uncommented = sample.iter().copied().filter(|line| !is_comment(line)).collect_vec();
        let delimiter = delimiter(if uncommented.is_empty() { sample } else { &uncommented });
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
        let header_line = header_line.or(start.checked_sub(1).filter(is_commented_header));

        let data = content.iter().filter(|&&line| line >= start).map(|&line| &rows[line]).collect_vec();
        let width = data.first().map_or(0, |row| row.filled());
        let header = header_line.map(|line| names(&rows[line], &data));
        let numbered = header.as_ref().is_some_and(|header| numbers_rows(header, &data));
        let rows = data.into_iter().cloned().collect();
        Self { delimiter, decimal, start, rows, width: header.as_ref().map_or(width, Vec::len), header, numbered }
    }

    /// For rows of any length, which have no header, unless the first row reads like one.
    pub(super) fn ragged(sample: &[&str]) -> Self {
        let content = sample.iter().copied().filter(|line| !is_comment(line)).collect_vec();
        let delimiter = if content.iter().any(|line| line.contains('\t')) { b'\t' } else { delimiter(&content) };
        let is_header = |row: &Fields| row.filled() == 3 && names_genes(row.get(0)) && names_genes(row.get(2));
        let start = split_all(&sample[..sample.len().min(1)], delimiter).iter().filter(|row| is_header(row)).count();
        Self { delimiter, decimal: Decimal::Point, header: None, start, rows: Vec::new(), width: 0, numbered: false }
    }
}

/// The first delimiter that splits most lines, outside quotes.
fn delimiter(sample: &[&str]) -> u8 {
    let unquoted = sample.iter().map(|line| line.split('"').step_by(2).join("_")).collect_vec();
    let splits_most = |&delimiter: &u8| {
        let rows = split_all(&unquoted.iter().map(String::as_str).collect_vec(), delimiter);
        let split = rows.iter().filter(|row| row.len() > 1).count();
        2 * split > rows.len()
            || (delimiter != b' ' && rows.last().is_some_and(|row| row.len() > 1) && 3 * split >= rows.len())
    };
    DELIMITERS.into_iter().find(splits_most).unwrap_or(b'\t')
}

pub(super) fn is_comment(line: &str) -> bool {
    line.chars().find(|&c| !c.is_whitespace() && c != '"') == Some('#')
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
        Self { width, numeric_columns: (0..width).filter(is_numeric).collect() }
    }

    /// The line of the header, if there is one, and of the first row of data. What comes before them is a title.
    fn find_start(&self, rows: &[Fields], content: &[usize]) -> (Option<usize>, usize) {
        let Some(&first) = content.first() else { return (None, rows.len()) };
        let data = content.iter().position(|&line| self.is_data(&rows[line])).unwrap_or(content.len());
        let before = &content[..data];
        // Without numbers to go by, a title can pass for data, so a header may come a little later.
        let candidates = if self.numeric_columns.is_empty() { &content[..content.len().min(data + 3)] } else { before };
        let named = candidates.iter().rev().find(|&&line| self.is_named_header(&rows[line]));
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
        let fits = match self.width {
            1 => !row.get(0).contains(char::is_whitespace),
            width if self.numeric_columns.is_empty() => {
                row.len() == width && row.filled() > 1 && !row.get(0).is_empty()
            }
            width => {
                row.len() == width
                    && has_numbers
                    && !row.get(0).is_empty()
                    && (row.filled() > 1 || is_number(row.get(0)))
            }
        };
        fits && !self.is_named_header(row)
    }

    fn is_named_header(&self, row: &Fields) -> bool {
        // `Gene1` alone may be a gene; so may `gene1` beside `gene7`.
        let is_label = |field: &str| names_genes(field) && !field.contains(|c: char| c.is_ascii_digit());
        // R numbers its columns V1 and V2, or X1 and X2. ID1 and ID2 are human genes.
        let stem = row.get(0).strip_suffix('1').filter(|&stem| Some(stem) == row.get(1).strip_suffix('2'));
        let is_pair = stem.is_some_and(|stem| matches!(stem, "V" | "X") || stem != "ID" && names_genes(stem));
        let is_pair = is_pair || row.iter().filter(|field| is_label(field)).count() > 1;
        let has_numbers = self.numeric_columns.iter().any(|&column| is_number(row.get(column)));
        let names_fit = match self.width {
            1 => is_label(row.get(0)) || row.get(0) == "x",
            _ => is_label(row.get(0)) && row.filled() > 1 || is_pair && !has_numbers,
        };
        names_fit && row.len().abs_diff(self.width) <= 1 && (self.width != 2 || row.len() == 2)
    }

    fn is_commented_header(&self, row: &Fields) -> bool {
        row.len() == self.width && row.filled() > 1 && row.get(0) != "#"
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

/// An unnamed first column of whole numbers may also hold Entrez identifiers, unless names follow it.
fn numbers_rows(header: &[String], data: &[&Fields]) -> bool {
    let is_unnamed = matches!(header.first().map(String::as_str), Some("" | "X" | "...1" | "Unnamed: 0"));
    let names_follow = header.get(1).is_some_and(|name| names_genes(name))
        || 2 * data.iter().filter(|row| Decimal::Either.parse(row.get(1)).is_none()).count() > data.len();
    is_unnamed && names_follow && data.iter().all(|row| row.get(0).parse::<u64>().is_ok())
}
