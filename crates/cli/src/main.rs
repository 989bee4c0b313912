//! The `perturbine` command. It only translates: every rule and default lives in the library.

mod commands;
mod console;

use std::process::ExitCode;

use clap::Parser;
use perturbine::Runtime;

use crate::commands::Command;
use crate::console::Console;

/// Ranks the hits of genetic perturbation screens, and orders perturbed genes into hierarchies.
#[derive(Parser)]
#[command(name = "perturbine", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The seed of every random choice
    #[arg(long, global = true, default_value_t = Runtime::default().seed(), help_heading = "General")]
    seed: u64,
    /// Threads to use; 0 uses every core. Results do not depend on it
    #[arg(long, global = true, default_value_t = 0, help_heading = "General")]
    threads: usize,
    /// Print nothing but errors
    #[arg(long, global = true, help_heading = "General")]
    quiet: bool,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let console = Console::new(cli.quiet);
    console.hear(std::env::args_os());
    let runtime = Runtime::default().with_seed(cli.seed).with_threads(cli.threads);
    let outcome = cli.command.run(&console, &runtime.on_progress(|progress| console.show(progress)));
    console.finish(outcome)
}
