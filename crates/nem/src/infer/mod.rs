//! From evidence and options to a graph, and to how sure it is.

mod calls;
mod estimated;
mod paper;
mod signed;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use perturbine_runtime::Job;
use rand::RngExt;
use rayon::prelude::*;

pub(crate) use self::paper::Paper;
use crate::graph::QuasiOrder;
use crate::score::nested::Ratios;
use crate::score::signed::Comparisons;
use crate::{Data, Effects, Error, GraphScore, Module, Options};

/// A score for one kind of evidence, with the means to maximise it.
pub(crate) trait Model: Sync {
    fn fit(&mut self, job: Job) -> Result<Findings, Error>;

    /// After a fit, the graph of these rows. It starts afresh, since starting from the main graph would flatter that.
    fn refit(&self, job: Job, rows: &[usize]) -> Result<QuasiOrder, Error>;

    fn score(&self, job: Job, graph: QuasiOrder) -> Result<GraphScore, Error>;
}

/// The model that suits the data and the options.
pub(crate) fn model<'a>(job: Job, effects: &'a Effects, options: &'a Options) -> Result<Box<dyn Model + 'a>, Error> {
    let given = options.given_rates(effects)?;
    if effects.data().is_signed() {
        return Ok(Box::new(signed::Fitted::new(job, effects, options)?));
    }
    if given.is_some() || options.plain {
        return Ok(Box::new(Paper::new(effects, options, given)?));
    }
    Ok(match estimated::Estimated::new(effects, options)? {
        Some(model) => Box::new(model),
        // With no effects there is nothing to estimate, and any rates give the empty graph.
        None => Box::new(Paper::new(effects, options, (effects.data() == Data::Binary).then_some((0.05, 0.25)))?),
    })
}

/// For each ordered pair, row by row, the share of `resamples` of the effects in which it is related.
pub(crate) fn bootstrap(job: Job, effects: &Effects, model: &dyn Model, resamples: usize) -> Result<Vec<f64>, Error> {
    let (genes, rows) = (effects.genes().len(), effects.effects().len());
    job.begin("bootstrapping", resamples);
    let count = |mut counts: Vec<u32>, resample: usize| {
        let mut random = job.task(resample).random();
        let drawn = (0..rows).map(|_| random.random_range(..rows)).collect_vec();
        model.refit(job.task(resample), &drawn)?.edges().for_each(|(a, b)| counts[a * genes + b] += 1);
        job.advance()?;
        Ok::<_, Error>(counts)
    };
    let tables: Vec<_> =
        (0..resamples).into_par_iter().try_fold(|| vec![0; genes * genes], count).collect::<Result<_, _>>()?;
    let share = |pair: usize| f64::from(tables.iter().map(|counts| counts[pair]).sum::<u32>()) / resamples as f64;
    Ok((0..genes * genes).map(share).collect())
}

/// A graph, with what its method says of each ordered pair, row by row.
pub(crate) struct Found {
    pub(crate) graph: QuasiOrder,
    pub(crate) frequencies: Option<Vec<f64>>,
    pub(crate) probabilities: Option<Vec<f64>>,
}

impl From<QuasiOrder> for Found {
    fn from(graph: QuasiOrder) -> Self {
        Self { graph, frequencies: None, probabilities: None }
    }
}

impl From<(QuasiOrder, Vec<f64>)> for Found {
    fn from((graph, probabilities): (QuasiOrder, Vec<f64>)) -> Self {
        Self { probabilities: Some(probabilities), ..graph.into() }
    }
}

impl Found {
    /// The same on `count` genes, of which these are the `genes`.
    fn spread(self, genes: &[usize], count: usize) -> Self {
        let spread = |values: Vec<f64>| {
            let mut all = vec![0.0; count * count];
            genes.iter().cartesian_product(genes).zip(values).for_each(|((a, b), value)| all[a * count + b] = value);
            all
        };
        Self {
            graph: self.graph.spread(genes, count),
            frequencies: self.frequencies.map(spread),
            probabilities: self.probabilities.map(spread),
        }
    }
}

/// The error rates of binary data.
pub(crate) struct ErrorRates {
    pub(crate) alpha: f64,
    pub(crate) beta: f64,
    /// By gene.
    pub(crate) alphas: Vec<f64>,
}

/// What a model of any kind has to report.
pub(crate) struct Findings {
    pub(crate) found: Found,
    pub(crate) log_likelihood: f64,
    pub(crate) log_posterior: f64,
    pub(crate) rates: Option<ErrorRates>,
    pub(crate) relation_cost: f64,
    /// By gene, whether it has a response, and its effects.
    pub(crate) placed: Vec<bool>,
    pub(crate) shown: Vec<FixedBitSet>,
    /// What attaches the effects.
    pub(crate) ratios: Ratios,
    pub(crate) modules: Vec<Module>,
    pub(crate) comparisons: Option<Comparisons>,
    pub(crate) notes: Vec<String>,
}
