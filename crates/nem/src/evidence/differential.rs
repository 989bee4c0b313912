//! Long tables of differential expression, as DESeq2, edgeR and limma give them.

use std::f64::consts::SQRT_2;

use derive_setters::Setters;
use indexmap::IndexSet;
use itertools::Itertools;
use perturbine_runtime::{BadOption, BadSize};
use serde::{Deserialize, Serialize};
use statrs::function::erf::{erfc, erfc_inv};

use super::{Data, Effects, EffectsBuilder, MAX_CELLS, MAX_PERTURBATIONS};
use crate::{Error, Method};

/// A table that lists every test has many rows that show nothing: a p-value above the first of these, or a change
/// below the second times the median one. It was cut if fewer than the third, as a share of its rows, show either.
const QUIET_P_VALUE: f64 = 0.3;
const QUIET_CHANGE: f64 = 0.25;
const FEW_QUIET: f64 = 0.02;

/// How values become [`Effects`]. The thresholds concern only long tables that are made binary.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[setters(prefix = "with_", strip_option)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DataOptions {
    /// What a matrix holds, or what a long table is turned into.
    pub data: Data,
    /// An effect has a p-value of at most this,
    pub max_p_value: f64,
    /// and a log fold change at least this far from 0, in either direction.
    pub min_log_fold_change: f64,
    /// Whether a long table lists only its significant rows. By default its values tell.
    pub significant_only: Option<bool>,
    /// The method that a file is read for. With it, too many perturbations are refused before any row is read.
    #[serde(skip)]
    pub method: Option<Method>,
}

impl Default for DataOptions {
    fn default() -> Self {
        Self {
            data: Data::default(),
            max_p_value: 0.05,
            min_log_fold_change: 0.5,
            significant_only: None,
            method: None,
        }
    }
}

/// What is known of one gene after one perturbation. `None` is a column that the table lacks, and NaN a missing value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// In any base.
    pub log_fold_change: Option<f64>,
    /// By default the normal quantile of the p-value, with the sign of the fold change.
    pub z_score: Option<f64>,
    /// Before any adjustment.
    pub p_value: Option<f64>,
    /// Thresholds prefer this, and all else the raw one.
    pub adjusted_p_value: Option<f64>,
}

/// Collects a row for each perturbation and gene, in any order.
///
/// A pair without a row is a missing value. But if the table [lists only significant rows](Self::is_significant_only),
/// such a pair is known to be smaller than those.
#[derive(Clone, Debug)]
pub struct DifferentialBuilder {
    options: DataOptions,
    perturbations: IndexSet<Box<str>, foldhash::fast::RandomState>,
    genes: IndexSet<Box<str>, foldhash::fast::RandomState>,
    cells: Vec<Cell>,
    /// The rows with a p-value, and those whose raw one is quiet.
    tested: usize,
    quiet: usize,
}

#[derive(Clone, Copy, Debug)]
struct Cell {
    row: u32,
    column: u32,
    change: f64,
    p_value: f64,
    z_score: Option<f32>,
}

impl DifferentialBuilder {
    /// Starts a table that becomes the kind of data that `options` names.
    ///
    /// # Errors
    /// If a threshold is out of range, or log odds are asked for.
    pub fn new(options: &DataOptions) -> Result<Self, Error> {
        let DataOptions { data, max_p_value: p, min_log_fold_change: change, .. } = *options;
        BadOption::unless(
            data != Data::LogOdds,
            "data",
            data,
            "any but log-odds for a table of differential expression",
        )?;
        BadOption::unless(p > 0.0 && p <= 1.0, "max_p_value", p, "above 0 and at most 1")?;
        BadOption::unless(
            change.is_finite() && change >= 0.0,
            "min_log_fold_change",
            change,
            "finite and not negative",
        )?;
        let (perturbations, genes, cells, tested, quiet) = Default::default();
        Ok(Self { options: options.clone(), perturbations, genes, cells, tested, quiet })
    }

    /// Adds a row, in which NaN is a missing value.
    ///
    /// # Errors
    /// If the p-value is not between 0 and 1, or the table is past a limit.
    pub fn push(&mut self, perturbation: &str, gene: &str, log_fold_change: f64, p_value: f64) -> Result<(), Error> {
        let (log_fold_change, p_value) = (Some(log_fold_change), Some(p_value));
        self.add(perturbation, gene, Change { log_fold_change, p_value, ..Change::default() })
    }

    /// Adds a row of any columns.
    ///
    /// # Errors
    /// As [`Self::push`].
    pub fn add(&mut self, perturbation: &str, gene: &str, change: Change) -> Result<(), Error> {
        let Change { log_fold_change, z_score, p_value, adjusted_p_value } = change;
        for value in [p_value, adjusted_p_value].into_iter().flatten() {
            let refuse =
                |expected| Error::Value { effect: gene.into(), perturbation: perturbation.into(), value, expected };
            Data::PValues.check(value).map_err(refuse)?;
        }
        let raw = p_value.or_else(|| z_score.map(|z| erfc(z.abs() / SQRT_2))).or(adjusted_p_value).unwrap_or(f64::NAN);
        let p_value = adjusted_p_value.filter(|_| self.options.data == Data::Binary).unwrap_or(raw);
        self.tested += usize::from(!raw.is_nan());
        self.quiet += usize::from(raw > QUIET_P_VALUE);
        let number = |names: &mut IndexSet<Box<str>, _>, name: &str| {
            names.get_index_of(name).unwrap_or_else(|| names.insert_full(name.into()).0)
        };
        let (row, column) = (number(&mut self.genes, gene), number(&mut self.perturbations, perturbation));
        BadSize::unless_within("perturbations", self.perturbations.len(), MAX_PERTURBATIONS)?;
        BadSize::unless_within(
            "effects times perturbations",
            (self.genes.len() * self.perturbations.len()).max(self.cells.len()),
            MAX_CELLS,
        )?;
        let (change, z_score) = (log_fold_change.or(z_score).unwrap_or(f64::NAN), z_score.map(|z| z as f32));
        self.cells.push(Cell { row: row as u32, column: column as u32, change, p_value, z_score });
        Ok(())
    }

    /// The perturbations so far, in the order in which they came.
    pub fn perturbations(&self) -> Vec<String> {
        self.perturbations.iter().map(|name| name.to_string()).collect()
    }

    /// Whether there are several perturbations, and yet no gene has two rows.
    pub fn shares_no_gene(&self) -> bool {
        self.perturbations.len() > 1 && self.cells.len() == self.genes.len()
    }

    /// Whether the table was cut at a p-value or a fold change: pairs are absent, and hardly any row shows nothing.
    pub fn is_significant_only(&self) -> bool {
        let is_few = |quiet: usize, rows: usize| rows > 0 && quiet as f64 <= 1.0 + FEW_QUIET * rows as f64;
        let lacks_small = || {
            let mut sizes =
                self.cells.iter().map(|cell| cell.change.abs() as f32).filter(|it| !it.is_nan()).collect_vec();
            let middle = sizes.len() / 2;
            let median = if middle == 0 { 0.0 } else { *sizes.select_nth_unstable_by(middle, f32::total_cmp).1 };
            is_few(sizes.iter().filter(|&&size| size <= QUIET_CHANGE as f32 * median).count(), sizes.len())
        };
        // Where few pairs are absent, they are tests that failed.
        let is_sparse = self.cells.len() as f64 <= 0.9 * (self.genes.len() * self.perturbations.len()) as f64;
        self.options.significant_only.unwrap_or_else(|| is_sparse && (is_few(self.quiet, self.tested) || lacks_small()))
    }

    /// The finished data, with its perturbations sorted by name.
    ///
    /// # Errors
    /// If there are no rows, a pair has two, or a filtered table is to stay continuous.
    pub fn finish(self) -> Result<Effects, Error> {
        let names = self.perturbations().into_iter().map(Some).collect_vec();
        self.finish_as(&names)
    }

    /// The same with a new name for each of [`Self::perturbations`]. Those that get one name are replicates, and those
    /// that get none are left out.
    ///
    /// # Errors
    /// As [`Self::finish`], or if there are too many or too few names.
    pub fn finish_as(mut self, names: &[Option<String>]) -> Result<Effects, Error> {
        BadSize::unless_count("names of perturbations", names.len(), self.perturbations.len())?;
        self.cells.sort_unstable_by_key(|cell| (cell.row, cell.column));
        if let Some((cell, _)) = self.cells.iter().tuple_windows().find(|(a, b)| (a.row, a.column) == (b.row, b.column))
        {
            let (gene, perturbation) =
                (self.genes[cell.row as usize].to_string(), self.perturbations[cell.column as usize].to_string());
            return Err(Error::RepeatedRow { gene, perturbation });
        }
        let is_filtered = self.is_significant_only();
        let data = self.resolve(is_filtered);
        if is_filtered && data == Data::PValues {
            return Err(Error::Usage(
                "this table lists only significant rows, but a mixture needs all the p-values; if it has them, set the option significant_only to false",
            ));
        }
        let absent = if is_filtered { 0.0 } else { f64::NAN };
        let named = names.iter().enumerate().filter_map(|(column, name)| Some((name.as_ref()?, column)));
        let (kept, order): (Vec<_>, Vec<_>) =
            named.sorted_by_key(|&(name, at)| (name, &self.perturbations[at])).unzip();
        let mut builder = EffectsBuilder::new(data, &kept)?;
        for cells in self.cells.chunk_by(|a, b| a.row == b.row) {
            let mut row = vec![absent; names.len()];
            cells.iter().for_each(|cell| row[cell.column as usize] = self.value(cell, data));
            builder.push(&self.genes[cells[0].row as usize], &order.iter().map(|&column| row[column]).collect_vec())?;
        }
        builder.finish()
    }

    /// The p-values above `low` and at most `high`.
    fn count(&self, low: f64, high: f64) -> usize {
        self.cells.iter().filter(|cell| cell.p_value > low && cell.p_value <= high).count()
    }

    /// Adjusted p-values crowd towards 1, and then say less of an effect's size than its fold change does.
    fn resolve(&self, is_filtered: bool) -> Data {
        match self.options.data {
            Data::Auto if self.tested == 0 => Data::LogFoldChanges,
            Data::Auto if !self.cells.iter().any(|cell| cell.change < 0.0) => Data::Binary,
            Data::Auto if !is_filtered && 2 * self.count(0.1, 0.5) < self.count(0.6, 1.0) => Data::LogFoldChanges,
            Data::Auto => Data::ZScores,
            data => data,
        }
    }

    fn value(&self, &Cell { change, p_value, z_score, .. }: &Cell, data: Data) -> f64 {
        let DataOptions { max_p_value, min_log_fold_change, .. } = self.options;
        let of_p_value = || (SQRT_2 * erfc_inv(p_value.max(1e-300))).copysign(change);
        match data {
            Data::PValues => p_value,
            Data::LogFoldChanges if change.is_finite() => change,
            _ if data == Data::LogFoldChanges || p_value.is_nan() || change.is_nan() => f64::NAN,
            Data::ZScores => z_score.filter(|z| z.is_finite()).map_or_else(of_p_value, f64::from),
            _ => f64::from(p_value <= max_p_value && change.abs() >= min_log_fold_change),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn effects(rows: &[(&str, &str, f64, f64)]) -> Result<Effects, Error> {
        let mut builder = DifferentialBuilder::new(&DataOptions { data: Data::Binary, ..Default::default() })?;
        rows.iter().try_for_each(|&(perturbation, gene, change, p)| builder.push(perturbation, gene, change, p))?;
        builder.finish()
    }

    #[test]
    fn both_thresholds_count_and_an_absent_pair_is_missing_unless_the_table_was_filtered() {
        let quiet = [("a", "z", 0.1, 0.8), ("b", "z", 0.0, 1.0)];
        let full = [("b", "x", -2.0, 0.01), ("a", "x", 0.1, 0.01), ("a", "y", 3.0, 0.9), ("b", "zz", 1.0, 0.4)];
        let full = effects(&[&full[..], &quiet].concat()).unwrap();
        assert_eq!([(0, 0), (0, 1), (1, 0)].map(|(effect, gene)| full.sightings(effect, gene)), [0, 1, 0]);
        assert_eq!(full.missing(), 2);
        assert_eq!(effects(&[("a", "x", 2.0, 0.01), ("b", "y", 2.0, 0.01)]).unwrap().missing(), 0);
    }

    #[test]
    fn repeated_rows_and_impossible_p_values_are_refused() {
        assert!(matches!(effects(&[("a", "x", 1.0, 0.1), ("a", "x", 2.0, 0.1)]), Err(Error::RepeatedRow { .. })));
        assert!(matches!(effects(&[("a", "x", 1.0, 1.5)]), Err(Error::Value { .. })));
    }
}
