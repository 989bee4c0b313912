//! Inferring, scoring and drawing hierarchies.

use perturbine::graph::{Graph, Scene};
use perturbine::io::{self, Reader};
use perturbine::nem::{DataOptions, Effects, EffectsBuilder, Measurements, Options};
use perturbine::report::Drawing;
use perturbine::{Error, Report, Runtime, Settings};
use pyo3::prelude::*;

use crate::call::Call;
use crate::values::{Links, Numbers, Table, Unread, UnreadLinks, UnreadNumbers, optional};

fn borrow<'a>(effects: &'a [Numbers]) -> PyResult<Vec<UnreadNumbers<'a>>> {
    effects.iter().map(Numbers::borrow).collect()
}

/// One matrix or long table, or a table for each perturbation.
fn read_effects(
    given: Vec<UnreadNumbers>,
    options: &DataOptions,
    reader: &Reader,
    runtime: &Runtime,
) -> Result<Effects, Error> {
    let mut sources = Vec::new();
    for numbers in given {
        match numbers {
            UnreadNumbers::Table(table) => sources.push(table.source(reader)?),
            UnreadNumbers::Sparse(rows) => {
                let mut builder = EffectsBuilder::new(options.data, rows.columns)?;
                rows.for_each(|effect, row| builder.push(effect, row))?;
                return Ok(builder.finish()?);
            }
        }
    }
    io::read_effect_files(sources, options, runtime)
}

fn read_graph(links: UnreadLinks, reader: &Reader, runtime: &Runtime) -> Result<(Graph, Vec<String>), Error> {
    Ok(match links {
        UnreadLinks::Table(table) => Graph::from_names(io::read_relations(table.source(reader)?, runtime)?)?,
        UnreadLinks::Indexed(_, genes, edges) => (
            Graph::from_edges(genes.len(), edges.into_iter().filter(|edge| edge.2 != 0.0).map(|(a, b, _)| (a, b)))?,
            genes.into(),
        ),
    })
}

pub(crate) fn model(
    settings: &mut Settings,
    prior: Option<Unread>,
    reader: &Reader,
    runtime: &Runtime,
) -> Result<(Options, Drawing), Error> {
    let prior = prior.map_or(Ok(Vec::new()), |table| io::read_prior(table.source(reader)?, runtime))?;
    Ok((settings.take::<Options>()?.with_prior(prior), settings.take()?))
}

#[pyfunction]
pub(crate) fn nem<'py>(
    py: Python<'py>,
    call: Call,
    effects: Vec<Numbers>,
    prior: Option<Table>,
) -> PyResult<Bound<'py, PyAny>> {
    let (effects, prior) = (borrow(&effects)?, optional(&prior)?);
    call.report(py, |mut settings, reader, runtime| {
        let (options, drawing) = model(&mut settings, prior, reader, runtime)?;
        let effects =
            read_effects(effects, &Call::only::<DataOptions>(settings)?.with_method(options.method), reader, runtime)?;
        Ok(drawing.report(&perturbine::nem(&effects, &options, runtime)?, runtime))
    })
}

#[pyfunction]
pub(crate) fn score<'py>(
    py: Python<'py>,
    call: Call,
    effects: Vec<Numbers>,
    graphs: Vec<(String, Links)>,
) -> PyResult<Bound<'py, PyAny>> {
    let effects = borrow(&effects)?;
    let graphs =
        graphs.iter().map(|(name, links)| Ok((name.clone(), links.borrow()?))).collect::<PyResult<Vec<_>>>()?;
    call.report(py, |mut settings, reader, runtime| {
        let options = settings.take()?;
        let effects = read_effects(effects, &Call::only(settings)?, reader, runtime)?;
        let score = |(name, links)| {
            let (graph, genes) = read_graph(links, reader, runtime)?;
            let graph = effects.graph(graph.edges().map(|(a, b)| (&genes[a], &genes[b])))?;
            Ok((name, perturbine::score(&effects, &graph, &options, runtime)?))
        };
        Ok(Report::of_scores(&graphs.into_iter().map(score).collect::<Result<Vec<_>, Error>>()?, &options, runtime))
    })
}

#[pyfunction]
pub(crate) fn discretise<'py>(py: Python<'py>, call: Call, expression: Numbers) -> PyResult<Bound<'py, PyAny>> {
    let expression = expression.borrow()?;
    call.report(py, |settings, reader, runtime| {
        let options = Call::only(settings)?;
        let expression = match expression {
            UnreadNumbers::Table(table) => io::read_measurements(table.source(reader)?, runtime)?,
            UnreadNumbers::Sparse(rows) => {
                let mut table = Measurements::new(rows.columns);
                rows.for_each(|effect, row| table.push(effect, row))?;
                table
            }
        };
        Ok(Report::of_discretised(&perturbine::discretise(&expression, &options)?, runtime))
    })
}

#[pyfunction]
pub(crate) fn hierarchy<'py>(py: Python<'py>, call: Call, graph: Links) -> PyResult<Bound<'py, PyAny>> {
    let graph = graph.borrow()?;
    call.report(py, |settings, reader, runtime| {
        let (graph, names) = settings.finish().and_then(|()| read_graph(graph, reader, runtime))?;
        Ok(Report::of_graph(&graph, &names, runtime))
    })
}

#[pyfunction]
pub(crate) fn figure<'py>(
    py: Python<'py>,
    call: Call,
    scene: &str,
    sets: Option<Table>,
) -> PyResult<Bound<'py, PyAny>> {
    let sets = optional(&sets)?;
    call.report(py, |settings, reader, runtime| {
        let sets = sets.map_or(Ok(Vec::new()), |table| io::read_gene_sets(table.source(reader)?, runtime))?;
        Report::of_figure(&Scene::from_json(scene)?, &Call::only(settings)?, &sets, runtime)
    })
}

#[pyfunction]
pub(crate) fn simulate_hierarchy(py: Python<'_>, call: Call) -> PyResult<Bound<'_, PyAny>> {
    // `replicates` is a number here, and no option of a table.
    let report = call.run(py, |settings, runtime| {
        Ok(Report::of_simulated_hierarchy(&perturbine::nem::simulate(&Call::only(settings)?, runtime)?, runtime))
    })?;
    crate::result::to_python(py, report, None)
}
