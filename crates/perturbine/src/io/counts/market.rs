//! A sparse matrix in Matrix Market's text form, which is read afresh each time and never held.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use perturbine_contrast::{Entries, Visit, pipeline};
use perturbine_runtime::Job;

use crate::contrast::{Counts, Error};
use crate::io::MAX_LINE_BYTES;
use crate::io::table::{Refusal, damaged, unpacked};

const PART_BYTES: u64 = 1 << 20;

type Text = BufReader<Box<dyn Read + Send>>;

pub(super) struct Market {
    path: PathBuf,
    shape: (usize, usize),
    /// Whether its rows are the cells.
    is_transposed: bool,
    entries: usize,
}

impl Market {
    /// It must have so many features and cells, either way round.
    pub(super) fn open(path: &Path, shape: (usize, usize)) -> Result<Self, Refusal> {
        let (rows, columns, entries) = start(path)?.1;
        if ![(rows, columns), (columns, rows)].contains(&shape) {
            return Err(
                format!("it is {rows} by {columns}, but {} features and {} cells are named", shape.0, shape.1).into()
            );
        }
        Ok(Self { path: path.into(), shape, is_transposed: (rows, columns) != shape, entries })
    }

    fn decode(&self, text: &[u8]) -> Result<Entries, Refusal> {
        let mut entries = Entries { by_cell: true, ..Entries::default() };
        let Some(text) = text.strip_suffix(b"\n") else { return Err(damaged("its last line is not whole").into()) };
        for line in text.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty()) {
            let fields = line.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty()).collect_tuple();
            let entry = fields.and_then(|(row, column, value)| {
                let count = whole(value).map(|it| it as f32).or_else(|| str::from_utf8(value).ok()?.parse().ok())?;
                Some((whole(row)?.checked_sub(1)?, whole(column)?.checked_sub(1)?, count))
            });
            let (row, column, count) =
                entry.ok_or_else(|| damaged(format!("{:.40} is no entry", String::from_utf8_lossy(line))))?;
            if self.is_transposed { entries.push(row, column, count) } else { entries.push(column, row, count) }
        }
        Ok(entries)
    }
}

fn whole(digits: &[u8]) -> Option<u32> {
    digits.iter().try_fold(0u32, |sum, &digit| sum.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?))
}

/// The text after the header, and the numbers of rows, columns and entries.
fn start(path: &Path) -> Result<(Text, (usize, usize, usize)), Refusal> {
    let mut text = BufReader::new(unpacked(path, None)?);
    let mut lines = text.by_ref().take(MAX_LINE_BYTES as u64).lines().map(|line| line.map_err(damaged));
    let banner = lines.next().transpose()?.unwrap_or_default().to_lowercase();
    if !["%%matrixmarket", "coordinate", "general"].iter().all(|word| banner.contains(word)) {
        return Err("it is not a general matrix in Matrix Market's coordinate form".into());
    }
    let sizes = lines
        .find(|line| !line.as_ref().is_ok_and(|line| line.starts_with('%') || line.trim().is_empty()))
        .transpose()?;
    let sizes = sizes.and_then(|line| line.split_whitespace().map_while(|size| size.parse().ok()).collect_tuple());
    Ok((text, sizes.ok_or_else(|| damaged("it does not give its size"))?))
}

impl Counts for Market {
    fn shape(&self) -> (usize, usize) {
        self.shape
    }

    fn stream(&self, job: Job, visit: Visit) -> Result<(), Error> {
        let blame = |cause: Refusal| Error::Source(format!("{}: {cause}", self.path.display()));
        let (mut text, mut found) = (start(&self.path).map_err(blame)?.0, 0);
        let parts = std::iter::from_fn(|| {
            let mut part = Vec::new();
            let read = text.by_ref().take(PART_BYTES).read_to_end(&mut part);
            let read = read.and_then(|_| text.by_ref().take(PART_BYTES).read_until(b'\n', &mut part));
            (read.is_err() || !part.is_empty()).then(|| read.map(|_| part).map_err(damaged))
        });
        let decode =
            |part: Result<Vec<u8>, String>| part.map_err(Refusal::from).and_then(|it| self.decode(&it)).map_err(blame);
        pipeline(job, self.shape, parts, decode, &mut |entries| {
            found += entries.values.len();
            visit(entries);
        })?;
        let cause = || blame(damaged(format!("it has {found} entries, but should have {}", self.entries)).into());
        if found == self.entries { Ok(()) } else { Err(cause()) }
    }
}
