//! The arguments that `prioritise` and `evaluate` share.

use std::path::PathBuf;

use clap::Args;
use perturbine::io::ScreenFiles;
use perturbine::netprior::{Matching, Options, Screen};
use perturbine::{Error, Runtime};

use super::formats::Formats;
use super::run::Run;
use crate::console::Console;

#[derive(Args)]
pub(super) struct Files {
    /// Two gene columns and an optional weight, or a STRING, BioGRID or SIF file; give any number
    #[arg(long = "network", value_name = "FILE", num_args = 1.., required = true)]
    networks: Vec<PathBuf>,
    /// Columns gene and label (1 or 0), a list of known hits, or a GMT file
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// A column of genes, then columns of numbers; or MAGeCK's gene summary, or BAGEL's output
    #[arg(long, value_name = "FILE")]
    phenotypes: Option<PathBuf>,
    /// A list of genes to leave out, such as control guides
    #[arg(long, value_name = "FILE")]
    exclude: Option<PathBuf>,
    #[command(flatten)]
    formats: Formats,
    /// In a file of several sets, the one whose genes are the known hits
    #[arg(long, value_name = "NAME", help_heading = "Input")]
    gene_set: Option<String>,
    /// The label that marks a hit, where that is none of the usual ones
    #[arg(long, value_name = "LABEL", help_heading = "Input")]
    positive: Option<String>,
    /// The phenotype columns to take, with commas between [default: the effect sizes, or all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = "Input")]
    columns: Vec<String>,
    /// Match gene names regardless of case
    #[arg(long, help_heading = "Input")]
    ignore_case: bool,
    /// The smallest share of the labels, and of the phenotypes, that must match the other inputs
    #[arg(long, value_name = "SHARE", default_value_t = Matching::default().min_match, help_heading = "Input")]
    min_match: f64,
}

impl Files {
    /// Adds these files to `files`. Returns the joined screen, and all the files that it came from.
    pub(super) fn read(
        &self,
        files: ScreenFiles,
        run: &Run,
        console: &Console,
        runtime: &Runtime,
    ) -> Result<(Screen, ScreenFiles), Error> {
        let mut files = options!(= files, self; networks, phenotypes, exclude);
        files.labels = self.labels.clone().unwrap_or_default();
        files.options = options!(= self.formats.options(), self; gene_set, positive, columns);
        files.reader = run.reader.clone();
        let mut inputs = files.read(runtime)?;
        run.tell_columns();
        inputs.matching = options!(Matching, self; ignore_case, min_match);
        let screen = Screen::join(inputs, runtime)?;
        screen.account().lines().for_each(|line| console.note(line));
        Ok((screen, files))
    }
}

#[derive(Args)]
pub(super) struct Model {
    /// Take the phenotypes' absolute values, for screens where both directions are hits
    #[arg(long)]
    absolute: bool,
    /// The variance of a label about its score
    #[arg(long, default_value_t = Options::default().sigma, help_heading = "em")]
    sigma: f64,
    /// The prior variance of a fixed effect
    #[arg(long, default_value_t = Options::default().tau, help_heading = "em")]
    tau: f64,
    /// The shape, a, of the network weights' gamma prior
    #[arg(long, default_value_t = Options::default().shape, help_heading = "em")]
    shape: f64,
    /// The rate, b, of that prior
    #[arg(long, default_value_t = Options::default().rate, help_heading = "em")]
    rate: f64,
    /// What is added to the diagonal of the precision matrix
    #[arg(long, default_value_t = Options::default().epsilon, help_heading = "em")]
    epsilon: f64,
    /// Random starts, of which the best is kept
    #[arg(long, default_value_t = Options::default().restarts, help_heading = "em")]
    restarts: usize,
    /// The relative change in the parameters at which iteration stops
    #[arg(long, default_value_t = Options::default().tolerance, help_heading = "em")]
    tolerance: f64,
    /// Most rounds to run
    #[arg(long, default_value_t = Options::default().max_iterations, help_heading = "em")]
    max_iterations: usize,
    /// Fits to average, each with missing phenotypes drawn at random; 0 uses the column's mean
    #[arg(long, default_value_t = Options::default().imputations, help_heading = "em")]
    imputations: usize,
    /// Those draws are uniform between 0 and this value
    #[arg(long, default_value_t = Options::default().imputation_cutoff, help_heading = "em", allow_negative_numbers = true)]
    imputation_cutoff: f64,
}

impl Model {
    pub(super) fn options(&self) -> Options {
        options!(Options, self; absolute, sigma, tau, shape, rate, epsilon, restarts, tolerance, max_iterations,
            imputations, imputation_cutoff)
    }
}
