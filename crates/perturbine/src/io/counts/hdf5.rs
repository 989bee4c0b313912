//! Arrays and matrices in an HDF5 file. Every length is checked before it is read.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use perturbine_contrast::{Entries, Visit, pipeline};
use perturbine_runtime::{BadSize, Job};
use rust_hdf5::{DatatypeMessage, H5Dataset, H5File, H5Group};

use super::check_shape;
use crate::contrast::{self, Counts, MAX_CELLS};
use crate::io::table::{Refusal, damaged};

/// No name is longer, in a column of fixed width.
const LONGEST_NAME: usize = 4096;

#[derive(Clone)]
pub(super) struct Hdf5 {
    file: Arc<H5File>,
    path: PathBuf,
}

impl Hdf5 {
    /// `None` if it is another kind of file.
    pub(super) fn open(path: &Path) -> Result<Option<Self>, Refusal> {
        let mut start = Vec::new();
        std::fs::File::open(path)?.take(4).read_to_end(&mut start)?;
        let is_named = path.extension().is_some_and(|it| it.to_string_lossy().starts_with("h5"));
        let open = || {
            Ok(Self { file: Arc::new(H5File::options().no_locking().open(path).map_err(damaged)?), path: path.into() })
        };
        (is_named || start == b"\x89HDF").then(open).transpose()
    }

    fn group(&self, path: &str) -> Option<H5Group> {
        path.split('/')
            .filter(|name| !name.is_empty())
            .try_fold(self.file.root_group(), |group, name| group.group(name).ok())
    }

    pub(super) fn is_group(&self, path: &str) -> bool {
        self.group(path).is_some()
    }

    pub(super) fn has(&self, path: &str) -> bool {
        self.is_group(path) || self.file.dataset(path).is_ok()
    }

    /// What a group holds, in order of name.
    pub(super) fn names(&self, path: &str) -> Vec<String> {
        self.group(path).and_then(|group| group.link_names().ok()).unwrap_or_default().into_iter().sorted().collect()
    }

    pub(super) fn attribute(&self, group: &str, name: &str) -> Option<String> {
        self.group(group)?.attr_string(name).ok()
    }

    /// A list of at most `most` values, and its length.
    fn list(&self, path: &str, most: usize) -> Result<(H5Dataset, usize), Refusal> {
        let list = self.file.dataset(path).map_err(damaged)?;
        let length = list.total_elements()? as usize;
        BadSize::unless_within("values in one array", length, most)?;
        BadSize::unless_within("bytes in a name", list.element_size(), LONGEST_NAME)?;
        Ok((list, length))
    }

    pub(super) fn integers(&self, path: &str) -> Result<Vec<i64>, Refusal> {
        Ok(self.list(path, MAX_CELLS + 1)?.0.read_numeric_as().map_err(damaged)?)
    }

    /// A list of any kind of values, as text. NaN becomes empty.
    pub(super) fn texts(&self, path: &str) -> Result<Vec<String>, Refusal> {
        let list = self.list(path, MAX_CELLS)?.0;
        let spell = |value: &f64| if value.is_nan() { String::new() } else { value.to_string() };
        Ok(match list.datatype()? {
            DatatypeMessage::FloatingPoint { .. } => list.read_numeric_as().map(|it| it.iter().map(spell).collect()),
            DatatypeMessage::FixedPoint { .. } => {
                list.read_numeric_as().map(|it| it.iter().map(i64::to_string).collect())
            }
            // h5py's booleans.
            DatatypeMessage::Enum { .. } => {
                list.read_raw_bytes().map(|it| it.iter().map(|&it| (it != 0).to_string()).collect())
            }
            _ => list.read_strings(),
        }
        .map_err(damaged)?)
    }

    /// AnnData's matrix of cells by features: an array, or a group that says how it is compressed.
    pub(super) fn matrix(&self, path: &str) -> Result<Matrix, Refusal> {
        let Some(group) = self.group(path) else {
            let values = self.file.dataset(path).map_err(damaged)?;
            let &[cells, features] = &values.shape()?[..] else { return Err(format!("{path} is no matrix").into()) };
            let shape = check_shape((features as usize, cells as usize))?;
            return Ok(Matrix { values, compressed: None, shape, path: self.path.clone() });
        };
        let shape =
            group.attr("shape").or_else(|_| group.attr("h5sparse_shape")).and_then(|it| it.read_numeric_as::<u64>());
        let &[cells, features] = &shape.map_err(damaged)?[..] else {
            return Err(format!("{path} is no matrix").into());
        };
        let format = self.attribute(path, "encoding-type").or_else(|| self.attribute(path, "h5sparse_format"));
        self.compressed(path, (features as usize, cells as usize), !format.is_some_and(|it| it.starts_with("csc")))
    }

    /// A group with `data`, `indices` and `indptr`, of so many features and cells.
    pub(super) fn compressed(&self, path: &str, shape: (usize, usize), by_cell: bool) -> Result<Matrix, Refusal> {
        let (shape, starts) = (check_shape(shape)?, self.integers(&format!("{path}/indptr"))?);
        let ((values, count), (places, as_many)) =
            (self.list(&format!("{path}/data"), usize::MAX)?, self.list(&format!("{path}/indices"), usize::MAX)?);
        let is_whole =
            starts.len() == 1 + if by_cell { shape.1 } else { shape.0 } && starts[0] == 0 && starts.is_sorted();
        if !is_whole || starts[starts.len() - 1] as usize != count || as_many != count || count > shape.0 * shape.1 {
            return Err(damaged(format!("the parts of {path} do not fit together")).into());
        }
        Ok(Matrix { values, compressed: Some(Compressed { starts, places, by_cell }), shape, path: self.path.clone() })
    }
}

pub(super) struct Matrix {
    values: H5Dataset,
    compressed: Option<Compressed>,
    shape: (usize, usize),
    path: PathBuf,
}

struct Compressed {
    starts: Vec<i64>,
    places: H5Dataset,
    by_cell: bool,
}

impl Matrix {
    /// Whether its first values are all whole numbers, and none is negative.
    pub(super) fn starts_with_counts(&self) -> Result<bool, Refusal> {
        let first = self.parts().next().map(|part| self.read(part)).transpose()?;
        Ok(first.is_none_or(|entries| entries.values.into_iter().all(Entries::is_count)))
    }

    /// The start and length of each part, in entries or in dense rows. Each is whole chunks, which are unpacked once.
    fn parts(&self) -> impl Iterator<Item = (usize, usize)> {
        let (total, width) = self
            .compressed
            .as_ref()
            .map_or((self.shape.1, self.shape.0.max(1)), |it| (it.starts[it.starts.len() - 1] as usize, 1));
        let chunk = self.values.chunk_dims().and_then(|it| it.first().copied()).map_or(1, |it| it.max(1) as usize);
        let step = (Entries::SIZE / width).max(1).next_multiple_of(chunk).min((64 * Entries::SIZE / width).max(1));
        (0..total).step_by(step).map(move |start| (start, step.min(total - start)))
    }

    fn read(&self, (start, length): (usize, usize)) -> Result<Entries, Refusal> {
        let Some(Compressed { starts, places, by_cell }) = &self.compressed else {
            let mut entries = Entries { by_cell: true, ..Entries::default() };
            let values = self.numbers(&[start as u64, 0], &[length as u64, self.shape.0 as u64])?;
            for (cell, row) in (start as u32..).zip(values.chunks(self.shape.0.max(1))) {
                (0..)
                    .zip(row)
                    .filter(|it| *it.1 != 0.0)
                    .for_each(|(feature, &value)| entries.push(cell, feature, value));
            }
            return Ok(entries);
        };
        let (at, count, end) = ([start as u64], [length as u64], (start + length) as i64);
        let lines = (starts.partition_point(|&it| it <= start as i64) - 1..).take_while(|&line| starts[line] < end);
        let runs = lines.map(|line| (line as u32, (starts[line + 1].min(end) as usize - start) as u32)).collect();
        // A negative place becomes one past every limit.
        let places = match places.element_size() {
            4 => {
                places.read_numeric_slice_as::<i32>(&at, &count).map(|it| it.into_iter().map(|it| it as u32).collect())
            }
            _ => places.read_numeric_slice_as(&at, &count),
        };
        Ok(Entries { by_cell: *by_cell, runs, places: places.map_err(damaged)?, values: self.numbers(&at, &count)? })
    }

    fn numbers(&self, at: &[u64], count: &[u64]) -> Result<Vec<f32>, Refusal> {
        let values = &self.values;
        Ok(match (values.datatype()?, values.element_size()) {
            (DatatypeMessage::FloatingPoint { .. }, ..=4) => values.read_numeric_slice_as(at, count),
            (DatatypeMessage::FloatingPoint { .. }, _) => {
                values.read_numeric_slice_as(at, count).map(|it: Vec<f64>| it.iter().map(|&it| it as f32).collect())
            }
            _ => {
                values.read_numeric_slice_as(at, count).map(|it: Vec<i32>| it.into_iter().map(|it| it as f32).collect())
            }
        }
        .map_err(damaged)?)
    }
}

impl Counts for Matrix {
    fn shape(&self) -> (usize, usize) {
        self.shape
    }

    fn stream(&self, job: Job, visit: Visit) -> Result<(), contrast::Error> {
        let blame = |cause| contrast::Error::Source(format!("{}: {cause}", self.path.display()));
        pipeline(job, self.shape, self.parts(), |part| self.read(part).map_err(blame), visit)
    }
}
