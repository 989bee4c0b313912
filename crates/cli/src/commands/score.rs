//! `perturbine score`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use itertools::Itertools;
use perturbine::{Error, Report, Runtime, io};

use super::effects::Experiments;
use super::run::Run;
use super::tables::Tables;
use crate::console::Console;

#[derive(Args)]
#[command(group = ArgGroup::new("input").required(true))]
pub(crate) struct Arguments {
    #[command(flatten)]
    experiments: Experiments,
    /// Columns upstream and downstream, or a 0/1 matrix; repeat to compare graphs with the first
    #[arg(long = "graph", value_name = "FILE", required = true)]
    graphs: Vec<PathBuf>,
    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    tables: Tables,
}

impl Arguments {
    pub(super) fn run(&self, console: &Console, runtime: &Runtime) -> Result<(), Error> {
        let run = Run::start(&self.out, self.tables.reader(), console)?;
        let (reading, options) = (self.experiments.reading(), self.experiments.scoring());
        let effects = self.experiments.read(&run.reader, &reading, runtime)?;
        let score = |path: &PathBuf| {
            let graph = effects.graph(io::read_relations(run.reader.file(path), runtime)?)?;
            let score = perturbine::score(&effects, &graph, &options, runtime)?;
            Ok::<_, Error>((path.display().to_string(), score))
        };
        let scores: Vec<_> = self.graphs.iter().map(score).try_collect()?;
        run.tell_columns();
        let report = Report::of_scores(&scores, &options, runtime).state("reading", reading);
        run.deliver(report, &[("scores", 5)], runtime)
    }
}
