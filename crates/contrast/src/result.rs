//! What the tests found.

use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use statrs::function::erf::erfc;
use strum::Display;

use crate::design::Design;
use crate::{Calibration, Experiment, Options};

/// The false discovery rate at which an effect is counted, and a perturbation said to have responded.
const DISCOVERY_RATE: f64 = 0.05;

/// Each perturbation against the controls.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contrast {
    /// The genes that were tested for some perturbation.
    pub genes: Vec<String>,
    /// By perturbation, in order of name.
    pub responses: Vec<Response>,
    /// The targeting guides, if guides were given.
    pub guides: Vec<Guide>,
    /// On the way to a hierarchy, how the tests fare on control cells.
    pub calibration: Option<Calibration>,
    /// What became of the cells and the rows.
    pub account: Account,
    /// What a user should know before trusting the result.
    pub notes: Vec<String>,
    /// The options used.
    pub options: Options,
}

/// One perturbation's effects, by gene. They are NaN where too few counts were expected to tell anything.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Response {
    /// The perturbation.
    pub name: String,
    /// Its cells, or samples, in batches with controls.
    pub cells: usize,
    /// To base 2.
    pub log_fold_changes: Vec<f32>,
    /// Of those.
    pub standard_errors: Vec<f32>,
    /// Standard normal where there is no effect.
    pub z_scores: Vec<f32>,
    /// The share of a z-score's variance that is the controls' noise, which other perturbations have too.
    pub shared_noise: f32,
    /// The place of the perturbed gene itself.
    pub own_gene: Option<usize>,
    /// The other genes that changed, at a false discovery rate of 5%.
    pub effects: usize,
    /// Whether any did, at that rate among the perturbations.
    pub responded: bool,
}

impl Response {
    /// Adds the next gene's log fold change, standard error and z-score.
    pub(crate) fn push(&mut self, test: Option<[f64; 3]>) {
        let columns = [&mut self.log_fold_changes, &mut self.standard_errors, &mut self.z_scores];
        columns.into_iter().zip(test.unwrap_or([f64::NAN; 3])).for_each(|(column, value)| column.push(value as f32));
    }

    /// Two-sided, by gene.
    pub fn p_values(&self) -> Vec<f64> {
        self.z_scores.iter().map(|&z| p_value(z)).collect()
    }

    /// Benjamini and Hochberg's adjustment of p-values, of which NaN are no tests.
    pub fn adjust(p_values: &[f64]) -> Vec<f64> {
        // Numbers that are not negative sort as their bits do.
        let tests = p_values.iter().zip(0u32..).filter(|it| !it.0.is_nan()).map(|(p, at)| (p.to_bits(), at));
        let (order, mut adjusted, mut least) = (tests.sorted_unstable().collect_vec(), p_values.to_vec(), 1.0f64);
        for (rank, &(p, at)) in order.iter().enumerate().rev() {
            least = least.min(f64::from_bits(p) * order.len() as f64 / (rank + 1) as f64);
            adjusted[at as usize] = least;
        }
        adjusted
    }

    /// Counts the effects, and returns Simes's p-value for there being any. Only small p-values can matter to either.
    fn count_effects(&mut self) -> f64 {
        let others = self.z_scores.iter().enumerate().filter(|(gene, z)| Some(*gene) != self.own_gene && !z.is_nan());
        let tests = others.clone().count() as f64;
        let small = others.filter(|(_, z)| z.abs() > 1.9).map(|(_, &z)| p_value(z)).sorted_by(f64::total_cmp);
        let scaled = small.zip(1..).map(|(p, rank)| p * tests / f64::from(rank)).collect_vec();
        self.effects = scaled.iter().rposition(|&p| p <= DISCOVERY_RATE).map_or(0, |last| last + 1);
        scaled.into_iter().fold(1.0, f64::min)
    }
}

fn p_value(z: f32) -> f64 {
    erfc(f64::from(z.abs()) / std::f64::consts::SQRT_2)
}

/// One guide beside the others against its gene.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Guide {
    /// Its name.
    pub name: String,
    /// Its perturbation's place in [`Contrast::responses`].
    pub perturbation: usize,
    /// Its cells.
    pub cells: usize,
    /// How much of the others' response it shows, where 1 is all; NaN if they have none.
    pub strength: f64,
    /// What to make of that.
    pub verdict: Verdict,
}

/// How a guide compares with the others against its gene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// It shows their response.
    Agrees,
    /// It has clear effects that they clearly lack.
    Disagrees,
    /// It clearly lacks their response.
    DidNothing,
    /// It is alone, or it or they are too weak to tell.
    Unclear,
}

/// What became of the input. The cells are `used + unlabelled + several + without_controls`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Account {
    /// Cells or samples given.
    pub cells: usize,
    /// Those that were tested, or were controls.
    pub used: usize,
    /// Of those, the controls.
    pub controls: usize,
    /// Left out for want of a perturbation, a batch or a depth.
    pub unlabelled: usize,
    /// Left out for having several perturbations.
    pub several: usize,
    /// Left out because their batch has no controls.
    pub without_controls: usize,
    /// The perturbations that have no other cells.
    pub untested: Vec<String>,
    /// The batches with controls.
    pub batches: usize,
    /// Rows given.
    pub features: usize,
    /// Of those, the genes.
    pub genes: usize,
    /// Whether the columns were taken for bulk samples.
    pub bulk: bool,
}

impl std::fmt::Display for Account {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { cells, used, controls, genes, features, .. } = self;
        let kind = if self.bulk { "bulk samples" } else { "cells" };
        write!(f, "{used} of {cells} {kind} used, {controls} of them controls; {genes} of {features} rows are genes")?;
        let left = [
            (self.unlabelled, "have no label"),
            (self.several, "have several"),
            (self.without_controls, "have no controls in their batch"),
        ];
        left.iter().filter(|it| it.0 > 0).try_for_each(|(count, why)| write!(f, "; {count} {why}"))
    }
}

impl Contrast {
    /// `responses` have a test for each gene of the experiment, and nothing else yet.
    pub(crate) fn new(
        experiment: &Experiment,
        design: &Design,
        options: &Options,
        mut responses: Vec<Response>,
        guides: Vec<Guide>,
    ) -> Self {
        let is_tested = |&gene: &usize| responses.iter().any(|response| !response.z_scores[gene].is_nan());
        let kept = (0..experiment.genes.len()).filter(is_tested).collect_vec();
        let genes = kept.iter().map(|&gene| &experiment.genes[gene]).collect_vec();
        let names = genes.iter().enumerate().rev().flat_map(|(at, it)| [(&it.identifier, at), (&it.name, at)]);
        let places: HashMap<_, _> = names.collect();
        let complete = |(at, response): (usize, &mut Response)| {
            for column in [&mut response.log_fold_changes, &mut response.standard_errors, &mut response.z_scores] {
                *column = kept.iter().map(|&gene| column[gene]).collect();
            }
            response.name.clone_from(&design.perturbations[at]);
            response.cells = design.units[design.units_of(Some(at))].iter().map(|unit| unit.cells.len()).sum();
            response.own_gene = places.get(&response.name).copied();
            response.count_effects()
        };
        let any: Vec<_> = responses.par_iter_mut().enumerate().map(complete).collect();
        responses.iter_mut().zip(Response::adjust(&any)).for_each(|(it, p)| it.responded = p <= DISCOVERY_RATE);

        let judged = |verdict| guides.iter().filter(|it| it.verdict == verdict).map(|it| &it.name).collect_vec();
        let named = [
            ("Not tested, since their batches have no controls", design.account.untested.iter().collect_vec()),
            ("Guides that did nothing, where others against their gene did", judged(Verdict::DidNothing)),
            ("Guides with effects that the others against their gene lack", judged(Verdict::Disagrees)),
        ];
        let note = |(what, names): (&str, Vec<&String>)| {
            let more = (names.len() > 20).then(|| format!("and {} more", names.len() - 20));
            format!("{what}: {}.", names.into_iter().take(20).chain(&more).join(", "))
        };
        let notes = named.into_iter().filter(|it| !it.1.is_empty()).map(note).collect();
        let repeated: foldhash::HashSet<_> = genes.iter().map(|gene| &gene.name).duplicates().collect();
        let name = |gene: &&crate::Gene| match repeated.contains(&gene.name) {
            true if gene.identifier.is_empty() || gene.identifier == gene.name => {
                format!("{} (row {})", gene.name, gene.row + 1)
            }
            true => format!("{} ({})", gene.name, gene.identifier),
            false => gene.name.clone(),
        };
        let genes = genes.iter().map(name).collect();
        Self {
            genes,
            responses,
            guides,
            calibration: None,
            account: design.account.clone(),
            notes,
            options: options.clone(),
        }
    }
}
