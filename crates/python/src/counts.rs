//! From counts to effects, and on to a hierarchy.

use std::path::PathBuf;

use numpy::{Element, PyReadonlyArray1};
use perturbine::contrast::{Counts, Experiment, Factor};
use perturbine::faer::MatRef;
use perturbine::io::{AnnData, CountInputs, CountSource, Reader};
use perturbine::{Error, Report, Runtime, Settings};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::call::Call;
use crate::hierarchy::model;
use crate::values::{Compressed, Table, Unread, optional};

/// Genes by cells. None is copied.
#[derive(FromPyObject)]
pub(crate) enum Matrix<'py> {
    Single(Compressed<'py, f32>),
    Double(Compressed<'py, f64>),
    DenseSingle(Dense<'py, f32>),
    DenseDouble(Dense<'py, f64>),
}

/// A shape, and the values column by column.
#[derive(FromPyObject)]
pub(crate) struct Dense<'py, T: Element>((usize, usize), PyReadonlyArray1<'py, T>);

/// A table's path, its index, its titles, and a function from a title to that column.
type Annotations = (String, Vec<String>, Vec<String>, Py<PyAny>);

#[derive(FromPyObject)]
pub(crate) enum Given<'py> {
    Matrix(Matrix<'py>, Vec<String>, Vec<String>),
    AnnData(Vec<(String, Matrix<'py>)>, Vec<Annotations>),
    Path(PathBuf),
}

impl<T: Element> Dense<'_, T> {
    fn borrow(&self) -> PyResult<MatRef<'_, T>> {
        let ((rows, columns), values) = (self.0, self.1.as_slice()?);
        let view = (rows.checked_mul(columns) == Some(values.len()))
            .then(|| MatRef::from_column_major_slice(values, rows, columns));
        view.ok_or_else(|| PyValueError::new_err("the counts do not fill their shape"))
    }
}

impl Matrix<'_> {
    fn borrow(&self) -> PyResult<Box<dyn Counts + '_>> {
        Ok(match self {
            Self::Single(matrix) => Box::new(matrix.borrow()?),
            Self::Double(matrix) => Box::new(matrix.borrow()?),
            Self::DenseSingle(matrix) => Box::new(matrix.borrow()?),
            Self::DenseDouble(matrix) => Box::new(matrix.borrow()?),
        })
    }
}

impl Given<'_> {
    fn borrow(&self, py: Python) -> PyResult<CountSource<'_>> {
        Ok(match self {
            Self::Path(path) => CountSource::Path(path.clone()),
            Self::Matrix(matrix, genes, cells) => CountSource::Matrix(matrix.borrow()?, genes.clone(), cells.clone()),
            Self::AnnData(matrices, tables) => {
                let mut object = AnnData::default();
                for (path, matrix) in matrices {
                    object.add_matrix(path, matrix.borrow()?);
                }
                for (path, index, titles, column) in tables {
                    let column = column.clone_ref(py);
                    let labels = move |title: &str| {
                        Python::attach(|py| {
                            column.call1(py, (title,))?.extract::<Vec<PyBackedStr>>(py).map(Factor::new)
                        })
                    };
                    object.add_table(path, index.clone(), titles.clone(), move |title| Ok(labels(title)?));
                }
                CountSource::AnnData(object)
            }
        })
    }
}

fn read<'a>(
    counts: CountSource<'a>,
    samples: Option<Unread<'a>>,
    settings: Settings,
    reader: &Reader,
    runtime: &Runtime,
) -> Result<Experiment<'a>, Error> {
    let mut inputs = CountInputs::new(counts);
    (inputs.options, inputs.reader) = (Call::only(settings)?, reader.clone());
    inputs.samples = samples.map(|table| table.source(reader)).transpose()?;
    inputs.read(runtime)
}

#[pyfunction]
pub(crate) fn contrast<'py>(
    py: Python<'py>,
    call: Call,
    counts: Given,
    samples: Option<Table>,
) -> PyResult<Bound<'py, PyAny>> {
    let (counts, samples) = (counts.borrow(py)?, optional(&samples)?);
    call.report(py, |mut settings, reader, runtime| {
        let testing = settings.take()?;
        Report::of_contrast(
            &perturbine::contrast(&read(counts, samples, settings, reader, runtime)?, &testing, runtime)?,
            runtime,
        )
    })
}

#[pyfunction]
pub(crate) fn nem_of_counts<'py>(
    py: Python<'py>,
    call: Call,
    counts: Given,
    samples: Option<Table>,
    prior: Option<Table>,
) -> PyResult<Bound<'py, PyAny>> {
    let (counts, samples, prior) = (counts.borrow(py)?, optional(&samples)?, optional(&prior)?);
    call.report(py, |mut settings, reader, runtime| {
        let (testing, (options, drawing)) = (settings.take()?, model(&mut settings, prior, reader, runtime)?);
        let experiment = read(counts, samples, settings, reader, runtime)?;
        let (contrast, inference) = perturbine::nem_of_counts(&experiment, (&testing, &options), runtime)?;
        Ok(drawing.report(&inference, runtime).with_contrast(&contrast).state("testing", testing))
    })
}
