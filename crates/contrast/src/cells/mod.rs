//! The test for single cells.
//!
//! A cell of depth d in batch b expects μ = d·r(b, g) of gene g, where r is the controls' rate. Its count y is negative
//! binomial with the controls' dispersion φ, so its weight is w = 1 / (1 + φμ). A group of cells is summed into
//! Y = Σ w·y, whose mean and variance are both M = Σ w·μ if nothing happened. Only such sums are kept.

mod baseline;
mod guides;
mod sums;
mod test;

use perturbine_runtime::Job;
use rayon::prelude::*;

pub(crate) use self::baseline::{Baseline, Survey};
use self::sums::Sums;
use crate::design::Design;
use crate::{Error, Experiment, Guide, Response};

/// The constants that were chosen, and not derived.
struct Tuning {
    /// A batch's rate is drawn towards the common one by this many counts, so that it is never 0.
    batch_counts: f32,
    /// A gene's dispersion and variance are drawn towards the usual ones by this many cells.
    gene_cells: f64,
    /// A gene's spread between control guides is drawn towards the usual one by this many guides.
    gene_guides: f64,
    /// A gene is tested if a group expects the first of these counts, or has the second.
    least_counts: [f64; 2],
    /// Genes within this many standard deviations set a group's depth.
    unchanged: f64,
    /// A z-score that no gene reaches by chance.
    clear: f64,
}

const TUNING: Tuning = Tuning {
    batch_counts: 2.0,
    gene_cells: 20.0,
    gene_guides: 20.0,
    least_counts: [0.1, 5.0],
    unchanged: 3.0,
    clear: 4.5,
};

impl Baseline {
    /// Each cell counts as often as `copies` says.
    pub(crate) fn test(
        &self,
        job: Job,
        experiment: &Experiment,
        design: &Design,
        copies: &[f32],
    ) -> Result<(Vec<Response>, Vec<Guide>), Error> {
        let sums = Sums::new(job, experiment, design, self, copies)?;
        let spread = guides::spread(&sums);
        job.begin("testing", design.perturbations.len());
        let test = |perturbation: usize| {
            let units = design.units_of(Some(perturbation));
            let whole = sums.group(units.clone());
            let parts: Vec<_> =
                units.clone().filter(|_| units.len() > 1).map(|unit| sums.group(unit..unit + 1)).collect();
            let response = test::response(&sums, &whole, &spread.variances(&whole, &parts));
            let guides = experiment.guides.as_ref().map(|_| guides::judge(&sums, &spread, perturbation, &parts));
            job.advance()?;
            Ok((response, guides.unwrap_or_default()))
        };
        let (responses, guides): (_, Vec<_>) =
            (0..design.perturbations.len()).into_par_iter().map(test).collect::<Result<_, Error>>()?;
        Ok((responses, guides.concat()))
    }
}
