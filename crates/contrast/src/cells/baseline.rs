//! The first reading: each cell's depth, and the controls' rates and dispersions.

use itertools::Itertools;
use perturbine_runtime::Job;

use super::TUNING;
use crate::design::Design;
use crate::{Error, Experiment};

/// The dispersion to fall back on, and the range that one may have.
const USUAL_DISPERSION: f64 = 0.3;
const DISPERSIONS: [f64; 2] = [0.005, 20.0];

pub(crate) struct Survey {
    /// By cell, the sum of its genes' counts; and the sum of those.
    depths: Vec<f64>,
    pub(crate) total: f64,
    /// The controls' Σ y by batch and feature, and their Σ y(y − 1) by feature.
    sums: Vec<f64>,
    pairs: Vec<f64>,
}

impl Survey {
    pub(crate) fn new(job: Job, experiment: &Experiment, design: &Design) -> Result<Self, Error> {
        let (features, cells) = experiment.counts.shape();
        let (mut depths, mut sums, mut pairs) =
            (vec![0.0; cells], vec![0.0; design.batches * features], vec![0.0; features]);
        let mut is_gene = vec![0.0f32; features];
        experiment.genes.iter().for_each(|gene| is_gene[gene.row] = 1.0);
        job.begin("measuring the controls", 0);
        experiment.counts.stream(job, &mut |entries| {
            entries.by_cells(|cell, rows, values| {
                let Some(member) = design.members[cell] else { return };
                // Whole numbers add exactly, and without waiting for each other.
                let counts = rows.iter().zip(values).map(|(&row, value)| (is_gene[row as usize] * value) as i64);
                depths[cell] += counts.sum::<i64>() as f64;
                let sums = &mut sums[member.batch as usize * features..][..features];
                for (&row, y) in rows.iter().zip(values.iter().map(|&y| f64::from(y))).take_while(|_| member.is_control)
                {
                    sums[row as usize] += y;
                    pairs[row as usize] += y * (y - 1.0);
                }
            });
        })?;
        let total = depths.iter().sum();
        if total == 0.0 {
            Err(Error::Empty("counts in the labelled cells"))
        } else {
            Ok(Self { total, depths, sums, pairs })
        }
    }
}

/// What the controls say that a cell should have.
pub(crate) struct Baseline {
    /// By cell, as a multiple of the controls' mean.
    pub(super) depths: Vec<f32>,
    /// r, by batch and feature.
    pub(super) rates: Vec<f32>,
    /// φ, by feature.
    pub(super) dispersions: Vec<f32>,
}

impl Baseline {
    pub(crate) fn new(survey: Survey, experiment: &Experiment, design: &Design) -> Self {
        let (features, controls) = (survey.pairs.len(), design.cells_of(design.units_of(None)));
        let (depths, count) = (experiment.depths.as_ref().unwrap_or(&survey.depths), controls.len() as f64);
        let mean = (controls.iter().map(|&cell| depths[cell]).sum::<f64>() / count).max(f64::MIN_POSITIVE);
        // By batch, the controls' Σ d and Σ d².
        let mut moments = vec![[0.0; 2]; design.batches];
        for &cell in &controls {
            let ([sum, squares], depth) = (&mut moments[design.batch(cell)], depths[cell] / mean);
            (*sum, *squares) = (*sum + depth, *squares + depth * depth);
        }

        // By feature, the Σ y(y − 1) that Poisson counts would have. Dispersion multiplies it by 1 + φ.
        let (mut rates, mut poisson) = (vec![0.0; survey.sums.len()], vec![0.0; features]);
        for (row, poisson) in poisson.iter_mut().enumerate() {
            let common = (survey.sums[row..].iter().step_by(features).sum::<f64>() + 0.5) / count;
            for (at, [depth, squares]) in (row..).step_by(features).zip(&moments) {
                let prior = f64::from(TUNING.batch_counts);
                let rate = (survey.sums[at] + prior) / (depth + prior / common);
                (rates[at], *poisson) = (rate as f32, *poisson + rate * rate * squares);
            }
        }
        let own = |row: usize| survey.pairs[row] / poisson[row].max(1e-9) - 1.0;
        let rows = experiment.genes.iter().map(|gene| gene.row).filter(|&row| poisson[row] > TUNING.gene_cells);
        let measured = rows.map(own).sorted_by(f64::total_cmp).collect_vec();
        let usual = measured.get(measured.len() / 2).copied().unwrap_or(USUAL_DISPERSION);
        let dispersion =
            |row: usize| moderated(own(row), usual, poisson[row], count).clamp(DISPERSIONS[0], DISPERSIONS[1]) as f32;
        let depths = depths.iter().map(|depth| (depth / mean) as f32).collect();
        Self { depths, rates, dispersions: (0..features).map(dispersion).collect() }
    }
}

/// An estimate from so many `counts` in so many `cells` is worth the fewer of the two, and is drawn towards the `usual`.
pub(super) fn moderated(own: f64, usual: f64, counts: f64, cells: f64) -> f64 {
    let worth = counts * cells / (counts + cells);
    (worth * own + TUNING.gene_cells * usual) / (worth + TUNING.gene_cells)
}
