//! `perturbine discretise`.

use std::num::ParseFloatError;
use std::path::PathBuf;

use clap::Args;
use perturbine::nem::DiscretiseOptions;
use perturbine::{Error, Report, Runtime, io};

use super::run::Run;
use super::tables::Tables;
use crate::console::Console;

#[derive(Args)]
pub(crate) struct Arguments {
    /// Log expression: a column of effects, then one column for each experiment, named by its perturbed gene
    #[arg(long, value_name = "FILE")]
    expression: PathBuf,
    /// Leave out effects seen in fewer experiments
    #[arg(long, default_value_t = DiscretiseOptions::default().min_experiments)]
    min_experiments: usize,
    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The name of the columns that were stimulated but not perturbed
    #[arg(long, value_name = "NAME", help_heading = "Two controls")]
    positive_control: Option<String>,
    /// The name of the columns that were neither
    #[arg(long, value_name = "NAME", help_heading = "Two controls")]
    negative_control: Option<String>,
    /// The base of the data's logarithms, such as 2, e or 10; it must be stated
    #[arg(long, value_parser = base, help_heading = "Two controls")]
    log_base: Option<f64>,
    /// Keep only rows induced more than this many times
    #[arg(long, default_value_t = DiscretiseOptions::default().fold, help_heading = "Two controls")]
    fold: f64,
    /// A value at or below cutoff * positive + (1 - cutoff) * negative is an effect
    #[arg(long, default_value_t = DiscretiseOptions::default().cutoff, help_heading = "Two controls")]
    cutoff: f64,
    /// A log ratio more than this many standard deviations from its column's mean is an effect
    #[arg(long, default_value_t = DiscretiseOptions::default().deviations, help_heading = "One control")]
    deviations: f64,
    #[command(flatten)]
    tables: Tables,
}

fn base(text: &str) -> Result<f64, ParseFloatError> {
    if text == "e" { Ok(std::f64::consts::E) } else { text.parse() }
}

impl Arguments {
    pub(super) fn run(&self, console: &Console, runtime: &Runtime) -> Result<(), Error> {
        let run = Run::start(&self.out, self.tables.reader(), console)?;
        let options = options!(DiscretiseOptions, self; positive_control, negative_control, log_base, fold, cutoff,
            deviations, min_experiments);
        let expression = io::read_measurements(run.reader.file(&self.expression), runtime)?;
        run.tell_columns();
        let result = perturbine::discretise(&expression, &options)?;
        let report = Report::of_discretised(&result, runtime);
        run.deliver(report, &[], runtime)?;
        console.say(format!("Kept {} of {} rows as effects", result.effects.rows().len(), result.rows));
        let prior = result.with_prior(Default::default());
        if let Some((alpha, beta)) = prior.prior_alpha.zip(prior.prior_beta) {
            console
                .say(format!("Pass the controls' rates to nem with --prior-alpha {alpha:.3} --prior-beta {beta:.3}"));
        }
        Ok(())
    }
}
