//! The effects that belong to no gene.
//!
//! Some effects are called more often than others, and some experiments call more. Effect e has a latent base rate uₑ,
//! and experiment j a strength vⱼ, and a call has the log odds uₑ + vⱼ. The prior of u is a mixture of narrow normals
//! on a grid, whose weights are fitted. Each is integrated by Laplace's method.

use std::array::from_fn;

use perturbine_runtime::vectorised;
use rayon::prelude::*;

use super::moderation::{log_odds, moderate};
use crate::evidence::{Call, Calls};
use crate::lanes::{Lanes, WIDTH};

const CLASSES: usize = 2 * WIDTH;
/// The grid's step in log odds, and the place of 0 on it.
const STEP: f64 = 0.56;
const USUAL: usize = 6;

/// By class.
pub(super) type Classes = [Lanes; CLASSES / WIDTH];

/// What exp(u + v) is. Where calls are rare the two agree, but a strong experiment's rates level off later than its odds.
#[derive(Clone, Copy)]
pub(super) enum Scale {
    Odds,
    Rate,
}

#[derive(Clone)]
pub(super) struct Background {
    scale: Scale,
    /// By experiment, exp v.
    strengths: Vec<f64>,
    /// No effect is background with higher odds of a call in an experiment of the usual strength.
    most: f64,
    /// They sum to 1.
    weights: [f64; CLASSES],
}

fn each(value: impl Fn(usize) -> f64) -> Classes {
    from_fn(|vector| Lanes(from_fn(|lane| value(vector * WIDTH + lane))))
}

fn at(classes: &Classes, class: usize) -> f64 {
    classes[class / WIDTH].0[class % WIDTH]
}

/// The likelihood of a call over that of a 0, if a 1 has these `odds`, and the chance that it was a 1.
#[inline(always)]
fn weigh(call: &Call, odds: Lanes) -> (Lanes, Lanes) {
    if call.chance == 1.0 {
        return (odds, Lanes::ONE);
    }
    let one = Lanes::splat(call.chance.into()) * odds;
    let either = one + Lanes::splat(1.0 - f64::from(call.chance));
    (either, one * either.recip())
}

impl Background {
    /// From each experiment's usual rate, and the `highest` that any effect may have.
    pub(super) fn new(rates: &[f64], highest: f64) -> Self {
        let weights = from_fn(|class| if class == USUAL { 0.5 } else { 0.5 / (CLASSES - 1) as f64 });
        Self {
            scale: Scale::Odds,
            strengths: rates.iter().map(|rate| rate / (1.0 - rate)).collect(),
            most: highest / (1.0 - highest),
            weights,
        }
    }

    /// By experiment, the odds of a 1.
    fn odds(&self) -> Vec<Classes> {
        let factors = each(|class| (STEP * (class as f64 - USUAL as f64)).exp());
        let usual = self.strengths.iter().sum::<f64>() / self.strengths.len() as f64;
        let of_experiment = |&strength: &f64| {
            let most = self.most * (strength / usual).max(1.0);
            let odds = |product: Lanes| match self.scale {
                Scale::Odds => product,
                Scale::Rate => product * (Lanes::ONE - product).max(Lanes::splat(1.0 / (1.0 + most))).recip(),
            };
            factors.map(|factor| odds(factor * Lanes::splat(strength)).min(Lanes::splat(most)))
        };
        self.strengths.iter().map(of_experiment).collect()
    }

    /// The same fitted to all the rows, on the scale that suits them best.
    pub(super) fn of_all(&self, calls: &Calls) -> Self {
        let fitted = |scale| {
            let mut it = Self { scale, ..self.clone() };
            (0..6).for_each(|_| _ = it.refit(calls, &it.explain(calls), |_| 1.0));
            (it.explain(calls).iter().map(|row| row.0).sum::<f64>(), it)
        };
        let [odds, rate] = [Scale::Odds, Scale::Rate].map(fitted);
        if rate.0 > odds.0 { rate.1 } else { odds.1 }
    }

    /// By row, its log-likelihood and the posterior of its class.
    pub(super) fn explain(&self, calls: &Calls) -> Vec<(f64, Classes)> {
        let odds = self.odds();
        let over_experiments = |term: fn(f64) -> f64| each(|class| odds.iter().map(|it| term(at(it, class))).sum());
        let (zeros, expected) = (over_experiments(|odds| -odds.ln_1p()), over_experiments(|odds| odds / (1.0 + odds)));
        let information = over_experiments(|odds| odds / (1.0 + odds).powi(2));
        let (log_weights, spread) = (self.weights.map(f64::ln), STEP * STEP / 4.0);
        let explain = |row: usize| {
            let (mut logs, mut ones, mut doubt) = (zeros, [Lanes::ZERO; 2], [Lanes::ZERO; 2]);
            // A product of this many odds neither overflows nor underflows.
            for calls in calls.row(row).chunks(32) {
                let mut products = [Lanes::ONE; 2];
                vectorised(
                    #[inline(always)]
                    || {
                        for call in calls {
                            for vector in 0..2 {
                                let (ratio, one) = weigh(call, odds[call.experiment as usize][vector]);
                                products[vector] = products[vector] * ratio;
                                ones[vector] += one;
                                doubt[vector] += one - one * one;
                            }
                        }
                    },
                );
                logs = each(|class| at(&logs, class) + at(&products, class).ln());
            }
            let (mut peak, mut widths) = (f64::NEG_INFINITY, [0.0; CLASSES]);
            let logs: [f64; CLASSES] = from_fn(|class| {
                let (slope, curvature) =
                    (at(&ones, class) - at(&expected, class), at(&information, class) - at(&doubt, class));
                widths[class] = 1.0 / (1.0 + spread * curvature.max(0.0));
                // The expansion holds only near its own class.
                let shift = (slope * spread * widths[class]).clamp(-STEP / 2.0, STEP / 2.0);
                let log =
                    log_weights[class] + at(&logs, class) + shift * (slope - shift / (2.0 * spread * widths[class]));
                peak = peak.max(log);
                log
            });
            let parts = each(|class| widths[class].sqrt() * (logs[class] - peak).exp());
            let total = (parts[0] + parts[1]).sum();
            (peak + total.ln(), parts.map(|part| part * Lanes::splat(1.0 / total)))
        };
        (0..calls.rows()).into_par_iter().with_min_len(128).map(explain).collect()
    }

    /// One step of expectation maximisation, where `chance` gives the probability that a row is background. Returns
    /// what the strengths cost to describe.
    pub(super) fn refit(&mut self, calls: &Calls, explained: &[(f64, Classes)], chance: impl Fn(usize) -> f64) -> f64 {
        let odds = self.odds();
        let (mut members, mut ones) = ([Lanes::ZERO; 2], vec![Lanes::ZERO; odds.len()]);
        vectorised(
            #[inline(always)]
            || {
                for (row, (_, classes)) in explained.iter().enumerate().filter(|(row, _)| chance(*row) > 1e-6) {
                    for vector in 0..2 {
                        let posterior = classes[vector] * Lanes::splat(chance(row));
                        members[vector] += posterior;
                        for call in calls.row(row) {
                            let experiment = call.experiment as usize;
                            ones[experiment] += posterior * weigh(call, odds[experiment][vector]).1;
                        }
                    }
                }
            },
        );
        let rows = (members[0] + members[1]).sum();
        let estimate = |((strength, odds), ones): ((&f64, &Classes), Lanes)| {
            let expected: f64 = (0..CLASSES).map(|class| at(&members, class) / (1.0 + 1.0 / at(odds, class))).sum();
            let (expected, variance) = log_odds(expected, rows);
            (strength.ln() + log_odds(ones.sum(), rows).0 - expected, variance)
        };
        let mut estimates: Vec<_> = self.strengths.iter().zip(&odds).zip(ones).map(estimate).collect();
        let cost = moderate(&mut estimates);
        self.strengths = estimates.iter().map(|(log, _)| log.exp().clamp(1e-6, 1e3)).collect();
        self.weights = from_fn(|class| (at(&members, class) + 0.2) / (rows + 0.2 * CLASSES as f64));
        cost
    }
}
