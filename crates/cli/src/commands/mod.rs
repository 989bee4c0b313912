//! One module for each subcommand.

/// Copies the named arguments into the library's options of the same names, starting from the defaults or a value.
macro_rules! options {
    (= $start:expr, $arguments:expr; $($field:ident),+) => {{
        let mut options = $start;
        $(options.$field.clone_from(&$arguments.$field);)+
        options
    }};
    ($type:ty, $($rest:tt)+) => { options!(= <$type>::default(), $($rest)+) };
}

mod contrast;
mod counts;
mod demo;
mod discretise;
mod effects;
mod evaluate;
mod figure;
mod formats;
mod hierarchy;
mod nem;
mod network;
mod prioritise;
mod run;
mod score;
mod screen;
mod simulate;
mod tables;

use std::str::FromStr;

use clap::Subcommand;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use perturbine::{Error, Runtime};
use strum::VariantNames;

use crate::console::Console;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Simulate a screen and run both analyses on it
    Demo(demo::Arguments),
    /// Rank genes from networks and phenotypes, known genes or both
    Prioritise(prioritise::Arguments),
    /// Cross-validate the ranking beside the phenotypes alone and degree alone
    Evaluate(evaluate::Arguments),
    /// Build a network from expression profiles, or thin one to nearest neighbours
    Network(network::Arguments),
    /// Test perturbed cells or samples against their controls, from counts
    Contrast(contrast::Arguments),
    /// Order perturbed genes into a hierarchy from their nested effects
    Nem(nem::Arguments),
    /// Draw a fit's hierarchy and heat map again, for chosen genes
    Figure(figure::Arguments),
    /// Score and compare hierarchies of your own
    Score(score::Arguments),
    /// Close any graph, merge its cycles, remove its shortcuts and draw it
    Hierarchy(hierarchy::Arguments),
    /// Turn expression into the binary effects that `nem` takes
    Discretise(discretise::Arguments),
    /// Make data with a known truth
    #[command(subcommand)]
    Simulate(simulate::Arguments),
}

impl Command {
    pub(crate) fn run(&self, console: &Console, runtime: &Runtime) -> Result<(), Error> {
        match self {
            Self::Demo(arguments) => arguments.run(console, runtime),
            Self::Prioritise(arguments) => arguments.run(console, runtime),
            Self::Evaluate(arguments) => arguments.run(console, runtime),
            Self::Network(arguments) => arguments.run(console, runtime),
            Self::Contrast(arguments) => arguments.run(console, runtime),
            Self::Nem(arguments) => arguments.run(console, runtime),
            Self::Figure(arguments) => arguments.run(console, runtime),
            Self::Score(arguments) => arguments.run(console, runtime),
            Self::Hierarchy(arguments) => arguments.run(console, runtime),
            Self::Discretise(arguments) => arguments.run(console, runtime),
            Self::Simulate(arguments) => arguments.run(console, runtime),
        }
    }
}

/// Parses one of a library enum's names, and lists them in `--help`.
fn choice<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse::<T>())
}
