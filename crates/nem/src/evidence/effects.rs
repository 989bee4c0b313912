//! The data of a nested effects model, summed over replicates.

use indexmap::IndexSet;
use itertools::Itertools;
use perturbine_runtime::{BadOption, BadSize};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use super::{Call, Calls, MAX_CELLS, MAX_PERTURBATIONS, Measurements, p_values};
use crate::Error;
use crate::graph::Graph;

/// Values beyond this are no measurement, and their sums would lose every other value to rounding.
const MAX_SIZE: f64 = 1e9;
/// A row's own scatter between replicates is believed as much as the common one once it has this many degrees of freedom.
const SCATTER_PRIOR: f32 = 4.0;

/// What the values of a matrix are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Data {
    /// A matrix is binary. A long table gives z-scores if its fold changes have signs.
    #[default]
    Auto,
    /// Signed changes over their standard errors.
    ZScores,
    /// Signed changes in any base, without errors. Their noise is measured from the data.
    LogFoldChanges,
    /// 1 where an effect was seen, and 0 where it was not.
    Binary,
    /// The natural log of the likelihood ratio of an effect to none.
    LogOdds,
    /// P-values, which a mixture for each experiment turns into log odds.
    PValues,
}

impl Data {
    /// Whether the values have a size and a sign.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::ZScores | Self::LogFoldChanges)
    }

    /// Fails, saying what was expected, if `value` cannot be of this kind.
    pub(super) fn check(self, value: f64) -> Result<(), &'static str> {
        match self {
            _ if value.is_nan() => Ok(()),
            Self::Binary if value != 0.0 && value != 1.0 => Err(
                "binary data holds only 0 and 1; set the option data to z-scores, log-fold-changes, log-odds or p-values",
            ),
            Self::LogOdds if value.abs() > MAX_SIZE => Err("log odds must lie between -1e9 and 1e9"),
            _ if self.is_signed() && value.abs() > MAX_SIZE => Err("a change must be finite, and within 1e9"),
            Self::PValues if !(0.0..=1.0).contains(&value) => Err("p-values lie between 0 and 1"),
            _ => Ok(()),
        }
    }
}

/// How often one effect was seen, and not seen, after one perturbation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tally {
    pub(crate) ones: u32,
    pub(crate) zeros: u32,
}

/// A signed change after one perturbation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Estimate {
    pub(crate) mean: f32,
    /// 0 if it was not measured.
    pub(crate) replicates: f32,
}

/// A value for each effect and perturbation, row by row.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cells {
    Counts(Vec<Tally>),
    LogOdds(Vec<f64>),
    Signed(Vec<Estimate>),
}

/// The evidence that each perturbation causes each effect.
///
/// Perturbations keep the order of their first columns. Effects are sorted by name, so that the order of the rows
/// cannot reach a result.
#[derive(Clone, Debug, PartialEq)]
pub struct Effects {
    genes: Vec<String>,
    effects: Vec<String>,
    data: Data,
    experiments: usize,
    missing: usize,
    pub(crate) cells: Cells,
    /// Empty for signed data.
    pub(crate) calls: Calls,
    /// By gene, or empty if it is not known.
    pub(crate) shared_noise: Vec<f32>,
}

impl Effects {
    /// Sums the replicates of a matrix.
    ///
    /// # Errors
    /// If the matrix is empty or past a limit, or a value cannot be of the declared kind.
    pub fn new(data: Data, matrix: &Measurements) -> Result<Self, Error> {
        let mut builder = EffectsBuilder::new(data, matrix.columns())?;
        matrix.rows().try_for_each(|(effect, values)| builder.push(effect, values))?;
        builder.finish()
    }

    /// Says, for each gene of signed data, what share of its noise is that of controls which all genes have in common.
    /// Otherwise that is estimated.
    ///
    /// # Errors
    /// If there is not one share from 0 to 1 for each gene.
    pub fn with_shared_noise(self, shares: Vec<f32>) -> Result<Self, Error> {
        BadSize::unless_count("shares of noise", shares.len(), self.genes.len())?;
        shares
            .iter()
            .try_for_each(|it| BadOption::unless((0.0..=1.0).contains(it), "a share of noise", it, "from 0 to 1"))?;
        Ok(Self { shared_noise: shares, ..self })
    }

    /// The perturbed genes. Graphs number their nodes in this order.
    pub fn genes(&self) -> &[String] {
        &self.genes
    }

    /// The names of the effects.
    pub fn effects(&self) -> &[String] {
        &self.effects
    }

    /// The kind of values that were given.
    pub fn data(&self) -> Data {
        self.data
    }

    /// The number of columns that were summed.
    pub fn experiments(&self) -> usize {
        self.experiments
    }

    /// The number of values that were missing.
    pub fn missing(&self) -> usize {
        self.missing
    }

    /// The graph of the given (upstream, downstream) pairs, on [`Self::genes`].
    ///
    /// # Errors
    /// If a name is not among the perturbations.
    pub fn graph<S: AsRef<str>>(&self, relations: impl IntoIterator<Item = (S, S)>) -> Result<Graph, Error> {
        let find = self.finder();
        let relations = relations.into_iter().filter(|(a, b)| a.as_ref() != b.as_ref());
        let edges: Vec<_> =
            relations.map(|(a, b)| Ok::<_, Error>((find(a.as_ref())?, find(b.as_ref())?))).try_collect()?;
        Graph::from_edges(self.genes.len(), edges)
    }

    /// Looks up a gene's number.
    pub(crate) fn finder(&self) -> impl Fn(&str) -> Result<usize, Error> {
        let numbers: foldhash::HashMap<&str, usize> = self.genes.iter().map(String::as_str).zip(0..).collect();
        move |name| numbers.get(name).copied().ok_or_else(|| Error::unknown(name, "perturbations", &self.genes))
    }

    /// Whether every replicate that was measured shows the effect.
    pub(crate) fn is_unanimous(&self, effect: usize, gene: usize) -> bool {
        let Cells::Counts(cells) = &self.cells else { return false };
        matches!(cells[effect * self.genes.len() + gene], Tally { ones: 1.., zeros: 0 })
    }

    /// Of signed data.
    pub(crate) fn estimate(&self, effect: usize, gene: usize) -> Estimate {
        let Cells::Signed(cells) = &self.cells else { return Estimate::default() };
        cells[effect * self.genes.len() + gene]
    }

    /// One number for a picture, or NaN.
    pub(crate) fn response(&self, effect: usize, gene: usize) -> f32 {
        let place = effect * self.genes.len() + gene;
        match &self.cells {
            Cells::Counts(cells) => cells[place].ones as f32 / (cells[place].ones + cells[place].zeros) as f32,
            Cells::LogOdds(cells) => (1.0 + (-cells[place] as f32).exp()).recip(),
            Cells::Signed(cells) if cells[place].replicates > 0.0 => cells[place].mean,
            Cells::Signed(_) => f32::NAN,
        }
    }

    /// In how many experiments on `gene` an effect shows: its ones, or 1 for positive log odds.
    pub(crate) fn sightings(&self, effect: usize, gene: usize) -> usize {
        match &self.cells {
            Cells::Counts(cells) => cells[effect * self.genes.len() + gene].ones as usize,
            Cells::LogOdds(cells) => usize::from(cells[effect * self.genes.len() + gene] > 0.0),
            Cells::Signed(_) => 0,
        }
    }

    /// Whether any effect shows in some experiment on `gene`.
    pub(crate) fn shows_any(&self, gene: usize) -> bool {
        (0..self.effects.len()).any(|effect| self.sightings(effect, gene) > 0)
    }

    /// The number of effects that show in no experiment.
    pub(crate) fn silent(&self) -> usize {
        let is_silent = |&effect: &usize| (0..self.genes.len()).all(|gene| self.sightings(effect, gene) == 0);
        (0..self.effects.len()).filter(is_silent).count()
    }

    /// The given rows, which may repeat.
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        fn pick<T: Clone>(cells: &[T], width: usize, rows: &[usize]) -> Vec<T> {
            rows.iter().map(|row| &cells[row * width..][..width]).collect_vec().concat()
        }
        let cells = match &self.cells {
            Cells::Counts(cells) => Cells::Counts(pick(cells, self.genes.len(), rows)),
            Cells::LogOdds(cells) => Cells::LogOdds(pick(cells, self.genes.len(), rows)),
            Cells::Signed(cells) => Cells::Signed(pick(cells, self.genes.len(), rows)),
        };
        Self {
            genes: self.genes.clone(),
            effects: pick(&self.effects, 1, rows),
            cells,
            calls: self.calls.select(rows),
            shared_noise: self.shared_noise.clone(),
            ..*self
        }
    }

    /// The sums of the given genes alone, in that order.
    pub(crate) fn of_genes(&self, genes: &[usize]) -> Self {
        fn pick<T: Clone>(cells: &[T], width: usize, genes: &[usize]) -> Vec<T> {
            cells.chunks(width).flat_map(|row| genes.iter().map(|&gene| row[gene].clone())).collect()
        }
        let width = self.genes.len();
        let cells = match &self.cells {
            Cells::Counts(cells) => Cells::Counts(pick(cells, width, genes)),
            Cells::LogOdds(cells) => Cells::LogOdds(pick(cells, width, genes)),
            Cells::Signed(cells) => Cells::Signed(pick(cells, width, genes)),
        };
        Self {
            genes: pick(&self.genes, width, genes),
            effects: self.effects.clone(),
            cells,
            calls: Calls::default(),
            shared_noise: Vec::new(),
            ..*self
        }
    }
}

/// Sums replicates row by row, and keeps of each only its values other than 0.
///
/// ```
/// use perturbine_nem::{Data, EffectsBuilder};
///
/// let mut builder = EffectsBuilder::new(Data::Binary, &["tak", "tak", "rel"])?;
/// builder.push("AttA", &[1.0, f64::NAN, 0.0])?;
/// assert_eq!(builder.finish()?.genes(), ["tak", "rel"]);
/// # Ok::<(), perturbine_nem::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct EffectsBuilder {
    gene_of: Vec<usize>,
    /// By experiment. A mixture needs a whole column, so these alone are held until the end.
    p_values: Vec<Vec<f64>>,
    /// By row of fold changes, the sum of squares between replicates and its degrees of freedom.
    scatters: Vec<[f32; 2]>,
    so_far: Effects,
}

impl EffectsBuilder {
    /// Starts a matrix whose columns are named by their perturbed genes. Names are compared whole, never parsed.
    ///
    /// # Errors
    /// If there are no columns, one has no name, or there are more than [`MAX_PERTURBATIONS`] distinct names.
    pub fn new<S: AsRef<str>>(data: Data, columns: &[S]) -> Result<Self, Error> {
        let (mut genes, mut gene_of) = (IndexSet::new(), Vec::new());
        for (number, name) in (1..).zip(columns.iter().map(S::as_ref)) {
            if name.is_empty() {
                return Err(Error::EmptyName(number));
            }
            gene_of.push(genes.insert_full(name).0);
            BadSize::unless_within("perturbations", genes.len(), MAX_PERTURBATIONS)?;
        }
        if genes.is_empty() {
            return Err(Error::Empty("perturbations"));
        }
        let (data, cells) = match data {
            Data::Auto | Data::Binary => (Data::Binary, Cells::Counts(Vec::new())),
            Data::LogOdds | Data::PValues => (data, Cells::LogOdds(Vec::new())),
            Data::ZScores | Data::LogFoldChanges => (data, Cells::Signed(Vec::new())),
        };
        let (genes, calls) = (genes.into_iter().map(String::from).collect(), Calls::new(gene_of.clone()));
        Ok(Self {
            gene_of,
            p_values: vec![Vec::new(); if data == Data::PValues { columns.len() } else { 0 }],
            scatters: Vec::new(),
            so_far: Effects {
                genes,
                effects: Vec::new(),
                data,
                experiments: columns.len(),
                missing: 0,
                cells,
                calls,
                shared_noise: Vec::new(),
            },
        })
    }

    /// Adds an effect's row, in which NaN is a missing value.
    ///
    /// # Errors
    /// If the row has the wrong length, a value cannot be of the declared kind, or the data passes [`MAX_CELLS`].
    pub fn push(&mut self, effect: &str, values: &[f64]) -> Result<(), Error> {
        let Effects { genes, effects, data, missing, cells, calls, .. } = &mut self.so_far;
        let (start, end) = (effects.len() * genes.len(), (effects.len() + 1) * genes.len());
        BadSize::unless_count("values in a row", values.len(), self.gene_of.len())?;
        BadSize::unless_within("effects times perturbations", end.max(effects.len() * self.p_values.len()), MAX_CELLS)?;
        for (&gene, &value) in self.gene_of.iter().zip(values) {
            let refuse =
                |expected| Error::Value { effect: effect.into(), perturbation: genes[gene].clone(), value, expected };
            data.check(value).map_err(refuse)?;
        }
        effects.push(effect.into());
        *missing += values.iter().filter(|value| value.is_nan()).count();
        let measured = self.gene_of.iter().zip(values).filter(|(_, value)| !value.is_nan());
        match cells {
            Cells::Counts(cells) => {
                cells.resize(end, Tally::default());
                for (gene, &value) in measured {
                    cells[start + gene].ones += u32::from(value == 1.0);
                    cells[start + gene].zeros += u32::from(value == 0.0);
                }
                calls
                    .push_all(values.iter().map(|&value| if value.is_nan() { Call::MISSING } else { value as f32 }))?;
            }
            Cells::LogOdds(cells) if *data == Data::PValues => {
                cells.resize(end, 0.0);
                self.p_values.iter_mut().zip(values).for_each(|(column, &value)| column.push(value));
            }
            Cells::LogOdds(cells) => {
                cells.resize(end, 0.0);
                measured.for_each(|(gene, value)| cells[start + gene] += value);
                calls.push_all(values.iter().copied().map(Call::chance_of))?;
            }
            Cells::Signed(cells) => {
                cells.resize(end, Estimate::default());
                let mut scatter = [0.0; 2];
                for (gene, &value) in measured {
                    let Estimate { mean, replicates } = &mut cells[start + gene];
                    let (step, earlier) = (value as f32 - *mean, *replicates);
                    (*mean, *replicates) = (*mean + step / (earlier + 1.0), earlier + 1.0);
                    scatter = [scatter[0] + step * step * earlier / *replicates, scatter[1] + earlier.min(1.0)];
                }
                self.scatters.extend((*data == Data::LogFoldChanges).then_some(scatter));
            }
        }
        Ok(())
    }

    /// The finished data.
    ///
    /// # Errors
    /// If there are no rows, or signed values or log odds are all positive.
    pub fn finish(mut self) -> Result<Effects, Error> {
        if let Cells::Signed(cells) = &mut self.so_far.cells {
            let mut measured = cells.iter().filter(|cell| cell.replicates > 0.0).peekable();
            if measured.peek().is_some() && measured.all(|cell| cell.mean > 0.0) {
                return Err(Error::Usage(
                    "every value is positive, so these are not z-scores or log fold changes; take the logarithm of \
                     fold changes, and subtract the controls from expression",
                ));
            }
            divide_by_scatter(cells, &self.scatters);
        }
        if let (Cells::LogOdds(cells), Data::LogOdds) = (&self.so_far.cells, self.so_far.data)
            && cells.iter().all(|&odds| odds >= 0.0)
            && cells.iter().any(|&odds| odds > 0.0)
        {
            return Err(Error::Usage(
                "no value speaks against an effect, so these are not log odds; if they are fold changes, take their \
                 logarithm and set the option data to log-fold-changes",
            ));
        }
        if let (Cells::LogOdds(cells), Data::PValues) = (&mut self.so_far.cells, self.so_far.data) {
            self.p_values.iter_mut().for_each(|column| p_values::to_log_odds(column));
            for (row, sums) in cells.chunks_mut(self.so_far.genes.len()).enumerate() {
                let values = self.p_values.iter().map(|column| column[row]);
                values
                    .clone()
                    .zip(&self.gene_of)
                    .filter(|(odds, _)| !odds.is_nan())
                    .for_each(|(odds, &gene)| sums[gene] += odds);
                self.so_far.calls.push_all(values.map(Call::chance_of))?;
            }
        }
        let names = &self.so_far.effects;
        if names.is_empty() {
            return Err(Error::Empty("effects"));
        }
        Ok(self.so_far.select(&(0..names.len()).sorted_by_key(|&row| &names[row]).collect_vec()))
    }
}

/// Puts each row in units of its own scatter between replicates, moderated by the median row's.
fn divide_by_scatter(cells: &mut [Estimate], scatters: &[[f32; 2]]) {
    let variances = scatters.iter().map(|[squares, freedom]| squares / freedom).filter(|&variance| variance > 0.0);
    let variances = variances.sorted_by(f32::total_cmp).collect_vec();
    let Some(&common) = variances.get(variances.len() / 2) else { return };
    for (row, [squares, freedom]) in cells.chunks_mut(cells.len() / scatters.len()).zip(scatters) {
        let noise = ((squares / common + SCATTER_PRIOR) / (freedom + SCATTER_PRIOR)).sqrt();
        row.iter_mut().for_each(|cell| cell.mean /= noise);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replicates_are_summed_and_missing_values_count_for_nothing() {
        let mut builder = EffectsBuilder::new(Data::Binary, &["b", "a.1", "b", "b"]).unwrap();
        builder.push("y", &[1.0, 0.0, f64::NAN, 0.0]).unwrap();
        builder.push("x", &[1.0, 1.0, 1.0, 1.0]).unwrap();
        let effects = builder.finish().unwrap();
        let tallies = [(3, 0), (1, 0), (1, 1), (0, 1)].map(|(ones, zeros)| Tally { ones, zeros });
        assert_eq!(effects.genes(), ["b", "a.1"]);
        assert_eq!((effects.missing(), effects.cells), (1, Cells::Counts(tallies.to_vec())));
    }

    #[test]
    fn values_of_another_kind_are_refused() {
        for (data, value) in
            [(Data::Binary, 0.5), (Data::Binary, -1.0), (Data::Binary, 2.0), (Data::LogOdds, f64::INFINITY)]
        {
            let message = EffectsBuilder::new(data, &["a"]).unwrap().push("x", &[value]).unwrap_err().to_string();
            assert!(message.starts_with(&format!("effect x has the value {value} for a")), "{message}");
        }
    }
}
