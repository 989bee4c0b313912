//! `perturbine nem`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use perturbine::nem::{Method, Options};
use perturbine::report::Drawing;
use perturbine::{Error, Runtime, io};

use super::choice;
use super::counts::Counting;
use super::effects::Experiments;
use super::run::Run;
use super::tables::Tables;
use crate::console::Console;

#[derive(Args)]
#[command(group = ArgGroup::new("input").required(true))]
pub(crate) struct Arguments {
    #[command(flatten)]
    experiments: Experiments,
    /// In place of effects, raw counts, as `contrast` takes them
    #[arg(long, value_name = "PATH", group = "input", conflicts_with = "data")]
    counts: Option<PathBuf>,
    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How the graph is found
    #[arg(long, default_value_t, value_parser = choice::<Method>())]
    method: Method,
    /// Resample the effects, or the cells of counts, this many times, and report each pair's support
    #[arg(long, value_name = "N", default_value_t = Options::default().bootstrap)]
    bootstrap: usize,
    /// Fit again over a grid of alpha and beta
    #[arg(long)]
    sensitivity: bool,
    /// Columns upstream, downstream and prior: log odds, `required` or `forbidden`
    #[arg(long, value_name = "FILE")]
    prior: Option<PathBuf>,
    /// With search: how long to try, as a multiple of the default
    #[arg(long, default_value_t = Options::default().effort)]
    effort: f64,
    /// With triples: keep an edge that more than this share of its triples choose
    #[arg(long, default_value_t = Options::default().threshold)]
    threshold: f64,
    /// Write the tables alone, with no figures and no page
    #[arg(long)]
    no_pictures: bool,
    #[command(flatten)]
    counting: Counting,
    #[command(flatten)]
    tables: Tables,
}

impl Arguments {
    pub(super) fn run(&self, console: &Console, runtime: &Runtime) -> Result<(), Error> {
        let run = Run::start(&self.out, self.tables.reader(), console)?;
        let mut options =
            options!(= self.experiments.scoring(), self; method, bootstrap, sensitivity, effort, threshold);
        if let Some(path) = &self.prior {
            options.prior = io::read_prior(run.reader.file(path), runtime)?;
        }
        let drawing = Drawing { no_pictures: self.no_pictures };
        let (report, inference) = if let Some(path) = &self.counts {
            let (experiment, testing) = (self.counting.read(path, &run.reader, runtime)?, self.counting.testing());
            run.tell_columns();
            let (contrast, inference) = perturbine::nem_of_counts(&experiment, (&testing, &options), runtime)?;
            console.note(contrast.account.to_string());
            let report = drawing.report(&inference, runtime).with_contrast(&contrast).state("testing", testing);
            (report.state("reading", self.counting.reading()), inference)
        } else {
            let mut reading = self.experiments.reading();
            reading.method = Some(self.method);
            let effects = self.experiments.read(&run.reader, &reading, runtime)?;
            run.tell_columns();
            let inference = perturbine::nem(&effects, &options, runtime)?;
            (drawing.report(&inference, runtime).state("reading", reading), inference)
        };
        run.deliver(report, &[("modules", 5), ("hierarchy", 5)], runtime)?;
        let (relations, genes, groups) =
            (inference.graph.edge_count(), inference.genes.len(), inference.hierarchy.groups.len());
        let rates =
            inference.alpha.zip(inference.beta).map(|(alpha, beta)| format!("; alpha {alpha:.3}, beta {beta:.3}"));
        console.say(format!(
            "\n{relations} relations among {genes} genes in {groups} groups and {} modules{}",
            inference.modules.len(),
            rates.unwrap_or_default()
        ));
        Ok(())
    }
}
