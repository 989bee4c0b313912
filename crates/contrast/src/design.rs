//! Which cells are set against which.

use std::collections::BTreeMap;

use foldhash::HashSet;
use indexmap::IndexSet;
use itertools::Itertools;
use perturbine_runtime::{BadSize, Random};
use rand::RngExt;

use crate::{Account, Error, Experiment, Factor, MAX_CELLS, MAX_FEATURES, MAX_SUMS, Options};

/// The cells of one guide, or of one perturbation where guides are not known.
#[derive(Debug)]
pub(crate) struct Unit {
    pub(crate) guide: String,
    /// `None` for a control.
    pub(crate) perturbation: Option<usize>,
    /// In the order of their batches.
    pub(crate) cells: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub(crate) unit: u32,
    pub(crate) batch: u32,
    pub(crate) is_control: bool,
}

#[derive(Debug)]
pub(crate) struct Design {
    /// In order of name.
    pub(crate) perturbations: Vec<String>,
    /// The controls first, and then by perturbation.
    pub(crate) units: Vec<Unit>,
    /// By cell, unless it is left out.
    pub(crate) members: Vec<Option<Member>>,
    pub(crate) batches: usize,
    pub(crate) account: Account,
}

impl Design {
    pub(crate) fn new(experiment: &Experiment, options: &Options) -> Result<Self, Error> {
        let (features, cells) = check_sizes(experiment)?;
        let label = |cell| {
            let batch = experiment.batches.as_ref().map_or(Some(""), |batches| batches.get(cell))?;
            let has_depth =
                experiment.depths.as_ref().is_none_or(|depths| depths[cell] > 0.0 && depths[cell].is_finite());
            experiment.perturbations.get(cell).filter(|_| has_depth).map(|perturbation| (cell, perturbation, batch))
        };
        let labelled = || (0..cells).filter_map(label);
        let controls = controls(labelled().map(|it| it.1), &options.control)?;
        let batches: IndexSet<&str> =
            labelled().filter(|it| controls.contains(it.1)).map(|it| it.2).unique().sorted().collect();

        let (mut found, mut stranded) = (foldhash::HashMap::<_, Vec<_>>::default(), BTreeMap::<&str, usize>::new());
        for (cell, perturbation, batch) in labelled() {
            let guide = experiment.guides.as_ref().and_then(|guides| guides.get(cell)).unwrap_or_default();
            let target = Some(perturbation).filter(|it| !controls.contains(it));
            match batches.get_index_of(batch) {
                Some(batch) => found.entry((target, guide)).or_default().push((batch as u32, cell)),
                None => *stranded.entry(perturbation).or_default() += 1,
            }
        }
        BadSize::unless_within(
            "rows times perturbations or batches",
            features * found.len().max(batches.len()),
            MAX_SUMS,
        )?;

        let (mut perturbations, mut units, mut members) = (IndexSet::new(), Vec::new(), vec![None; cells]);
        for ((target, guide), mut cells) in found.into_iter().sorted() {
            cells.sort_unstable();
            let (unit, is_control) = (units.len() as u32, target.is_none());
            cells.iter().for_each(|&(batch, cell)| members[cell] = Some(Member { unit, batch, is_control }));
            let perturbation = target.map(|name| perturbations.insert_full(name).0);
            units.push(Unit { guide: guide.into(), perturbation, cells: cells.into_iter().map(|it| it.1).collect() });
        }
        if perturbations.is_empty() {
            return Err(Error::Empty("perturbed cells in a batch that has controls"));
        }
        let account = Account {
            cells,
            used: members.iter().flatten().count(),
            controls: members.iter().flatten().filter(|it| it.is_control).count(),
            unlabelled: (cells - labelled().count()).saturating_sub(experiment.cells_with_several),
            several: experiment.cells_with_several,
            without_controls: stranded.values().sum(),
            untested: stranded.into_keys().filter(|name| !perturbations.contains(name)).map(String::from).collect(),
            batches: batches.len(),
            features,
            genes: experiment.genes.len(),
            ..Account::default()
        };
        let perturbations = perturbations.into_iter().map(String::from).collect();
        Ok(Self { perturbations, units, members, batches: batches.len(), account })
    }

    /// The places of a perturbation's units, or of the controls'.
    pub(crate) fn units_of(&self, perturbation: Option<usize>) -> std::ops::Range<usize> {
        let first = self.units.partition_point(|unit| unit.perturbation < perturbation);
        first..self.units.partition_point(|unit| unit.perturbation <= perturbation)
    }

    /// The cells of some units, in the order of their batches.
    pub(crate) fn cells_of(&self, units: std::ops::Range<usize>) -> Vec<usize> {
        self.units[units].iter().flat_map(|unit| &unit.cells).copied().sorted_by_key(|&cell| self.batch(cell)).collect()
    }

    pub(crate) fn batch(&self, cell: usize) -> usize {
        self.members[cell].map_or(0, |member| member.batch as usize)
    }

    /// How often each cell is drawn, when each unit's cells in each batch are drawn again with replacement.
    pub(crate) fn resample(&self, mut random: Random) -> Vec<f32> {
        let mut copies = vec![0.0; self.members.len()];
        for cells in self.units.iter().flat_map(|unit| unit.cells.chunk_by(|&a, &b| self.batch(a) == self.batch(b))) {
            cells.iter().for_each(|_| copies[cells[random.random_range(..cells.len())]] += 1.0);
        }
        copies
    }
}

fn check_sizes(experiment: &Experiment) -> Result<(usize, usize), Error> {
    let (features, cells) = experiment.counts.shape();
    BadSize::unless_within("rows", features, MAX_FEATURES)?;
    BadSize::unless_within("cells", cells, MAX_CELLS)?;
    let factors = [Some(&experiment.perturbations), experiment.guides.as_ref(), experiment.batches.as_ref()];
    for count in factors.into_iter().flatten().map(Factor::cells).chain(experiment.depths.as_ref().map(Vec::len)) {
        BadSize::unless_count("labels of cells", count, cells)?;
    }
    match experiment.genes.iter().map(|gene| gene.row).max() {
        None => Err(Error::Empty("rows of gene expression")),
        Some(last) if last >= features => Err(Error::Outside { features, cells }),
        Some(_) => Ok((features, cells)),
    }
}

/// The labels that `control` names.
fn controls<'a>(labels: impl Iterator<Item = &'a str>, control: &'a str) -> Result<HashSet<&'a str>, Error> {
    let counts = labels.counts();
    let named: HashSet<_> =
        if counts.contains_key(control) { [control].into_iter().collect() } else { control.split(',').collect() };
    let Some(absent) = named.iter().sorted().find(|name| !counts.contains_key(**name)) else { return Ok(named) };
    if counts.is_empty() {
        return Err(Error::Empty("cells with a perturbation"));
    }
    let commonest = counts.iter().sorted_by_key(|&(label, count)| (std::cmp::Reverse(count), label)).take(30);
    let rest = (counts.len() > 30).then(|| format!("and {} rarer", counts.len() - 30));
    Err(Error::Control {
        problem: if absent.is_empty() { "no control is named".into() } else { format!("no cell is labelled {absent}") },
        values: commonest.map(|(label, count)| format!("{label} ({count})")).chain(rest).join(", "),
    })
}
