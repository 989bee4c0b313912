//! The arguments that `nem` and `score` share.

use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::{ArgAction, Args};
use perturbine::io::{self, Reader};
use perturbine::nem::{Data, DataOptions, Effects, Options};
use perturbine::{Error, Runtime};

use super::choice;

#[derive(Args)]
pub(super) struct Experiments {
    /// A column of effects, then one column for each experiment, named by its perturbed gene; or a long table of
    /// perturbation, gene, log fold change and p-value; or one such table for each perturbation, named by it
    #[arg(long, value_name = "FILE", num_args = 1.., group = "input")]
    effects: Vec<PathBuf>,
    /// What a matrix holds, or what a long table is turned into; auto is binary for a matrix, and signed for a long table
    #[arg(long, default_value_t, value_parser = choice::<Data>())]
    data: Data,
    /// The false-positive rate of binary data [default: estimated]
    #[arg(long)]
    alpha: Option<f64>,
    /// The false-negative rate of binary data [default: estimated]
    #[arg(long)]
    beta: Option<f64>,
    /// What controls say of alpha, as a prior for its estimate
    #[arg(long)]
    prior_alpha: Option<f64>,
    /// What controls say of beta, as a prior for its estimate
    #[arg(long)]
    prior_beta: Option<f64>,
    /// Take log odds and p-values as they are, in the paper's score
    #[arg(long)]
    plain: bool,
    /// Attach every effect to some gene, as the paper does
    #[arg(long = "no-null", action = ArgAction::SetFalse)]
    null: bool,
    /// Leave out effects seen in fewer experiments
    #[arg(long, default_value_t = Options::default().min_experiments)]
    min_experiments: usize,
    /// With --data binary: an effect has a p-value of at most this; an adjusted one is used if there is one
    #[arg(long, default_value_t = DataOptions::default().max_p_value, help_heading = "Long tables")]
    max_p_value: f64,
    /// With --data binary: an effect has a log fold change at least this far from 0
    #[arg(long, default_value_t = DataOptions::default().min_log_fold_change, help_heading = "Long tables")]
    min_log_fold_change: f64,
    /// Whether only significant rows are listed, so that a pair without one is a small change [default: the values tell]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), help_heading = "Long tables")]
    significant_only: Option<bool>,
}

impl Experiments {
    pub(super) fn reading(&self) -> DataOptions {
        options!(DataOptions, self; data, max_p_value, min_log_fold_change, significant_only)
    }

    pub(super) fn read(&self, reader: &Reader, reading: &DataOptions, runtime: &Runtime) -> Result<Effects, Error> {
        io::read_effect_files(self.effects.iter().map(|path| reader.file(path)), reading, runtime)
    }

    /// The options that decide a graph's score.
    pub(super) fn scoring(&self) -> Options {
        options!(Options, self; alpha, beta, prior_alpha, prior_beta, plain, null, min_experiments)
    }
}
