//! Whether each gene's own phenotype is real: a two-groups model whose prior odds come from the gene's neighbours.

mod evidence;
mod mixture;
mod views;

use faer::MatRef;
use itertools::{Itertools, izip};
use perturbine_runtime::Job;

use self::evidence::Evidence;
use crate::fit::{Fit, Source};
use crate::lanes::{self, LANES, Lanes};
use crate::networks::{self, Channel, Networks};
use crate::regression::{Feature, Penalty, Regression, Sample, centre, logit, sigmoid};
use crate::{Direction, Error};

/// The lanes that carry the hits of each tail, and the known hits.
const LOW: usize = 0;
const HIGH: usize = 1;
const KNOWN: usize = 2;

/// Neighbours' hits never count against a gene.
const NEIGHBOURS: Penalty = Penalty::positive(5.0);
const DEGREE: Penalty = Penalty::signed(10.0);
const OWN_LABEL: Penalty = Penalty::positive(1.0);
/// No hit speaks louder than one of this z-score.
const LOUDEST: f64 = 100.0;
/// No screen is free of artefacts, so log odds grow only logarithmically from here on.
const SURE: f64 = 5.0;

pub(crate) struct Hits {
    /// Its scores are the log odds of a real phenotype. They and its probabilities are NaN for a gene without one.
    pub(crate) fit: Fit,
    pub(crate) direction: Direction,
    /// Whether the screen as a whole can be told from noise.
    pub(crate) has_signal: bool,
}

/// There is no fit if no phenotype varies.
pub(crate) fn fit(
    job: Job,
    networks: &Networks,
    phenotypes: MatRef<f64>,
    labels: &[Option<bool>],
    controls: &[usize],
    direction: Option<Direction>,
) -> Result<Option<Hits>, Error> {
    job.begin("weighing the phenotypes", 0);
    let known = labels.iter().positions(|&label| label == Some(true)).collect_vec();
    let Some(evidence) = Evidence::weigh(job, phenotypes, controls, &known, direction)? else { return Ok(None) };
    let (seeds, lane_of) = seeds(&evidence, &known, labels.len());
    let Evidence { genes, mut log_ratios, share, support, direction, .. } = evidence;
    let evidence = log_ratios.iter().copied().map(sigmoid).collect();
    let sample = Sample { genes, evidence, lane_of, is_held: vec![true; labels.len()], base_rate: share };
    let model = prior(job, networks, &sample, &seeds, !known.is_empty())?;

    // Where the screen may be all noise, every gene's odds fall by the odds of that.
    let support = support + model.held_out_gains()?.iter().sum::<f64>().max(0.0);
    let shift = centre(&mut log_ratios) + support.min(0.0);
    let mut own = vec![f64::NAN; labels.len()];
    izip!(&sample.genes, log_ratios).for_each(|(&gene, log_ratio)| own[gene] = log_ratio);
    let mut fit = model.explain(networks.count);
    fit.baseline += shift;
    izip!(&mut fit.scores, &own).for_each(|(score, own)| *score += own + shift);
    fit.parts[networks.count + 1] = own;

    let tempered = |score: f64| if score > SURE { SURE + (score - SURE).ln_1p() } else { score };
    fit.probabilities = Some(fit.scores.iter().map(|&score| sigmoid(tempered(score))).collect());
    fit.weights = model.worths(job, networks.count)?;
    fit.neighbours = networks.neighbours(fit.scores.iter().positions(|&score| score > 0.0), &fit.weights);
    Ok(Some(Hits { fit, direction, has_signal: support > 0.0 }))
}

/// What each gene says to its neighbours, and the lane that it listens to: that of its own tail.
fn seeds(evidence: &Evidence, known: &[usize], genes: usize) -> (Vec<Lanes>, Vec<usize>) {
    let (mut seeds, mut lane_of) = (vec![[0.0; LANES]; genes], vec![LOW; genes]);
    for (&gene, log_ratio, &size) in izip!(&evidence.genes, &evidence.log_ratios, &evidence.sizes) {
        let is_high = evidence.direction == Direction::High || evidence.direction == Direction::Both && size > 0.0;
        lane_of[gene] = if is_high { HIGH } else { LOW };
        seeds[gene][lane_of[gene]] = (sigmoid(log_ratio + logit(evidence.share)) * size.abs().min(LOUDEST)) as f32;
    }
    known.iter().for_each(|&gene| seeds[gene][KNOWN] = 1.0);
    (seeds, lane_of)
}

/// The prior odds, from the seeds one and two steps away. A gene never hears its own phenotype.
fn prior<'a>(
    job: Job,
    networks: &Networks,
    sample: &'a Sample,
    seeds: &[Lanes],
    has_known: bool,
) -> Result<Regression<'a>, Error> {
    let features = |source, values: Vec<Lanes>| {
        let values = lanes::compress(values, 1.0);
        let of_hits = izip!(&values, &sample.lane_of).map(|(it, &lane)| it[lane]).collect();
        let of_known = has_known.then(|| values.iter().map(|it| it[KNOWN]).collect());
        [of_hits].into_iter().chain(of_known).map(move |values| Feature::fixed(source, NEIGHBOURS, values))
    };
    let heard = |source, channel: &Channel| {
        channel.near_and_far(seeds).iter().flat_map(|values| features(source, channel.scatter(values))).collect_vec()
    };
    let mut model = Regression::new(sample);
    model.extend(networks::each(job, networks.all(), heard)?.into_iter().flatten());
    model.extend([
        Feature::fixed(Source::Degree, DEGREE, networks.log_degrees.clone()),
        Feature::fixed(Source::Label, OWN_LABEL, seeds.iter().map(|seed| seed[KNOWN]).collect()),
    ]);
    model.fit(job)?;
    Ok(model)
}
