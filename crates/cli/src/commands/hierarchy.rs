//! `perturbine hierarchy`.

use std::path::PathBuf;

use clap::Args;
use perturbine::graph::Graph;
use perturbine::{Error, Report, Runtime, io};

use super::deliver;
use crate::console::Console;

#[derive(Args)]
pub(crate) struct Arguments {
    /// Columns upstream and downstream, or a 0/1 matrix; cycles are allowed
    #[arg(long, value_name = "FILE")]
    graph: PathBuf,
    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Arguments {
    pub(super) fn run(&self, console: &Console, runtime: &Runtime) -> Result<(), Error> {
        let (graph, names) = Graph::from_names(io::read_relations(&self.graph, runtime)?)?;
        let report = Report::of_graph(&graph, &names, runtime);
        deliver(&report, (&self.out, std::slice::from_ref(&self.graph)), &[("hierarchy", 2)], console, runtime)
    }
}
