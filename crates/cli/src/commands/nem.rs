//! `perturbine nem`.

use std::path::PathBuf;

use clap::Args;
use perturbine::nem::{Data, Method, Options};
use perturbine::{Error, Report, Runtime, io};

use super::{choice, deliver};
use crate::console::Console;

#[derive(Args)]
pub(crate) struct Arguments {
    /// A column of effects, then one column for each experiment, named by its perturbed gene
    #[arg(long, value_name = "FILE")]
    effects: PathBuf,
    /// What the values are
    #[arg(long, default_value_t, value_parser = choice::<Data>())]
    data: Data,
    /// How the graph is found
    #[arg(long, default_value_t, value_parser = choice::<Method>())]
    method: Method,
    /// The false-positive rate
    #[arg(long)]
    alpha: Option<f64>,
    /// The false-negative rate
    #[arg(long)]
    beta: Option<f64>,
    /// Attach every effect to some gene, as the paper does
    #[arg(long = "no-null", action = clap::ArgAction::SetFalse)]
    null: bool,
    /// With triples: keep an edge that more than this share of its triples choose
    #[arg(long, default_value_t = Options::default().threshold)]
    threshold: f64,
    /// Leave out effects seen in fewer experiments
    #[arg(long, default_value_t = Options::default().min_experiments)]
    min_experiments: usize,
    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Arguments {
    pub(super) fn run(&self, console: &Console, runtime: &Runtime) -> Result<(), Error> {
        let effects = io::read_effects(&self.effects, self.data, runtime)?;
        let options = options!(Options, self; method, alpha, beta, null, threshold, min_experiments);
        let report = Report::of_inference(&perturbine::nem(&effects, &options, runtime)?, runtime);
        deliver(&report, (&self.out, std::slice::from_ref(&self.effects)), &[("hierarchy", 4)], console, runtime)
    }
}
