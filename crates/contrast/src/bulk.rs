//! The test for bulk samples, after Law et al. (2014) and Smyth (2004).
//!
//! Log counts are weighted by the variance that genes of their size have, and fitted with a mean for each perturbation
//! and each batch. Each gene's residual variance is drawn towards the common one, by as much as their spread allows.

use std::f64::consts::SQRT_2;

use faer::Side;
use faer::prelude::*;
use itertools::Itertools;
use perturbine_runtime::{BadSize, Job};
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::function::erf::erfc_inv;
use statrs::function::gamma::digamma;

use crate::design::Design;
use crate::{Error, Experiment, MAX_SUMS, Response};

/// A gene is tested if it has this count in as many samples as the smallest group has.
const LEAST_COUNT: f32 = 10.0;
/// The trend of the variance is followed through this many sets of genes.
const TREND_STEPS: usize = 20;

pub(crate) struct Samples {
    /// By sample: its column, its group, of which 0 is the controls, its batch, and the log of its size.
    samples: Vec<Sample>,
    /// By gene, unless it has too few counts: each sample's log count, less the log of its size, and its weight.
    genes: Vec<Option<(Vec<f64>, Vec<f64>)>>,
    groups: usize,
    batches: usize,
}

#[derive(Clone, Copy)]
struct Sample {
    column: usize,
    group: usize,
    batch: usize,
}

/// One gene's weighted least squares.
struct Line {
    fitted: Vec<f64>,
    /// The residual variance.
    variance: f64,
    /// By perturbation: its change, that one's variance at unit residual variance, and the controls' share of it.
    changes: Vec<[f64; 3]>,
}

impl Samples {
    pub(crate) fn new(job: Job, experiment: &Experiment, design: &Design) -> Result<Self, Error> {
        let sample = |(column, member): (usize, &Option<crate::design::Member>)| {
            let group = design.units[member.as_ref()?.unit as usize].perturbation.map_or(0, |at| at + 1);
            Some(Sample { column, group, batch: design.batch(column) })
        };
        let samples = design.members.iter().enumerate().filter_map(sample).collect_vec();
        let (features, columns) = experiment.counts.shape();
        BadSize::unless_within("rows times bulk samples", features * columns, MAX_SUMS / 2)?;
        let mut all = vec![0.0; features * columns];
        experiment.counts.stream(job, &mut |entries| {
            entries.by_cells(|cell, rows, values| {
                rows.iter().zip(values).for_each(|(&row, y)| all[row as usize * columns + cell] += y)
            });
        })?;
        let smallest = samples.iter().counts_by(|it| it.group).into_values().min().unwrap_or(1);
        let counts = |gene: &crate::Gene| {
            let counts = samples.iter().map(|it| all[gene.row * columns + it.column]);
            (counts.clone().filter(|&y| y >= LEAST_COUNT).count() >= smallest)
                .then(|| counts.map(f64::from).collect_vec())
        };
        let counts = experiment.genes.iter().map(counts).collect_vec();
        let mut this =
            Self { samples, genes: Vec::new(), groups: design.perturbations.len() + 1, batches: design.batches };
        if this.freedom() < 1.0 {
            return Err(Error::NoReplicates);
        }
        let sizes = log_sizes(&counts.iter().flatten().collect_vec())?;
        let logs = |counts: &Vec<f64>| counts.iter().zip(&sizes).map(|(y, size)| (y + 0.5).log2() - size).collect_vec();

        let even = vec![1.0; sizes.len()];
        let lines: Vec<_> = counts.par_iter().map(|it| it.as_ref().map(|it| this.fit(&logs(it), &even))).collect();
        let point = |line: &Line| (mean(line.fitted.iter().copied()), line.variance);
        let trend = Trend::new(lines.iter().flatten().map(point).collect());
        let weighted = |(counts, line): (&Option<Vec<f64>>, &Option<Line>)| {
            let weights = line.as_ref()?.fitted.iter().zip(&sizes).map(|(fitted, size)| 1.0 / trend.at(fitted + size));
            Some((logs(counts.as_ref()?), weights.collect()))
        };
        this.genes = counts.par_iter().zip(&lines).map(weighted).collect();
        Ok(this)
    }

    fn freedom(&self) -> f64 {
        self.samples.len() as f64 - (self.groups + self.batches - 1) as f64
    }

    /// Each sample counts as often as `copies` says.
    pub(crate) fn test(&self, job: Job, design: &Design, copies: &[f32]) -> Result<Vec<Response>, Error> {
        job.begin("testing", 0);
        let fit = |(logs, weights): &(Vec<f64>, Vec<f64>)| {
            let weights = weights.iter().zip(&self.samples).map(|(weight, it)| weight * f64::from(copies[it.column]));
            self.fit(logs, &weights.collect_vec())
        };
        let lines: Vec<_> = self.genes.par_iter().map(|gene| gene.as_ref().map(fit)).collect();
        let (freedom, variances) = (self.freedom(), lines.iter().flatten().map(|line| line.variance).collect_vec());
        let (usual, worth) = prior(&variances, freedom);
        let student = StudentsT::new(0.0, 1.0, freedom + worth).map_err(|_| Error::NoReplicates)?;
        let respond = |at: usize| {
            let shared_noise = mean(lines.iter().flatten().map(|line| line.changes[at][2])) as f32;
            let mut response = Response { shared_noise, ..Response::default() };
            for line in &lines {
                response.push(line.as_ref().map(|line| {
                    let [change, variance, _] = line.changes[at];
                    let error = (variance * (freedom * line.variance + worth * usual) / (freedom + worth)).sqrt();
                    let p_value = (2.0 * student.sf((change / error).abs().min(1e9))).clamp(1e-300, 1.0);
                    [change, error, (SQRT_2 * erfc_inv(p_value)).copysign(change)]
                }));
            }
            Ok(job.check().map(|()| response)?)
        };
        (0..design.perturbations.len()).into_par_iter().map(respond).collect()
    }

    /// The groups' means are taken out first, which leaves a small system for the batches after the first.
    fn fit(&self, logs: &[f64], weights: &[f64]) -> Line {
        let (rows, batches) = (self.samples.iter().zip(logs).zip(weights), self.batches - 1);
        let (mut totals, mut means, mut shares) =
            (vec![0.0; self.groups], vec![0.0; self.groups], Mat::<f64>::zeros(batches, self.groups));
        rows.clone().for_each(|((it, _), weight)| totals[it.group] += weight);
        rows.clone().for_each(|((it, log), weight)| means[it.group] += weight / totals[it.group] * log);
        let (mut system, mut right) = (Mat::<f64>::zeros(batches, batches), Col::<f64>::zeros(batches));
        for ((it, log), weight) in rows.clone().filter(|it| it.0.0.batch > 0) {
            shares[(it.batch - 1, it.group)] += weight / totals[it.group];
            system[(it.batch - 1, it.batch - 1)] += weight;
            right[it.batch - 1] += weight * (log - means[it.group]);
        }
        system -= Mat::from_fn(batches, self.groups, |batch, group| shares[(batch, group)] * totals[group])
            * shares.transpose();
        let inverse = system
            .llt(Side::Lower)
            .map_or_else(|_| Mat::zeros(batches, batches), |it| it.solve(Mat::identity(batches, batches)));
        let shifts = &inverse * right;
        means.iter_mut().zip(shares.col_iter()).for_each(|(mean, shares)| *mean -= shares.transpose() * &shifts);

        let fitted = self
            .samples
            .iter()
            .map(|it| means[it.group] + it.batch.checked_sub(1).map_or(0.0, |at| shifts[at]))
            .collect_vec();
        let squares: f64 = rows.zip(&fitted).map(|(((_, log), weight), fitted)| weight * (log - fitted).powi(2)).sum();
        let change = |group: usize| {
            let imbalance = shares.col(group) - shares.col(0);
            let variance = 1.0 / totals[group] + 1.0 / totals[0] + imbalance.transpose() * &inverse * &imbalance;
            [means[group] - means[0], variance, 1.0 / totals[0] / variance]
        };
        Line { fitted, variance: squares / self.freedom(), changes: (1..self.groups).map(change).collect() }
    }
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (count, sum) = values.fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    sum / count
}

/// A sample's size is its median gene's ratio to that gene's geometric mean, which no few genes can move.
fn log_sizes(genes: &[&Vec<f64>]) -> Result<Vec<f64>, Error> {
    let samples = genes.first().ok_or(Error::Empty("genes with ten counts in enough samples"))?.len();
    let means = genes.iter().map(|counts| mean(counts.iter().map(|y| (y + 0.5).log2()))).collect_vec();
    let size = |sample: usize| {
        let mut ratios =
            genes.iter().zip(&means).map(|(counts, mean)| (counts[sample] + 0.5).log2() - mean).collect_vec();
        *ratios.select_nth_unstable_by(genes.len() / 2, f64::total_cmp).1
    };
    Ok((0..samples).into_par_iter().map(size).collect())
}

/// The variance of a log count, by its size: points that are joined by straight lines.
struct Trend(Vec<(f64, f64)>);

impl Trend {
    /// The mean is taken of the fourth root of the variance, which is nearly symmetric.
    fn new(mut genes: Vec<(f64, f64)>) -> Self {
        genes.sort_by(|a, b| a.0.total_cmp(&b.0));
        let point = |set: &[(f64, f64)]| {
            (mean(set.iter().map(|it| it.0)), mean(set.iter().map(|it| it.1.powf(0.25))).max(0.01))
        };
        Self(genes.chunks(genes.len().div_ceil((genes.len() / 50).clamp(1, TREND_STEPS))).map(point).collect())
    }

    fn at(&self, size: f64) -> f64 {
        let next = self.0.partition_point(|point| point.0 < size);
        let (low, high) = (self.0[next.saturating_sub(1)], self.0[next.min(self.0.len() - 1)]);
        let share = if high.0 > low.0 { (size - low.0) / (high.0 - low.0) } else { 0.0 };
        (low.1 + share * (high.1 - low.1)).powi(4)
    }
}

/// The variance that genes usually have, and the degrees of freedom that it is worth, from the mean and spread of the
/// logs of their own. The log of a χ²ₙ / n has the mean ψ(n/2) − ln(n/2) and the variance ψ′(n/2).
fn prior(variances: &[f64], freedom: f64) -> (f64, f64) {
    let bias = |freedom: f64| digamma(freedom / 2.0) - (freedom / 2.0).ln();
    let spread = |freedom: f64| (digamma(freedom * 0.5005) - digamma(freedom * 0.4995)) / (0.001 * freedom);
    let logs = variances.iter().map(|variance| variance.max(1e-6).ln());
    let centre = mean(logs.clone());
    let excess = mean(logs.map(|log| (log - centre).powi(2))) - spread(freedom);
    let halve = |(low, high): (f64, f64), _| match (low * high).sqrt() {
        middle if spread(middle) > excess => (middle, high),
        middle => (low, middle),
    };
    // It cannot be worth more than all the genes that it came from.
    let worth = (0..30).fold((0.1, (freedom * variances.len() as f64).min(1e4)), halve).0;
    ((centre - bias(freedom) + bias(worth)).exp(), worth)
}
