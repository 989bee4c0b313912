//! Logistic regression with Gaussian priors and bounds, by Newton's method.

use faer::Mat;
use itertools::Itertools;
use num_traits::Float;
use perturbine_linalg::dense;
use perturbine_runtime::{Job, vectorised};
use rayon::prelude::*;

use crate::{Error, Round};

const MAX_STEPS: usize = 100;
/// Newton's method stops after a step that gains less than this many nats. The next would gain about its square.
const TOLERANCE: f64 = 1e-2;
/// Rows in one thread's share of a pass. It is fixed, so that sums do not depend on the number of threads.
const SHARE: usize = 512;

/// The prior of one weight w: it costs ridge/2 · (w − centre)², and w is at least `floor`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Penalty {
    ridge: f64,
    centre: f64,
    floor: f64,
}

impl Penalty {
    pub(super) const fn signed(ridge: f64) -> Self {
        Self { ridge, centre: 0.0, floor: f64::NEG_INFINITY }
    }

    pub(super) const fn positive(ridge: f64, centre: f64) -> Self {
        Self { ridge, centre, floor: 0.0 }
    }

    /// Tightens the prior towards zero unless the z-score of the evidence for its feature is well above 2.
    pub(super) fn doubted(self, evidence: f64) -> Self {
        let doubt = 1.0 + (2.0 / evidence.max(0.3)).powi(4);
        Self { ridge: self.ridge * doubt, centre: self.centre / doubt, ..self }
    }
}

pub(crate) fn sigmoid<T: Float>(log_odds: T) -> T {
    (T::one() + (-log_odds).exp()).recip()
}

pub(super) struct Problem<'a> {
    pub(super) design: &'a Mat<f32>,
    pub(super) hits: &'a [bool],
    pub(super) penalties: &'a [Penalty],
}

/// Weights, with the probabilities that they give and their negative log posterior.
struct Point {
    weights: Vec<f64>,
    probabilities: Vec<f64>,
    cost: f64,
}

impl Problem<'_> {
    /// Improves `weights` until they are optimal. Returns the round, and whether it converged.
    pub(super) fn fit(&self, job: Job, weights: &mut Vec<f64>) -> Result<(Round, bool), Error> {
        let mut point = self.evaluate(weights.clone());
        let (mut gain, mut steps) = (f64::INFINITY, 0);
        while gain > TOLERANCE && steps < MAX_STEPS {
            job.check()?;
            let step = self.newton_step(&point);
            let shortened =
                |halvings| point.weights.iter().zip(&step).map(|(w, step)| w + step * 0.5.powi(halvings)).collect();
            let better =
                (0..20).map(|halvings| self.evaluate(shortened(halvings))).find(|next| next.cost <= point.cost + 1e-6);
            gain = better.as_ref().map_or(0.0, |next| (point.cost - next.cost).max(0.0));
            (point, steps) = (better.unwrap_or(point), steps + 1);
        }
        let changes = weights.iter().zip(&point.weights).map(|(old, new)| (new - old).abs());
        let change = changes.fold(0.0, f64::max);
        *weights = point.weights;
        Ok((Round { objective: -point.cost, change, steps }, gain <= TOLERANCE))
    }

    fn evaluate(&self, weights: Vec<f64>) -> Point {
        let mut probabilities = vec![0.0; self.hits.len()];
        let share = |(index, values): (usize, &mut [f64])| {
            let first = index * SHARE;
            vectorised(
                #[inline(always)]
                || {
                    for (column, &weight) in weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
                        let features = &self.design.col_as_slice(column)[first..];
                        values.iter_mut().zip(features).for_each(|(log_odds, &x)| *log_odds += weight * f64::from(x));
                    }
                },
            );
            let loss = |(value, &hit): (&mut f64, &bool)| {
                let (log_odds, small) = (*value, (-value.abs()).exp());
                *value = if log_odds > 0.0 { 1.0 } else { small } / (1.0 + small);
                (1.0 + small).ln() + if hit == (log_odds > 0.0) { 0.0 } else { log_odds.abs() }
            };
            values.iter_mut().zip(&self.hits[first..]).map(loss).sum::<f64>()
        };
        let losses: Vec<f64> = probabilities.par_chunks_mut(SHARE).enumerate().map(share).collect();
        let priors =
            self.penalties.iter().zip(&weights).map(|(prior, w)| 0.5 * prior.ridge * (w - prior.centre).powi(2));
        Point { cost: losses.into_iter().chain(priors).sum(), weights, probabilities }
    }

    /// Minimises the quadratic model of the cost within the bounds, one coordinate at a time.
    fn newton_step(&self, point: &Point) -> Vec<f64> {
        let (weights, moments) = (&point.weights, self.moments(&point.probabilities));
        let prior_slopes = self.penalties.iter().zip(weights).map(|(prior, w)| prior.ridge * (w - prior.centre));
        let mut slopes = prior_slopes.zip(moments.col_as_slice(weights.len())).map(|(a, b)| a + b).collect_vec();
        let mut step = vec![0.0; weights.len()];
        for _ in 0..2000 {
            let mut gain = 0.0;
            for (j, prior) in self.penalties.iter().enumerate() {
                let curvature = moments[(j, j)] + prior.ridge;
                let change = (-slopes[j] / curvature).max(prior.floor - weights[j] - step[j]);
                if change != 0.0 {
                    step[j] += change;
                    slopes.iter_mut().zip(moments.col_as_slice(j)).for_each(|(slope, h)| *slope += change * h);
                    slopes[j] += change * prior.ridge;
                    gain += curvature * change * change;
                }
            }
            if gain < 1e-9 {
                break;
            }
        }
        step
    }

    /// The loss's Hessian, Xᵀ diag(p(1 − p)) X, with its gradient, Xᵀ(p − y), as a last column.
    fn moments(&self, probabilities: &[f64]) -> Mat<f64> {
        let size = self.design.ncols();
        let add_share = |mut sum: Mat<f64>, (index, p): (usize, &[f64])| {
            let first = index * SHARE;
            let variances = p.iter().map(|p| (p * (1.0 - p)) as f32).collect_vec();
            let mut weighted = Mat::zeros(p.len(), size + 1);
            for column in 0..size {
                let terms = self.design.col_as_slice(column)[first..].iter().zip(&variances);
                weighted.col_as_slice_mut(column).iter_mut().zip(terms).for_each(|(out, (x, v))| *out = x * v);
            }
            let errors = p.iter().zip(&self.hits[first..]).map(|(p, &hit)| (p - f64::from(hit)) as f32);
            weighted.col_as_slice_mut(size).iter_mut().zip(errors).for_each(|(out, error)| *out = error);
            let share = dense::product_f32(self.design.subrows(first, p.len()).transpose(), weighted.as_ref());
            faer::zip!(&mut sum, &share).for_each(|faer::unzip!(sum, share)| *sum += f64::from(*share));
            sum
        };
        let zeros = || Mat::zeros(size, size + 1);
        let sums: Vec<_> = probabilities.par_chunks(SHARE).enumerate().fold_chunks(4, zeros, add_share).collect();
        sums.into_iter().fold(zeros(), |total, sum| total + sum)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use perturbine_runtime::Runtime;

    use super::*;

    /// One hit in four where x = 0, and three in four where x = `sign`.
    fn fit(sign: f32, slope: Penalty) -> Vec<f64> {
        let design = Mat::from_fn(8, 2, |row, column| if column == 0 { 1.0 } else { sign * f32::from(row >= 4) });
        let hits = [true, false, false, false, true, true, true, false];
        let problem = Problem { design: &design, hits: &hits, penalties: &[Penalty::signed(1e-9), slope] };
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
        assert_abs_diff_eq!(fit(-1.0, Penalty::positive(1e-9, 0.0))[..], [0.0, 0.0], epsilon = 1e-9);
    }
}
