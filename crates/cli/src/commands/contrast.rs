//! `perturbine contrast`.

use std::path::PathBuf;

use clap::Args;
use perturbine::{Error, Report, Runtime};

use super::counts::Counting;
use super::run::Run;
use super::tables::Tables;
use crate::console::Console;

#[derive(Args)]
pub(crate) struct Arguments {
    /// Raw counts: h5ad, h5mu, Cell Ranger's h5 or folder, or a table with a column for each sample
    #[arg(long, value_name = "PATH")]
    counts: PathBuf,
    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    counting: Counting,
    #[command(flatten)]
    tables: Tables,
}

impl Arguments {
    pub(super) fn run(&self, console: &Console, runtime: &Runtime) -> Result<(), Error> {
        let run = Run::start(&self.out, self.tables.reader(), console)?;
        let experiment = self.counting.read(&self.counts, &run.reader, runtime)?;
        run.tell_columns();
        let contrast = perturbine::contrast(&experiment, &self.counting.testing(), runtime)?;
        drop(experiment);
        console.note(contrast.account.to_string());
        let report = Report::of_contrast(&contrast, runtime)?.state("reading", self.counting.reading());
        run.deliver(report, &[("perturbations", 6)], runtime)
    }
}
