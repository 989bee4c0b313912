//! The default model. A gene's score is a sum of phenotype, degree and network effects, as in netprioR, but every
//! weight is learnt from labels that were held out when its feature was computed.

mod channel;
mod covariates;
mod folds;
mod lanes;
mod logistic;
mod regression;

use faer::MatRef;
use itertools::Itertools;
use perturbine_linalg::{Adjacency, Union};
use perturbine_runtime::Job;
use rayon::prelude::*;

use self::channel::Channel;
use self::folds::Folds;
pub(crate) use self::folds::MIN_CLASS;
use self::lanes::Lanes;
use self::logistic::Penalty;
pub(crate) use self::logistic::sigmoid;
use self::regression::{Feature, Source};
use crate::Error;
use crate::ranking::Fit;

/// How often unknown labels are imputed and diffused.
const IMPUTATION_ROUNDS: usize = 3;
const NEIGHBOURS_SHOWN: usize = 3;

/// A kind of feature: its prior in each network and in the combined one, and how hard it is compressed.
struct Kind {
    each: Penalty,
    combined: Penalty,
    gain: f32,
}

const LABEL_DIFFUSION: Kind =
    Kind { each: Penalty::positive(20.0, 0.08), combined: Penalty::positive(8.0, 0.0), gain: 1.7 };
const SHARED_NEIGHBOURS: Kind =
    Kind { each: Penalty::positive(12.0, 0.1), combined: Penalty::positive(5.0, 0.2), gain: 1.0 };
const PHENOTYPE_DIFFUSION: Kind =
    Kind { each: Penalty::positive(10.0, 0.1), combined: Penalty::positive(5.0, 0.0), gain: 1.0 };
const IMPUTED_DIFFUSION: Kind =
    Kind { each: Penalty::positive(5.0, 0.0), combined: Penalty::positive(5.0, 0.0), gain: 1.0 };
/// Known genes are well-studied genes, and a few of them overfit degree badly.
const DEGREE: Kind = Kind { each: Penalty::signed(100.0), combined: Penalty::signed(50.0), gain: 1.0 };
const NEIGHBOUR_REGRESSION: Penalty = Penalty::positive(5.0, 0.1);
const BEST_NETWORK: Penalty = Penalty::signed(3.0);

/// The networks made ready for any number of fits.
pub(crate) struct Crossfit<'a> {
    /// Those that have edges, with their places in the screen, and last their sum.
    channels: Vec<(Source, Channel<'a>)>,
    networks: usize,
}

impl<'a> Crossfit<'a> {
    pub(crate) fn new(networks: &'a [Adjacency]) -> Self {
        let live = networks.iter().enumerate().filter(|(_, network)| network.edge_count() > 0).collect_vec();
        let each = || live.par_iter().map(|&(place, network)| (Source::Network(place), Channel::of(network))).collect();
        let combine = || {
            let graphs = live.iter().map(|&(_, network)| network).collect_vec();
            let genes = (0..graphs.first()?.nodes()).collect_vec();
            Some((Source::Combined, Channel::combined(&graphs, Union::new(&graphs, &genes))))
        };
        let (combined, mut channels): (_, Vec<_>) = rayon::join(combine, each);
        channels.extend(combined);
        Self { channels, networks: networks.len() }
    }

    pub(crate) fn fit(&self, job: Job, labels: &[Option<bool>], phenotypes: MatRef<f64>) -> Result<Fit, Error> {
        job.begin("fitting crossfit", 2 + IMPUTATION_ROUNDS);
        let folds = Folds::deal(labels)?;
        let mut model = covariates::regress(job, &folds, phenotypes)?;
        job.advance()?;

        // A hit's neighbours tend to score too. How far they do speaks for a network without using a label.
        let mut smoothness = vec![None; self.channels.len()];
        if model.has_features() {
            let phenotype_score = lanes::centred(model.log_odds());
            smoothness =
                self.channels.par_iter().map(|(_, channel)| Some(channel.smoothness(&phenotype_score))).collect();
            model.extend(
                self.features(job, &folds, &PHENOTYPE_DIFFUSION, &smoothness, |c| c.diffuse(&phenotype_score))?,
            );
        }
        model.extend(
            self.channels
                .iter()
                .map(|(source, channel)| Feature::fixed(Source::Degree, DEGREE.prior(*source), channel.log_degrees())),
        );
        model.extend(self.label_features(job, &folds)?);
        model.fit(job)?;
        job.advance()?;

        let without_imputation = model.len();
        for _ in 0..IMPUTATION_ROUNDS {
            let imputed = folds.impute(model.log_odds());
            let features = self.features(job, &folds, &IMPUTED_DIFFUSION, &smoothness, |c| c.diffuse(&imputed))?;
            model.replace_from(without_imputation, features);
            model.fit(job)?;
            job.advance()?;
        }
        Ok(Fit { neighbours: self.known_neighbours(labels), ..model.explain(self.networks, phenotypes.ncols()) })
    }

    /// What the networks make of the known labels.
    fn label_features(&self, job: Job, folds: &Folds) -> Result<Vec<Feature>, Error> {
        let Some((_, combined)) = self.channels.last() else { return Ok(Vec::new()) };
        let (known, unaided) = (folds.known(), vec![None; self.channels.len()]);
        let mut features = self.features(job, folds, &LABEL_DIFFUSION, &unaided, |channel| channel.diffuse(&known))?;
        features.extend(self.features(job, folds, &SHARED_NEIGHBOURS, &unaided, |channel| channel.share(&known))?);

        // Much evidence from one network is worth more than a little from each.
        let single = features.iter().filter(|feature| feature.source != Source::Combined);
        let best = lanes::largest(known.len(), single.filter_map(Feature::lanes));
        features.push(Feature::by_lane(Source::Combined, BEST_NETWORK, best));
        features.push(Feature::by_lane(
            Source::Combined,
            NEIGHBOUR_REGRESSION,
            lanes::compress(combined.regress(&known), 1.0),
        ));
        Ok(features)
    }

    /// One feature for each channel. A single network's prior is tightened towards zero unless its feature tells the
    /// held-out labels apart, or its `smoothness` vouches for it; both are z-scores.
    fn features(
        &self,
        job: Job,
        folds: &Folds,
        kind: &Kind,
        smoothness: &[Option<f64>],
        compute: impl Fn(&Channel) -> Vec<Lanes> + Sync,
    ) -> Result<Vec<Feature>, Error> {
        let feature = |((source, channel), smoothness): (&(Source, Channel), &Option<f64>)| {
            job.check()?;
            let values = lanes::compress(compute(channel), kind.gain);
            let mut penalty = kind.prior(*source);
            if *source != Source::Combined {
                let z = folds.association(&values);
                penalty = penalty.doubted(smoothness.map_or(z, |s| z.max(s).max((z + s) / std::f64::consts::SQRT_2)));
            }
            Ok(Feature::by_lane(*source, penalty, values))
        };
        self.channels.par_iter().zip(smoothness).rev().with_max_len(1).map(feature).collect()
    }

    /// For each gene, the known hits with the strongest links to it in the combined network.
    fn known_neighbours(&self, labels: &[Option<bool>]) -> Vec<Vec<usize>> {
        let mut links = vec![Vec::new(); labels.len()];
        if let Some((_, combined)) = self.channels.last() {
            for hit in labels.iter().positions(|&label| label == Some(true)) {
                combined.links(hit).for_each(|(gene, strength)| links[gene].push((hit, strength)));
            }
        }
        let strongest = |links: Vec<(usize, f32)>| {
            links.into_iter().sorted_by(|a, b| b.1.total_cmp(&a.1)).take(NEIGHBOURS_SHOWN).map(|(hit, _)| hit).collect()
        };
        links.into_iter().map(strongest).collect()
    }
}

impl Kind {
    fn prior(&self, source: Source) -> Penalty {
        if source == Source::Combined { self.combined } else { self.each }
    }
}

/// The same model without the networks.
pub(crate) fn fit_phenotypes(job: Job, labels: &[Option<bool>], phenotypes: MatRef<f64>) -> Result<Fit, Error> {
    let folds = Folds::deal(labels)?;
    Ok(covariates::regress(job, &folds, phenotypes)?.explain(0, phenotypes.ncols()))
}
