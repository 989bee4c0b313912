//! A plain table of counts, with a column for each sample.

use perturbine_contrast::Entries;
use perturbine_runtime::{BadSize, Job};
use sprs::CsMatI;

use super::{Annotation, Assay, Feature, File};
use crate::Error;
use crate::contrast::{self, Factor};
use crate::io::columns::{Column, Columns, Role, Values};
use crate::io::{Source, matrix, samples};
use crate::nem::MAX_CELLS;

/// Without a sample sheet, the columns are named by their perturbations.
pub(super) fn read(job: Job, source: Source) -> Result<File<'static>, Error> {
    let mut table = matrix::open(job, source)?;
    matrix::row_names(&mut table)?;
    let is_sample = |it: &Column| it.is_data() || it.values == Values::Whole && it.is(&[Role::Count]);
    let (names, data) = (table.choose(Columns::require_genes)?, table.columns.free(is_sample));
    let (cells, mut features) = (matrix::titles(&table, &data)?, Vec::new());
    let (mut starts, mut columns, mut counts) = (vec![0], Vec::new(), Vec::new());
    matrix::for_each(job, &mut table, (Some(names), &data), |gene, values| {
        features.push(Feature { name: gene.into(), ..Feature::default() });
        for (column, count) in (0u32..).zip(values.iter().map(|&value| value as f32)).filter(|it| it.1 != 0.0) {
            columns.push(column);
            counts.push(Some(count).filter(|&it| Entries::is_count(it)).ok_or(contrast::Error::NotCounts(count))?);
        }
        starts.push(counts.len());
        Ok(BadSize::unless_within("values", features.len() * values.len(), MAX_CELLS)?)
    })?;
    // The tallies with which HTSeq and STAR end or start their tables are no genes.
    let is_tally = |name: &str| {
        name.starts_with("__") || ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"].contains(&name)
    };
    features.iter_mut().filter(|it| is_tally(&it.name)).for_each(|it| it.kind = super::Kind::Other);

    let labels = table.options().samples.is_none().then(|| samples::perturbations(job, &table.source, &cells));
    let counts = CsMatI::<f32, u32, usize>::new((features.len(), cells.len()), starts, columns, counts);
    let mut assay = Assay::new(Box::new(counts), features, cells).map_err(|cause| table.error(cause))?;
    assay.of_cells.extend(labels.map(|labels| {
        let labels =
            labels.map(|it| Factor::new(it.into_iter().map(Option::unwrap_or_default))).map_err(|it| match it {
                Error::File { cause, .. } => cause,
                other => other.to_string(),
            });
        Annotation { title: "perturbation".into(), read: Box::new(move || Ok(labels.clone()?)) }
    }));
    Ok(File::of(assay))
}
