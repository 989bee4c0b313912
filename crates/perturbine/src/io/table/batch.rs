//! A run of lines, split into fields. One thread fills the next batch while another reads the last.

use super::fields::{Fields, Splitter};
use super::layout::is_comment;
use super::lines::Lines;

/// Enough to be worth handing over, and little enough to stay in cache.
const BATCH_BYTES: usize = 1 << 18;

#[derive(Default)]
pub(super) struct Batch {
    /// Each with its line's number. Those from `count` on are spare, and keep their buffers.
    rows: Vec<(usize, Fields)>,
    count: usize,
    /// The line's number, and the cause, if reading stopped at a fault.
    pub(super) fault: Option<(usize, String)>,
}

impl Batch {
    pub(super) fn rows(&self) -> &[(usize, Fields)] {
        &self.rows[..self.count]
    }

    /// Adds a line, unless it is blank or a comment, or an earlier one had a fault.
    pub(super) fn push(&mut self, number: usize, line: &str, splitter: &mut Splitter) {
        if is_comment(line) || self.fault.is_some() {
            return;
        }
        self.rows.resize_with(self.rows.len().max(self.count + 1), Default::default);
        let row = &mut self.rows[self.count];
        row.0 = number;
        match splitter.split(line, &mut row.1) {
            Ok(()) => self.count += usize::from(row.1.filled() > 0),
            Err(cause) => self.fault = Some((number, cause)),
        }
    }

    /// Replaces the rows by the next ones. Returns false if the file has no more lines.
    pub(super) fn refill(&mut self, lines: &mut Lines, splitter: &mut Splitter) -> bool {
        let mut bytes = 0;
        self.count = 0;
        while bytes < BATCH_BYTES && self.fault.is_none() {
            let number = lines.number + 1;
            match lines.next() {
                Ok(Some(line)) => {
                    bytes += line.len() + 1;
                    self.push(number, line, splitter);
                }
                Ok(None) => return bytes > 0,
                Err(cause) => self.fault = Some((number, cause)),
            }
        }
        true
    }
}
