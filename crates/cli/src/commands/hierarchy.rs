//! `perturbine hierarchy`.

use std::path::PathBuf;

use clap::Args;
use perturbine::graph::Graph;
use perturbine::{Error, Report, Runtime, io};

use super::run::Run;
use super::tables::Tables;
use crate::console::Console;

#[derive(Args)]
pub(crate) struct Arguments {
    /// Columns upstream and downstream, or a 0/1 matrix; cycles are allowed
    #[arg(long, value_name = "FILE")]
    graph: PathBuf,
    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    tables: Tables,
}

impl Arguments {
    pub(super) fn run(&self, console: &Console, runtime: &Runtime) -> Result<(), Error> {
        let run = Run::start(&self.out, self.tables.reader(), console)?;
        let (graph, names) = Graph::from_names(io::read_relations(run.reader.file(&self.graph), runtime)?)?;
        run.tell_columns();
        let report = Report::of_graph(&graph, &names, runtime);
        run.deliver(report, &[("hierarchy", 2)], runtime)
    }
}
