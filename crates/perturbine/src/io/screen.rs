//! All the files of a screen.

use std::path::PathBuf;

use perturbine_runtime::{BadSize, Launch};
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
    /// The known genes. With an empty path, the default, there are none.
    pub labels: PathBuf,
    /// The phenotypes.
    pub phenotypes: Option<PathBuf>,
    /// A list of genes to remove from every input.
    pub exclude: Option<PathBuf>,
    /// A list of genes whose phenotypes are noise alone.
    pub controls: Option<PathBuf>,
    /// Sets to rank the genes for, each in turn.
    pub gene_sets: Option<PathBuf>,
    /// How they are read.
    pub options: ReadOptions,
    /// How their columns are chosen. It keeps the account of that.
    pub reader: Reader,
}

impl ScreenFiles {
    /// Every file that is read.
    pub fn paths(&self) -> Vec<PathBuf> {
        let optional = [&self.phenotypes, &self.exclude, &self.controls, &self.gene_sets, &self.options.protein_info];
        self.networks.iter().chain(self.labels()).chain(optional.into_iter().flatten()).cloned().collect()
    }

    fn labels(&self) -> Option<&PathBuf> {
        Some(&self.labels).filter(|path| !path.as_os_str().is_empty())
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
            if let Some(path) = self.labels() {
                inputs.labels = labels::read(job, self.reader.file(path), &self.options)?;
                if inputs.labels.iter().len() == 0 {
                    return Err(Error::file(path, None, "no gene has a label"));
                }
            }
            if let Some(path) = &self.phenotypes {
                inputs.phenotypes = phenotypes::read(job, self.reader.file(path), &self.options)?;
            }
            if let Some(path) = &self.exclude {
                inputs.exclude = labels::read_names(job, self.reader.file(path))?;
            }
            if let Some(path) = &self.controls {
                inputs.controls = labels::controls(job, self.reader.file(path))?;
            }
            if let Some(path) = &self.gene_sets {
                inputs.gene_sets = labels::read_sets(job, self.reader.file(path))?;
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
