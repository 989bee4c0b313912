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
}

impl ScreenFiles {
    /// Reads the files, several at a time.
    pub fn read(&self, runtime: &Runtime) -> Result<Inputs, Error> {
        runtime.run(|job| {
            job.begin("reading", 0);
            let labels = labels::read(job, &self.labels)?;
            let (networks, phenotypes) = rayon::join(
                || self.networks.par_iter().with_max_len(1).map(|path| network::read(job, path)).collect::<Vec<_>>(),
                || self.phenotypes.as_ref().map(|path| phenotypes::read(job, path)).transpose(),
            );
            Ok(Inputs::new(networks.into_iter().collect::<Result<_, _>>()?, labels, phenotypes?.unwrap_or_default()))
        })
    }
}
