//! Tables with a row for each gene or effect, and columns of numbers.

use itertools::Itertools;
use perturbine_runtime::{BadSize, Job};

use super::columns::{Column, Role, Values};
use super::table::{Refusal, Table, whole};
use super::{Cells, Frame, Source, TableOptions};
use crate::Error;
use crate::nem::MAX_CELLS;

/// Opens a matrix, and turns it if the options say so.
pub(super) fn open<'a>(job: Job, source: Source<'a>) -> Result<Table<'a>, Error> {
    let mut table = Table::open_with_header(source)?;
    if !table.options().transpose {
        return Ok(table);
    }
    let names = table.choose(|columns| {
        columns.find_as(Role::Sample, &[Role::Perturbation, Role::Sample, Role::Key])?;
        columns.exactly_one(Role::Sample, &[0][..columns.all.len().min(1)])
    })?;
    let (data, mut columns) = (table.columns.free(|it| it.is_data()), Vec::new());
    columns.push(("gene".into(), Cells::text(titles(&table, &data)?)));
    table.columns.take("gene", data.iter().copied());
    table.for_each(job, |row| {
        let mut values = Vec::new();
        row.numbers(&data, &mut values)?;
        columns.push((row.name(names)?.to_owned(), Cells::Numbers(values.into())));
        Ok(BadSize::unless_within("values", columns.len() * data.len(), MAX_CELLS)?)
    })?;
    let frame = Frame::new(format!("{}, transposed", table.source.path.display()), columns)?;
    let options = TableOptions { transpose: false, gene_column: None, ..table.options().clone() };
    Table::open(table.source.reader.with(options).frame(frame))
}

/// The column that names the rows, if any does.
pub(super) fn row_names(table: &mut Table) -> Result<Option<usize>, Error> {
    let first = table.columns.all.first().map(|it| it.values);
    let is_distinct = first == Some(Values::Whole) && table.texts(0).iter().all_unique();
    table.choose(|columns| {
        columns.expect(&[Role::Gene])?;
        let is_turned = |it: &Column| it.is(&[Role::Perturbation, Role::Sample]) && it.values.has_text();
        if let (Some(&column), false) = (columns.free(is_turned).first(), columns.has(Role::Gene)) {
            return Err(format!(
                "the column {} says that rows are perturbations or samples; if so, set the option transpose, and if \
                 they are genes, name it with the option gene_column",
                columns.all[column].title
            ));
        }
        // In a matrix, 0 and 1 are data whatever their column is called.
        let flags = columns.free(|it| it.values == Values::Flags && it.is_data());
        let found = columns.without(&flags, |columns| columns.genes())?;
        if found.is_none() && is_distinct { columns.at_most_one(Role::Gene, &[0]) } else { Ok(found) }
    })
}

/// The names of columns, as results will show them.
pub(super) fn titles(table: &Table, columns: &[usize]) -> Result<Vec<String>, Error> {
    let titles = columns.iter().map(|&column| whole(&table.columns.all[column].title).map(String::from));
    titles.try_collect().map_err(|cause| table.error(format!("in the header, {cause}")))
}

/// Calls `visit` on each row's name and its values in `columns`. Rows without names are numbered.
pub(super) fn for_each(
    job: Job,
    table: &mut Table,
    (names, columns): (Option<usize>, &[usize]),
    mut visit: impl FnMut(&str, &[f64]) -> Result<(), Refusal> + Send,
) -> Result<(), Error> {
    table.columns.take("data", columns.iter().copied());
    // Where a gene has no symbol, its identifier names it.
    let spare = table.columns.free(|it| it.is(&[Role::Identifier, Role::Key])).first().copied();
    let (mut values, mut rows) = (Vec::new(), 0);
    table.for_each(job, |row| {
        rows += 1;
        row.numbers(columns, &mut values)?;
        match names {
            Some(column) => visit(row.name(spare.filter(|_| row.text(column).is_empty()).unwrap_or(column))?, &values),
            None => visit(&rows.to_string(), &values),
        }
    })
}
