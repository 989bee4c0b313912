//! `perturbine prioritise`.

use std::path::PathBuf;

use clap::Args;
use perturbine::io::ScreenFiles;
use perturbine::netprior::{Direction, Method};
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
    /// The tail of the phenotypes in which hits lie [default: where the known hits do, or else both]
    #[arg(long, value_parser = choice::<Direction>())]
    direction: Option<Direction>,
    /// A list of genes whose phenotypes are noise alone, such as non-targeting guides
    #[arg(long, value_name = "FILE")]
    controls: Option<PathBuf>,
    /// A GMT file, or columns set and gene: rank the genes for each set in turn
    #[arg(long, value_name = "FILE")]
    gene_sets: Option<PathBuf>,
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
        let (screen, files) =
            self.files.read(options!(ScreenFiles, self; controls, gene_sets), &run, console, runtime)?;
        let options = options!(= self.model.options(), self; method, direction);
        let report = Report::of_ranking(&perturbine::prioritise(&screen, &options, runtime)?, runtime);
        // Without labels the two lists are one.
        let shown = [("ranking", 3), ("hits", 5), ("weights", 3), ("sets", 3)];
        let shown = &shown[usize::from(screen.account().positives == 0)..];
        run.deliver(report.state("reading", &files.options), shown, runtime)
    }
}
