//! Tables and matrices. Arrays are borrowed while the lock is held, and their slices are then used without it.

use std::path::PathBuf;

use numpy::{Element, PyReadonlyArray1};
use perturbine::Error;
use perturbine::io::{Cells, Frame, Reader, Source};
use perturbine::sprs::CsMatViewI;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

/// A file or a data frame.
#[derive(FromPyObject)]
pub(crate) enum Table<'py> {
    Frame(String, Vec<(String, Column<'py>)>),
    Path(PathBuf),
}

#[derive(FromPyObject)]
pub(crate) enum Column<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    /// Distinct names, and each row's place among them.
    Text(Vec<PyBackedStr>, PyReadonlyArray1<'py, isize>),
}

/// A [`Table`] that needs no lock.
pub(crate) enum Unread<'a> {
    Frame(&'a str, Vec<(&'a str, Cells<'a>)>),
    Path(&'a PathBuf),
}

impl Table<'_> {
    pub(crate) fn borrow(&self) -> PyResult<Unread<'_>> {
        fn cells<'a>((title, column): &'a (String, Column)) -> PyResult<(&'a str, Cells<'a>)> {
            let cells = match column {
                Column::Numbers(values) => Cells::Numbers(values.as_slice()?.into()),
                Column::Text(names, places) => Cells::text(
                    places.as_slice()?.iter().map(|&place| names.get(place as usize).map_or("", |name| &**name)),
                ),
            };
            Ok((title, cells))
        }
        Ok(match self {
            Self::Frame(name, columns) => Unread::Frame(name, columns.iter().map(cells).collect::<PyResult<_>>()?),
            Self::Path(path) => Unread::Path(path),
        })
    }
}

impl<'a> Unread<'a> {
    pub(crate) fn source(self, reader: &Reader) -> Result<Source<'a>, Error> {
        match self {
            Self::Frame(name, columns) => Ok(reader.frame(Frame::new(name, columns)?)),
            Self::Path(path) => Ok(reader.file(path)),
        }
    }
}

pub(crate) fn optional<'a>(table: &'a Option<Table>) -> PyResult<Option<Unread<'a>>> {
    table.as_ref().map(Table::borrow).transpose()
}

/// A SciPy matrix: whether its rows are compressed, its shape, `indptr`, `indices` and `data`.
#[derive(FromPyObject)]
pub(crate) struct Compressed<'py, T: Element>(
    bool,
    (usize, usize),
    PyReadonlyArray1<'py, i64>,
    PyReadonlyArray1<'py, i32>,
    PyReadonlyArray1<'py, T>,
);

pub(crate) type Sparse<'a, T = f64> = CsMatViewI<'a, T, i32, i64>;

impl<T: Element> Compressed<'_, T> {
    pub(crate) fn borrow(&self) -> PyResult<Sparse<'_, T>> {
        let Self(by_row, shape, starts, places, values) = self;
        let make = if *by_row { Sparse::try_new } else { Sparse::try_new_csc };
        make(*shape, starts.as_slice()?, places.as_slice()?, values.as_slice()?)
            .map_err(|(.., cause)| PyValueError::new_err(cause.to_string()))
    }
}

/// A sparse matrix in compressed rows, with the names of its rows and columns.
#[derive(FromPyObject)]
pub(crate) struct Named<'py>(Compressed<'py, f64>, Vec<String>, Vec<String>);

pub(crate) struct Rows<'a> {
    matrix: Sparse<'a>,
    pub(crate) rows: &'a [String],
    pub(crate) columns: &'a [String],
}

impl Rows<'_> {
    /// Only one row at a time is dense.
    pub(crate) fn for_each<E>(&self, mut visit: impl FnMut(&str, &[f64]) -> Result<(), E>) -> Result<(), E> {
        let mut dense = vec![0.0; self.matrix.cols()];
        self.rows.iter().zip(self.matrix.outer_iterator()).try_for_each(|(name, row)| {
            dense.fill(0.0);
            row.iter().for_each(|(column, &value)| dense[column] = value);
            visit(name, &dense)
        })
    }
}

/// Numbers with names for their rows, in any form.
#[derive(FromPyObject)]
pub(crate) enum Numbers<'py> {
    Sparse(Named<'py>),
    Table(Table<'py>),
}

pub(crate) enum UnreadNumbers<'a> {
    Sparse(Rows<'a>),
    Table(Unread<'a>),
}

impl Numbers<'_> {
    pub(crate) fn borrow(&self) -> PyResult<UnreadNumbers<'_>> {
        Ok(match self {
            Self::Sparse(Named(matrix, rows, columns)) => {
                UnreadNumbers::Sparse(Rows { matrix: matrix.borrow()?, rows, columns })
            }
            Self::Table(table) => UnreadNumbers::Table(table.borrow()?),
        })
    }
}

/// A network or a graph: a table, or a name, its genes, and each edge's two ends and weight.
#[derive(FromPyObject)]
pub(crate) enum Links<'py> {
    Indexed(
        String,
        Vec<String>,
        PyReadonlyArray1<'py, usize>,
        PyReadonlyArray1<'py, usize>,
        PyReadonlyArray1<'py, f64>,
    ),
    Table(Table<'py>),
}

pub(crate) enum UnreadLinks<'a> {
    Indexed(&'a str, &'a [String], Vec<(usize, usize, f64)>),
    Table(Unread<'a>),
}

impl Links<'_> {
    pub(crate) fn borrow(&self) -> PyResult<UnreadLinks<'_>> {
        Ok(match self {
            Self::Indexed(name, genes, from, to, weights) => {
                let edges = from.as_slice()?.iter().zip(to.as_slice()?).zip(weights.as_slice()?);
                UnreadLinks::Indexed(name, genes, edges.map(|((&a, &b), &weight)| (a, b, weight)).collect())
            }
            Self::Table(table) => UnreadLinks::Table(table.borrow()?),
        })
    }
}
