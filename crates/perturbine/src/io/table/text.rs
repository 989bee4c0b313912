//! The rows of a file.

use itertools::Itertools;
use perturbine_runtime::Job;

use super::batch::Batch;
use super::fields::{Borrowed, Fields, Splitter};
use super::layout::{Layout, is_comment};
use super::lines::Lines;
use super::{Refusal, Row, SAMPLE_ROWS};
use crate::Error;
use crate::io::Source;
use crate::io::columns::Name;

/// Fewer lines are sampled if they are very long.
const SAMPLE_BYTES: usize = 1 << 20;

pub(super) struct Text {
    lines: Lines,
    /// The first lines, with their numbers. The rows begin at the layout's start.
    sampled: Vec<(usize, String)>,
    layout: Layout,
    /// Whether rows may differ in length.
    is_ragged: bool,
}

impl Text {
    pub(super) fn open(source: &Source) -> Result<Self, Error> {
        let options = &source.reader.options;
        let delimiter = options.separator.as_deref().map(|separator| match separator.as_bytes() {
            b"tab" | b"\\t" => Ok(b'\t'),
            b"space" => Ok(b' '),
            &[byte] => Ok(byte),
            _ => Err(source.error(None, format!("separator is {separator}; it must be one character, tab or space"))),
        });
        let mut lines =
            Lines::open(&source.path, options.sheet.as_deref()).map_err(|cause| source.error(None, cause))?;
        let sampled = sample(&mut lines).map_err(|cause| source.error(Some(lines.number), cause))?;
        let texts = sampled.iter().map(|(_, line)| line.as_str()).collect_vec();
        let layout = Layout::of(&texts, delimiter.transpose()?, options.header);
        Ok(Self { lines, sampled, layout, is_ragged: false })
    }

    pub(super) fn make_ragged(&mut self, keeps_delimiter: bool) {
        if self.sampled.iter().any(|(_, line)| !is_comment(line) && line.contains('\t')) {
            self.layout.delimiter = b'\t';
        } else if !keeps_delimiter {
            self.layout.delimiter = b' ';
        }
        (self.layout.start, self.layout.header, self.is_ragged) = (0, None, true);
        self.layout.heading = Fields::default();
    }

    /// Takes the first row for the header, unless it is plainly data.
    pub(super) fn require_header(&mut self) -> Result<(), &'static str> {
        let first = self.layout.rows.first().ok_or("the file has no rows")?;
        let is_value =
            |field: &str| self.layout.decimal.parse(field).is_some() && !field.parse().is_ok_and(|id: u64| id > 1);
        if first.iter().skip(1).all(is_value) && (first.filled() > 1 || !Name::new(first.get(0)).is_heading()) {
            return Err(
                "expected a header that names the columns; if this is one, or there is none, set the option header",
            );
        }
        let texts = self.sampled.iter().map(|(_, line)| line.as_str()).collect_vec();
        self.layout = Layout::of(&texts, Some(self.layout.delimiter), Some(true));
        Ok(())
    }

    pub(super) fn first_line(&self) -> Option<usize> {
        self.sampled.get(self.layout.start).map(|line| line.0)
    }

    pub(super) fn header(&self) -> Option<&[String]> {
        self.layout.header.as_deref()
    }

    pub(super) fn width(&self) -> usize {
        self.layout.width
    }

    pub(super) fn sample(&self) -> impl Iterator<Item = Row<'_>> {
        self.layout.rows.iter().map(|row| Row::Line {
            fields: Fields { text: &row.text, spans: &row.spans },
            decimal: self.layout.decimal,
            is_unterminated: false,
        })
    }

    pub(super) fn for_each(
        &mut self,
        job: Job,
        source: &Source,
        mut visit: impl FnMut(&Row) -> Result<(), Refusal> + Send,
    ) -> Result<(), Error> {
        let Self { lines, sampled, layout, is_ragged } = self;
        let (mut batch, mut next, mut splitter) = (Batch::default(), Batch::default(), Splitter::new(layout.delimiter));
        sampled[layout.start..].iter().for_each(|(number, line)| batch.push(*number, line, &mut splitter));
        let mut take = |fields: Borrowed, is_unterminated: bool| {
            // Files that were joined end to end repeat their header.
            if fields.get(0) == layout.heading.get(0) && fields.iter().eq(layout.heading.iter()) {
                return Ok(());
            }
            if !*is_ragged && (fields.filled() > layout.width || fields.len() < layout.width) {
                return Err(format!("expected {} columns, but found {}", layout.width, fields.len()).into());
            }
            visit(&Row::Line { fields, decimal: layout.decimal, is_unterminated })
        };
        loop {
            job.check()?;
            let unterminated = lines.unterminated;
            let take_all = || {
                batch.rows().try_for_each(|(number, fields)| {
                    take(fields, unterminated == Some(number)).map_err(|cause| source.error(Some(number), cause))
                })
            };
            let (taken, has_more) = rayon::join(take_all, || next.refill(lines, &mut splitter));
            taken?;
            match batch.fault {
                Some((number, cause)) => return Err(source.error(Some(number), cause)),
                None if has_more => std::mem::swap(&mut batch, &mut next),
                None => return Ok(()),
            }
        }
    }
}

/// The first lines that are not blank. Of a run of comments only the last is kept, since it may be the header.
fn sample(lines: &mut Lines) -> Result<Vec<(usize, String)>, String> {
    let (mut sample, mut bytes) = (Vec::<(usize, String)>::new(), 0);
    while sample.len() < SAMPLE_ROWS && (bytes < SAMPLE_BYTES || sample.len() < 6) {
        let Some(line) = lines.next()?.map(String::from) else { break };
        if line.chars().all(|c| c.is_whitespace() || ",;\"".contains(c)) {
            continue;
        }
        if is_comment(&line) && sample.last().is_some_and(|(_, last)| is_comment(last)) {
            sample.pop();
        }
        bytes += line.len();
        sample.push((lines.number, line));
    }
    Ok(sample)
}
