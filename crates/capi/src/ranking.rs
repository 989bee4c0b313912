//! Ranking hits: gathering the inputs, the analyses, and building networks.

use std::ffi::c_char;

use perturbine::io;
use perturbine::netprior::{self, Inputs, NetworkOptions, Screen};
use perturbine::{Report, Runtime};

use crate::edges::{Edges, ptb_edges};
use crate::error::{Fallible, create, guard, ptb_error, ptb_status};
use crate::matrix::{Matrix, ptb_matrix};
use crate::options::{Settings, ptb_options};
use crate::pointers::{array, names, required, text, texts, variant};
use crate::result::ptb_result;

/// The networks, labels and phenotypes of a screen. They are joined by gene name when they are used.
#[derive(Debug, Default)]
pub struct ptb_inputs(Inputs);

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

/// What a file holds.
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
}

/// Makes inputs that hold nothing yet.
#[unsafe(no_mangle)]
pub extern "C" fn ptb_inputs_new(out: Option<&mut *mut ptb_inputs>, error: Option<&mut *mut ptb_error>) -> ptb_status {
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
    error: Option<&mut *mut ptb_error>,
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
    error: Option<&mut *mut ptb_error>,
) -> ptb_status {
    guard(error, || {
        use ptb_label::*;
        let inputs = required(inputs, "inputs")?;
        let given = if labels.is_null() { 0 } else { count };
        // SAFETY: the header's contract.
        let (genes, labels) = unsafe { (names(genes, count, "genes")?, array(labels, given, "labels")?) };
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
    error: Option<&mut *mut ptb_error>,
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
    error: Option<&mut *mut ptb_error>,
) -> ptb_status {
    guard(error, || {
        // SAFETY: the header's contract.
        let genes = unsafe { texts(genes, count, "genes") }?.into_iter().map(String::from).collect();
        required(inputs, "inputs").map(|inputs| inputs.0.exclude = genes)
    })
}

/// Reads a file in any format that the command line takes. `input` is a ptb_input.
///
/// Options: min_score, protein_info, taxon, systematic_names, gene_set, columns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_inputs_read(
    inputs: Option<&mut ptb_inputs>,
    input: i32,
    path: *const c_char,
    options: Option<&ptb_options>,
    error: Option<&mut *mut ptb_error>,
) -> ptb_status {
    guard(error, || {
        use ptb_input::*;
        let (inputs, (options, runtime)) = (&mut required(inputs, "inputs")?.0, Settings::only(options)?);
        // SAFETY: the header's contract.
        let path = unsafe { text(path, "path") }?;
        match variant(input, &[PtbNetworks, PtbLabels, PtbPhenotypes, PtbExclude], |it| it as i32, "ptb_input")? {
            PtbNetworks => inputs.networks.extend(io::read_networks(path, &options, &runtime)?),
            PtbLabels => inputs.labels = io::read_labels(path, &options, &runtime)?,
            PtbPhenotypes => inputs.phenotypes = io::read_phenotypes(path, &options, &runtime)?,
            PtbExclude => inputs.exclude = io::read_genes(path, &runtime)?,
        }
        Ok(())
    })
}

/// Gives the inputs back as tables: one for each network, then "labels" and "phenotypes".
#[unsafe(no_mangle)]
pub extern "C" fn ptb_inputs_tables(
    inputs: Option<&ptb_inputs>,
    out: Option<&mut *mut ptb_result>,
    error: Option<&mut *mut ptb_error>,
) -> ptb_status {
    create(out, error, || Ok(Report::of_inputs(&required(inputs, "inputs")?.0, &Runtime::default()).into()))
}

/// Ranks the unlabelled genes, into "ranking", "known", "weights", "fixed_effects" and "trace".
///
/// Options: method ("crossfit" or "em"), absolute, ignore_case, min_match; and for "em" sigma, tau, shape, rate, epsilon,
/// restarts, tolerance, max_iterations, imputations, imputation_cutoff.
#[unsafe(no_mangle)]
pub extern "C" fn ptb_prioritise(
    inputs: Option<&ptb_inputs>,
    options: Option<&ptb_options>,
    out: Option<&mut *mut ptb_result>,
    error: Option<&mut *mut ptb_error>,
) -> ptb_status {
    create(out, error, || {
        let mut settings = Settings::new(options);
        let model = settings.take()?;
        let (screen, runtime) = join(inputs, settings)?;
        Ok(Report::of_ranking(&perturbine::prioritise(&screen, &model, &runtime)?, &runtime).into())
    })
}

/// Cross-validates the ranking beside two baselines, into "performance", "overlap" and "stability".
///
/// Options: folds, depth, subsamples, and those of ptb_prioritise.
#[unsafe(no_mangle)]
pub extern "C" fn ptb_evaluate(
    inputs: Option<&ptb_inputs>,
    options: Option<&ptb_options>,
    out: Option<&mut *mut ptb_result>,
    error: Option<&mut *mut ptb_error>,
) -> ptb_status {
    create(out, error, || {
        let mut settings = Settings::new(options);
        let (options, model) = (settings.take()?, settings.take()?);
        let (screen, runtime) = join(inputs, settings)?;
        Ok(Report::of_evaluation(&perturbine::evaluate(&screen, &model, &options, &runtime)?, &runtime).into())
    })
}

/// Links genes whose rows of `profiles` correlate, into "edges".
///
/// Options: min_correlation, absolute, neighbours.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_correlate(
    profiles: Option<&ptb_matrix>,
    options: Option<&ptb_options>,
    out: Option<&mut *mut ptb_result>,
    error: Option<&mut *mut ptb_error>,
) -> ptb_status {
    create(out, error, || {
        let (options, runtime) = Settings::only(options)?;
        // SAFETY: the header's contract.
        let profiles = unsafe { Matrix::new(profiles) }?.to_phenotypes()?;
        Ok(Report::of_networks(&[netprior::correlate("edges", &profiles, &options, &runtime)?], &options, &runtime)
            .into())
    })
}

/// Keeps the edges that are among the `neighbours` strongest of either of their genes, into "edges".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_thin(
    network: Option<&ptb_edges>,
    neighbours: usize,
    out: Option<&mut *mut ptb_result>,
    error: Option<&mut *mut ptb_error>,
) -> ptb_status {
    create(out, error, || {
        // SAFETY: the header's contract.
        let network = netprior::thin(unsafe { Edges::new(network, 0) }?.to_network()?, neighbours)?;
        let mut options = NetworkOptions::default();
        options.neighbours = Some(neighbours);
        Ok(Report::of_networks(&[network], &options, &Runtime::default()).into())
    })
}

/// Simulates a screen, into a table for each network, "labels", "phenotypes" and "truth".
///
/// Options: genes, informative, noisy, links, effect_size, labelled.
#[unsafe(no_mangle)]
pub extern "C" fn ptb_simulate_screen(
    options: Option<&ptb_options>,
    out: Option<&mut *mut ptb_result>,
    error: Option<&mut *mut ptb_error>,
) -> ptb_status {
    create(out, error, || {
        let (design, runtime) = Settings::only(options)?;
        Ok(Report::of_simulated_screen(&netprior::simulate(&design, &runtime)?, &runtime).into())
    })
}

fn join<'a>(inputs: Option<&ptb_inputs>, mut settings: Settings<'a>) -> Fallible<(Screen, Runtime<'a>)> {
    let (matching, runtime) = (settings.take()?, settings.runtime()?);
    let mut inputs = required(inputs, "inputs")?.0.clone();
    inputs.matching = matching;
    Ok((Screen::join(inputs, &runtime)?, runtime))
}
