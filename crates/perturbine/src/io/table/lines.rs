//! From a file's bytes to its lines of text.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Refusal;
use super::bytes::{self, BUFFER_BYTES, damaged};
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
        let bytes = bytes::open(path, sheet)?;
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
        let mut quotes = Quotes::default();
        loop {
            let buffer = self.text.fill_buf().map_err(damaged)?;
            if std::mem::take(&mut self.after_carriage_return) && buffer.first() == Some(&b'\n') {
                self.text.consume(1);
                continue;
            }
            let end = memchr::memchr3(b'\n', b'\r', 0, buffer);
            let taken = end.unwrap_or(buffer.len());
            if self.line.len() + taken > MAX_LINE_BYTES {
                return Err(format!("the line is longer than the limit of {MAX_LINE_BYTES} bytes"));
            }
            self.line.extend_from_slice(&buffer[..taken]);
            match end {
                Some(end) if buffer[end] == 0 => return Err(NOT_TEXT.into()),
                Some(end) => {
                    self.after_carriage_return = buffer[end] == b'\r';
                    self.text.consume(end + 1);
                    if !quotes.are_open(&self.line) {
                        break;
                    }
                    self.line.push(b' ');
                    self.breaks += 1;
                }
                None if taken > 0 => self.text.consume(taken),
                None if self.line.is_empty() => return Ok(None),
                None if self.breaks > 0 && quotes.are_open(&self.line) => return Err(OPEN_QUOTE.into()),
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

/// Follows the quotes of a line as it grows.
#[derive(Default)]
struct Quotes {
    seen: usize,
    is_open: bool,
}

impl Quotes {
    /// Whether `line` ends within a quoted field. Between tabs, which need no quoting, a stray quote opens nothing.
    #[inline]
    fn are_open(&mut self, line: &[u8]) -> bool {
        for at in memchr::memchr_iter(b'"', &line[self.seen..]).map(|at| at + self.seen) {
            self.is_open = !self.is_open && matches!(line[..at].last(), None | Some(b',' | b';' | b'"'));
        }
        let is_first = std::mem::replace(&mut self.seen, line.len()) == 0;
        self.is_open && !(is_first && (line.starts_with(b"#") || line.contains(&b'\t')))
    }
}
