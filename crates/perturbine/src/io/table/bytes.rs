//! A file's bytes, out of whatever it was packed in.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;

use flate2::bufread::GzDecoder;
use itertools::Itertools;
use zip::ZipArchive;

use super::{Refusal, workbook};
use crate::io::columns::listed;

pub(super) const BUFFER_BYTES: usize = 1 << 16;

pub(crate) fn unpacked(path: &Path, sheet: Option<&str>) -> Result<Box<dyn Read + Send>, Refusal> {
    let mut file = BufReader::with_capacity(BUFFER_BYTES, File::open(path)?);
    if file.fill_buf()?.starts_with(b"PK\x03\x04") {
        let mut archive = ZipArchive::new(file).map_err(damaged)?;
        if archive.index_for_name("xl/workbook.xml").is_some() {
            return Ok(Box::new(Cursor::new(workbook::as_text(archive.into_inner(), sheet)?)));
        }
        let names: Vec<String> = archive.file_names().map_ok(String::from).try_collect()?;
        let files = names.into_iter().filter(|name| !name.ends_with(['/', '\\']) && !name.starts_with("__MACOSX"));
        // A member borrows its archive, so it is unpacked to a file that vanishes once closed.
        let mut member = tempfile::tempfile()?;
        io::copy(&mut archive.by_name(&choose(files.collect(), sheet, "files")?)?, &mut member).map_err(damaged)?;
        member.rewind()?;
        file = BufReader::with_capacity(BUFFER_BYTES, member);
    }
    Ok(match file.fill_buf()? {
        [0x1f, ..] => Box::new(Members(Some(GzDecoder::new(file)))),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => Box::new(bzip2::bufread::MultiBzDecoder::new(file)),
        [0xfd, b'7', ..] => Box::new(lzma_rust2::XzReader::new(file, true)),
        [0x28, 0xb5, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Box::new(zstd::Decoder::with_buffer(file)?),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => return Err("this is an old or encrypted workbook; save it as xlsx".into()),
        // A download can fail before its first byte.
        [] if path
            .extension()
            .is_some_and(|it| ["gz", "bz2", "xz", "zst", "zip"].iter().any(|packed| it == *packed)) =>
        {
            return Err(damaged("it is empty").into());
        }
        _ => Box::new(file),
    })
}

pub(crate) fn damaged(cause: impl std::fmt::Display) -> String {
    format!("the file is cut short or damaged ({cause})")
}

/// The one that is `wanted`, or the only one.
pub(super) fn choose(names: Vec<String>, wanted: Option<&str>, what: &str) -> Result<String, String> {
    match (&names[..], names.iter().find(|name| Some(name.as_str()) == wanted)) {
        (_, Some(name)) | ([name], None) => Ok(name.clone()),
        _ => Err(format!("it has {} {what}: {}; choose one with the option sheet", names.len(), listed(&names, 20))),
    }
}

/// Every member of a gzip file. Tapes and some downloads pad it with zeros.
struct Members(Option<GzDecoder<BufReader<File>>>);

impl Read for Members {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(mut member) = self.0.take() {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                self.0 = Some(member);
                return Ok(count);
            }
            let mut rest = member.into_inner();
            while rest.fill_buf()?.first() == Some(&0) {
                rest.consume(1);
            }
            self.0 = (!rest.fill_buf()?.is_empty()).then(|| GzDecoder::new(rest));
        }
        Ok(0)
    }
}
