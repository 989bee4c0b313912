//! The published algorithm (Schmich et al. 2019, algorithm 1), with its restarts and imputation.

mod field;
mod restart;

use faer::{Mat, MatRef};
use perturbine_linalg::Adjacency;
use perturbine_runtime::Job;
use rand::RngExt;
use rayon::prelude::*;

use self::field::Field;
use crate::fit::Fit;
use crate::{Error, Options};

/// Fits once, or once for each imputation, and averages.
pub(crate) fn fit(
    job: Job,
    networks: &[Adjacency],
    labels: &[Option<bool>],
    phenotypes: MatRef<f64>,
    options: &Options,
) -> Result<Fit, Error> {
    let field = Field::new(networks, labels)?;
    let fits = options.imputations.max(1);
    job.begin("fitting em", fits * options.restarts);
    let mut mean = Fit { converged: true, ..Fit::default() };
    for imputation in 0..fits {
        let task = job.task(imputation);
        let x = complete(task, phenotypes, options);
        let restart = |index| {
            let fit = restart::run(task.task(index), &field, x.as_ref(), options)?;
            job.advance()?;
            Ok(fit)
        };
        let restarts: Vec<Fit> = (0..options.restarts).into_par_iter().map(restart).collect::<Result<_, Error>>()?;
        let objective = |fit: &Fit| fit.trace.last().map_or(f64::NEG_INFINITY, |round| round.objective);
        let best = restarts
            .into_iter()
            .max_by(|a, b| a.converged.cmp(&b.converged).then(objective(a).total_cmp(&objective(b))));
        let best = best.expect("there is at least one restart");

        add_share(&mut mean.scores, &best.scores, fits);
        add_share(&mut mean.weights, &best.weights, fits);
        add_share(&mut mean.fixed_effects, &best.fixed_effects, fits);
        mean.converged &= best.converged;
        mean.trace = best.trace;
    }
    if mean.scores.iter().all(|score| score.is_finite()) { Ok(mean) } else { Err(Error::Overflow) }
}

/// Fills in missing values, with their column's mean or by the paper's uniform draws.
fn complete(job: Job, phenotypes: MatRef<f64>, options: &Options) -> Mat<f64> {
    let mut random = job.random();
    let mut complete = phenotypes.to_owned();
    for mut column in complete.col_iter_mut() {
        let measured = column.as_ref().iter().filter(|value| !value.is_nan());
        let (count, sum) = measured.fold((0.0f64, 0.0), |(count, sum), value| (count + 1.0, sum + value));
        for value in column.as_mut().iter_mut().filter(|value| value.is_nan()) {
            *value = match options.imputations {
                0 => sum / count.max(1.0),
                _ => random.random::<f64>() * options.imputation_cutoff,
            };
        }
    }
    complete
}

fn add_share(mean: &mut Vec<f64>, values: &[f64], count: usize) {
    mean.resize(values.len(), 0.0);
    mean.iter_mut().zip(values).for_each(|(mean, value)| *mean += value / count as f64);
}
