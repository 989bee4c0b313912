//! What each gene's own phenotypes say of it, before any network is asked.

use faer::MatRef;
use itertools::{Itertools, izip};
use perturbine_runtime::Job;
use rayon::prelude::*;

use super::mixture::Mixture;
use super::views::{View, views};
use crate::{Direction, Error};

/// Rounds of EM for the share of hits that each view shows.
const ROUNDS: usize = 30;

pub(super) struct Evidence {
    /// The genes that have a phenotype.
    pub(super) genes: Vec<usize>,
    /// For each of those, ln of the likelihood ratio of a real effect against noise.
    pub(super) log_ratios: Vec<f64>,
    /// For each of those, its z-score in the views that speak for it.
    pub(super) sizes: Vec<f64>,
    /// The share of those that are hits.
    pub(super) share: f64,
    /// ln of the Bayes factor for there being any real effects.
    pub(super) support: f64,
    /// The tails that count, in the first view.
    pub(super) direction: Direction,
}

/// One way to be a hit: by a real effect in some view.
struct Way {
    /// For each measured gene, the likelihood ratio against noise.
    ratios: Vec<f64>,
    sizes: Vec<f64>,
    share: f64,
    support: f64,
    direction: Direction,
}

impl Evidence {
    /// There is none if no column varies.
    pub(super) fn weigh(
        job: Job,
        phenotypes: MatRef<f64>,
        controls: &[usize],
        known: &[usize],
        direction: Option<Direction>,
    ) -> Result<Option<Self>, Error> {
        let views = views(phenotypes, controls, direction.is_none_or(|it| it == Direction::Both));
        let genes = (0..phenotypes.nrows()).filter(|&gene| views.iter().any(|view| !view[gene].is_nan())).collect_vec();
        let way = |view: &View| {
            job.check()?;
            Ok(Way::new(view, &genes, controls, direction.unwrap_or_else(|| tail_of(view, known))))
        };
        let ways: Vec<Way> = views.par_iter().map(way).collect::<Result<_, Error>>()?;
        let Some(first) = ways.first() else { return Ok(None) };

        let mut shares = ways.iter().map(|way| way.share / ways.len() as f64).collect_vec();
        let mixed = |shares: &[f64], term: &dyn Fn(&Way, usize) -> f64| {
            let mut sums = vec![0.0; genes.len()];
            for (way, share) in ways.iter().zip(shares) {
                sums.iter_mut().enumerate().for_each(|(row, sum)| *sum += share * term(way, row));
            }
            sums
        };
        for _ in 0..if ways.len() > 1 { ROUNDS } else { 0 } {
            job.check()?;
            let (noise, real) = (1.0 - shares.iter().sum::<f64>(), mixed(&shares, &|way, row| way.ratios[row]));
            let pulls = real.iter().map(|real| (noise + real).recip() / genes.len() as f64).collect_vec();
            shares
                .par_iter_mut()
                .zip(&ways)
                .for_each(|(share, way)| *share *= izip!(&way.ratios, &pulls).map(|(a, b)| a * b).sum::<f64>());
        }
        let (share, real) = (shares.iter().sum::<f64>(), mixed(&shares, &|way, row| way.ratios[row]));
        let sizes = mixed(&shares, &|way, row| way.ratios[row] * way.sizes[row]);
        Ok(Some(Self {
            log_ratios: real.iter().map(|real| (real / share).ln()).collect(),
            sizes: izip!(sizes, real).map(|(size, real)| size / real).collect(),
            share: share.clamp(1e-9, 0.99),
            support: ways.iter().map(|way| way.support).fold(f64::MIN, f64::max) - (ways.len() as f64).ln(),
            direction: first.direction,
            genes,
        }))
    }
}

impl Way {
    fn new(view: &View, genes: &[usize], controls: &[usize], direction: Direction) -> Self {
        let measured = |gene: &usize| Some(view[*gene]).filter(|z| !z.is_nan());
        let others = genes.iter().filter(|gene| controls.binary_search(gene).is_err());
        // Both tails are fitted even if one counts, lest the effects in the other pass for noise.
        let mixture = Mixture::fit(
            &others.filter_map(measured).collect_vec(),
            &controls.iter().filter_map(measured).collect_vec(),
        );
        let counts = [direction != Direction::High, direction != Direction::Low];
        let share = |counted: bool| {
            (0..2).filter(|&tail| counts[tail] == counted).map(|tail| mixture.shares[tail]).sum::<f64>()
        };
        let ratio = |z: f64| {
            let (mut real, mut rest) = (0.0, 1.0 - share(true) - share(false));
            for (log_ratio, part, counts) in izip!(mixture.log_ratios(z), mixture.shares, counts) {
                *(if counts { &mut real } else { &mut rest }) += part * log_ratio.clamp(-200.0, 200.0).exp();
            }
            real / share(true) / (rest / (1.0 - share(true)))
        };
        Self {
            ratios: genes.iter().map(|gene| measured(gene).map_or(1.0, ratio)).collect(),
            sizes: genes.iter().map(|gene| measured(gene).unwrap_or(0.0)).collect(),
            share: share(true),
            support: mixture.support,
            direction,
        }
    }
}

/// The tail in which the known hits lie, if their mean is two standard errors from the centre.
fn tail_of(view: &View, known: &[usize]) -> Direction {
    let sizes = known.iter().map(|&gene| view[gene].asinh()).filter(|z| !z.is_nan());
    match sizes.clone().sum::<f64>() / sizes.map(|z| z * z).sum::<f64>().sqrt() {
        ..-2.0 => Direction::Low,
        2.0.. => Direction::High,
        _ => Direction::Both,
    }
}
