//! Whether the tests keep their word: control cells, dealt into sham perturbations, should show nothing.

use itertools::Itertools;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::design::{Design, Member, Unit};
use crate::{Account, Response};

const P_VALUES: [f64; 6] = [0.5, 0.2, 0.05, 0.01, 0.001, 0.0001];
/// The tests are made for this many cells or more.
const LEAST_CELLS: usize = 10;
const MOST_SHAMS: usize = 30;

/// How often sham perturbations of control cells reach each p-value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Calibration {
    /// The number of shams.
    pub shams: usize,
    /// The cells of each.
    pub cells: usize,
    /// From large p-values to small.
    pub rates: Vec<Rate>,
}

/// The share of tests at or below a p-value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rate {
    /// The p-value.
    pub p_value: f64,
    /// Among the shams, where it should be about the p-value.
    pub shams: f64,
    /// Among the real perturbations.
    pub perturbations: f64,
}

impl Calibration {
    pub(crate) fn new(design: &Design, shams: &[Response], real: &[Response]) -> Self {
        let limits = P_VALUES.map(|p_value| -Normal::standard().inverse_cdf(p_value / 2.0) as f32);
        let [shams_reach, real_reach] = [shams, real].map(|responses| {
            let (mut counts, mut tests) = ([0usize; P_VALUES.len()], 0usize);
            for z in responses.iter().flat_map(|it| &it.z_scores).filter(|z| !z.is_nan()) {
                counts.iter_mut().zip(limits).for_each(|(count, limit)| *count += usize::from(z.abs() >= limit));
                tests += 1;
            }
            counts.map(|count| count as f64 / tests.max(1) as f64)
        });
        let rate = |(p_value, shams, perturbations)| Rate { p_value, shams, perturbations };
        Self {
            shams: shams.len(),
            cells: design.units.last().map_or(0, |unit| unit.cells.len()),
            rates: itertools::izip!(P_VALUES, shams_reach, real_reach).map(rate).collect(),
        }
    }
}

/// The controls alone, with up to a third of each batch dealt into shams as large as the median perturbation.
pub(crate) fn shams(design: &Design) -> Option<Design> {
    let controls = design.units_of(None);
    let cells = design.cells_of(controls.clone());
    let batches = cells.chunk_by(|&a, &b| design.batch(a) == design.batch(b));
    let spare = batches.flat_map(|batch| batch.iter().skip(2).step_by(3)).copied().collect_vec();
    let size = |it: usize| design.units[design.units_of(Some(it))].iter().map(|unit| unit.cells.len()).sum::<usize>();
    let median = (0..design.perturbations.len()).map(size).sorted().nth(design.perturbations.len() / 2)?;
    let size = median.min(spare.len() / 2).max(LEAST_CELLS);
    let count = Some((spare.len() / size).min(MOST_SHAMS)).filter(|&count| count > 0)?;

    let dealt =
        |sham: usize| (0..size).map(|turn| spare[(turn * count + sham) * spare.len() / (size * count)]).collect();
    let shams = (0..count)
        .map(|sham| Unit { guide: String::new(), perturbation: Some(sham), cells: dealt(sham) })
        .collect_vec();
    let taken: foldhash::HashSet<usize> = shams.iter().flat_map(|unit| unit.cells.clone()).collect();
    let rest = |unit: &Unit| unit.cells.iter().copied().filter(|cell| !taken.contains(cell)).collect();
    let kept =
        design.units[controls].iter().map(|unit| Unit { guide: String::new(), perturbation: None, cells: rest(unit) });
    let units = kept.filter(|unit| !unit.cells.is_empty()).chain(shams).collect_vec();

    let mut members = vec![None; design.members.len()];
    for (unit, place) in units.iter().zip(0..) {
        for &cell in &unit.cells {
            members[cell] = design.members[cell].map(|member| Member {
                unit: place,
                is_control: unit.perturbation.is_none(),
                ..member
            });
        }
    }
    let account = Account { controls: cells.len() - taken.len(), ..Account::default() };
    Some(Design { perturbations: vec![String::new(); count], units, members, batches: design.batches, account })
}
