//! Hierarchies: the effects, inference and scoring, and the graph algorithms.

use std::ffi::c_char;

use itertools::{Itertools, izip};
use perturbine::nem::{self, DataOptions, DifferentialBuilder, Effects, EffectsBuilder};
use perturbine::{Report, Runtime, io};

use crate::edges::{Edges, ptb_edges};
use crate::error::{Fallible, create, guard, ptb_error, ptb_status};
use crate::matrix::{Matrix, ptb_matrix};
use crate::options::{Settings, ptb_options};
use crate::pointers::{array, required, text, texts};
use crate::result::ptb_result;

/// The evidence that each perturbation causes each effect, summed over replicates.
#[derive(Debug)]
pub struct ptb_effects(Effects);

/// A long table of differential expression, with a row for each perturbation and gene.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ptb_differential {
    /// The length of each array.
    pub rows: usize,
    /// What was perturbed.
    pub perturbations: *const *const c_char,
    /// What was measured.
    pub genes: *const *const c_char,
    /// How far it changed.
    pub log_fold_changes: *const f64,
    /// How surely.
    pub p_values: *const f64,
}

/// Takes a matrix with a row for each effect and a column for each experiment.
///
/// Options: data ("binary", "log-odds" or "p-values").
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_effects_from_matrix(
    matrix: Option<&ptb_matrix>,
    options: Option<&ptb_options>,
    out: Option<&mut *mut ptb_effects>,
    error: Option<&mut *mut ptb_error>,
) -> ptb_status {
    create(out, error, || {
        let (options, _) = Settings::only::<DataOptions>(options)?;
        // SAFETY: the header's contract.
        let matrix = unsafe { Matrix::new(matrix) }?;
        let mut builder = EffectsBuilder::new(options.data, &matrix.columns)?;
        matrix.for_each_row(|effect, row| builder.push(effect, row))?;
        Ok(ptb_effects(builder.finish()?))
    })
}

/// Takes a long table.
///
/// Options: data ("binary" or "p-values"), max_p_value, min_log_fold_change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_effects_from_differential(
    table: Option<&ptb_differential>,
    options: Option<&ptb_options>,
    out: Option<&mut *mut ptb_effects>,
    error: Option<&mut *mut ptb_error>,
) -> ptb_status {
    create(out, error, || {
        let mut builder = DifferentialBuilder::new(&Settings::only(options)?.0)?;
        let table = required(table, "table")?;
        // SAFETY: the header's contract.
        let mut rows = unsafe {
            izip!(
                texts(table.perturbations, table.rows, "perturbations")?,
                texts(table.genes, table.rows, "genes")?,
                array(table.log_fold_changes, table.rows, "log_fold_changes")?,
                array(table.p_values, table.rows, "p_values")?,
            )
        };
        rows.try_for_each(|(perturbation, gene, &change, &p)| builder.push(perturbation, gene, change, p))?;
        Ok(ptb_effects(builder.finish()?))
    })
}

/// Finds the four columns of a ptb_differential, in its order, in a `header` as DESeq2, edgeR or limma write it. If it
/// is not that of a long table, all four `places` are `count`.
///
/// Options: as ptb_effects_from_differential.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_differential_columns(
    header: *const *const c_char,
    count: usize,
    options: Option<&ptb_options>,
    places: Option<&mut [usize; 4]>,
    error: Option<&mut *mut ptb_error>,
) -> ptb_status {
    guard(error, || {
        let (options, _) = Settings::only::<DataOptions>(options)?;
        // SAFETY: the header's contract.
        let found = DifferentialBuilder::find_columns(&unsafe { texts(header, count, "header") }?, options.data)?;
        *required(places, "places")? = found.unwrap_or([count; 4]);
        Ok(())
    })
}

/// Reads a matrix or a long table from a file.
///
/// Options: data, max_p_value, min_log_fold_change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_effects_read(
    path: *const c_char,
    options: Option<&ptb_options>,
    out: Option<&mut *mut ptb_effects>,
    error: Option<&mut *mut ptb_error>,
) -> ptb_status {
    create(out, error, || {
        let (options, runtime) = Settings::only(options)?;
        // SAFETY: the header's contract.
        Ok(ptb_effects(io::read_effects(unsafe { text(path, "path") }?, &options, &runtime)?))
    })
}

/// Frees effects.
#[unsafe(no_mangle)]
pub extern "C" fn ptb_effects_free(effects: Option<Box<ptb_effects>>) {
    drop(effects);
}

/// Infers the hierarchy, into "relations", "groups", "hierarchy", "attachments", "hierarchy.svg" and more.
///
/// Options: method ("search", "exhaustive", "pairwise" or "triples"), alpha, beta, null, effort, bootstrap, sensitivity,
/// threshold, min_experiments, and those added by ptb_options_add_prior.
#[unsafe(no_mangle)]
pub extern "C" fn ptb_nem(
    effects: Option<&ptb_effects>,
    options: Option<&ptb_options>,
    out: Option<&mut *mut ptb_result>,
    error: Option<&mut *mut ptb_error>,
) -> ptb_status {
    create(out, error, || {
        let mut settings = Settings::new(options);
        let mut options: nem::Options = settings.take()?;
        options.prior = settings.take_prior();
        let runtime = settings.runtime()?;
        let inference = perturbine::nem(&required(effects, "effects")?.0, &options, &runtime)?;
        Ok(Report::of_inference(&inference, &runtime).into())
    })
}

/// Scores the closure of each of `count` graphs, and compares it with the first, into "scores".
///
/// Options: alpha, beta, null, min_experiments.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_score(
    effects: Option<&ptb_effects>,
    graphs: *const ptb_edges,
    count: usize,
    options: Option<&ptb_options>,
    out: Option<&mut *mut ptb_result>,
    error: Option<&mut *mut ptb_error>,
) -> ptb_status {
    create(out, error, || {
        let (effects, (options, runtime)) = (&required(effects, "effects")?.0, Settings::only(options)?);
        let score = |(index, graph)| {
            // SAFETY: the header's contract.
            let edges = unsafe { Edges::new(Some(graph), index) }?;
            let graph = effects.graph(edges.to_graph()?.edges().map(|(a, b)| (&edges.genes[a], &edges.genes[b])))?;
            Ok((edges.name, perturbine::score(effects, &graph, &options, &runtime)?))
        };
        // SAFETY: the header's contract.
        let scores = unsafe { array(graphs, count, "graphs") }?.iter().enumerate().map(score);
        Ok(Report::of_scores(&scores.collect::<Fallible<Vec<_>>>()?, &options, &runtime).into())
    })
}

/// Turns log expression into the binary table "effects". "summary/alpha" and "summary/beta" are the controls' rates.
///
/// Options: positive_control, negative_control, log_base, fold, cutoff, deviations, min_experiments.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_discretise(
    expression: Option<&ptb_matrix>,
    options: Option<&ptb_options>,
    out: Option<&mut *mut ptb_result>,
    error: Option<&mut *mut ptb_error>,
) -> ptb_status {
    create(out, error, || {
        let (options, runtime) = Settings::only(options)?;
        // SAFETY: the header's contract.
        let expression = unsafe { Matrix::new(expression) }?.to_measurements()?;
        Ok(Report::of_discretised(&perturbine::discretise(&expression, &options)?, &runtime).into())
    })
}

/// Runs the graph algorithms on any graph, cycles included: its transitive closure into "relations", its transitive
/// reduction into "reduction", its strongly connected components and their levels into "groups", and the reduced graph
/// of those into "hierarchy", "hierarchy.dot" and "hierarchy.svg".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_hierarchy(
    graph: Option<&ptb_edges>,
    out: Option<&mut *mut ptb_result>,
    error: Option<&mut *mut ptb_error>,
) -> ptb_status {
    create(out, error, || {
        // SAFETY: the header's contract.
        let edges = unsafe { Edges::new(graph, 0) }?;
        let (graph, names) = (edges.to_graph()?, edges.genes.into_iter().map(String::from).collect_vec());
        Ok(Report::of_graph(&graph, &names, &Runtime::default()).into())
    })
}

/// Simulates perturbation experiments, into "effects" and "truth".
///
/// Options: genes, effects, replicates, alpha, beta, density, acyclic.
#[unsafe(no_mangle)]
pub extern "C" fn ptb_simulate_hierarchy(
    options: Option<&ptb_options>,
    out: Option<&mut *mut ptb_result>,
    error: Option<&mut *mut ptb_error>,
) -> ptb_status {
    create(out, error, || {
        let (design, runtime) = Settings::only(options)?;
        Ok(Report::of_simulated_hierarchy(&nem::simulate(&design, &runtime)?, &runtime).into())
    })
}
