//! The arguments that `contrast` and `nem` share.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::BoolishValueParser;
use perturbine::contrast::{Experiment, Options};
use perturbine::io::{CountInputs, CountOptions, CountSource, Reader};
use perturbine::{Error, Runtime};

#[derive(Args)]
#[group(requires = "counts")]
pub(super) struct Counting {
    /// The label of the controls, or several with commas between
    #[arg(long, value_name = "VALUE", help_heading = "Counts")]
    control: Option<String>,
    /// Each cell's batch, in the sample sheet or the file's table of cells
    #[arg(long, value_name = "NAME", help_heading = "Counts")]
    batch_column: Option<String>,
    /// Each cell's guide; the spread between control guides then sets the null
    #[arg(long, value_name = "NAME", help_heading = "Counts")]
    guide_column: Option<String>,
    /// Each cell's depth [default: the sum of its genes' counts]
    #[arg(long, value_name = "NAME", help_heading = "Counts")]
    depth_column: Option<String>,
    /// A table of guides and their targets, with which the file's rows of guides label the cells
    #[arg(long, value_name = "FILE", help_heading = "Counts")]
    guides: Option<PathBuf>,
    /// The layer with the raw counts, or X or raw [default: the one that has them]
    #[arg(long, value_name = "NAME", help_heading = "Counts")]
    layer: Option<String>,
    /// The modality or genome with the genes
    #[arg(long, value_name = "NAME", help_heading = "Counts")]
    modality: Option<String>,
    /// Whether the columns are bulk samples [default: if they are few and deep]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), help_heading = "Counts")]
    bulk: Option<bool>,
}

impl Counting {
    pub(super) fn reading(&self) -> CountOptions {
        options!(CountOptions, self; batch_column, guide_column, depth_column, guides, layer, modality)
    }

    pub(super) fn testing(&self) -> Options {
        let mut options = options!(Options, self; bulk);
        options.control = self.control.clone().unwrap_or_default();
        options
    }

    pub(super) fn read(&self, path: &Path, reader: &Reader, runtime: &Runtime) -> Result<Experiment<'static>, Error> {
        let mut inputs = CountInputs::new(CountSource::Path(path.into()));
        (inputs.options, inputs.reader) = (self.reading(), reader.clone());
        inputs.read(runtime)
    }
}
