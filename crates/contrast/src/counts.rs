//! A matrix of counts that is read a part at a time, and never held whole.

use std::ops::Deref;

use faer::MatRef;
use itertools::Itertools;
use num_traits::AsPrimitive;
use perturbine_runtime::{Job, vectorised};
use rayon::prelude::*;
use sprs::{CsMatBase, SpIndex};

use crate::Error;

/// Takes the parts of a matrix, one after another.
pub type Visit<'a> = &'a mut (dyn FnMut(&Entries) + Send);

/// Counts with a row for each feature, such as a gene or a guide, and a column for each cell or sample.
///
/// Any sprs matrix is one, and so is a view of a faer matrix.
pub trait Counts: Send + Sync {
    /// The numbers of features and of cells.
    fn shape(&self) -> (usize, usize);

    /// Gives every entry to `visit`, in the same parts each time. [`pipeline`] does most of this.
    ///
    /// # Errors
    /// If the counts cannot be read.
    #[doc(hidden)]
    fn stream(&self, job: Job, visit: Visit) -> Result<(), Error>;
}

/// A part of a matrix, as runs of entries that lie in one cell, or in one feature.
#[derive(Clone, Debug, Default)]
pub struct Entries {
    /// Whether a run lies in a cell.
    pub by_cell: bool,
    /// Each run's cell or feature, and where it ends.
    pub runs: Vec<(u32, u32)>,
    /// Each entry's place the other way.
    pub places: Vec<u32>,
    /// Each entry's count.
    pub values: Vec<f32>,
}

impl Entries {
    /// A part should have about this many, which stay in cache.
    pub const SIZE: usize = 1 << 17;

    /// Adds an entry to the run of `line`, which is a cell if `by_cell`.
    #[inline]
    pub fn push(&mut self, line: u32, place: u32, value: f32) {
        self.places.push(place);
        self.values.push(value);
        match self.runs.last_mut() {
            Some(run) if run.0 == line => run.1 += 1,
            _ => self.runs.push((line, self.values.len() as u32)),
        }
    }

    /// Whether a value can be a raw count.
    #[inline]
    pub fn is_count(value: f32) -> bool {
        (0.0..1e15).contains(&value) & (value == value.trunc())
    }

    /// Calls `visit` with a cell, and some of its features and their counts.
    #[inline]
    pub fn by_cells(&self, mut visit: impl FnMut(usize, &[u32], &[f32])) {
        let mut start = 0;
        for &(line, end) in &self.runs {
            let run = std::mem::replace(&mut start, end as usize)..end as usize;
            let (places, values) = (&self.places[run.clone()], &self.values[run]);
            match self.by_cell {
                true => visit(line as usize, places, values),
                false => places.iter().zip(values).for_each(|(&cell, &value)| visit(cell as usize, &[line], &[value])),
            }
        }
    }

    fn check(&self, (features, cells): (usize, usize)) -> Result<(), Error> {
        let (lines, places) = if self.by_cell { (cells, features) } else { (features, cells) };
        let (last, are_counts) = vectorised(
            #[inline(always)]
            || {
                (
                    self.places.iter().fold(0, |a, &b| a.max(b)),
                    self.values.iter().fold(true, |all, &it| all & Self::is_count(it)),
                )
            },
        );
        let ends = self.runs.iter().map(|run| run.1 as usize);
        let is_whole = self.places.len() == self.values.len() && ends.chain([self.values.len()]).is_sorted();
        if !is_whole
            || !self.places.is_empty() && last as usize >= places
            || self.runs.iter().any(|run| run.0 as usize >= lines)
        {
            return Err(Error::Outside { features, cells });
        }
        let wrong = (!are_counts).then(|| self.values.iter().find(|&&value| !Self::is_count(value))).flatten();
        wrong.map_or(Ok(()), |&value| Err(Error::NotCounts(value)))
    }
}

/// Decodes and checks the `parts` of a matrix of this `shape` on all threads, while `visit` takes earlier ones in order.
///
/// # Errors
/// If a part cannot be decoded, lies outside the matrix, or holds a value that is no count.
pub fn pipeline<T: Send>(
    job: Job,
    shape: (usize, usize),
    mut parts: impl Iterator<Item = T> + Send,
    decode: impl Fn(T) -> Result<Entries, Error> + Sync,
    visit: Visit,
) -> Result<(), Error> {
    let (mut ready, count) = (Vec::new(), 4 * rayon::current_num_threads().min(8));
    loop {
        job.check()?;
        let checked = |part| decode(part).and_then(|entries| entries.check(shape).map(|()| entries));
        let decode_more = || parts.by_ref().take(count).collect_vec().into_par_iter().map(checked).collect::<Vec<_>>();
        let ((), next) = rayon::join(|| ready.iter().for_each(&mut *visit), decode_more);
        ready = next.into_iter().try_collect()?;
        if ready.is_empty() {
            return Ok(());
        }
    }
}

/// Features by cells, compressed either way.
impl<N, I, P, Starts, Places, Values> Counts for CsMatBase<N, I, Starts, Places, Values, P>
where
    N: AsPrimitive<f32>,
    I: SpIndex,
    P: SpIndex,
    Starts: Deref<Target = [P]>,
    Places: Deref<Target = [I]>,
    Values: Deref<Target = [N]>,
    Self: Send + Sync,
{
    fn shape(&self) -> (usize, usize) {
        (self.rows(), self.cols())
    }

    fn stream(&self, job: Job, visit: Visit) -> Result<(), Error> {
        let step = (Entries::SIZE * self.outer_dims() / self.nnz().max(1)).max(1);
        let decode = |first: usize| {
            let mut entries = Entries { by_cell: self.is_csc(), ..Entries::default() };
            for (line, run) in (first..first + step).filter_map(|line| Some((line, self.outer_view(line)?))) {
                entries.places.extend(run.indices().iter().map(|place| place.index() as u32));
                entries.values.extend(run.data().iter().map(|value| value.as_()));
                entries.runs.push((line as u32, entries.values.len() as u32));
            }
            Ok(entries)
        };
        pipeline(job, Counts::shape(self), (0..self.outer_dims()).step_by(step), decode, visit)
    }
}

/// Features by cells.
impl<N: AsPrimitive<f32> + Sync> Counts for MatRef<'_, N> {
    fn shape(&self) -> (usize, usize) {
        (self.nrows(), self.ncols())
    }

    fn stream(&self, job: Job, visit: Visit) -> Result<(), Error> {
        let step = (Entries::SIZE / self.nrows().max(1)).max(1);
        let decode = |first: usize| {
            let mut entries = Entries { by_cell: true, ..Entries::default() };
            for cell in first..self.ncols().min(first + step) {
                let counts = self.col(cell).iter().map(|value| value.as_()).zip(0..).filter(|it| it.0 != 0.0);
                counts.for_each(|(value, feature)| entries.push(cell as u32, feature, value));
            }
            Ok(entries)
        };
        pipeline(job, Counts::shape(self), (0..self.ncols()).step_by(step), decode, visit)
    }
}
