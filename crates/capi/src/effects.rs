//! The data of a hierarchy.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use itertools::izip;
use perturbine::io::{self, ColumnAccount};
use perturbine::nem::{DataOptions, DifferentialBuilder, Effects, EffectsBuilder};

use crate::error::{create, ptb_error, ptb_status};
use crate::matrix::{Matrix, ptb_matrix};
use crate::options::{Settings, ptb_options};
use crate::pointers::{array, required, texts};
use crate::table::{ptb_table, reading, source};

/// The evidence that each perturbation causes each effect, summed over replicates.
#[derive(Debug)]
pub struct ptb_effects(pub(crate) Effects, pub(crate) Vec<ColumnAccount>);

/// A long table of differential expression, with a row for each perturbation and gene.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ptb_differential {
    /// The length of each array.
    pub rows: usize,
    /// What was perturbed.
    pub perturbations: *const *const c_char,
    /// What was measured.
    pub genes: *const *const c_char,
    /// How far it changed.
    pub log_fold_changes: *const f64,
    /// How surely.
    pub p_values: *const f64,
}

/// Takes a matrix with a row for each effect and a column for each experiment.
///
/// Options: data ("binary", "z-scores", "log-fold-changes", "log-odds" or "p-values").
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_effects_from_matrix(
    matrix: Option<&ptb_matrix>,
    options: Option<&ptb_options>,
    out: Option<&mut MaybeUninit<*mut ptb_effects>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    create(out, error, || {
        let (options, ..): (DataOptions, _, _) = reading(Settings::of_hierarchy(options))?;
        // SAFETY: the header's contract.
        let matrix = unsafe { Matrix::new(matrix) }?;
        let mut builder = EffectsBuilder::new(options.data, &matrix.columns)?;
        matrix.for_each_row(|effect, row| builder.push(effect, row))?;
        Ok(ptb_effects(builder.finish()?, Vec::new()))
    })
}

/// Takes a long table. By default it becomes signed data.
///
/// Options: data (any but "log-odds"), max_p_value, min_log_fold_change, significant_only.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_effects_from_differential(
    table: Option<&ptb_differential>,
    options: Option<&ptb_options>,
    out: Option<&mut MaybeUninit<*mut ptb_effects>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    create(out, error, || {
        let mut builder = DifferentialBuilder::new(&reading(Settings::of_hierarchy(options))?.0)?;
        let table = required(table, "table")?;
        // SAFETY: the header's contract.
        let mut rows = unsafe {
            izip!(
                texts(&table.perturbations, table.rows, "perturbations")?,
                texts(&table.genes, table.rows, "genes")?,
                array(&table.log_fold_changes, table.rows, "log_fold_changes")?,
                array(&table.p_values, table.rows, "p_values")?,
            )
        };
        rows.try_for_each(|(perturbation, gene, &change, &p)| builder.push(perturbation, gene, change, p))?;
        Ok(ptb_effects(builder.finish()?, Vec::new()))
    })
}

/// Takes named columns, which are a matrix or a long table.
///
/// Options: as ptb_effects_read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_effects_from_table(
    table: Option<&ptb_table>,
    options: Option<&ptb_options>,
    out: Option<&mut MaybeUninit<*mut ptb_effects>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    create(out, error, || {
        let (options, reader, runtime) = reading(Settings::of_hierarchy(options))?;
        // SAFETY: the header's contract.
        Ok(ptb_effects(io::read_effects(unsafe { source(table, &reader) }?, &options, &runtime)?, reader.account()))
    })
}

/// Reads a matrix or a long table from a file.
///
/// Options: data, max_p_value, min_log_fold_change, significant_only, and those of ptb_table.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_effects_read(
    path: *const c_char,
    options: Option<&ptb_options>,
    out: Option<&mut MaybeUninit<*mut ptb_effects>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    // SAFETY: the header's contract.
    unsafe { ptb_effects_read_files(&path, 1, options, out, error) }
}

/// Reads `count` files of differential expression, each named by its perturbation; or one, as ptb_effects_read does.
///
/// Options: as ptb_effects_read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_effects_read_files(
    paths: *const *const c_char,
    count: usize,
    options: Option<&ptb_options>,
    out: Option<&mut MaybeUninit<*mut ptb_effects>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    create(out, error, || {
        let (options, reader, runtime) = reading(Settings::of_hierarchy(options))?;
        // SAFETY: the header's contract.
        let files = unsafe { texts(&paths, count, "paths") }?.into_iter().map(|path| reader.file(path));
        Ok(ptb_effects(io::read_effect_files(files, &options, &runtime)?, reader.account()))
    })
}

/// Frees effects.
#[unsafe(no_mangle)]
pub extern "C" fn ptb_effects_free(effects: Option<Box<ptb_effects>>) {
    drop(effects);
}
