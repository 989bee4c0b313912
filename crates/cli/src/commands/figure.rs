//! `perturbine figure`.

use std::path::PathBuf;

use clap::Args;
use perturbine::graph::FigureOptions;
use perturbine::{Error, Report, Runtime, io};

use super::run::Run;
use super::tables::Tables;
use crate::console::Console;

#[derive(Args)]
pub(crate) struct Arguments {
    /// The results of `nem`
    #[arg(long, value_name = "DIR")]
    fit: PathBuf,
    /// Another folder, for the figures
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Draw these genes, with commas between
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    genes: Vec<String>,
    /// Draw the genes of this module
    #[arg(long, value_name = "N")]
    module: Option<usize>,
    /// Leave out arrows with less support or probability
    #[arg(long, value_name = "SHARE", default_value_t = FigureOptions::default().min_confidence)]
    min_confidence: f64,
    /// A GMT file, or columns set and gene, to colour the genes by
    #[arg(long, value_name = "FILE")]
    gene_sets: Option<PathBuf>,
    #[command(flatten)]
    tables: Tables,
}

impl Arguments {
    pub(super) fn run(&self, console: &Console, runtime: &Runtime) -> Result<(), Error> {
        let run = Run::start(&self.out, self.tables.reader(), console)?;
        let scene = io::read_scene(run.reader.file(&self.fit))?;
        let sets =
            self.gene_sets.as_ref().map(|path| io::read_gene_sets(run.reader.file(path), runtime)).transpose()?;
        let options = options!(FigureOptions, self; genes, module, min_confidence);
        run.deliver(Report::of_figure(&scene, &options, &sets.unwrap_or_default(), runtime)?, &[], runtime)
    }
}
