//! Logistic regression with Gaussian priors and bounds, by Newton's method, for classes that may be uncertain.
//!
//! A row with probability p of being a hit, and evidence e, has likelihood pe + (1 − p)(1 − e). So e is 1 for a known
//! hit, 0 for a known non-hit, and otherwise what its own data would say at even odds.

use std::ops::Range;

use faer::Mat;
use itertools::{Itertools, izip};
use num_traits::Float;
use perturbine_linalg::dense;
use perturbine_runtime::{Job, vectorised};
use rayon::prelude::*;

use crate::Error;
use crate::fit::Round;

const MAX_STEPS: usize = 100;
/// Newton's method stops after a step that gains less than this many nats. The next would gain about its square.
const TOLERANCE: f64 = 1e-2;
/// Rows in one thread's share of a pass. It is fixed, so that sums do not depend on the number of threads.
const SHARE: usize = 512;
/// Features whose weights move together, beside the intercept's. So time is linear in the number of features.
const BLOCK: usize = 96;

/// The prior of one weight w: it costs ridge/2 · w², and w is at least `floor`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Penalty {
    ridge: f64,
    floor: f64,
}

impl Penalty {
    pub(crate) const fn signed(ridge: f64) -> Self {
        Self { ridge, floor: f64::NEG_INFINITY }
    }

    pub(crate) const fn positive(ridge: f64) -> Self {
        Self { ridge, floor: 0.0 }
    }
}

pub(crate) fn sigmoid<T: Float>(log_odds: T) -> T {
    (T::one() + (-log_odds).exp()).recip()
}

pub(crate) fn logit(probability: f64) -> f64 {
    (probability / (1.0 - probability)).ln()
}

/// The design's first column is the intercept's.
pub(super) struct Problem<'a> {
    pub(super) design: &'a Mat<f32>,
    pub(super) evidence: &'a [f64],
    /// What each row's log odds start from.
    pub(super) offsets: &'a [f64],
    pub(super) penalties: &'a [Penalty],
}

/// Weights, what they say of each row, and their negative log posterior.
struct Point {
    weights: Vec<f64>,
    rows: Vec<Row>,
    cost: f64,
}

/// A row's log odds, and the first two derivatives of its loss there.
#[derive(Clone, Copy, Default)]
struct Row {
    log_odds: f64,
    slope: f32,
    curvature: f32,
}

impl Row {
    /// With its likelihood. The curvature is at least the squared slope, which keeps steps short where the loss is flat.
    #[inline(always)]
    fn at(log_odds: f64, evidence: f64) -> (Self, f64) {
        let p = sigmoid(log_odds.clamp(-30.0, 30.0));
        let likelihood = p * evidence + (1.0 - p) * (1.0 - evidence);
        let posterior = p * evidence / likelihood;
        let floor = (p - posterior).powi(2) * f64::from(evidence.fract() != 0.0);
        let curvature = (p * (1.0 - p) - posterior * (1.0 - posterior)).max(floor.min(p * (1.0 - p)));
        (Self { log_odds, slope: (p - posterior) as f32, curvature: curvature as f32 }, likelihood)
    }
}

impl Problem<'_> {
    /// Improves `weights` until they are optimal. Returns the round, and whether it converged.
    pub(super) fn fit(&self, job: Job, weights: &mut Vec<f64>) -> Result<(Round, bool), Error> {
        let mut point = self.point(weights);
        let (mut gain, mut steps, tolerance) = (f64::INFINITY, 0, TOLERANCE * self.blocks().count().pow(2) as f64);
        while gain > tolerance && steps < MAX_STEPS {
            let before = point.cost;
            for block in self.blocks() {
                job.check()?;
                let step = self.newton_step(&point, &block);
                let shortened =
                    |halvings| self.moved(&point, step.iter().map(|&(j, step)| (j, step * 0.5.powi(halvings))));
                point = (0..20).map(shortened).find(|next| next.cost <= point.cost + 1e-6).unwrap_or(point);
            }
            (gain, steps) = (before - point.cost, steps + 1);
        }
        let change = weights.iter().zip(&point.weights).map(|(old, new)| (new - old).abs()).fold(0.0, f64::max);
        *weights = point.weights;
        Ok((Round { objective: -point.cost, change, steps }, gain <= tolerance))
    }

    /// What each row's log-likelihood gains over the base rate under weights fitted without it, which one Newton step
    /// back from `weights` gives.
    pub(super) fn gains(&self, weights: &[f64], base_rate: f64) -> Result<Vec<f64>, Error> {
        let point = self.point(weights);
        let mut leverages = vec![0.0; self.evidence.len()];
        for (index, mut block) in self.blocks().enumerate() {
            block.retain(|&j| weights[j] > self.penalties[j].floor);
            let mut hessian = self.moments(&point, &block).subcols(0, block.len()).to_owned();
            block.iter().enumerate().for_each(|(at, &j)| hessian[(at, at)] += self.penalties[j].ridge + 1e-3);
            let inverse = dense::solve(hessian.as_ref(), Mat::identity(block.len(), block.len()).as_ref())?;
            let inverse = Mat::from_fn(block.len(), block.len(), |a, b| inverse[(a, b)] as f32);
            let intercept = if index == 0 { 0.0 } else { hessian[(0, 0)].recip() };
            leverages.par_chunks_mut(SHARE).enumerate().for_each(|(share, leverages)| {
                let x = self.share(share * SHARE..share * SHARE + leverages.len(), &block);
                let solved = dense::product_f32(x.as_ref(), inverse.as_ref());
                leverages.iter_mut().for_each(|leverage| *leverage -= intercept);
                for at in 0..block.len() {
                    izip!(&mut *leverages, x.col_as_slice(at), solved.col_as_slice(at))
                        .for_each(|(leverage, x, solved)| *leverage += f64::from(x * solved));
                }
            });
        }
        let base = logit(base_rate);
        let without = |(row, leverage, &evidence, offset): (&Row, f64, _, &f64)| {
            let shift = f64::from(row.slope) * leverage / (1.0 - f64::from(row.curvature) * leverage).max(0.1);
            (Row::at(row.log_odds + shift, evidence).1 / Row::at(base + offset, evidence).1).ln()
        };
        Ok(izip!(&point.rows, leverages, self.evidence, self.offsets).map(without).collect())
    }

    fn blocks(&self) -> impl Iterator<Item = Vec<usize>> {
        let features = self.design.ncols();
        (1..features.max(2))
            .step_by(BLOCK)
            .map(move |first| [0].into_iter().chain(first..features.min(first + BLOCK)).collect())
    }

    fn point(&self, weights: &[f64]) -> Point {
        let origin = Point {
            weights: vec![0.0; weights.len()],
            rows: self.offsets.iter().map(|&log_odds| Row { log_odds, ..Row::default() }).collect(),
            cost: 0.0,
        };
        self.moved(&origin, weights.iter().copied().enumerate())
    }

    /// The point that lies `steps`, each of one weight, away.
    fn moved(&self, from: &Point, steps: impl Iterator<Item = (usize, f64)>) -> Point {
        let (mut weights, mut rows) = (from.weights.clone(), from.rows.clone());
        let steps = steps.filter(|step| step.1 != 0.0).collect_vec();
        steps.iter().for_each(|&(j, step)| weights[j] += step);
        let share = |(index, rows): (usize, &mut [Row])| {
            let (first, mut changes) = (index * SHARE, [0.0; SHARE]);
            vectorised(
                #[inline(always)]
                || {
                    for &(column, step) in &steps {
                        let features = &self.design.col_as_slice(column)[first..];
                        changes.iter_mut().zip(features).for_each(|(change, &x)| *change += step * f64::from(x));
                    }
                },
            );
            // One logarithm serves several rows, whose product cannot underflow.
            let likelihoods = izip!(rows, changes, &self.evidence[first..]).map(|(row, change, &evidence)| {
                let likelihood;
                (*row, likelihood) = Row::at(row.log_odds + change, evidence);
                likelihood
            });
            -likelihoods.collect_vec().chunks(16).map(|run| run.iter().product::<f64>().ln()).sum::<f64>()
        };
        let losses: Vec<f64> = rows.par_chunks_mut(SHARE).enumerate().map(share).collect();
        let priors = self.penalties.iter().zip(&weights).map(|(prior, w)| 0.5 * prior.ridge * w * w);
        Point { cost: losses.into_iter().chain(priors).sum(), weights, rows }
    }

    /// Minimises the quadratic model of the cost within the bounds, one coordinate of the block at a time.
    fn newton_step(&self, point: &Point, block: &[usize]) -> Vec<(usize, f64)> {
        let (weights, moments) = (&point.weights, self.moments(point, block));
        let prior_slopes = block.iter().map(|&j| self.penalties[j].ridge * weights[j]);
        let mut slopes = prior_slopes.zip(moments.col_as_slice(block.len())).map(|(a, b)| a + b).collect_vec();
        let mut step = block.iter().map(|&j| (j, 0.0)).collect_vec();
        for _ in 0..2000 {
            let mut gain = 0.0;
            for (at, (j, step)) in step.iter_mut().enumerate() {
                let prior = self.penalties[*j];
                let curvature = moments[(at, at)] + prior.ridge;
                let change = (-slopes[at] / curvature).max(prior.floor - weights[*j] - *step);
                if change != 0.0 {
                    *step += change;
                    slopes.iter_mut().zip(moments.col_as_slice(at)).for_each(|(slope, h)| *slope += change * h);
                    slopes[at] += change * prior.ridge;
                    gain += curvature * change * change;
                }
            }
            if gain < 1e-9 {
                break;
            }
        }
        step
    }

    /// The loss's Hessian in a block, with its gradient as a last column.
    fn moments(&self, point: &Point, block: &[usize]) -> Mat<f64> {
        let size = block.len();
        let add_share = |mut sum: Mat<f64>, (index, rows): (usize, &[Row])| {
            let x = self.share(index * SHARE..index * SHARE + rows.len(), block);
            let curvatures = rows.iter().map(|row| row.curvature).collect_vec();
            let mut weighted = Mat::zeros(rows.len(), size + 1);
            for at in 0..size {
                izip!(weighted.col_as_slice_mut(at), x.col_as_slice(at), &curvatures)
                    .for_each(|(out, x, v)| *out = x * v);
            }
            weighted.col_as_slice_mut(size).iter_mut().zip(rows).for_each(|(out, row)| *out = row.slope);
            let share = dense::product_f32(x.transpose(), weighted.as_ref());
            faer::zip!(&mut sum, &share).for_each(|faer::unzip!(sum, share)| *sum += f64::from(*share));
            sum
        };
        let zeros = || Mat::zeros(size, size + 1);
        let sums: Vec<_> = point.rows.par_chunks(SHARE).enumerate().fold_chunks(4, zeros, add_share).collect();
        sums.into_iter().fold(zeros(), |total, sum| total + sum)
    }

    fn share(&self, rows: Range<usize>, block: &[usize]) -> Mat<f32> {
        let mut x = Mat::zeros(rows.len(), block.len());
        for (at, &j) in block.iter().enumerate() {
            x.col_as_slice_mut(at).copy_from_slice(&self.design.col_as_slice(j)[rows.clone()]);
        }
        x
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use perturbine_runtime::{Launch, Runtime};

    use super::*;

    /// One hit in four where x = 0, and three in four where x = `sign`.
    fn fit(sign: f32, slope: Penalty) -> Vec<f64> {
        let design = Mat::from_fn(8, 2, |row, column| if column == 0 { 1.0 } else { sign * f32::from(row >= 4) });
        let evidence = [1.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 0.0];
        let problem = Problem {
            design: &design,
            evidence: &evidence,
            offsets: &[0.0; 8],
            penalties: &[Penalty::signed(1e-9), slope],
        };
        let mut weights = vec![0.0; 2];
        assert!(Runtime::default().run(|job| problem.fit(job, &mut weights)).unwrap().1);
        weights
    }

    #[test]
    fn a_two_by_two_table_gives_its_log_odds_ratio() {
        // The last step gains under 0.01 nats, which leaves an error of about its square root, squared.
        assert_abs_diff_eq!(fit(1.0, Penalty::signed(1e-9))[..], [-3f64.ln(), 9f64.ln()], epsilon = 1e-2);
    }

    #[test]
    fn a_bound_holds() {
        assert_abs_diff_eq!(fit(-1.0, Penalty::positive(1e-9))[..], [0.0, 0.0], epsilon = 1e-9);
    }
}
