//! From counts to effects, and on to a hierarchy.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use perturbine::contrast::Experiment;
use perturbine::io::{CountInputs, CountOptions, CountSource, Reader};
use perturbine::report::Drawing;
use perturbine::sprs::CsMatViewI;
use perturbine::{Report, Runtime, nem};

use crate::error::{Fallible, create, ptb_error, ptb_status};
use crate::options::{Settings, ptb_options};
use crate::pointers::{array, names, required, text};
use crate::result::ptb_result;
use crate::table::{ptb_table, source};

/// Raw counts: a file, or a sparse matrix with a row for each gene and a compressed column for each cell. The matrix
/// is neither copied nor made dense.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ptb_counts {
    /// An h5ad, h5mu or Cell Ranger file, a Cell Ranger folder or a table; or null for the matrix below.
    pub path: *const c_char,
    /// The number of rows.
    pub gene_count: usize,
    /// The number of columns.
    pub cell_count: usize,
    /// Cell j has the entries from `starts[j]` up to `starts[j + 1] - 1`, so there are `cell_count + 1`.
    pub starts: *const i32,
    /// Each entry's row. They must rise within a cell.
    pub rows: *const i32,
    /// Each entry's count.
    pub values: *const f64,
    /// The rows' names, or null.
    pub genes: *const *const c_char,
    /// The columns' names, or null.
    pub cells: *const *const c_char,
    /// A sample sheet, with a column that names the cells; or null, if the file or the option samples labels them.
    pub samples: *const ptb_table,
}

/// Tests each perturbation against the controls, into "effects", "perturbations" and perhaps "guides".
///
/// Options: control, bulk, batch_column, guide_column, depth_column, guides, layer, modality, and those of ptb_table.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_contrast(
    counts: Option<&ptb_counts>,
    options: Option<&ptb_options>,
    out: Option<&mut MaybeUninit<*mut ptb_result>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    create(out, error, || {
        let mut settings = Settings::new(options);
        let testing = settings.take()?;
        // SAFETY: the header's contract.
        let (experiment, reader, runtime) = unsafe { read(counts, settings) }?;
        let contrast = perturbine::contrast(&experiment, &testing, &runtime)?;
        Ok(Report::of_contrast(&contrast, &runtime)?.state("columns", reader.account()).into())
    })
}

/// Infers the hierarchy of counts, into the parts of ptb_nem and "perturbations". A bootstrap draws cells.
///
/// Options: those of ptb_contrast and of ptb_nem.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_nem_of_counts(
    counts: Option<&ptb_counts>,
    options: Option<&ptb_options>,
    out: Option<&mut MaybeUninit<*mut ptb_result>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    create(out, error, || {
        let mut settings = Settings::new(options);
        let (testing, mut options, drawing): (_, nem::Options, Drawing) =
            (settings.take()?, settings.take()?, settings.take()?);
        options.prior = settings.take_prior();
        // SAFETY: the header's contract.
        let (experiment, reader, runtime) = unsafe { read(counts, settings) }?;
        let (contrast, inference) = perturbine::nem_of_counts(&experiment, (&testing, &options), &runtime)?;
        let report = drawing.report(&inference, &runtime).with_contrast(&contrast).state("testing", testing);
        Ok(report.state("columns", reader.account()).into())
    })
}

/// `counts` must keep the header's contract.
unsafe fn read<'a>(
    counts: Option<&'a ptb_counts>,
    mut settings: Settings<'a>,
) -> Fallible<(Experiment<'a>, Reader, Runtime<'a>)> {
    let &ptb_counts {
        ref path,
        gene_count,
        cell_count,
        ref starts,
        ref rows,
        ref values,
        ref genes,
        ref cells,
        samples,
    } = required(counts, "the counts")?;
    let (options, reader, runtime): (CountOptions, _, _) =
        (settings.take()?, Reader::new(settings.take()?), settings.runtime()?);
    // SAFETY: the caller vouches for every pointer.
    let (counts, samples) = unsafe {
        let counts = if path.is_null() {
            let owned = |names: Vec<_>| names.into_iter().map(String::from).collect();
            let (genes, cells) = (owned(names(genes, gene_count, "genes")?), owned(names(cells, cell_count, "cells")?));
            let starts = array(starts, cell_count + 1, "starts")?;
            if starts[0] != 0 || !starts.is_sorted() {
                return Err(ptb_error::argument("starts must rise from 0"));
            }
            let entries = starts[cell_count] as usize;
            let (rows, values) = (array(rows, entries, "rows")?, array(values, entries, "values")?);
            let matrix = CsMatViewI::try_new_csc((gene_count, cell_count), starts, rows, values);
            CountSource::Matrix(
                Box::new(matrix.map_err(|(.., cause)| ptb_error::argument(format!("the counts: {cause}")))?),
                genes,
                cells,
            )
        } else {
            CountSource::Path(text(path, "path")?.into())
        };
        (counts, samples.as_ref().map(|table| source(Some(table), &reader)).transpose()?)
    };
    let mut inputs = CountInputs::new(counts);
    (inputs.samples, inputs.options, inputs.reader) = (samples, options, reader.clone());
    Ok((inputs.read(&runtime)?, reader, runtime))
}
