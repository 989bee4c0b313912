//! Gathering the inputs of a screen.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use perturbine::io::{self, ColumnAccount, Reader, Source};
use perturbine::netprior::{self, Inputs};
use perturbine::{Report, Runtime};

use crate::edges::{Edges, ptb_edges};
use crate::error::{Fallible, create, guard, ptb_error, ptb_status};
use crate::matrix::{Matrix, ptb_matrix};
use crate::options::{Settings, ptb_options};
use crate::pointers::{array, names, required, text, texts, variant};
use crate::result::ptb_result;
use crate::table::{ptb_table, reading, source};

/// The networks, labels and phenotypes of a screen. They are joined by gene name when they are used.
#[derive(Debug, Default)]
pub struct ptb_inputs(pub(crate) Inputs, pub(crate) Vec<ColumnAccount>);

/// What is known of a gene.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub enum ptb_label {
    /// Nothing.
    PtbUnlabelled = -1,
    /// It is not a hit.
    PtbNegative = 0,
    /// It is a hit.
    PtbPositive = 1,
}

/// What a file or a table holds.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub enum ptb_input {
    /// One network or several, which are added.
    PtbNetworks = 0,
    /// Labels, which replace any given before.
    PtbLabels = 1,
    /// Phenotypes, which replace any given before.
    PtbPhenotypes = 2,
    /// Genes to leave out, which replace any given before.
    PtbExclude = 3,
    /// Genes whose phenotypes are noise alone, which replace any given before.
    PtbControls = 4,
    /// Gene sets to rank for, which replace any given before.
    PtbGeneSets = 5,
}

/// Makes inputs that hold nothing yet.
#[unsafe(no_mangle)]
pub extern "C" fn ptb_inputs_new(
    out: Option<&mut MaybeUninit<*mut ptb_inputs>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    create(out, error, || Ok(ptb_inputs::default()))
}

/// Frees inputs.
#[unsafe(no_mangle)]
pub extern "C" fn ptb_inputs_free(inputs: Option<Box<ptb_inputs>>) {
    drop(inputs);
}

/// Adds a network.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_inputs_add_network(
    inputs: Option<&mut ptb_inputs>,
    network: Option<&ptb_edges>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    guard(error, || {
        let networks = &mut required(inputs, "inputs")?.0.networks;
        // SAFETY: the header's contract.
        networks.push(unsafe { Edges::new(network, networks.len()) }?.to_network()?);
        Ok(())
    })
}

/// Sets the known genes. `labels` has a ptb_label for each of `genes`, or is null if all are hits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_inputs_set_labels(
    inputs: Option<&mut ptb_inputs>,
    genes: *const *const c_char,
    labels: *const i32,
    count: usize,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    guard(error, || {
        use ptb_label::*;
        let inputs = required(inputs, "inputs")?;
        let given = if labels.is_null() { 0 } else { count };
        // SAFETY: the header's contract.
        let (genes, labels) = unsafe { (names(&genes, count, "genes")?, array(&labels, given, "labels")?) };
        let mut known = netprior::Labels::default();
        for (index, gene) in genes.iter().enumerate() {
            let label = labels.get(index).copied().unwrap_or(PtbPositive as i32);
            match variant(label, &[PtbUnlabelled, PtbNegative, PtbPositive], |it| it as i32, "ptb_label")? {
                PtbUnlabelled => {}
                label => known.insert(gene, matches!(label, PtbPositive))?,
            }
        }
        inputs.0.labels = known;
        Ok(())
    })
}

/// Sets the phenotypes, which have a row for each gene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_inputs_set_phenotypes(
    inputs: Option<&mut ptb_inputs>,
    phenotypes: Option<&ptb_matrix>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    guard(error, || {
        // SAFETY: the header's contract.
        let phenotypes = unsafe { Matrix::new(phenotypes) }?.to_phenotypes()?;
        required(inputs, "inputs").map(|inputs| inputs.0.phenotypes = phenotypes)
    })
}

/// Sets the genes to leave out of every input, such as control guides.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_inputs_set_exclude(
    inputs: Option<&mut ptb_inputs>,
    genes: *const *const c_char,
    count: usize,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    guard(error, || {
        // SAFETY: the header's contract.
        let genes = unsafe { texts(&genes, count, "genes") }?.into_iter().map(String::from).collect();
        required(inputs, "inputs").map(|inputs| inputs.0.exclude = genes)
    })
}

/// Reads a file in any format that the command line takes. `input` is a ptb_input.
///
/// Options: min_score, protein_info, taxon, systematic_names, gene_set, positive, columns, and those of ptb_table.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_inputs_read(
    inputs: Option<&mut ptb_inputs>,
    input: i32,
    path: *const c_char,
    options: Option<&ptb_options>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    // SAFETY: the header's contract.
    guard(error, || read(inputs, input, options, |reader| Ok(reader.file(unsafe { text(&path, "path") }?))))
}

/// Does the same with named columns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_inputs_add_table(
    inputs: Option<&mut ptb_inputs>,
    input: i32,
    table: Option<&ptb_table>,
    options: Option<&ptb_options>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    // SAFETY: the header's contract.
    guard(error, || read(inputs, input, options, |reader| unsafe { source(table, reader) }))
}

fn read<'a>(
    inputs: Option<&mut ptb_inputs>,
    input: i32,
    options: Option<&ptb_options>,
    source: impl FnOnce(&Reader) -> Fallible<Source<'a>>,
) -> Fallible {
    use ptb_input::*;
    let (ptb_inputs(inputs, columns), (options, reader, runtime)) =
        (required(inputs, "inputs")?, reading(Settings::of_screen(options))?);
    let source = source(&reader)?;
    match variant(
        input,
        &[PtbNetworks, PtbLabels, PtbPhenotypes, PtbExclude, PtbControls, PtbGeneSets],
        |it| it as i32,
        "ptb_input",
    )? {
        PtbNetworks => inputs.networks.extend(io::read_networks(source, &options, &runtime)?),
        PtbLabels => inputs.labels = io::read_labels(source, &options, &runtime)?,
        PtbPhenotypes => inputs.phenotypes = io::read_phenotypes(source, &options, &runtime)?,
        PtbExclude => inputs.exclude = io::read_genes(source, &runtime)?,
        PtbControls => inputs.controls = io::read_controls(source, &runtime)?,
        PtbGeneSets => inputs.gene_sets = io::read_gene_sets(source, &runtime)?,
    }
    columns.extend(reader.account());
    Ok(())
}

/// Gives the inputs back as tables: one for each network, then "labels" and "phenotypes".
#[unsafe(no_mangle)]
pub extern "C" fn ptb_inputs_tables(
    inputs: Option<&ptb_inputs>,
    out: Option<&mut MaybeUninit<*mut ptb_result>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    create(out, error, || {
        let ptb_inputs(inputs, columns) = required(inputs, "inputs")?;
        Ok(Report::of_inputs(inputs, &Runtime::default()).state("columns", columns).into())
    })
}
