//! How much a graph owes to the particular effects, and to the error rates.

use itertools::Itertools;
use perturbine_runtime::Job;
use rand::RngExt;
use rayon::prelude::*;

use super::Found;
use super::fit::Model;
use crate::graph::QuasiOrder;
use crate::score::nested::Rates;
use crate::search::Effort;
use crate::{Effects, Error, Options, Sensitivity};

/// The sensitivity grid has rates in steps of 1/20, as in the paper.
const GRID: usize = 20;

/// For each ordered pair, row by row, the share of resamples of the effects in which it is related.
///
/// Each fit starts afresh, since starting from the main graph would flatter it.
pub(crate) fn bootstrap(
    job: Job,
    effects: &Effects,
    options: &Options,
    find: impl Fn(Job, &Effects, Effort) -> Result<Found, Error> + Sync,
) -> Result<Option<Vec<f64>>, Error> {
    if options.bootstrap == 0 {
        return Ok(None);
    }
    let (genes, rows, resamples) = (effects.genes().len(), effects.effects().len(), options.bootstrap);
    job.begin("bootstrapping", resamples);
    let count = |mut counts: Vec<u32>, resample: usize| {
        let (task, effort) = (job.task(resample), Effort::light(options.effort));
        let mut random = task.random();
        let drawn = effects.select(&(0..rows).map(|_| random.random_range(..rows)).collect_vec());
        find(task, &drawn, effort)?.graph.edges().for_each(|(a, b)| counts[a * genes + b] += 1);
        job.advance()?;
        Ok::<_, Error>(counts)
    };
    let tables: Vec<_> =
        (0..resamples).into_par_iter().try_fold(|| vec![0; genes * genes], count).collect::<Result<_, _>>()?;
    let share = |pair: usize| f64::from(tables.iter().map(|counts| counts[pair]).sum::<u32>()) / resamples as f64;
    Ok(Some((0..genes * genes).map(share).collect()))
}

/// Fits again at each α and β of the grid, with the plain score, and compares each graph with `main`.
pub(crate) fn sensitivity(
    job: Job,
    effects: &Effects,
    model: &Model,
    main: &QuasiOrder,
) -> Result<Vec<Sensitivity>, Error> {
    let steps = (1..GRID).cartesian_product(1..GRID).filter(|(a, b)| a + b < GRID).collect_vec();
    job.begin("varying the error rates", steps.len());
    let refit = |(index, &(a, b)): (usize, &(usize, usize))| {
        let (alpha, beta) = (a as f64 / GRID as f64, b as f64 / GRID as f64);
        let mut model = model.clone();
        (model.rates, model.cost) = (Some(Rates::shared(main.nodes(), alpha, beta)), 0.0);
        let graph = model.find(job.task(index), effects, Effort::light(model.options.effort), Some(main))?.graph;
        job.advance()?;
        let log_likelihood = model.ratios(effects).log_likelihood(&graph);
        Ok(Sensitivity { alpha, beta, log_likelihood, relations: graph.edge_count(), shared: graph.shared_edges(main) })
    };
    steps.par_iter().enumerate().map(refit).collect()
}
