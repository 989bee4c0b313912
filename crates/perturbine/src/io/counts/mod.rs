//! Counts of cells or of bulk samples, and the labels that make an experiment of them.

mod anndata;
mod cell_ranger;
mod hdf5;
mod labels;
mod market;
mod memory;
mod table;

use std::path::{Path, PathBuf};

use derive_setters::Setters;
use perturbine_runtime::{BadSize, Job, Launch};
use serde::{Deserialize, Serialize};

pub use self::memory::AnnData;
use super::table::Refusal;
use super::{ColumnAccount, Reader, Source};
use crate::contrast::{Counts, Experiment, Factor, Gene, MAX_CELLS, MAX_FEATURES};
use crate::{Error, Runtime};

/// How counts and their labels are found. A column is one of the sample sheet, or else of the file's table of cells.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Setters)]
#[setters(prefix = "with_", strip_option)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CountOptions {
    /// Each cell's batch.
    #[setters(into)]
    pub batch_column: Option<String>,
    /// Each cell's guide.
    #[setters(into)]
    pub guide_column: Option<String>,
    /// Each cell's depth, for a file that has only some of the genes.
    #[setters(into)]
    pub depth_column: Option<String>,
    /// A table of guides and their targets. With it, the file's own rows of guides label the cells.
    #[setters(into)]
    pub guides: Option<PathBuf>,
    /// h5ad and h5mu: the layer with the raw counts, or `X` or `raw`.
    #[setters(into)]
    pub layer: Option<String>,
    /// h5mu: the modality with the genes. An old Cell Ranger file: the genome.
    #[setters(into)]
    pub modality: Option<String>,
}

/// Where counts are.
#[non_exhaustive]
pub enum CountSource<'a> {
    /// An h5ad, h5mu or Cell Ranger file, a Cell Ranger folder, or a table with a column for each sample.
    Path(PathBuf),
    /// Counts of genes by cells, with the names of both.
    Matrix(Box<dyn Counts + 'a>, Vec<String>, Vec<String>),
    /// An AnnData or MuData object, which is read as its file would be.
    AnnData(AnnData<'a>),
}

/// Everything that makes an [`Experiment`].
#[non_exhaustive]
pub struct CountInputs<'a> {
    /// The counts.
    pub counts: CountSource<'a>,
    /// A sample sheet, in place of the one that the reader's options name. Cells that it omits are left out.
    pub samples: Option<Source<'a>>,
    /// Which columns and layers to take.
    pub options: CountOptions,
    /// Its options name the column of perturbations, and it keeps the account of what was taken.
    pub reader: Reader,
}

impl<'a> CountInputs<'a> {
    /// Inputs with no options.
    pub fn new(counts: CountSource<'a>) -> Self {
        Self { counts, samples: None, options: CountOptions::default(), reader: Reader::default() }
    }

    /// Reads the names and the labels. The counts stay where they are, and are streamed when they are contrasted.
    ///
    /// # Errors
    /// If a file cannot be read, is past a limit or holds no raw counts, or the cells' labels cannot be found.
    pub fn read(self, runtime: &Runtime) -> Result<Experiment<'a>, Error> {
        let Self { counts, samples, options, reader } = self;
        let samples = samples.or(reader.options.samples.as_ref().map(|path| reader.file(path)));
        runtime.run(|job| {
            job.begin("reading", 0);
            let (path, mut file) = match counts {
                CountSource::Path(path) => open(job, &path, &options, &reader).map(|file| (path, file))?,
                CountSource::AnnData(mut object) => {
                    let file = anndata::read(job, &mut object, &options, reader.options.gene_column.as_deref());
                    ("counts".into(), file.map_err(|cause| Error::file("counts".as_ref(), None, cause))?)
                }
                CountSource::Matrix(counts, genes, cells) => {
                    let features = genes.into_iter().map(|name| Feature { name, ..Feature::default() }).collect();
                    let assay = Assay::new(counts, features, cells)
                        .map_err(|cause| Error::file("counts".as_ref(), None, cause))?;
                    ("counts".into(), File::of(assay))
                }
            };
            file.account.table = path.display().to_string();
            let (features, cells) = file.expression.counts.shape();
            file.account.decisions.insert(0, format!("{features} rows by {cells} cells or samples"));
            let labels = labels::read(job, &mut file, samples, &options, &reader)?;
            reader.records().push((path, file.account));
            let Assay { counts, features, .. } = file.expression;
            let genes = features.into_iter().enumerate().filter(|(_, it)| it.kind == Kind::Gene);
            let genes = genes.map(|(row, it)| Gene::new(row, it.name, it.identifier)).collect();
            let mut experiment = Experiment::new(counts, genes, labels.perturbations);
            (experiment.guides, experiment.batches, experiment.depths) = (labels.guides, labels.batches, labels.depths);
            experiment.cells_with_several = labels.several;
            Ok(experiment)
        })
    }
}

fn open(job: Job, path: &Path, options: &CountOptions, reader: &Reader) -> Result<File<'static>, Error> {
    let blame = |cause: Refusal| Error::file(path, None, cause);
    if path.is_dir() || path.to_string_lossy().trim_end_matches(".gz").ends_with(".mtx") {
        return cell_ranger::folder(job, path).map(File::of);
    }
    let Some(mut file) = hdf5::Hdf5::open(path).map_err(blame)? else { return table::read(job, reader.file(path)) };
    match file.has("obs") {
        true => anndata::read(job, &mut file, options, reader.options.gene_column.as_deref()),
        false => cell_ranger::file(&file, options).map(File::of),
    }
    .map_err(blame)
}

/// What a file of any format holds.
struct File<'a> {
    expression: Assay<'a>,
    /// Counts of guides that lie apart from the genes', and the least that means a guide is in a cell.
    guides: Option<(Assay<'a>, f32)>,
    account: ColumnAccount,
}

impl<'a> File<'a> {
    fn of(expression: Assay<'a>) -> Self {
        Self { expression, guides: None, account: ColumnAccount::default() }
    }
}

/// One matrix, with its names.
struct Assay<'a> {
    counts: Box<dyn Counts + 'a>,
    features: Vec<Feature>,
    cells: Vec<String>,
    /// What the file says of its cells, and of its features.
    of_cells: Vec<Annotation>,
    of_features: Vec<Annotation>,
}

impl<'a> Assay<'a> {
    fn new(counts: Box<dyn Counts + 'a>, features: Vec<Feature>, cells: Vec<String>) -> Result<Self, Refusal> {
        let shape = check_shape(counts.shape())?;
        BadSize::unless_count("names of rows", features.len(), shape.0)?;
        BadSize::unless_count("names of cells", cells.len(), shape.1)?;
        Ok(Self { counts, features, cells, of_cells: Vec::new(), of_features: Vec::new() })
    }
}

fn check_shape((features, cells): (usize, usize)) -> Result<(usize, usize), BadSize> {
    BadSize::unless_within("rows", features, MAX_FEATURES)?;
    BadSize::unless_within("cells", cells, MAX_CELLS).map(|()| (features, cells))
}

/// A named column, which is read only if it is wanted.
struct Annotation {
    title: String,
    read: Box<dyn Fn() -> Result<Factor, Refusal> + Send + Sync>,
}

#[derive(Clone, Debug, Default)]
struct Feature {
    name: String,
    identifier: String,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Kind {
    #[default]
    Gene,
    Guide,
    Other,
}

impl Kind {
    /// From a feature's type, as Cell Ranger names it.
    fn of(name: &str) -> Self {
        let name = name.to_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        match () {
            () if has(&["crispr", "guide", "grna", "gdo"]) => Self::Guide,
            () if has(&["capture", "custom", "peaks", "antibody", "adt", "hto", "atac"]) => Self::Other,
            () => Self::Gene,
        }
    }
}
