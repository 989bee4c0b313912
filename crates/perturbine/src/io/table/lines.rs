//! From a file's bytes to its lines of text.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Refusal;
use super::bytes::{BUFFER_BYTES, damaged, unpacked};
use super::fields::OPEN_QUOTE;

/// The longest line that a file may have.
pub const MAX_LINE_BYTES: usize = 16 << 20;

const NOT_TEXT: &str = "this is not text; save the file as UTF-8 text or as xlsx";
/// Pathway Commons' extended SIF goes on with a table of its nodes.
const SECOND_TABLE: &[u8] = b"PARTICIPANT\tPARTICIPANT_TYPE";

/// One thread changes this at every line, so it shares no cache line with what another reads.
#[repr(align(128))]
pub(super) struct Lines {
    text: BufReader<Box<dyn Read + Send>>,
    line: Vec<u8>,
    after_carriage_return: bool,
    /// The number of the line last asked for, counted from 1.
    pub(super) number: usize,
    /// The line breaks within its quotes.
    breaks: usize,
    /// The number of the last line, once it is found to have no line break.
    pub(super) unterminated: Option<usize>,
}

impl Lines {
    pub(super) fn open(path: &Path, sheet: Option<&str>) -> Result<Self, Refusal> {
        let bytes = unpacked(path, sheet)?;
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        let text = BufReader::with_capacity(BUFFER_BYTES, Box::new(text) as _);
        Ok(Self { text, line: Vec::new(), after_carriage_return: false, number: 0, breaks: 0, unterminated: None })
    }

    /// The number of the next line.
    pub(super) fn upcoming(&self) -> usize {
        self.number + self.breaks + 1
    }

    /// The next line, which may end in LF, CRLF or a bare CR. Bytes that are not UTF-8 become U+FFFD, and a
    /// line break within quotes a space.
    pub(super) fn next(&mut self) -> Result<Option<Cow<'_, str>>, String> {
        self.line.clear();
        (self.number, self.breaks) = (self.upcoming(), 0);
        let mut is_quoted = false;
        loop {
            let is_new = self.text.buffer().is_empty();
            let buffer = self.text.fill_buf().map_err(damaged)?;
            if is_new && memchr::memchr(0, buffer).is_some() {
                return Err(NOT_TEXT.into());
            }
            if std::mem::take(&mut self.after_carriage_return) && buffer.first() == Some(&b'\n') {
                self.text.consume(1);
                continue;
            }
            let taken = memchr::memchr3(b'\n', b'\r', b'"', buffer).unwrap_or(buffer.len());
            if self.line.len() + taken > MAX_LINE_BYTES {
                return Err(format!("the line is longer than the limit of {MAX_LINE_BYTES} bytes"));
            }
            self.line.extend_from_slice(&buffer[..taken]);
            let stop = buffer.get(taken).copied();
            self.text.consume(taken + usize::from(stop.is_some()));
            self.after_carriage_return = stop == Some(b'\r');
            match stop {
                Some(b'"') => {
                    is_quoted = !is_quoted && matches!(self.line.last(), None | Some(b',' | b';' | b'"'));
                    self.line.push(b'"');
                }
                // In a comment, and between tabs, which need no quoting, a stray quote opens nothing.
                Some(_) if is_quoted && (self.breaks > 0 || self.line[0] != b'#' && !self.line.contains(&b'\t')) => {
                    self.line.push(b' ');
                    self.breaks += 1;
                }
                Some(_) => break,
                None if taken > 0 => {}
                None if self.line.is_empty() => return Ok(None),
                None if is_quoted && self.breaks > 0 => return Err(OPEN_QUOTE.into()),
                None => {
                    self.unterminated = Some(self.number);
                    break;
                }
            }
        }
        if self.line.starts_with(SECOND_TABLE) {
            self.text = BufReader::new(Box::new(io::empty()));
            return Ok(None);
        }
        Ok(Some(str::from_utf8(&self.line).map_or_else(|_| String::from_utf8_lossy(&self.line), Cow::Borrowed)))
    }
}
