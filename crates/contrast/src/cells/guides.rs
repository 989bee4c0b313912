//! How far guides differ when they should not.

use itertools::{Itertools, izip};
use rayon::prelude::*;

use super::sums::{Group, Sums};
use super::{TUNING, test};
use crate::{Guide, Verdict};

/// Control guides differ by more than their cells' noise, so any guide's rate has a relative variance τ² of its own.
pub(super) struct Spread {
    /// τ², by feature.
    variances: Vec<f64>,
    /// The sum of the control guides' squared shares of their cells, which is how much of τ² their mean keeps.
    of_controls: f64,
}

/// By moments: a control guide with the share h of the cells has E (Y − M)² / M = (1 − h)(s + τ²M).
pub(super) fn spread(sums: &Sums) -> Spread {
    let (controls, features) = (sums.design.units_of(None), sums.scales.len());
    let mut moments = vec![[0.0; 2]; features];
    let share = |unit: usize| sums.design.units[unit].cells.len() as f64 / sums.design.account.controls as f64;
    for units in controls.clone().filter(|_| controls.len() > 1).collect_vec().chunks(16) {
        let groups: Vec<_> = units.par_iter().map(|&unit| (1.0 - share(unit), sums.group(unit..unit + 1))).collect();
        for (rest, group) in groups {
            for ([excess, mass], &observed, &expected, scale) in
                izip!(&mut moments, &group.observed, &group.expected, &sums.scales)
            {
                let (observed, expected) = (f64::from(observed), f64::from(expected));
                if expected >= 1.0 {
                    *excess += (observed - expected).powi(2) / expected - rest * scale;
                    *mass += rest * expected;
                }
            }
        }
    }
    let total = |part: usize| sums.genes.iter().map(|gene| moments[gene.row][part]).sum::<f64>();
    let (usual, guides) = (total(0) / total(1).max(1.0), controls.len() as f64 - 1.0);
    let own = |[excess, mass]: &[f64; 2]| if *mass > 0.0 { excess / mass } else { usual };
    let moderated = |it| ((guides * own(it) + TUNING.gene_guides * usual) / (guides + TUNING.gene_guides)).max(0.0);
    Spread {
        variances: moments.iter().map(moderated).collect(),
        of_controls: controls.map(|it| share(it).powi(2)).sum(),
    }
}

impl Spread {
    /// By feature, what this adds to the variance of a `whole` that is made of these guides, or is one.
    pub(super) fn variances(&self, whole: &Group, guides: &[Group]) -> Vec<f64> {
        let guides = if guides.is_empty() { std::slice::from_ref(whole) } else { guides };
        let square = |group: &Group, row: usize| f64::from(group.expected[row]).powi(2);
        let squares =
            |row| guides.iter().map(|it| square(it, row)).sum::<f64>() + self.of_controls * square(whole, row);
        self.variances.iter().enumerate().map(|(row, variance)| variance * squares(row)).collect()
    }
}

/// Sets each of a perturbation's guides beside the sum of the others. `guides` is empty if it has only one.
pub(super) fn judge(sums: &Sums, spread: &Spread, perturbation: usize, guides: &[Group]) -> Vec<Guide> {
    let judge = |(at, unit): (usize, &crate::design::Unit)| {
        let (strength, verdict) = guides.get(at).map_or((f64::NAN, Verdict::Unclear), |guide| {
            let total = |part: fn(&Group) -> &Vec<f32>| {
                (0..sums.scales.len())
                    .map(|row| guides.iter().map(|it| part(it)[row]).sum::<f32>() - part(guide)[row])
                    .collect()
            };
            let (observed, expected) = (total(|it| &it.observed), total(|it| &it.expected));
            let others =
                Group { observed, expected, excess: total(|it| &it.excess), borrowed: total(|it| &it.borrowed) };
            let [own, others] = [guide, &others].map(|it| test::response(sums, it, &spread.variances(it, &[])));
            compare(&own, &others)
        });
        Guide { name: unit.guide.clone(), perturbation, cells: unit.cells.len(), strength, verdict }
    };
    sums.design.units[sums.design.units_of(Some(perturbation))].iter().enumerate().map(judge).collect()
}

/// A guide's strength is the slope of its changes on the others' clear ones.
fn compare(own: &crate::Response, others: &crate::Response) -> (f64, Verdict) {
    let tests = |it: &crate::Response, gene: usize| {
        [it.log_fold_changes[gene], it.standard_errors[gene], it.z_scores[gene].abs()].map(f64::from)
    };
    let (mut products, mut squares, mut private, mut common) = (0.0, 0.0, 0, 0);
    for gene in 0..own.z_scores.len() {
        let ([change, error, z], [theirs, their_error, their_z]) = (tests(own, gene), tests(others, gene));
        if their_z > TUNING.clear && !z.is_nan() {
            (products, squares) = (products + change * theirs / error.powi(2), squares + (theirs / error).powi(2));
        }
        let is_lacked = theirs * change.signum() + 2.0 * their_error < change.abs() / 4.0;
        (private, common) = (
            private + usize::from(z > TUNING.clear && is_lacked),
            common + usize::from(z > TUNING.clear && !is_lacked),
        );
    }
    let (strength, error) = (products / squares, squares.sqrt().recip());
    let verdict = match () {
        () if private >= 3 && private > common => Verdict::Disagrees,
        () if strength + 2.0 * error < 1.0 / 3.0 => Verdict::DidNothing,
        () if strength > 3.0 * error => Verdict::Agrees,
        () => Verdict::Unclear,
    };
    (strength, verdict)
}
