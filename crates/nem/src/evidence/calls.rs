//! Each experiment's own calls, which estimating its rates needs. Most calls are 0, so only the others are kept.

use perturbine_runtime::BadSize;

use super::MAX_CELLS;

/// What an experiment says of an effect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Call {
    pub(crate) experiment: u32,
    /// The chance that the effect showed, from even odds: 1 for a binary 1, and one half for a missing value.
    pub(crate) chance: f32,
}

impl Call {
    pub(crate) const MISSING: f32 = 0.5;

    pub(super) fn chance_of(log_odds: f64) -> f32 {
        if log_odds.is_nan() { Self::MISSING } else { (1.0 / (1.0 + (-log_odds).exp())) as f32 }
    }
}

/// Row by row.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Calls {
    /// By experiment, its perturbed gene.
    pub(crate) gene_of: Vec<usize>,
    calls: Vec<Call>,
    ends: Vec<usize>,
}

impl Calls {
    pub(crate) fn new(gene_of: Vec<usize>) -> Self {
        Self { gene_of, ..Self::default() }
    }

    pub(crate) fn rows(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn row(&self, row: usize) -> &[Call] {
        &self.calls[row.checked_sub(1).map_or(0, |last| self.ends[last])..self.ends[row]]
    }

    pub(crate) fn push(&mut self, calls: impl IntoIterator<Item = Call>) {
        self.calls.extend(calls.into_iter().filter(|call| call.chance > 0.0));
        self.ends.push(self.calls.len());
    }

    /// Adds a row that has a chance for each experiment.
    pub(super) fn push_all(&mut self, chances: impl Iterator<Item = f32>) -> Result<(), BadSize> {
        self.push((0..).zip(chances).map(|(experiment, chance)| Call { experiment, chance }));
        BadSize::unless_within("values other than 0", self.calls.len(), 4 * MAX_CELLS)
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let mut selected = Self::new(self.gene_of.clone());
        rows.iter().filter(|_| !self.ends.is_empty()).for_each(|&row| selected.push(self.row(row).iter().copied()));
        selected
    }

    /// The experiments of the chosen `genes`, which are renumbered in that order. Those that measured nothing are left
    /// out, and the rest are sorted by their calls, so that the order of the columns cannot reach a result.
    pub(crate) fn of_genes(&self, genes: &[usize]) -> Self {
        let mut columns = vec![Vec::new(); self.gene_of.len()];
        for row in 0..self.rows() {
            self.row(row).iter().for_each(|call| columns[call.experiment as usize].push((row, call.chance.to_bits())));
        }
        let is_measured = |column: &Vec<(usize, u32)>| {
            column.len() < self.rows() || column.iter().any(|call| call.1 != Call::MISSING.to_bits())
        };
        let places: foldhash::HashMap<usize, usize> = genes.iter().copied().zip(0..).collect();
        let kept = self.gene_of.iter().zip(columns).filter(|(_, column)| is_measured(column));
        let mut kept: Vec<_> = kept.filter_map(|(gene, column)| Some((*places.get(gene)?, column))).collect();
        kept.sort_unstable();

        let mut rows = vec![Vec::new(); self.rows()];
        for (experiment, (_, column)) in (0..).zip(&kept) {
            column.iter().for_each(|&(row, bits)| rows[row].push(Call { experiment, chance: f32::from_bits(bits) }));
        }
        let mut sorted = Self::new(kept.iter().map(|column| column.0).collect());
        rows.into_iter().for_each(|row| sorted.push(row));
        sorted
    }
}
