//! A report as Python's values.

use numpy::IntoPyArray;
use perturbine::Report;
use perturbine::report::Column;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

/// `(tables, documents, summary)`. A column is `(name, kind, values, names)`, and for text its values are places in those names.
pub(crate) fn to_python(py: Python<'_>, report: Report, page: Option<String>) -> PyResult<Bound<'_, PyAny>> {
    let column = |(name, column): (String, Column)| {
        let numbers = |column: &Column| column.to_numbers().unwrap_or_default().into_owned().into_pyarray(py);
        match column {
            Column::Text(texts) => {
                (name, "text", texts.places().to_vec().into_pyarray(py), texts.names()).into_py_any(py)
            }
            Column::Numbers(values) => (name, "numbers", values.into_pyarray(py), ()).into_py_any(py),
            Column::Integers(_) => (name, "integers", numbers(&column), ()).into_py_any(py),
            Column::Booleans(_) => (name, "booleans", numbers(&column), ()).into_py_any(py),
        }
    };
    let summary = report.summary_json();
    let table = |table: perturbine::report::Table| {
        Ok((table.name, table.columns.into_iter().map(column).collect::<PyResult<Vec<_>>>()?))
    };
    let tables = report.tables.into_iter().map(table).collect::<PyResult<Vec<_>>>()?;
    let documents = Vec::from_iter(report.documents.into_iter().chain(page.map(|page| ("report.html", page))));
    (tables, documents, summary).into_bound_py_any(py)
}
