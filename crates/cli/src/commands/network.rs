//! `perturbine network`.

use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;
use perturbine::netprior::{self, NetworkOptions};
use perturbine::{Error, Report, Runtime, io};

use super::formats::Formats;
use super::run::Run;
use super::tables::Tables;
use crate::console::Console;

#[derive(Args)]
pub(crate) struct Arguments {
    /// Expression profiles to correlate: a column of genes, then one column for each sample
    #[arg(long, value_name = "FILE", required_unless_present = "network", conflicts_with = "network")]
    profiles: Option<PathBuf>,
    /// A network to thin
    #[arg(long, value_name = "FILE", requires = "neighbours")]
    network: Option<PathBuf>,
    /// The smallest Pearson correlation that makes an edge
    #[arg(long, default_value_t = NetworkOptions::default().min_correlation)]
    min_correlation: f64,
    /// Take the correlations' absolute values
    #[arg(long)]
    absolute: bool,
    /// Keep only the edges that are among this many strongest of either of their genes
    #[arg(long)]
    neighbours: Option<usize>,
    #[command(flatten)]
    formats: Formats,
    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    tables: Tables,
}

impl Arguments {
    pub(super) fn run(&self, console: &Console, runtime: &Runtime) -> Result<(), Error> {
        let run = Run::start(&self.out, self.tables.reader(), console)?;
        let options = options!(NetworkOptions, self; min_correlation, absolute, neighbours);
        let reading = self.formats.options();
        let networks = match (&self.profiles, &self.network, self.neighbours) {
            (Some(path), ..) => {
                vec![netprior::correlate(
                    "edges",
                    &io::read_profiles(run.reader.file(path), runtime)?,
                    &options,
                    runtime,
                )?]
            }
            (_, Some(path), Some(count)) => {
                let networks = io::read_networks(run.reader.file(path), &reading, runtime)?;
                networks.into_iter().map(|network| netprior::thin(network, count)).try_collect()?
            }
            _ => unreachable!("the parser requires one of these"),
        };
        run.tell_columns();
        let report = Report::of_networks(&networks, &options, runtime);
        run.deliver(report, &[("edges", 3)], runtime)
    }
}
