//! Ranking hits, and building networks for it.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use perturbine::faer::{Mat, MatRef};
use perturbine::io::{self, ReadOptions, Reader};
use perturbine::linalg::{Adjacency, Laplacian};
use perturbine::netprior::{self, Inputs, Network, NetworkOptions, Phenotypes, Screen};
use perturbine::{Error, Report, Runtime, Settings};
use pyo3::prelude::*;

use crate::call::Call;
use crate::values::{Links, Numbers, Table, UnreadLinks, UnreadNumbers, optional};

#[derive(FromPyObject)]
pub(crate) struct Given<'py> {
    networks: Vec<Links<'py>>,
    labels: Option<Table<'py>>,
    phenotypes: Option<Numbers<'py>>,
    exclude: Option<Table<'py>>,
    controls: Option<Table<'py>>,
    gene_sets: Option<Table<'py>>,
}

impl Given<'_> {
    /// What reads them, once the lock is released.
    fn borrow(&self) -> PyResult<impl FnOnce(Settings, &Reader, &Runtime) -> Result<Inputs, Error> + Send> {
        let networks = self.networks.iter().map(Links::borrow).collect::<PyResult<Vec<_>>>()?;
        let (labels, phenotypes) =
            (optional(&self.labels)?, self.phenotypes.as_ref().map(Numbers::borrow).transpose()?);
        let (exclude, controls, sets) =
            (optional(&self.exclude)?, optional(&self.controls)?, optional(&self.gene_sets)?);
        Ok(move |mut settings: Settings, reader: &Reader, runtime: &Runtime| {
            let mut inputs = Inputs::default();
            inputs.matching = settings.take()?;
            let options: ReadOptions = Call::only(settings)?;
            if let Some(table) = labels {
                inputs.labels = io::read_labels(table.source(reader)?, &options, runtime)?;
            }
            if let Some(numbers) = phenotypes {
                inputs.phenotypes = profiles(numbers, reader, |source| io::read_phenotypes(source, &options, runtime))?;
            }
            if let Some(table) = exclude {
                inputs.exclude = io::read_genes(table.source(reader)?, runtime)?;
            }
            if let Some(table) = controls {
                inputs.controls = io::read_controls(table.source(reader)?, runtime)?;
            }
            if let Some(table) = sets {
                inputs.gene_sets = io::read_gene_sets(table.source(reader)?, runtime)?;
            }
            for links in networks {
                inputs.networks.extend(read_networks(links, &options, reader, runtime)?);
            }
            Ok(inputs)
        })
    }
}

fn read_networks(
    links: UnreadLinks,
    options: &ReadOptions,
    reader: &Reader,
    runtime: &Runtime,
) -> Result<Vec<Network>, Error> {
    match links {
        UnreadLinks::Indexed(name, genes, edges) => Ok(vec![Network::from_indices(name, genes, edges)?]),
        UnreadLinks::Table(table) => io::read_networks(table.source(reader)?, options, runtime),
    }
}

fn profiles(
    numbers: UnreadNumbers,
    reader: &Reader,
    read: impl FnOnce(io::Source) -> Result<Phenotypes, Error>,
) -> Result<Phenotypes, Error> {
    match numbers {
        UnreadNumbers::Table(table) => read(table.source(reader)?),
        UnreadNumbers::Sparse(rows) => {
            let mut table = Phenotypes::new(rows.columns)?;
            rows.for_each(|gene, row| table.insert(gene, row))?;
            Ok(table)
        }
    }
}

#[pyfunction]
pub(crate) fn prioritise<'py>(py: Python<'py>, call: Call, given: Given) -> PyResult<Bound<'py, PyAny>> {
    let read = given.borrow()?;
    call.report(py, |mut settings, reader, runtime| {
        let options = settings.take()?;
        let screen = Screen::join(read(settings, reader, runtime)?, runtime)?;
        Ok(Report::of_ranking(&perturbine::prioritise(&screen, &options, runtime)?, runtime))
    })
}

#[pyfunction]
pub(crate) fn evaluate<'py>(py: Python<'py>, call: Call, given: Given) -> PyResult<Bound<'py, PyAny>> {
    let read = given.borrow()?;
    call.report(py, |mut settings, reader, runtime| {
        let (model, options) = (settings.take()?, settings.take()?);
        let screen = Screen::join(read(settings, reader, runtime)?, runtime)?;
        Ok(Report::of_evaluation(&perturbine::evaluate(&screen, &model, &options, runtime)?, runtime))
    })
}

#[pyfunction]
pub(crate) fn read<'py>(py: Python<'py>, call: Call, given: Given) -> PyResult<Bound<'py, PyAny>> {
    let read = given.borrow()?;
    call.report(py, |settings, reader, runtime| Ok(Report::of_inputs(&read(settings, reader, runtime)?, runtime)))
}

#[pyfunction]
pub(crate) fn correlate<'py>(py: Python<'py>, call: Call, numbers: Numbers) -> PyResult<Bound<'py, PyAny>> {
    let numbers = numbers.borrow()?;
    call.report(py, |settings, reader, runtime| {
        let (options, profiles) =
            (Call::only(settings)?, profiles(numbers, reader, |source| io::read_profiles(source, runtime))?);
        Ok(Report::of_networks(&[netprior::correlate("edges", &profiles, &options, runtime)?], &options, runtime))
    })
}

#[pyfunction]
pub(crate) fn thin<'py>(py: Python<'py>, call: Call, links: Links, neighbours: usize) -> PyResult<Bound<'py, PyAny>> {
    let links = links.borrow()?;
    call.report(py, |settings, reader, runtime| {
        let networks = read_networks(links, &Call::only(settings)?, reader, runtime)?;
        let thinned =
            networks.into_iter().map(|network| netprior::thin(network, neighbours)).collect::<Result<Vec<_>, _>>()?;
        Ok(Report::of_networks(&thinned, &NetworkOptions::default().with_neighbours(neighbours), runtime))
    })
}

#[pyfunction]
pub(crate) fn simulate_screen(py: Python<'_>, call: Call) -> PyResult<Bound<'_, PyAny>> {
    call.report(py, |settings, _, runtime| {
        Ok(Report::of_simulated_screen(&netprior::simulate(&Call::only(settings)?, runtime)?, runtime))
    })
}

/// `b` is column-major, with a row for each of `genes`, and so is the solution.
#[pyfunction]
pub(crate) fn solve_laplacian<'py>(
    py: Python<'py>,
    call: Call,
    links: Links,
    genes: Vec<String>,
    b: PyReadonlyArray1<f64>,
    shift: f64,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let (links, b) = (links.borrow()?, b.as_slice()?);
    let x = call.run(py, |mut settings, runtime| {
        let (reader, options) = (Reader::new(settings.take()?), settings.take()?);
        let (stopping, networks) = (Call::only(settings)?, read_networks(links, &options, &reader, runtime)?);
        let rows: std::collections::HashMap<&str, usize> = genes.iter().map(String::as_str).zip(0..).collect();
        let row =
            |gene| rows.get(gene).copied().ok_or_else(|| Error::Setting(format!("b has no value for the gene {gene}")));
        let edges = networks.iter().flat_map(Network::edges).map(|(a, b, weight)| Ok((row(a)?, row(b)?, weight)));
        let laplacian = Laplacian::new(Adjacency::from_edges(genes.len(), edges.collect::<Result<Vec<_>, Error>>()?)?);
        let b = MatRef::from_column_major_slice(b, genes.len(), b.len() / genes.len().max(1));
        let mut x = Mat::zeros(b.nrows(), b.ncols());
        match laplacian.solve(shift, b, x.as_mut(), &stopping, runtime)? {
            outcome if outcome.converged => Ok(Vec::from_iter(x.col_iter().flat_map(|column| column.iter().copied()))),
            outcome => Err(Error::Setting(outcome.to_string())),
        }
    })?;
    Ok(x.into_pyarray(py))
}
