//! `perturbine score`.

use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;
use perturbine::{Error, Report, Runtime, io};

use super::deliver;
use super::effects::Experiments;
use crate::console::Console;

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    experiments: Experiments,
    /// Columns upstream and downstream, or a 0/1 matrix; repeat to compare graphs with the first
    #[arg(long = "graph", value_name = "FILE", required = true)]
    graphs: Vec<PathBuf>,
    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Arguments {
    pub(super) fn run(&self, console: &Console, runtime: &Runtime) -> Result<(), Error> {
        let (reading, options) = (self.experiments.reading(), self.experiments.scoring());
        let effects = io::read_effect_files(&self.experiments.effects, &reading, runtime)?;
        let score = |path: &PathBuf| {
            let graph = effects.graph(io::read_relations(path, runtime)?)?;
            let score = perturbine::score(&effects, &graph, &options, runtime)?;
            Ok::<_, Error>((path.display().to_string(), score))
        };
        let scores: Vec<_> = self.graphs.iter().map(score).try_collect()?;
        let inputs = self.graphs.iter().chain(&self.experiments.effects).cloned().collect_vec();
        let report = Report::of_scores(&scores, &options, runtime).state("reading", reading);
        deliver(&report, (&self.out, &inputs), &[("scores", 5)], console, runtime)
    }
}
