//! Whether each gene's own phenotype is real: a two-groups model whose prior odds come from the gene's neighbours.

mod evidence;
mod mixture;
mod tails;
mod views;

use std::array::from_fn;

use faer::MatRef;
use itertools::{Itertools, izip};
use perturbine_runtime::Job;

use self::evidence::Evidence;
use self::tails::Tails;
use crate::fit::{Fit, Source};
use crate::lanes::{self, Lanes};
use crate::networks::{self, Channel, Networks};
use crate::regression::{Feature, Penalty, Regression, Sample, centre, sigmoid};
use crate::{Direction, Error};

/// The lane that carries the known hits. Those before it carry the hits of each tail.
const KNOWN: usize = 2;

/// Neighbours' hits never count against a gene.
const NEIGHBOURS: Penalty = Penalty::positive(5.0);
const DEGREE: Penalty = Penalty::signed(10.0);
const OWN_LABEL: Penalty = Penalty::positive(1.0);
/// No screen is free of artefacts, so log odds grow only logarithmically from here on.
const SURE: f64 = 5.0;

pub(crate) struct Hits {
    /// Its scores are the log odds of a real phenotype, if the screen has any. They are NaN for a gene without one.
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
    let known = labels.iter().positions(|&label| label == Some(true)).collect_vec();
    let Some(evidence) = Evidence::weigh(job, phenotypes, controls, &known, direction)? else { return Ok(None) };
    let tails = Tails::new(&evidence, labels.len());
    let sample = tails.sample(&evidence);
    let model = prior(job, networks, &sample, &tails.seeds(&evidence, &known), !known.is_empty())?;
    let Evidence { genes, mut log_ratios, support, direction, .. } = evidence;

    let support = support + model.held_out_gains()?.iter().sum::<f64>().max(0.0);
    let shift = centre(&mut log_ratios);
    let mut own = vec![f64::NAN; labels.len()];
    izip!(&genes, log_ratios).for_each(|(&gene, log_ratio)| own[gene] = log_ratio);
    let mut fit = model.explain(networks.count);
    fit.parts.iter_mut().chain([&mut fit.scores]).for_each(|values| *values = tails.own(values));
    fit.baseline += shift;
    izip!(&mut fit.scores, &own).for_each(|(score, own)| *score += own + shift);
    fit.parts[networks.count + 1] = own;

    let tempered = |score: f64| if score > SURE { SURE + (score - SURE).ln_1p() } else { score };
    // No gene is likelier to be a hit than the screen is to have any.
    let probabilities = fit.scores.iter().map(|&score| sigmoid(support) * sigmoid(tempered(score))).collect_vec();
    fit.weights = model.worths(job, networks.count)?;
    fit.neighbours = networks.neighbours(probabilities.iter().positions(|&it| it > 0.5), &fit.weights);
    fit.probabilities = Some(probabilities);
    Ok(Some(Hits { fit, direction, has_signal: support > 0.0 }))
}

/// The prior odds, from the seeds one and two steps away. A gene never hears its own phenotype.
fn prior<'a>(
    job: Job,
    networks: &Networks,
    sample: &'a Sample,
    seeds: &[Lanes],
    has_known: bool,
) -> Result<Regression<'a>, Error> {
    let tails = 0..sample.lane_of.len() / seeds.len();
    let features = |source, values: Vec<Lanes>| {
        let in_tail =
            |tail: usize| values.iter().map(move |lanes| from_fn(|lane| lanes[if lane == 0 { tail } else { KNOWN }]));
        let values = lanes::compress(tails.clone().flat_map(in_tail).collect(), 1.0);
        (0..=usize::from(has_known))
            .map(move |lane| Feature::fixed(source, NEIGHBOURS, values.iter().map(|it| it[lane]).collect()))
    };
    let heard = |source, channel: &Channel| {
        channel.near_and_far(seeds).iter().flat_map(|values| features(source, channel.scatter(values))).collect_vec()
    };
    let mut model = Regression::new(sample);
    model.extend(networks::each(job, networks.all(), heard)?.into_iter().flatten());
    model.extend([
        Feature::fixed(Source::Degree, DEGREE, networks.log_degrees.repeat(tails.len())),
        Feature::fixed(
            Source::Label,
            OWN_LABEL,
            seeds.iter().map(|seed| seed[KNOWN]).collect_vec().repeat(tails.len()),
        ),
    ]);
    model.fit(job)?;
    Ok(model)
}
