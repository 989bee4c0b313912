//! Inferring and scoring hierarchies, and the graph algorithms.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use itertools::Itertools;
use perturbine::graph::Scene;
use perturbine::report::Drawing;
use perturbine::{Report, Runtime, nem};

use crate::edges::{Edges, ptb_edges};
use crate::effects::ptb_effects;
use crate::error::{Fallible, create, ptb_error, ptb_status};
use crate::inputs::ptb_inputs;
use crate::matrix::{Matrix, ptb_matrix};
use crate::options::{Settings, ptb_options};
use crate::pointers::{array, required, text};
use crate::result::ptb_result;

/// Infers the hierarchy, into "relations", "groups", "hierarchy", "modules", "attachments", "hierarchy.svg" and more.
///
/// Options: method ("search", "exhaustive", "pairwise" or "triples"), alpha, beta, prior_alpha, prior_beta, plain,
/// null, effort, bootstrap, sensitivity, threshold, min_experiments, no_pictures, and those added by ptb_options_add_prior.
#[unsafe(no_mangle)]
pub extern "C" fn ptb_nem(
    effects: Option<&ptb_effects>,
    options: Option<&ptb_options>,
    out: Option<&mut MaybeUninit<*mut ptb_result>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    create(out, error, || {
        let mut settings = Settings::of_hierarchy(options);
        let mut options: nem::Options = settings.take()?;
        options.prior = settings.take_prior();
        let (drawing, runtime): (Drawing, _) = (settings.take()?, settings.runtime()?);
        let ptb_effects(effects, columns) = required(effects, "effects")?;
        let inference = perturbine::nem(effects, &options, &runtime)?;
        Ok(drawing.report(&inference, &runtime).state("columns", columns).into())
    })
}

/// Draws a fit again, into "hierarchy.svg" and "heatmap.svg". `scene` is the text of its "figure.json". The genes are
/// coloured by the gene sets of `inputs`, which may be null.
///
/// Options: genes, module, min_confidence.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_figure(
    scene: *const c_char,
    inputs: Option<&ptb_inputs>,
    options: Option<&ptb_options>,
    out: Option<&mut MaybeUninit<*mut ptb_result>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    create(out, error, || {
        let (options, runtime) = Settings::only(options)?;
        // SAFETY: the header's contract.
        let scene = Scene::from_json(unsafe { text(&scene, "scene") }?)?;
        Ok(Report::of_figure(&scene, &options, inputs.map_or(&[], |inputs| &inputs.0.gene_sets), &runtime)?.into())
    })
}

/// Scores the closure of each of `count` graphs, and compares it with the first, into "scores".
///
/// Options: alpha, beta, prior_alpha, prior_beta, plain, null, min_experiments.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_score(
    effects: Option<&ptb_effects>,
    graphs: *const ptb_edges,
    count: usize,
    options: Option<&ptb_options>,
    out: Option<&mut MaybeUninit<*mut ptb_result>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    create(out, error, || {
        let (ptb_effects(effects, columns), mut settings) =
            (required(effects, "effects")?, Settings::of_hierarchy(options));
        let (options, runtime) = (settings.take()?, settings.runtime()?);
        let score = |(index, graph)| {
            // SAFETY: the header's contract.
            let edges = unsafe { Edges::new(Some(graph), index) }?;
            let graph = effects.graph(edges.to_graph()?.edges().map(|(a, b)| (&edges.genes[a], &edges.genes[b])))?;
            Ok((edges.name, perturbine::score(effects, &graph, &options, &runtime)?))
        };
        // SAFETY: the header's contract.
        let scores = unsafe { array(&graphs, count, "graphs") }?.iter().enumerate().map(score);
        Ok(Report::of_scores(&scores.collect::<Fallible<Vec<_>>>()?, &options, &runtime)
            .state("columns", columns)
            .into())
    })
}

/// Turns log expression into the binary table "effects". "summary/alpha" and "summary/beta" are the controls' rates.
///
/// Options: positive_control, negative_control, log_base, fold, cutoff, deviations, min_experiments.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_discretise(
    expression: Option<&ptb_matrix>,
    options: Option<&ptb_options>,
    out: Option<&mut MaybeUninit<*mut ptb_result>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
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
/// of those into "hierarchy", "hierarchy.dot" and "hierarchy.svg". ptb_result_indices gives any column of nodes or groups
/// as indices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_hierarchy(
    graph: Option<&ptb_edges>,
    out: Option<&mut MaybeUninit<*mut ptb_result>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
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
/// Options: data, genes, effects, replicates, alpha, beta, density, acyclic.
#[unsafe(no_mangle)]
pub extern "C" fn ptb_simulate_hierarchy(
    options: Option<&ptb_options>,
    out: Option<&mut MaybeUninit<*mut ptb_result>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    create(out, error, || {
        let (design, runtime) = Settings::only(options)?;
        Ok(Report::of_simulated_hierarchy(&nem::simulate(&design, &runtime)?, &runtime).into())
    })
}
