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
const SHARES_HELD: usize = 16;

/// One thread writes while the others format what comes next.
pub(super) fn write(job: Job, table: &Table, mut file: impl Write + Send) -> io::Result<()> {
    let fields = |(_, column): &(String, Column)| match column {
        Column::Text(values) => values.names().iter().map(|name| field(name).into_owned()).collect(),
        _ => Vec::new(),
    };
    let (names, rows) = (table.columns.iter().map(fields).collect_vec(), SHARE.div_ceil(table.columns.len()));
    let mut ready = vec![table.columns.iter().map(|(name, _)| field(name)).join("\t") + "\n"];
    for firsts in (0..table.rows()).step_by(rows).collect_vec().chunks(SHARES_HELD).chain([&[][..]]) {
        job.check().map_err(io::Error::other)?;
        let (written, next) = rayon::join(
            || ready.iter().try_for_each(|text| file.write_all(text.as_bytes())),
            || firsts.par_iter().map(|&first| format(table, &names, first..table.rows().min(first + rows))).collect(),
        );
        written?;
        ready = next;
    }
    Ok(())
}

/// A name as it is written: in quotes if it would break its line, or pass for a comment.
fn field(name: &str) -> Cow<'_, str> {
    match guarded(name) {
        name if name.contains(['\t', '"', '\n', '\r']) || name.starts_with('#') => {
            format!("\"{}\"", name.replace('"', "\"\"")).into()
        }
        name => name,
    }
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

/// Numbers get the fewest digits that read back exactly. `names` has each column's, as fields.
fn format(table: &Table, names: &[Vec<String>], rows: Range<usize>) -> String {
    let (mut text, mut whole, mut digits) =
        (String::with_capacity(8 * SHARE), itoa::Buffer::new(), zmij::Buffer::new());
    for row in rows {
        for ((_, column), names) in table.columns.iter().zip(names) {
            text.push_str(match column {
                Column::Text(values) => &names[values.places()[row] as usize],
                Column::Integers(values) => values[row].map_or("NA", |value| whole.format(value)),
                Column::Booleans(values) => values[row].map_or("NA", |value| if value { "1" } else { "0" }),
                Column::Numbers(values) => match values[row] {
                    value if value.is_nan() => "NA",
                    value if value == f64::from(value as i32) => whole.format(value as i32),
                    value => digits.format(value),
                },
            });
            text.push('\t');
        }
        text.pop();
        text.push('\n');
    }
    text
}
