//! `perturbine evaluate`.

use std::path::PathBuf;

use clap::Args;
use perturbine::netprior::EvaluateOptions;
use perturbine::{Error, Report, Runtime};

use super::run::Run;
use super::screen::{Files, Model};
use super::tables::Tables;
use crate::console::Console;

#[derive(Args)]
#[command(mut_arg("labels", |labels| labels.required(true)))]
pub(crate) struct Arguments {
    #[command(flatten)]
    files: Files,
    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The folds of the cross-validation
    #[arg(long, value_name = "K", default_value_t = EvaluateOptions::default().folds)]
    folds: usize,
    /// The last rank of the running overlap
    #[arg(long, default_value_t = EvaluateOptions::default().depth)]
    depth: usize,
    /// Fits on 80% of the phenotypes, whose agreement is the stability; 0 skips them
    #[arg(long, default_value_t = EvaluateOptions::default().subsamples)]
    subsamples: usize,
    #[command(flatten)]
    model: Model,
    #[command(flatten)]
    tables: Tables,
}

impl Arguments {
    pub(super) fn run(&self, console: &Console, runtime: &Runtime) -> Result<(), Error> {
        let run = Run::start(&self.out, self.tables.reader(), console)?;
        let (screen, files) = self.files.read(Default::default(), &run, console, runtime)?;
        let options = options!(EvaluateOptions, self; folds, depth, subsamples);
        let report =
            Report::of_evaluation(&perturbine::evaluate(&screen, &self.model.options(), &options, runtime)?, runtime);
        run.deliver(report.state("reading", &files.options), &[("performance", 4), ("stability", 3)], runtime)
    }
}
