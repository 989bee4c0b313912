//! `perturbine simulate`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use perturbine::{CellDesign, Error, Report, Runtime, nem, netprior};

use super::choice;
use super::run::Run;
use crate::console::Console;

#[derive(Subcommand)]
pub(crate) enum Arguments {
    /// Networks, labels and phenotypes for `prioritise`, with each gene's true class
    Screen(Screen),
    /// Effects for `nem`, with the true relations
    Hierarchy(Hierarchy),
    /// Counts of perturbed cells for `contrast` and `nem`, with the true relations
    Cells(Cells),
}

#[derive(Args)]
pub(crate) struct Cells {
    /// The number of perturbed genes
    #[arg(long, default_value_t = CellDesign::default().genes)]
    genes: usize,
    /// The number of measured genes, of which a quarter respond
    #[arg(long, default_value_t = CellDesign::default().effects)]
    effects: usize,
    /// The cells of each perturbation; the controls are four times as many
    #[arg(long, default_value_t = CellDesign::default().cells)]
    cells: usize,
    /// The share of the possible relations that the closed graph has
    #[arg(long, default_value_t = CellDesign::default().density)]
    density: f64,
    /// The folder for the files
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

#[derive(Args)]
pub(crate) struct Screen {
    /// The number of genes, half of them hits
    #[arg(long, default_value_t = netprior::Design::default().genes)]
    genes: usize,
    /// Scale-free networks with 80% of their edges within a class
    #[arg(long, default_value_t = netprior::Design::default().informative)]
    informative: usize,
    /// Random networks with as many edges
    #[arg(long, default_value_t = netprior::Design::default().noisy)]
    noisy: usize,
    /// Edges that each gene brings to each network
    #[arg(long, default_value_t = netprior::Design::default().links)]
    links: usize,
    /// The difference between the classes' mean phenotypes, in standard deviations
    #[arg(long, default_value_t = netprior::Design::default().effect_size, allow_negative_numbers = true)]
    effect_size: f64,
    /// The share of each class that is labelled
    #[arg(long, default_value_t = netprior::Design::default().labelled)]
    labelled: f64,
    /// The folder for the files
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

#[derive(Args)]
pub(crate) struct Hierarchy {
    /// The kind of values: binary, z-scores or log-fold-changes
    #[arg(long, default_value_t = nem::Design::default().data, value_parser = choice::<nem::Data>())]
    data: nem::Data,
    /// The number of perturbed genes
    #[arg(long, default_value_t = nem::Design::default().genes)]
    genes: usize,
    /// The number of effects [default: 2 for each gene, or 200 if they are signed]
    #[arg(long)]
    effects: Option<usize>,
    /// Experiments on each gene
    #[arg(long, default_value_t = nem::Design::default().replicates)]
    replicates: usize,
    /// The false-positive rate
    #[arg(long, default_value_t = nem::Design::default().alpha)]
    alpha: f64,
    /// The false-negative rate
    #[arg(long, default_value_t = nem::Design::default().beta)]
    beta: f64,
    /// The share of the possible relations that the closed graph has
    #[arg(long, default_value_t = nem::Design::default().density)]
    density: f64,
    /// Keep the graph free of cycles, so that no two genes share a group
    #[arg(long)]
    acyclic: bool,
    /// The folder for the files
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Arguments {
    pub(super) fn run(&self, console: &Console, runtime: &Runtime) -> Result<(), Error> {
        let out = match self {
            Self::Screen(screen) => &screen.out,
            Self::Hierarchy(hierarchy) => &hierarchy.out,
            Self::Cells(cells) => &cells.out,
        };
        let run = Run::start(out, Default::default(), console)?;
        let report = match self {
            Self::Screen(screen) => {
                let design =
                    options!(netprior::Design, screen; genes, informative, noisy, links, effect_size, labelled);
                Report::of_simulated_screen(&netprior::simulate(&design, runtime)?, runtime)
            }
            Self::Hierarchy(hierarchy) => {
                let design =
                    options!(nem::Design, hierarchy; data, genes, effects, replicates, alpha, beta, density, acyclic);
                Report::of_simulated_hierarchy(&nem::simulate(&design, runtime)?, runtime)
            }
            Self::Cells(cells) => {
                let design = options!(CellDesign, cells; genes, effects, cells, density);
                Report::of_simulated_cells(&perturbine::simulate_cells(&design, runtime)?, &design, runtime)?
            }
        };
        run.deliver(report, &[], runtime)
    }
}
