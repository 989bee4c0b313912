//! `perturbine demo`.

use std::path::PathBuf;

use clap::{Args, Parser};
use itertools::Itertools;
use perturbine::{Error, Runtime};

use crate::Cli;
use crate::console::{Console, quoted};

/// The commands that the demo prints and runs. `@` stands for its folder.
const STEPS: [&str; 4] = [
    "simulate screen --out @/screen",
    "prioritise --network @/screen/informative1.tsv --network @/screen/informative2.tsv --network @/screen/noise1.tsv \
     --labels @/screen/labels.tsv --phenotypes @/screen/phenotypes.tsv --out @/ranking",
    "simulate cells --out @/cells",
    "nem --counts @/cells --samples @/cells/cells.tsv --control control --batch-column batch --out @/hierarchy",
];

#[derive(Args)]
pub(crate) struct Arguments {
    /// The folder for the data and the results
    #[arg(long, value_name = "DIR", default_value = "perturbine-demo")]
    out: PathBuf,
}

impl Arguments {
    pub(super) fn run(&self, console: &Console, runtime: &Runtime) -> Result<(), Error> {
        let seed = (runtime.seed() != Runtime::default().seed()).then(|| format!(" --seed {}", runtime.seed()));
        for step in STEPS {
            let step = format!("perturbine {step}{}", seed.as_deref().unwrap_or_default());
            let place = |word: &str| word.strip_prefix("@/").map_or_else(|| word.into(), |file| self.out.join(file));
            let words = step.split_whitespace().map(place).collect_vec();
            console.say(format!("$ {}", quoted(&words)));
            console.hear(&words);
            Cli::parse_from(&words).command.run(console, runtime)?;
            console.say("");
        }
        Ok(())
    }
}
