//! All the files of a screen.

use std::path::PathBuf;

use perturbine_runtime::BadSize;
use rayon::prelude::*;

use super::{ReadOptions, Reader, labels, networks, phenotypes};
use crate::netprior::{self, Inputs, MAX_NETWORKS};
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
    /// How they are read.
    pub options: ReadOptions,
    /// How their columns are chosen. It keeps the account of that.
    pub reader: Reader,
}

impl ScreenFiles {
    /// Every file that is read.
    pub fn paths(&self) -> Vec<PathBuf> {
        let optional = [&self.phenotypes, &self.exclude, &self.options.protein_info].into_iter().flatten();
        self.networks.iter().chain([&self.labels]).chain(optional).cloned().collect()
    }

    /// Reads the files: first the small ones, so that their faults show at once, then the networks, several at a time.
    ///
    /// # Errors
    /// If a file cannot be read, or there are more than [`MAX_NETWORKS`].
    pub fn read(&self, runtime: &Runtime) -> Result<Inputs, Error> {
        BadSize::unless_within("networks", self.networks.len(), MAX_NETWORKS).map_err(netprior::Error::from)?;
        runtime.run(|job| {
            job.begin("reading", 0);
            let mut inputs = Inputs::default();
            inputs.labels = labels::read(job, self.reader.file(&self.labels), &self.options)?;
            if let Some(path) = &self.phenotypes {
                inputs.phenotypes = phenotypes::read(job, self.reader.file(path), &self.options)?;
            }
            if let Some(path) = &self.exclude {
                inputs.exclude = labels::read_names(job, self.reader.file(path))?;
            }
            let files = self
                .networks
                .par_iter()
                .with_max_len(1)
                .map(|path| networks::read(job, self.reader.file(path), &self.options));
            for (networks, path) in files.collect::<Vec<_>>().into_iter().zip(&self.networks) {
                let networks = networks?;
                if networks.iter().all(|network| network.genes().len() == 0) {
                    return Err(Error::file(path, None, "it has no edges"));
                }
                inputs.networks.extend(networks);
            }
            Ok(inputs)
        })
    }
}
