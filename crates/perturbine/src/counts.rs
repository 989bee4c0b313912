//! From counts to a hierarchy, and simulated cells to try that on.

use derive_setters::Setters;
use itertools::Itertools;
use perturbine_contrast::Fit;
use perturbine_runtime::{Job, Launch};
use serde::{Deserialize, Serialize};

use crate::contrast::{self, Contrast, Experiment};
use crate::nem::{self, Data, Effects, EffectsBuilder, Inference};
use crate::{BadOption, Error, Runtime};

/// Contrasts the counts, and infers the hierarchy of their z-scores. A bootstrap draws cells again, and not effects.
///
/// # Errors
/// As [`contrast`](fn@crate::contrast) and [`nem`](fn@crate::nem).
pub fn nem_of_counts(
    experiment: &Experiment,
    (testing, options): (&contrast::Options, &nem::Options),
    runtime: &Runtime,
) -> Result<(Contrast, Inference), Error> {
    BadOption::unless(options.bootstrap <= 1_000_000, "bootstrap", options.bootstrap, "at most 1e6")
        .map_err(nem::Error::from)?;
    let (fit, once) = (runtime.run(|job| Fit::new(job, experiment, testing))?, options.clone().with_bootstrap(0));
    let found = runtime.run(|job| fit.calibrated_contrast(job))?;
    let mut inference = crate::nem(&effects_of(&found)?, &once, runtime)?;

    let genes = inference.genes.len();
    let mut counts = vec![0.0; if options.bootstrap > 0 { genes * genes } else { 0 }];
    for resample in 0..options.bootstrap {
        let drawn = runtime.run(|job: Job| {
            job.begin("bootstrapping", options.bootstrap);
            fit.resample(job.task(resample))
        })?;
        crate::nem(&effects_of(&drawn)?, &once, runtime)?.graph.edges().for_each(|(a, b)| counts[a * genes + b] += 1.0);
    }
    inference.support = (options.bootstrap > 0)
        .then(|| nem::Pairs::from_fn(genes, |a, b| counts[a * genes + b] / options.bootstrap as f64));
    inference.options.bootstrap = options.bootstrap;
    inference.notes.extend(found.notes.iter().cloned());
    Ok((found, inference))
}

/// The z-scores of a contrast, with the noise that they share, and without each perturbed gene's own.
///
/// # Errors
/// If no gene was tested, or there are too many perturbations.
pub fn effects_of(contrast: &Contrast) -> Result<Effects, Error> {
    let each = contrast.responses.iter();
    let mut builder = EffectsBuilder::new(Data::ZScores, &each.clone().map(|it| &it.name).collect_vec())?;
    for (gene, name) in contrast.genes.iter().enumerate() {
        let row = each.clone().map(|it| if it.own_gene == Some(gene) { f64::NAN } else { it.z_scores[gene].into() });
        builder.push(name, &row.collect_vec())?;
    }
    Ok(builder.finish()?.with_shared_noise(each.map(|it| it.shared_noise).collect())?)
}

/// What cells to simulate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[setters(prefix = "with_", strip_option)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CellDesign {
    /// The number of perturbed genes.
    pub genes: usize,
    /// The number of measured genes, of which a quarter respond to some perturbation.
    pub effects: usize,
    /// The cells of each perturbation. The controls are four times as many.
    pub cells: usize,
    /// The share of the possible relations that the closed graph has.
    pub density: f64,
}

impl Default for CellDesign {
    fn default() -> Self {
        Self { genes: 8, effects: 1000, cells: 150, density: 0.35 }
    }
}

/// Simulates a screen of cells, and the hierarchy behind it, whose `effects` say which genes each perturbation changes.
///
/// # Errors
/// If a setting is out of range.
pub fn simulate_cells(design: &CellDesign, runtime: &Runtime) -> Result<(Experiment<'static>, nem::Simulation), Error> {
    let pattern = nem::Design::default().with_genes(design.genes).with_effects(design.effects.div_ceil(4));
    let pattern =
        pattern.with_density(design.density).with_replicates(1).with_alpha(0.0).with_beta(0.0).with_acyclic(true);
    let truth = nem::simulate(&pattern, runtime)?;
    // Every fourth gene responds, by a half to one and a half doublings, either way.
    let changes = |(column, name): (usize, &String)| {
        let sizes = [1.0, -1.5, 0.5, -1.0, 1.5, -0.5, 1.0].into_iter().cycle();
        let rows = truth.effects.rows().zip(sizes).flat_map(|((_, row), size)| [row[column] * size, 0.0, 0.0, 0.0]);
        (name.clone(), rows.take(design.effects).collect())
    };
    Ok((contrast::simulate(&truth.genes.iter().enumerate().map(changes).collect_vec(), design.cells, runtime)?, truth))
}
