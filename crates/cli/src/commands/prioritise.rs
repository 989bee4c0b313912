//! `perturbine prioritise`.

use std::path::PathBuf;

use clap::Args;
use perturbine::netprior::Method;
use perturbine::{Error, Report, Runtime};

use super::choice;
use super::run::Run;
use super::screen::{Files, Model};
use super::tables::Tables;
use crate::console::Console;

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    files: Files,
    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The model
    #[arg(long, default_value_t, value_parser = choice::<Method>())]
    method: Method,
    #[command(flatten)]
    model: Model,
    #[command(flatten)]
    tables: Tables,
}

impl Arguments {
    pub(super) fn run(&self, console: &Console, runtime: &Runtime) -> Result<(), Error> {
        let run = Run::start(&self.out, self.tables.reader(), console)?;
        let (screen, files) = self.files.read(&run, console, runtime)?;
        let options = options!(= self.model.options(), self; method);
        let report = Report::of_ranking(&perturbine::prioritise(&screen, &options, runtime)?, runtime);
        run.deliver(report.state("reading", &files.options), &[("ranking", 3), ("weights", 3)], runtime)
    }
}
