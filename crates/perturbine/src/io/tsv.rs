//! A table as tab-separated text.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;

use itertools::Itertools;
use perturbine_runtime::Job;
use rayon::prelude::*;

use crate::report::{Column, Table};

/// Cells that one thread formats at a time, and how many such shares are held before they are written.
const SHARE: usize = 1 << 14;
const SHARES_HELD: usize = 64;

pub(super) fn write(job: Job, table: &Table, mut file: impl Write) -> io::Result<()> {
    let mut header = writer();
    header.write_record(table.columns.iter().map(|(name, _)| guarded(name).into_owned()))?;
    file.write_all(&header.into_inner().map_err(io::Error::other)?)?;
    let rows = SHARE.div_ceil(table.columns.len());
    for firsts in (0..table.rows()).step_by(rows).collect_vec().chunks(SHARES_HELD) {
        job.check().map_err(io::Error::other)?;
        let texts: Vec<_> =
            firsts.par_iter().map(|&first| format(table, first..table.rows().min(first + rows))).collect();
        texts.into_iter().try_for_each(|text| file.write_all(&text?))?;
    }
    Ok(())
}

/// Whether a spreadsheet would run `text`, but for any apostrophes before it.
fn is_formula(text: &str) -> bool {
    text.trim_start_matches('\'').trim_start().starts_with(['=', '+', '-', '@'])
}

/// An apostrophe keeps a name from being run as a formula.
fn guarded(text: &str) -> Cow<'_, str> {
    if is_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// Undoes [`guarded`].
#[inline]
pub(super) fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(text)
}

fn writer() -> csv::Writer<Vec<u8>> {
    csv::WriterBuilder::new().delimiter(b'\t').comment(Some(b'#')).from_writer(Vec::new())
}

/// Numbers get the fewest digits that read back exactly.
fn format(table: &Table, rows: Range<usize>) -> io::Result<Vec<u8>> {
    let (mut writer, mut record) = (writer(), csv::ByteRecord::new());
    let (mut whole, mut digits) = (itoa::Buffer::new(), ryu::Buffer::new());
    for row in rows {
        record.clear();
        for (_, column) in &table.columns {
            let field = match column {
                Column::Text(values) => guarded(&values[row]),
                Column::Numbers(values) => Cow::Borrowed(match values[row] {
                    value if value.is_nan() => "NA",
                    value if value == f64::from(value as i32) => whole.format(value as i32),
                    value => digits.format(value),
                }),
            };
            record.push_field(field.as_bytes());
        }
        writer.write_byte_record(&record)?;
    }
    writer.into_inner().map_err(io::Error::other)
}
