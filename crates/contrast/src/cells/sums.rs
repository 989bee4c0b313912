//! The second reading: each unit's weighted sums, and what it should have had.

use std::ops::Range;

use itertools::{Itertools, izip};
use perturbine_runtime::{Job, vectorised};
use rayon::prelude::*;

use super::baseline::moderated;
use super::{Baseline, TUNING};
use crate::design::Design;
use crate::{Error, Experiment, Gene};

pub(super) struct Sums<'a> {
    pub(super) design: &'a Design,
    pub(super) genes: &'a [Gene],
    baseline: &'a Baseline,
    copies: &'a [f32],
    /// Y, by unit and feature.
    observed: Vec<f32>,
    /// By batch and feature: what makes the controls' M their Y, and the variance of that factor.
    corrections: Vec<f32>,
    uncertainties: Vec<f32>,
    /// By feature, the controls' variance as a multiple of the model's.
    pub(super) scales: Vec<f64>,
}

/// Some units' sums, by feature.
pub(super) struct Group {
    /// Y and M.
    pub(super) observed: Vec<f32>,
    pub(super) expected: Vec<f32>,
    /// φ Σ (wμ)². Over M, it runs from 0 where Y is Poisson to 1 where it is gamma.
    pub(super) excess: Vec<f32>,
    /// The variance that M has from the controls.
    pub(super) borrowed: Vec<f32>,
}

impl<'a> Sums<'a> {
    pub(super) fn new(
        job: Job,
        experiment: &'a Experiment,
        design: &'a Design,
        baseline: &'a Baseline,
        copies: &'a [f32],
    ) -> Result<Self, Error> {
        let (Baseline { depths, rates, dispersions }, features) = (baseline, baseline.dispersions.len());
        let slopes =
            rates.iter().zip(dispersions.iter().cycle()).map(|(rate, dispersion)| rate * dispersion).collect_vec();
        let (mut observed, mut of_controls) = (vec![0.0f32; design.units.len() * features], vec![0.0; rates.len()]);
        // The controls' Σ w²(y − μ)², which zeros add to below, and the Σ w⁴(y − μ)⁴ of their counts.
        let (mut squares, mut fourths) = (vec![0.0; features], vec![0.0; features]);
        job.begin("summing the cells", 0);
        experiment.counts.stream(job, &mut |entries| {
            entries.by_cells(|cell, rows, values| {
                let Some(member) = design.members[cell] else { return };
                let (depth, copies, batch) = (depths[cell], copies[cell], member.batch as usize * features);
                let (sums, slopes) =
                    (&mut observed[member.unit as usize * features..][..features], &slopes[batch..][..features]);
                let weighted = rows
                    .iter()
                    .zip(values)
                    .map(|(&row, y)| (row as usize, *y, y / (1.0 + slopes[row as usize] * depth)));
                weighted.clone().for_each(|(row, _, wy)| sums[row] += copies * wy);
                for (row, y, wy) in weighted.take_while(|_| member.is_control).filter(|it| it.1 > 0.0) {
                    of_controls[batch + row] += f64::from(copies * wy);
                    let residual = f64::from(wy * (1.0 - depth * rates[batch + row] / y));
                    squares[row] += f64::from(copies * wy) * (2.0 * residual - f64::from(wy));
                    fourths[row] += f64::from(copies) * residual.powi(4);
                }
            });
        })?;

        let (corrections, uncertainties, scales) = Default::default();
        let mut sums =
            Self { design, genes: &experiment.genes, baseline, copies, observed, corrections, uncertainties, scales };
        let (controls, mut totals) = (design.cells_of(design.units_of(None)), vec![0.0; features]);
        let batches = controls.chunk_by(|&a, &b| design.batch(a) == design.batch(b)).collect_vec();
        let moments: Vec<_> = batches.par_iter().map(|cells| sums.moments(cells)).collect();
        for ([means, mean_squares], observed) in moments.iter().zip(of_controls.chunks(features)) {
            for (row, (&mean, &observed)) in means.iter().zip(observed).enumerate() {
                let (observed, prior) = (observed as f32, TUNING.batch_counts);
                let correction = (observed + prior) / (mean + prior);
                sums.corrections.push(correction);
                sums.uncertainties.push(1.0 / (correction * mean).max(1e-6));
                (totals[row], squares[row]) =
                    (totals[row] + f64::from(mean), squares[row] + f64::from(mean_squares[row]));
            }
        }
        let (count, freedom) = (controls.len() as f64, (controls.len() - batches.len()).max(1) as f64);
        let own = |row: usize| squares[row] / totals[row].max(1e-9) * count / freedom;
        let measured = experiment.genes.iter().map(|gene| gene.row).filter(|&row| totals[row] > 3.0).map(own);
        let (number, sum) = measured.fold((1.0, 1.0), |(number, sum), own| (number + 1.0, sum + own));
        // A variance that rests on a few outlying cells is uncertain, which widens the null as it does Student's.
        let doubt = |row: usize| 1.0 + 2.0 * fourths[row] / (squares[row] + TUNING.gene_cells).powi(2);
        sums.scales =
            (0..features).map(|row| moderated(own(row), sum / number, totals[row], freedom) * doubt(row)).collect();
        Ok(sums)
    }

    /// Σ wμ and Σ (wμ)² over some cells of one batch.
    fn moments(&self, cells: &[usize]) -> [Vec<f32>; 2] {
        let (Baseline { depths, rates, dispersions }, features) = (self.baseline, self.baseline.dispersions.len());
        let rates = &rates[self.design.batch(cells[0]) * features..][..features];
        let [mut means, mut squares] = [vec![0.0; features], vec![0.0; features]];
        vectorised(
            #[inline(always)]
            || {
                for (depth, copies) in cells.iter().map(|&cell| (depths[cell], self.copies[cell])) {
                    for (mean, square, rate, dispersion) in izip!(&mut means, &mut squares, rates, dispersions) {
                        let weighted = depth * rate / (1.0 + dispersion * depth * rate);
                        (*mean, *square) = (*mean + copies * weighted, *square + copies * weighted * weighted);
                    }
                }
            },
        );
        [means, squares]
    }

    /// The sums of some units, at the depth that their unchanged genes show.
    pub(super) fn group(&self, units: Range<usize>) -> Group {
        let (features, zeros) = (self.scales.len(), || vec![0.0; self.scales.len()]);
        let mut group = Group { observed: zeros(), expected: zeros(), excess: zeros(), borrowed: zeros() };
        for sums in self.observed[units.start * features..units.end * features].chunks(features) {
            group.observed.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
        }
        for cells in self.design.cells_of(units).chunk_by(|&a, &b| self.design.batch(a) == self.design.batch(b)) {
            let ([means, squares], batch) = (self.moments(cells), self.design.batch(cells[0]) * features);
            let factors = izip!(&self.corrections[batch..], &self.uncertainties[batch..], &self.baseline.dispersions);
            let totals = izip!(&mut group.expected, &mut group.excess, &mut group.borrowed);
            for ((expected, excess, borrowed), (correction, uncertainty, dispersion), mean, square) in
                izip!(totals, factors, means, squares)
            {
                *expected += correction * mean;
                *excess += correction * dispersion * square;
                *borrowed += (correction * mean).powi(2) * uncertainty;
            }
        }
        let depth = self.depth(&group) as f32;
        group.expected.iter_mut().chain(&mut group.excess).for_each(|sum| *sum *= depth);
        group.borrowed.iter_mut().for_each(|sum| *sum *= depth * depth);
        group
    }

    /// A gene that rises takes reads from all the others. So a group's depth starts from its median gene, and is then
    /// set by the genes that lie near it.
    fn depth(&self, group: &Group) -> f64 {
        let sums = |gene: &Gene| {
            let [observed, expected, borrowed] =
                [&group.observed, &group.expected, &group.borrowed].map(|it| f64::from(it[gene.row]));
            (observed, expected, self.scales[gene.row] * (expected + borrowed))
        };
        let mut ratios = self.genes.iter().map(sums).filter(|it| it.1 > 10.0).map(|it| it.0 / it.1).collect_vec();
        let middle = ratios.len() / 2;
        let median = if middle < 5 { 1.0 } else { *ratios.select_nth_unstable_by(middle, f64::total_cmp).1 };
        (0..3).fold(median, |depth, _| {
            let is_near = |(observed, expected, variance): &(f64, f64, f64)| {
                (observed - depth * expected).powi(2) < TUNING.unchanged.powi(2) * (depth * variance + 1.0)
            };
            let near = self.genes.iter().map(sums).filter(is_near);
            let (observed, expected) = near.fold((10.0 * depth, 10.0), |sums, it| (sums.0 + it.0, sums.1 + it.1));
            (observed / expected).max(1e-3)
        })
    }
}
