//! Cells with known changes.

use itertools::Itertools;
use perturbine_runtime::{BadOption, BadSize, Launch, Runtime};
use rand::RngExt;
use rand_distr::{Gamma, Poisson, StandardNormal};
use rayon::prelude::*;
use sprs::CsMatI;

use crate::{Error, Experiment, Factor, Gene, MAX_SUMS};

/// Simulates `cells` cells for each named list of log fold changes, and four times as many labelled `control`.
///
/// Genes are named `G001` and so on. They differ in their rates, and cells in their depths. Cells take turns between two
/// batches, whose rates differ a little. Counts have a dispersion of a quarter.
///
/// # Errors
/// If the lists differ in length, or there are no cells or too many.
pub fn simulate(changes: &[(String, Vec<f64>)], cells: usize, runtime: &Runtime) -> Result<Experiment<'static>, Error> {
    let genes = changes.first().ok_or(Error::Empty("perturbations"))?.1.len();
    changes.iter().try_for_each(|it| BadSize::unless_count("log fold changes", it.1.len(), genes))?;
    BadOption::unless(cells > 0, "cells", cells, "at least 1")?;
    let total = cells.saturating_mul(changes.len() + 4);
    BadSize::unless_within("genes times cells", total.saturating_mul(genes.max(10)), MAX_SUMS)?;
    let changes_of = |cell: usize| changes.get(cell / cells);
    let columns: Vec<Vec<(u32, f32)>> = runtime.run(|job| {
        let mut random = job.random();
        let mut spread = |deviation: f64| (deviation * random.sample::<f64, _>(StandardNormal)).exp();
        let rates = (0..genes).map(|_| (spread(1.0), [spread(0.2), spread(0.2)])).collect_vec();
        let noise = Gamma::new(4.0, 0.25).expect("the shape and scale are positive");
        let column = |cell: usize| {
            let mut random = job.task(cell).random();
            let depth = (0.4 * random.sample::<f64, _>(StandardNormal)).exp();
            let count = |(gene, (rate, batches)): (usize, &(f64, [f64; 2]))| {
                let change = changes_of(cell).map_or(0.0, |it| it.1[gene]).exp2();
                let mean = depth * rate * batches[cell % 2] * change * random.sample(noise);
                (gene as u32, Poisson::new(mean).map_or(0.0, |it| random.sample::<f64, _>(it) as f32))
            };
            job.check().map(|()| rates.iter().enumerate().map(count).filter(|it| it.1 > 0.0).collect())
        };
        Ok::<_, Error>((0..total).into_par_iter().map(column).collect::<Result<_, _>>()?)
    })?;
    let starts =
        (0..=total).scan(0, |end, cell| Some(std::mem::replace(end, *end + columns.get(cell).map_or(0, Vec::len))));
    let (rows, values) = columns.iter().flatten().copied().unzip();
    let counts = CsMatI::<f32, u32, usize>::new_csc((genes, total), starts.collect(), rows, values);
    let width = genes.to_string().len();
    let genes = (0..genes).map(|row| Gene::new(row, format!("G{:0width$}", row + 1), "")).collect();
    let labels = Factor::new((0..total).map(|cell| changes_of(cell).map_or("control", |it| &it.0)));
    let batches = Some(Factor::new((0..total).map(|cell| ["a", "b"][cell % 2])));
    Ok(Experiment { batches, ..Experiment::new(Box::new(counts), genes, labels) })
}
