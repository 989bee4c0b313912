//! A run of lines, split into fields. One thread fills the next batch while another reads the last.

use std::ops::Range;

use super::fields::{Borrowed, Fields, Splitter};
use super::layout::is_comment;
use super::lines::Lines;

/// Enough to be worth handing over, and little enough to stay in cache.
const BATCH_BYTES: usize = 1 << 18;

/// All rows share their buffers, which the other thread then reads straight through. The alignment keeps two
/// batches off one cache line.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Batch {
    all: Fields,
    /// Each row's line number, and its places among the spans.
    rows: Vec<(usize, Range<usize>)>,
    /// The line's number, and the cause, if reading stopped at a fault.
    pub(super) fault: Option<(usize, String)>,
}

impl Batch {
    pub(super) fn rows(&self) -> impl Iterator<Item = (usize, Borrowed<'_>)> {
        let fields =
            |places: &Range<usize>| Fields { text: self.all.text.as_str(), spans: &self.all.spans[places.clone()] };
        self.rows.iter().map(move |(number, places)| (*number, fields(places)))
    }

    /// Adds a line, unless it is blank or a comment, or an earlier one had a fault.
    pub(super) fn push(&mut self, number: usize, line: &str, splitter: &mut Splitter) {
        if is_comment(line) || self.fault.is_some() {
            return;
        }
        let first = self.all.len();
        if let Err(cause) = splitter.split(line, &mut self.all) {
            self.fault = Some((number, cause));
        } else if self.all.spans[first..].iter().any(|span| !span.is_empty()) {
            self.rows.push((number, first..self.all.len()));
        }
    }

    /// Replaces the rows by the next ones. Returns false if the file has no more lines.
    pub(super) fn refill(&mut self, lines: &mut Lines, splitter: &mut Splitter) -> bool {
        let mut bytes = 0;
        self.rows.clear();
        self.all.text.clear();
        self.all.spans.clear();
        while bytes < BATCH_BYTES && self.fault.is_none() {
            let number = lines.upcoming();
            match lines.next() {
                Ok(Some(line)) => {
                    bytes += line.len() + 1;
                    self.push(number, &line, splitter);
                }
                Ok(None) => return bytes > 0,
                Err(cause) => self.fault = Some((number, cause)),
            }
        }
        true
    }
}
