//! All the files of a screen.

use std::path::PathBuf;

use rayon::prelude::*;

use super::{labels, network, phenotypes};
use crate::netprior::Inputs;
use crate::{Error, Runtime};

/// Where a screen's inputs are.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ScreenFiles {
    /// The networks.
    pub networks: Vec<PathBuf>,
    /// The known genes.
    pub labels: PathBuf,
    /// The phenotypes.
    pub phenotypes: Option<PathBuf>,
    /// A list of genes to remove from every input.
    pub exclude: Option<PathBuf>,
}

impl ScreenFiles {
    /// Every file that is read.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.networks.iter().chain([&self.labels]).chain(&self.phenotypes).chain(&self.exclude).cloned().collect()
    }

    /// Reads the files, several at a time.
    pub fn read(&self, runtime: &Runtime) -> Result<Inputs, Error> {
        runtime.run(|job| {
            job.begin("reading", 0);
            let labels = labels::read(job, &self.labels)?;
            let (networks, phenotypes) = rayon::join(
                || self.networks.par_iter().with_max_len(1).map(|path| network::read(job, path)).collect::<Vec<_>>(),
                || self.phenotypes.as_ref().map(|path| phenotypes::read(job, path)).transpose(),
            );
            let mut inputs =
                Inputs::new(networks.into_iter().collect::<Result<_, _>>()?, labels, phenotypes?.unwrap_or_default());
            if let Some(path) = &self.exclude {
                inputs.exclude = labels::read_names(job, path)?;
            }
            Ok(inputs)
        })
    }
}

/// Reads one network.
pub fn read_network(path: &std::path::Path, runtime: &Runtime) -> Result<crate::netprior::Network, Error> {
    runtime.run(|job| network::read(job, path))
}

/// Reads expression profiles.
pub fn read_profiles(path: &std::path::Path, runtime: &Runtime) -> Result<crate::netprior::Phenotypes, Error> {
    runtime.run(|job| phenotypes::read(job, path))
}
