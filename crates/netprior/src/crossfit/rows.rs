//! A logistic regression of the labels on the genes' rows of all networks, in every lane at once.
//!
//! In its dual form the log odds are Kc + b, with K = Σₖ Sₖ² and a coefficient c for each gene. Known hits that tell
//! the same story share one weight, and a non-hit among them counts against its own neighbourhood.

use std::array::from_fn;

use itertools::{Itertools, izip};
use perturbine_runtime::Job;

use super::folds::Folds;
use crate::Error;
use crate::fit::Source;
use crate::lanes::{self, LANES, Lanes};
use crate::networks::{self, Channel, Local, Networks};
use crate::regression::sigmoid;

/// Steps of conjugate gradients, preconditioned by K. More rank no better.
const STEPS: usize = 6;
const RIDGE: f32 = 10.0;
/// The hits weigh as much together as the other genes, but one hit never more than this.
const HEAVIEST_HIT: f64 = 100.0;

/// Each network's part of the log odds, without a gene's own term, and then their sum.
pub(super) fn parts(job: Job, networks: &Networks, folds: &Folds) -> Result<Vec<(Source, Vec<Lanes>)>, Error> {
    if networks.single().next().is_none() {
        return Ok(Vec::new());
    }
    let total = |parts: &[Local]| {
        let mut sum = vec![[0.0; LANES]; networks.log_degrees.len()];
        networks.single().zip(parts).for_each(|((_, channel), part)| channel.add(part, &mut sum));
        sum
    };
    let mut descent = Descent::new(folds);
    for _ in 0..STEPS {
        descent
            .step(|v| Ok(total(&networks::each(job, networks.single(), |_, it| it.step(&it.step(&it.gather(v))))?)))?;
    }
    let far = |_, channel: &Channel| {
        let [_, far] = channel.near_and_far(&descent.coefficients);
        far
    };
    let parts = networks::each(job, networks.single(), far)?;
    let each = networks.single().zip(&parts).map(|((source, channel), part)| (source, channel.scatter(part)));
    Ok(each.chain([(Source::Combined, total(&parts))]).collect())
}

/// x ← ax + by.
fn combine(x: &mut [Lanes], a: Lanes, y: &[Lanes], b: Lanes) {
    x.iter_mut().zip(y).for_each(|(x, y)| *x = from_fn(|lane| a[lane] * x[lane] + b[lane] * y[lane]));
}

/// Polak and Ribière's method, with the intercept kept at its best by a Newton step.
struct Descent {
    /// Each gene's weight as a hit, and as a non-hit.
    classes: [Vec<Lanes>; 2],
    intercept: Lanes,
    coefficients: Vec<Lanes>,
    /// K times the coefficients.
    fitted: Vec<Lanes>,
    direction: Vec<Lanes>,
    /// K times the direction.
    image: Vec<Lanes>,
    /// The last gradient, before its factor K, and its squared length under K.
    last: (Vec<Lanes>, [f64; LANES]),
}

impl Descent {
    fn new(folds: &Folds) -> Self {
        let [mut hits, others] = folds.classes();
        let [hit_count, other_count] = [&hits, &others].map(|class| lanes::sum(class.len(), |gene| class[gene]));
        let boost: [f64; LANES] = from_fn(|lane| (other_count[lane] / hit_count[lane]).min(HEAVIEST_HIT));
        hits.iter_mut().for_each(|hit| *hit = from_fn(|lane| hit[lane] * boost[lane] as f32));
        let zeros = vec![[0.0; LANES]; hits.len()];
        Self {
            classes: [hits, others],
            intercept: from_fn(|lane| (hit_count[lane] * boost[lane] / other_count[lane]).ln() as f32),
            coefficients: zeros.clone(),
            fitted: zeros.clone(),
            direction: zeros.clone(),
            image: zeros.clone(),
            last: (zeros, [f64::INFINITY; LANES]),
        }
    }

    fn step(&mut self, kernel: impl Fn(&[Lanes]) -> Result<Vec<Lanes>, Error>) -> Result<(), Error> {
        let (mut gradient, curvature) = self.derivatives();
        let [error, weight] = [&gradient, &curvature].map(|values| lanes::sum(values.len(), |gene| values[gene]));
        let shift: Lanes = from_fn(|l| (-error[l] / weight[l]) as f32);
        combine(&mut gradient, [1.0; LANES], &curvature, shift);
        combine(&mut gradient, [1.0; LANES], &self.coefficients, [RIDGE; LANES]);

        let smoothed = kernel(&gradient)?;
        let (size, overlap) = (lanes::dot(&gradient, &smoothed), lanes::dot(&self.last.0, &smoothed));
        let kept: Lanes = from_fn(|l| ((size[l] - overlap[l]) / self.last.1[l].max(1e-30)).max(0.0) as f32);
        combine(&mut self.direction, kept, &gradient, [-1.0; LANES]);
        combine(&mut self.image, kept, &smoothed, [-1.0; LANES]);

        let [slope, norm, moved] = [&gradient, &self.direction, &curvature].map(|it| lanes::dot(it, &self.image));
        let bend = lanes::sum(curvature.len(), |gene| from_fn(|l| curvature[gene][l] * self.image[gene][l].powi(2)));
        let bend: [f64; LANES] = from_fn(|l| bend[l] - moved[l].powi(2) / weight[l] + f64::from(RIDGE) * norm[l]);
        let length: Lanes = from_fn(|l| if bend[l] > 1e-12 { (-slope[l] / bend[l]) as f32 } else { 0.0 });
        combine(&mut self.coefficients, [1.0; LANES], &self.direction, length);
        combine(&mut self.fitted, [1.0; LANES], &self.image, length);
        self.intercept = from_fn(|l| self.intercept[l] + shift[l] - length[l] * (moved[l] / weight[l]) as f32);
        self.last = (gradient, size);
        Ok(())
    }

    /// The first and second derivative of each gene's loss in its log odds.
    fn derivatives(&self) -> (Vec<Lanes>, Vec<Lanes>) {
        let of_gene = |(fitted, hit, other): (&Lanes, &Lanes, &Lanes)| -> (Lanes, Lanes) {
            let p: Lanes = from_fn(|l| sigmoid(fitted[l] + self.intercept[l]));
            (from_fn(|l| (hit[l] + other[l]) * p[l] - hit[l]), from_fn(|l| (hit[l] + other[l]) * p[l] * (1.0 - p[l])))
        };
        izip!(&self.fitted, &self.classes[0], &self.classes[1]).map(of_gene).multiunzip()
    }
}
