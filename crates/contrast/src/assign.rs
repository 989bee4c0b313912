//! From the counts of guides to each cell's guide.

use perturbine_runtime::Job;

use crate::{Counts, Error, Factor};

/// A second guide with this share of the first one's count is in the cell too, and not just in its droplet.
const SECOND_SHARE: f32 = 0.25;

/// Each cell's row of `counts` among the guides, and the number of cells that have several.
///
/// `targets` labels the rows that are guides. A guide is in a cell if it has at least `least` counts there, and a
/// quarter of the top guide's. Guides with one target count as one.
///
/// # Errors
/// If the counts cannot be read.
pub fn assign_guides(
    job: Job,
    counts: &dyn Counts,
    targets: &Factor,
    least: f32,
) -> Result<(Vec<Option<usize>>, usize), Error> {
    // By cell: the top guide and its count, and the top count against any other target.
    let mut tops = vec![(usize::MAX, 0.0, 0.0f32); counts.shape().1];
    job.begin("assigning guides", 0);
    counts.stream(job, &mut |entries| {
        entries.by_cells(|cell, rows, values| {
            let (top, count, rival) = &mut tops[cell];
            for (row, &value) in
                rows.iter().map(|&row| row as usize).zip(values).filter(|it| targets.get(it.0).is_some())
            {
                if targets.get(row) != targets.get(*top) {
                    *rival = rival.max(value.min(*count));
                }
                if (value, *top) > (*count, row) {
                    (*top, *count) = (row, value);
                }
            }
        });
    })?;
    let has_several = |&(_, count, rival): &(usize, f32, f32)| rival >= least.max(SECOND_SHARE * count);
    let guides = tops.iter().map(|it| (it.1 >= least && !has_several(it)).then_some(it.0));
    Ok((guides.collect(), tops.iter().filter(|it| has_several(it)).count()))
}
