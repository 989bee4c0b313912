//! Tables as JSON, no larger than a page needs.

use itertools::Itertools;
use serde_json::json;

use crate::Report;
use crate::report::{Column, Table};

/// The most cells of one table. The rows beyond them are in its file.
const MAX_CELLS: usize = 750_000;
const MAX_PHENOTYPES: usize = 12;

/// Those of the tables `names` that the report has. Each is `{rows, columns: [[name, values, divisor]]}`.
pub(super) fn tables(report: &Report, names: &[&str]) -> String {
    let tables = names.iter().filter_map(|name| report.table(name));
    format!("{{{}}}", tables.map(|it| format!("{}:{}", json!(it.name), table(it))).format(","))
}

fn table(table: &Table) -> String {
    let is_phenotype = |name: &str| name.starts_with("phenotype_");
    let spare = table.columns.iter().positions(|(name, _)| is_phenotype(name)).skip(MAX_PHENOTYPES).collect_vec();
    let columns = table.columns.iter().enumerate().filter(|(at, _)| spare.binary_search(at).is_err()).collect_vec();
    let rows = table.rows().min(MAX_CELLS / columns.len());
    let column = |(_, (name, column)): (usize, &(String, Column))| {
        let (values, divisor) = match (column, column.to_numbers()) {
            (Column::Numbers(values), _) if name.starts_with("part_") => (text(&scaled(&values[..rows], 1e2)), 1e2),
            (Column::Numbers(values), _) if name.ends_with("probability") || name.ends_with("_rate") => {
                (text(&scaled(&values[..rows], 1e4)), 1e4)
            }
            (Column::Integers(values), _) => (text(&values[..rows]), 1.0),
            (Column::Text(values), _) => (text(&values.iter().take(rows).collect_vec()), 1.0),
            (_, values) => (text(&values.unwrap_or_default()[..rows]), 1.0),
        };
        format!("[{},{values},{divisor}]", json!(name))
    };
    format!("{{\"rows\":{},\"columns\":[{}]}}", table.rows(), columns.into_iter().map(column).format(","))
}

/// Whole numbers are shorter, and quicker to write.
fn scaled(values: &[f64], factor: f64) -> Vec<Option<i32>> {
    values.iter().map(|value| (!value.is_nan()).then(|| (value * factor + 0.5f64.copysign(*value)) as i32)).collect()
}

fn text(values: &[impl serde::Serialize]) -> String {
    serde_json::to_string(values).expect("a list has no keys")
}
