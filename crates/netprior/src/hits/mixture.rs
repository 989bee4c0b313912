//! The two groups of one phenotype: noise about its centre, and real effects in either tail.
//!
//! Noise follows Student's t, whose degrees of freedom are fitted. Real effects are a mixture of normals on a ladder of
//! shifts. All is fitted by EM to a histogram, so the cost hardly grows with the genes.

use itertools::{Itertools, izip};
use statrs::distribution::{Continuous, Normal, StudentsT};

const BINS: usize = 160;
const ROUNDS: usize = 150;
/// The noise's possible degrees of freedom, from heavy tails to all but normal ones.
const FREEDOM: [f64; 7] = [3.0, 4.0, 6.0, 9.0, 15.0, 30.0, 300.0];
/// The smallest real effect, in standard deviations of the noise. Smaller ones could not be told from wider noise.
const FIRST_SHIFT: f64 = 2.0;
const SHIFT_RATIO: f64 = 1.25;
/// The spread of the effects on a rung, as a share of its shift. Wider rungs would take noise for effects.
const RUNG_WIDTH: f64 = 0.12;
/// Genes that each rung has in advance. None empties, so the ratio goes on rising where few genes lie.
const RUNG_PRIOR: f64 = 0.5;
/// The same for the noise, which settles a tie between heavy tails and many small effects.
const NOISE_PRIOR: f64 = 10.0;

pub(super) struct Mixture {
    /// The largest asinh z, where the grid ends.
    reach: f64,
    /// For the low and the high tail, ln of the density of its real effects over that of noise, on the grid.
    ratios: [Vec<f64>; 2],
    /// The share of genes with a real effect in each tail.
    pub(super) shares: [f64; 2],
    /// ln of the Bayes factor for there being any real effects.
    pub(super) support: f64,
}

/// Counts at points that are evenly spaced in asinh z.
struct Histogram {
    points: Vec<f64>,
    counts: Vec<f64>,
}

#[derive(Clone, Copy)]
struct Noise {
    centre: f64,
    scale: f64,
    freedom: f64,
}

/// A fit, with each rung's share of the genes.
struct Groups {
    noise: Noise,
    shares: Vec<f64>,
    log_likelihood: f64,
}

impl Mixture {
    /// Fits z-scores. Those of `controls`, if there are any, alone decide the noise.
    pub(super) fn fit(genes: &[f64], controls: &[f64]) -> Self {
        let reach = genes.iter().chain(controls).fold(2.0 * FIRST_SHIFT, |largest, z| z.abs().max(largest));
        let shifts = std::iter::successors(Some(FIRST_SHIFT), |shift| Some(shift * SHIFT_RATIO));
        let shifts = shifts.take_while(|&shift| shift < reach * SHIFT_RATIO).flat_map(|shift| [-shift, shift]);
        let histogram = |values: &[f64]| Histogram::new(values, reach.asinh());
        let (all, genes, controls) = (histogram(&[genes, controls].concat()), histogram(genes), histogram(controls));
        let rungs = shifts.map(|shift| genes.rung(shift)).collect_vec();

        let fitted = |histogram: &Histogram, rungs: &[Vec<f64>]| {
            let fits = FREEDOM.map(|freedom| histogram.fit(rungs, Noise { centre: 0.0, scale: 1.0, freedom }, true));
            let worth = |fit: &Groups| fit.log_likelihood + NOISE_PRIOR * (1.0 - fit.shares.iter().sum::<f64>()).ln();
            fits.into_iter().max_by(|a, b| worth(a).total_cmp(&worth(b))).expect("there are degrees of freedom")
        };
        let (groups, of_controls) = match controls.total() > 0.0 {
            true => {
                let Groups { noise, log_likelihood, .. } = fitted(&controls, &[]);
                (genes.fit(&rungs, noise, false), log_likelihood)
            }
            false => (fitted(&genes, &rungs), 0.0),
        };
        // Beside Schwarz's penalty, each rung gains up to half a nat by chance.
        let penalty = all.total().ln() + rungs.len() as f64 / 2.0;
        let support = groups.log_likelihood + of_controls - fitted(&all, &[]).log_likelihood - penalty;

        let noise = groups.noise.densities(&genes.points);
        let tail = |side: usize| {
            let rungs = rungs.iter().zip(&groups.shares).skip(side).step_by(2);
            let share = rungs.clone().map(|(_, share)| share).sum::<f64>();
            let density = |at: usize| rungs.clone().map(|(rung, part)| rung[at] * part / share).sum::<f64>();
            let mut ratios = (0..=BINS).map(|at| (density(at).max(1e-300) / noise[at]).ln()).collect_vec();
            if side == 0 {
                ratios.reverse();
            }
            rise(&mut ratios);
            (ratios, share)
        };
        let [low, high] = [0, 1].map(tail);
        Self { reach: reach.asinh(), ratios: [low.0, high.0], shares: [low.1, high.1], support }
    }

    /// ln of the likelihood ratio of a real effect in the low tail, and in the high one, against noise.
    pub(super) fn log_ratios(&self, z: f64) -> [f64; 2] {
        let place = place(z, self.reach);
        let between = |ratios: &[f64], place: f64| {
            let at = (place as usize).min(BINS - 1);
            ratios[at] + (ratios[at + 1] - ratios[at]) * (place - at as f64)
        };
        [between(&self.ratios[0], BINS as f64 - place), between(&self.ratios[1], place)]
    }
}

/// A larger effect is never less real. From the centre, ratios may only rise towards their tail, and fall away from it.
fn rise(ratios: &mut [f64]) {
    (BINS / 2..BINS).for_each(|at| ratios[at + 1] = ratios[at + 1].max(ratios[at] + 1e-3));
    (0..BINS / 2).rev().for_each(|at| ratios[at] = ratios[at].min(ratios[at + 1] - 1e-3));
}

/// Where `z` lies on the grid, from 0 to [`BINS`].
fn place(z: f64, reach: f64) -> f64 {
    (z.asinh() / reach + 1.0).clamp(0.0, 2.0) * (BINS / 2) as f64
}

impl Histogram {
    fn new(values: &[f64], reach: f64) -> Self {
        let mut counts = vec![0.0; BINS + 1];
        values.iter().for_each(|&z| counts[place(z, reach).round() as usize] += 1.0);
        Self { points: (0..=BINS).map(|at| ((at as f64 / (BINS / 2) as f64 - 1.0) * reach).sinh()).collect(), counts }
    }

    fn total(&self) -> f64 {
        self.counts.iter().sum()
    }

    fn rung(&self, shift: f64) -> Vec<f64> {
        let normal = Normal::new(shift, (RUNG_WIDTH * shift).hypot(1.0)).expect("the spread is positive");
        self.points.iter().map(|&z| normal.pdf(z)).collect()
    }

    fn fit(&self, rungs: &[Vec<f64>], mut noise: Noise, moves_noise: bool) -> Groups {
        let mut shares = vec![0.02 / rungs.len() as f64; rungs.len()];
        let (mut log_likelihood, total) = (f64::NEG_INFINITY, self.total());
        for round in 0..ROUNDS {
            let noise_share = 1.0 - shares.iter().sum::<f64>();
            let of_noise = noise.densities(&self.points).into_iter().map(|density| density * noise_share).collect_vec();
            let mut densities = of_noise.clone();
            for (rung, share) in rungs.iter().zip(&shares) {
                densities.iter_mut().zip(rung).for_each(|(density, rung)| *density += share * rung);
            }
            if round % 10 == 9 {
                let last = std::mem::replace(
                    &mut log_likelihood,
                    izip!(&self.counts, &densities).map(|(n, f)| n * f.ln()).sum(),
                );
                if (log_likelihood - last).abs() < 0.01 {
                    break;
                }
            }
            let pulls = izip!(&self.counts, &densities).map(|(count, density)| count / density).collect_vec();
            for (rung, share) in rungs.iter().zip(&mut shares) {
                let genes = *share * izip!(rung, &pulls).map(|(density, pull)| density * pull).sum::<f64>();
                *share = (genes + RUNG_PRIOR) / (total + NOISE_PRIOR + RUNG_PRIOR * rungs.len() as f64);
            }
            if moves_noise {
                noise = noise.refitted(&self.points, izip!(&of_noise, &pulls).map(|(density, pull)| density * pull));
            }
        }
        Groups { noise, shares, log_likelihood }
    }
}

impl Noise {
    fn densities(self, points: &[f64]) -> Vec<f64> {
        let peak = StudentsT::new(0.0, self.scale, self.freedom).expect("the scale is positive").pdf(0.0);
        let fall = |z: &f64| (1.0 + self.squared(*z) / self.freedom).powf(-0.5 * (self.freedom + 1.0));
        points.iter().map(|z| (peak * fall(z)).max(1e-300)).collect()
    }

    fn squared(self, z: f64) -> f64 {
        ((z - self.centre) / self.scale).powi(2)
    }

    /// One step of EM for Student's t, from the genes at each point that are taken for noise.
    fn refitted(self, points: &[f64], counts: impl Iterator<Item = f64>) -> Self {
        let weigh = |(count, &z): (f64, _)| (count / (self.freedom + self.squared(z)), z);
        let add = |sums: [f64; 3], (w, z): (f64, f64)| [sums[0] + w, sums[1] + w * z, sums[2] + w * z * z];
        let [weight, sum, squares] = counts.zip(points).map(weigh).fold([0.0; 3], add);
        let centre = sum / weight;
        // The floor keeps the noise from shrinking onto one value of a rounded phenotype.
        Self { centre, scale: (squares / weight - centre * centre).max(0.25).sqrt(), ..self }
    }
}
