//! Ranking hits, and building networks for it.

use std::mem::MaybeUninit;

use perturbine::netprior::{self, NetworkOptions, Screen};
use perturbine::{Report, Runtime};

use crate::edges::{Edges, ptb_edges};
use crate::error::{Fallible, create, ptb_error, ptb_status};
use crate::inputs::ptb_inputs;
use crate::matrix::{Matrix, ptb_matrix};
use crate::options::{Settings, ptb_options};
use crate::pointers::required;
use crate::result::ptb_result;

/// Ranks the unlabelled genes, into "ranking", "known", "weights", "fixed_effects" and "trace". Phenotypes add "hits",
/// and need no labels. Gene sets add "sets", "set_rankings" and "set_scores".
///
/// Options: method ("crossfit" or "em"), direction ("low", "high" or "both"), absolute, ignore_case, min_match; and
/// for "em" sigma, tau, shape, rate, epsilon, restarts, tolerance, max_iterations, imputations, imputation_cutoff.
#[unsafe(no_mangle)]
pub extern "C" fn ptb_prioritise(
    inputs: Option<&ptb_inputs>,
    options: Option<&ptb_options>,
    out: Option<&mut MaybeUninit<*mut ptb_result>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    create(out, error, || {
        let (inputs, mut settings) = (required(inputs, "inputs")?, Settings::of_ranking(options));
        let model = settings.take()?;
        let (screen, runtime) = join(inputs, settings)?;
        Ok(Report::of_ranking(&perturbine::prioritise(&screen, &model, &runtime)?, &runtime)
            .state("columns", &inputs.1)
            .into())
    })
}

/// Cross-validates the ranking beside two baselines, into "performance", "overlap" and "stability".
///
/// Options: folds, depth, subsamples, and those of ptb_prioritise.
#[unsafe(no_mangle)]
pub extern "C" fn ptb_evaluate(
    inputs: Option<&ptb_inputs>,
    options: Option<&ptb_options>,
    out: Option<&mut MaybeUninit<*mut ptb_result>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    create(out, error, || {
        let (inputs, mut settings) = (required(inputs, "inputs")?, Settings::of_ranking(options));
        let (options, model) = (settings.take()?, settings.take()?);
        let (screen, runtime) = join(inputs, settings)?;
        Ok(Report::of_evaluation(&perturbine::evaluate(&screen, &model, &options, &runtime)?, &runtime)
            .state("columns", &inputs.1)
            .into())
    })
}

/// Links genes whose rows of `profiles` correlate, into "edges".
///
/// Options: min_correlation, absolute, neighbours.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_correlate(
    profiles: Option<&ptb_matrix>,
    options: Option<&ptb_options>,
    out: Option<&mut MaybeUninit<*mut ptb_result>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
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
    out: Option<&mut MaybeUninit<*mut ptb_result>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    create(out, error, || {
        // SAFETY: the header's contract.
        let network = netprior::thin(unsafe { Edges::new(network, 0) }?.to_network()?, neighbours)?;
        let options = NetworkOptions::default().with_neighbours(neighbours);
        Ok(Report::of_networks(&[network], &options, &Runtime::default()).into())
    })
}

/// Simulates a screen, into a table for each network, "labels", "phenotypes" and "truth".
///
/// Options: genes, informative, noisy, links, effect_size, labelled.
#[unsafe(no_mangle)]
pub extern "C" fn ptb_simulate_screen(
    options: Option<&ptb_options>,
    out: Option<&mut MaybeUninit<*mut ptb_result>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    create(out, error, || {
        let (design, runtime) = Settings::only(options)?;
        Ok(Report::of_simulated_screen(&netprior::simulate(&design, &runtime)?, &runtime).into())
    })
}

fn join<'a>(inputs: &ptb_inputs, mut settings: Settings<'a>) -> Fallible<(Screen, Runtime<'a>)> {
    let (matching, runtime) = (settings.take()?, settings.runtime()?);
    let mut inputs = inputs.0.clone();
    inputs.matching = matching;
    Ok((Screen::join(inputs, &runtime)?, runtime))
}
