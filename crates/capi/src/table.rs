//! Tables of named columns, such as data frames. The library gives the columns their roles.

use std::borrow::Cow;
use std::ffi::c_char;
use std::mem::MaybeUninit;

use perturbine::io::{self, Cells, Frame, Reader, Source};
use perturbine::{Report, Runtime};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Fallible, create, ptb_error, ptb_status};
use crate::options::{Settings, ptb_options};
use crate::pointers::{array, required, text, variant};
use crate::result::ptb_result;

/// One column of a ptb_table, of text or of numbers.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ptb_column {
    /// Its name. That of row names is empty.
    pub name: *const c_char,
    /// A text for each row, which is null if it is missing; or null for a column of numbers.
    pub text: *const *const c_char,
    /// A number for each row, if `text` is null.
    pub numbers: *const f64,
}

/// Named columns. They get their roles as a file's do, under the same options: gene_column, perturbation_column,
/// from_column, to_column, weight_column, label_column, set_column, prior_column, log_fold_change_column,
/// fold_change_column, z_score_column, standard_error_column, p_value_column, adjusted_p_value_column, transpose,
/// samples and replicates; and for files separator, header and sheet. "summary/columns" tells what was taken.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ptb_table {
    /// Its name in messages and results.
    pub name: *const c_char,
    /// The length of each column.
    pub rows: usize,
    /// The number of columns.
    pub column_count: usize,
    /// The columns.
    pub columns: *const ptb_column,
}

/// What a table holds, for ptb_tidy.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub enum ptb_content {
    /// A network. It becomes gene_a, gene_b and weight.
    PtbEdges = 0,
    /// A graph. It becomes upstream and downstream, with a gene that may have no edges paired with itself.
    PtbRelations = 1,
    /// Prior knowledge. It becomes upstream, downstream and log_odds.
    PtbPrior = 2,
    /// Numbers for each gene. They become gene, and then those columns.
    PtbProfiles = 3,
    /// Numbers for each effect. They become effect, and then a column for each experiment.
    PtbMeasurements = 4,
}

/// Turns a table into the plain form that other calls take, as the result's first part. `content` is a ptb_content.
///
/// Options: those of ptb_table.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_tidy(
    table: Option<&ptb_table>,
    content: i32,
    options: Option<&ptb_options>,
    out: Option<&mut MaybeUninit<*mut ptb_result>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    // SAFETY: the header's contract.
    create(out, error, || tidy(content, options, |reader| unsafe { source(table, reader) }))
}

/// Does the same with a file.
///
/// Options: those of ptb_table and, for a network, those of ptb_inputs_read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_tidy_file(
    path: *const c_char,
    content: i32,
    options: Option<&ptb_options>,
    out: Option<&mut MaybeUninit<*mut ptb_result>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    // SAFETY: the header's contract.
    create(out, error, || tidy(content, options, |reader| Ok(reader.file(unsafe { text(&path, "path") }?))))
}

fn tidy<'a>(
    content: i32,
    options: Option<&ptb_options>,
    source: impl FnOnce(&Reader) -> Fallible<Source<'a>>,
) -> Fallible<ptb_result> {
    use ptb_content::*;
    let (options, reader, ref runtime) = reading(Settings::new(options))?;
    let (source, all) = (source(&reader)?, [PtbEdges, PtbRelations, PtbPrior, PtbProfiles, PtbMeasurements]);
    let report = match variant(content, &all, |it| it as i32, "ptb_content")? {
        PtbEdges => Report::of_networks(&io::read_networks(source, &options, runtime)?, &Default::default(), runtime),
        PtbRelations => Report::of_relations(&io::read_relations(source, runtime)?, runtime),
        PtbPrior => Report::of_prior(&io::read_prior(source, runtime)?, runtime),
        PtbProfiles => Report::of_profiles(&io::read_profiles(source, runtime)?, runtime),
        PtbMeasurements => Report::of_measurements(&io::read_measurements(source, runtime)?, runtime),
    };
    Ok(report.state("columns", reader.account()).into())
}

/// A call's options of its own, its reader and its runtime.
pub(crate) fn reading<T: Default + Serialize + DeserializeOwned>(
    mut settings: Settings<'_>,
) -> Fallible<(T, Reader, Runtime<'_>)> {
    Ok((settings.take()?, Reader::new(settings.take()?), settings.runtime()?))
}

/// `table` must keep the header's contract.
pub(crate) unsafe fn source<'a>(table: Option<&'a ptb_table>, reader: &Reader) -> Fallible<Source<'a>> {
    let &ptb_table { ref name, rows, column_count, ref columns } = required(table, "the table")?;
    // SAFETY: the caller vouches for every pointer.
    unsafe {
        let cell =
            |cell: &'a *const c_char| Ok(Cow::from(if cell.is_null() { "" } else { text(cell, "a table's text")? }));
        let column = |column: &'a ptb_column| {
            let cells = match column.text.is_null() {
                true => Cells::Numbers(array(&column.numbers, rows, "a column's numbers")?.into()),
                false => Cells::Text(
                    array(&column.text, rows, "a column's text")?.iter().map(cell).collect::<Fallible<_>>()?,
                ),
            };
            Ok((text(&column.name, "a column's name")?, cells))
        };
        let columns: Vec<_> = array(columns, column_count, "columns")?.iter().map(column).collect::<Fallible<_>>()?;
        Ok(reader.frame(Frame::new(text(name, "the table's name")?, columns)?))
    }
}
