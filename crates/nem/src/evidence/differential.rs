//! Long tables of differential expression, as DESeq2, edgeR and limma give them.

use indexmap::IndexSet;
use itertools::Itertools;
use perturbine_runtime::{BadOption, BadSize};
use serde::{Deserialize, Serialize};
use statrs::function::erf::erfc_inv;

use super::{Data, Effects, EffectsBuilder, MAX_CELLS, MAX_PERTURBATIONS};
use crate::{Error, Method};

const PERTURBATIONS: [&str; 8] =
    ["perturbation", "perturbed", "knockdown", "knockout", "target", "contrast", "comparison", "condition"];
const GENES: [&str; 8] = ["effect", "gene", "geneid", "genename", "genesymbol", "symbol", "feature", "id"];
const FOLD_CHANGES: [&str; 7] =
    ["log2foldchange", "logfoldchange", "logfc", "log2fc", "avglog2fc", "lfc", "foldchange"];
const LEVELS: [&str; 3] = ["basemean", "logcpm", "aveexpr"];
const RAW_P: [&str; 3] = ["pvalue", "pval", "p"];
const ADJUSTED_P: [&str; 7] = ["padj", "fdr", "adjpval", "pvaladj", "adjustedpvalue", "qvalue", "qval"];

/// How values become [`Effects`]. The thresholds concern only long tables that are made binary.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DataOptions {
    /// What a matrix holds, or what a long table is turned into.
    pub data: Data,
    /// An effect has a p-value of at most this,
    pub max_p_value: f64,
    /// and a log fold change at least this far from 0, in either direction.
    pub min_log_fold_change: f64,
    /// The method that a file is read for. With it, too many perturbations are refused before any row is read.
    #[serde(skip)]
    pub method: Option<Method>,
}

impl Default for DataOptions {
    fn default() -> Self {
        Self { data: Data::default(), max_p_value: 0.05, min_log_fold_change: 0.5, method: None }
    }
}

/// Collects a row for each perturbation and gene, in any order.
///
/// A pair without a row is a missing value. But if no p-value is above one half, the table has been filtered down to
/// its significant rows, and such a pair is only known to be smaller than those.
///
/// A z-score is the normal quantile of the p-value, with the sign of the fold change.
#[derive(Clone, Debug)]
pub struct DifferentialBuilder {
    options: DataOptions,
    perturbations: IndexSet<Box<str>, foldhash::fast::RandomState>,
    genes: IndexSet<Box<str>, foldhash::fast::RandomState>,
    cells: Vec<Cell>,
}

#[derive(Clone, Copy, Debug)]
struct Cell {
    row: u32,
    column: u32,
    change: f64,
    p_value: f64,
}

impl DifferentialBuilder {
    /// The places of the perturbation, gene, log fold change and p-value in a header, or `None` if it is not that of
    /// a long table. Thresholds prefer an adjusted p-value, and all else a raw one.
    ///
    /// # Errors
    /// If it is a long table, but has no column for the perturbation or none for the gene.
    pub fn find_columns<S: AsRef<str>>(header: &[S], data: Data) -> Result<Option<[usize; 4]>, Error> {
        let Some(([change, p_value], named, gene, taken)) = Self::find_named(header, data) else { return Ok(None) };
        let perturbation = named.unwrap_or(usize::from(gene == Some(0)));
        let gene = gene.unwrap_or(usize::from(perturbation == 0));
        if taken.iter().any(|&at| at == perturbation || at == gene) {
            return Err(Error::Usage("a table of differential expression needs the columns perturbation and gene"));
        }
        Ok(Some([perturbation, gene, change, p_value]))
    }

    /// The places of the gene, log fold change and p-value in the header of one perturbation's results.
    pub fn find_columns_of_one<S: AsRef<str>>(header: &[S], data: Data) -> Option<[usize; 3]> {
        Self::find_named(header, data).map(|([change, p_value], _, gene, _)| [gene.unwrap_or(0), change, p_value])
    }

    #[allow(clippy::type_complexity)]
    fn find_named<S: AsRef<str>>(
        header: &[S],
        data: Data,
    ) -> Option<([usize; 2], Option<usize>, Option<usize>, Vec<usize>)> {
        let plain = header
            .iter()
            .map(|name| name.as_ref().to_lowercase().replace(|c: char| !c.is_alphanumeric(), ""))
            .collect_vec();
        let find = |names: &[&str]| names.iter().find_map(|name| plain.iter().position(|column| column == name));
        let (raw, adjusted) = (find(&RAW_P), find(&ADJUSTED_P));
        let p_value = if data == Data::Binary { adjusted.or(raw) } else { raw.or(adjusted) };
        let change = find(&FOLD_CHANGES)?;
        let taken = [Some(change), raw, adjusted, find(&LEVELS)].into_iter().flatten().collect();
        Some(([change, p_value?], find(&PERTURBATIONS), find(&GENES), taken))
    }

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
        let (perturbations, genes, cells) = Default::default();
        Ok(Self { options: options.clone(), perturbations, genes, cells })
    }

    /// Adds a row, in which NaN is a missing value.
    ///
    /// # Errors
    /// If the p-value is not between 0 and 1, or the table is past a limit.
    pub fn push(&mut self, perturbation: &str, gene: &str, log_fold_change: f64, p_value: f64) -> Result<(), Error> {
        let refuse = |expected| Error::Value {
            effect: gene.into(),
            perturbation: perturbation.into(),
            value: p_value,
            expected,
        };
        Data::PValues.check(p_value).map_err(refuse)?;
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
        self.cells.push(Cell { row: row as u32, column: column as u32, change: log_fold_change, p_value });
        Ok(())
    }

    /// The finished data, with its perturbations sorted by name.
    ///
    /// # Errors
    /// If there are no rows, a pair has two, or a filtered table is to stay continuous.
    pub fn finish(mut self) -> Result<Effects, Error> {
        self.cells.sort_unstable_by_key(|cell| (cell.row, cell.column));
        if let Some((cell, _)) = self.cells.iter().tuple_windows().find(|(a, b)| (a.row, a.column) == (b.row, b.column))
        {
            let (gene, perturbation) =
                (self.genes[cell.row as usize].to_string(), self.perturbations[cell.column as usize].to_string());
            return Err(Error::RepeatedRow { gene, perturbation });
        }
        let is_filtered = self.cells.len() < self.genes.len() * self.perturbations.len() && self.count(0.5, 1.0) == 0;
        let data = self.resolve(is_filtered);
        if is_filtered && data == Data::PValues {
            return Err(Error::Usage("this table lists only significant rows, but a mixture needs all the p-values"));
        }
        let absent = if is_filtered { 0.0 } else { f64::NAN };
        let order = (0..self.perturbations.len()).sorted_by_key(|&column| &self.perturbations[column]).collect_vec();
        let mut builder =
            EffectsBuilder::new(data, &order.iter().map(|&column| &self.perturbations[column]).collect_vec())?;
        for cells in self.cells.chunk_by(|a, b| a.row == b.row) {
            let mut row = vec![absent; order.len()];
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
            Data::Auto if !self.cells.iter().any(|cell| cell.change < 0.0) => Data::Binary,
            Data::Auto if !is_filtered && 2 * self.count(0.1, 0.5) < self.count(0.6, 1.0) => Data::LogFoldChanges,
            Data::Auto => Data::ZScores,
            data => data,
        }
    }

    fn value(&self, &Cell { change, p_value, .. }: &Cell, data: Data) -> f64 {
        let DataOptions { max_p_value, min_log_fold_change, .. } = self.options;
        match data {
            Data::PValues => p_value,
            Data::LogFoldChanges if change.is_finite() => change,
            _ if data == Data::LogFoldChanges || p_value.is_nan() || change.is_nan() => f64::NAN,
            Data::ZScores => (std::f64::consts::SQRT_2 * erfc_inv(p_value.max(1e-300))).copysign(change),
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
    fn each_tools_columns_are_found() {
        let try_find = |header: &str, data| DifferentialBuilder::find_columns(&header.split(' ').collect_vec(), data);
        let find = |header, data| try_find(header, data).unwrap();
        assert!(try_find("gene baseMean log2FoldChange pvalue", Data::Binary).is_err());
        let deseq = "gene baseMean log2FoldChange lfcSE stat pvalue padj perturbation";
        assert_eq!((find(deseq, Data::Binary), find(deseq, Data::PValues)), (Some([7, 0, 2, 6]), Some([7, 0, 2, 5])));
        assert_eq!(find("ko probe logFC logCPM PValue FDR", Data::Binary), Some([0, 1, 2, 5]));
        assert_eq!(find("contrast ID logFC AveExpr t P.Value adj.P.Val B", Data::PValues), Some([0, 1, 2, 5]));
        assert_eq!(find("effect rel key p", Data::Binary), None);
    }

    #[test]
    fn both_thresholds_count_and_an_absent_pair_is_missing_unless_the_table_was_filtered() {
        let full = effects(&[("b", "x", -2.0, 0.01), ("a", "x", 0.1, 0.01), ("a", "y", 3.0, 0.9)]).unwrap();
        assert_eq!([(0, 0), (0, 1), (1, 0)].map(|(effect, gene)| full.sightings(effect, gene)), [0, 1, 0]);
        assert_eq!(full.missing(), 1);
        assert_eq!(effects(&[("a", "x", 2.0, 0.01), ("b", "y", 2.0, 0.01)]).unwrap().missing(), 0);
    }

    #[test]
    fn repeated_rows_and_impossible_p_values_are_refused() {
        assert!(matches!(effects(&[("a", "x", 1.0, 0.1), ("a", "x", 2.0, 0.1)]), Err(Error::RepeatedRow { .. })));
        assert!(matches!(effects(&[("a", "x", 1.0, 1.5)]), Err(Error::Value { .. })));
    }
}
