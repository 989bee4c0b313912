//! Cell Ranger's files and folders, in the layouts before and after its version 3.

use std::path::{Path, PathBuf};

use itertools::{Itertools, izip};
use perturbine_runtime::{BadSize, Job};

use super::hdf5::Hdf5;
use super::market::Market;
use super::{Annotation, Assay, CountOptions, Feature, Kind};
use crate::Error;
use crate::contrast::{Factor, MAX_CELLS};
use crate::io::columns::listed;
use crate::io::table::{Refusal, Row, Table, damaged};
use crate::io::{Reader, TableOptions};

pub(super) fn file(file: &Hdf5, options: &CountOptions) -> Result<Assay<'static>, Refusal> {
    let groups = file.names("").into_iter().filter(|name| file.has(&format!("{name}/barcodes"))).collect_vec();
    let root = match (&groups[..], groups.iter().find(|&name| Some(name) == options.modality.as_ref())) {
        (_, Some(name)) | ([name], None) => name,
        ([], _) => return Err("it is not h5ad, h5mu or Cell Ranger's kind of HDF5".into()),
        _ => {
            return Err(
                format!("it has the genomes {}; choose one with the option modality", listed(&groups, 20)).into()
            );
        }
    };
    let &[features, cells] = &file.integers(&format!("{root}/shape"))?[..] else {
        return Err(damaged("it has no shape").into());
    };
    let matrix = file.compressed(root, (features as usize, cells as usize), true)?;
    let texts = |name: &str| file.texts(&format!("{root}/{name}"));
    let (names, identifiers, kinds) = match file.has(&format!("{root}/features")) {
        true => (texts("features/name")?, texts("features/id")?, texts("features/feature_type")?),
        false => (texts("gene_names")?, texts("genes")?, vec![String::new(); features as usize]),
    };
    let features = izip!(names, identifiers, kinds).map(|(name, identifier, kind)| Feature {
        name,
        identifier,
        kind: Kind::of(&kind),
    });
    let mut assay = Assay::new(Box::new(matrix), features.collect(), texts("barcodes")?)?;
    assay.of_features.extend(file.names(&format!("{root}/features")).into_iter().map(|title| {
        let (file, path) = (file.clone(), format!("{root}/features/{title}"));
        Annotation { title, read: Box::new(move || file.texts(&path).map(Factor::new)) }
    }));
    Ok(assay)
}

/// `path` is the folder or its matrix. The three files may share a prefix, as downloads from GEO do.
pub(super) fn folder(job: Job, path: &Path) -> Result<Assay<'static>, Error> {
    let inner = Some(path.join("filtered_feature_bc_matrix")).filter(|it| it.is_dir());
    let (folder, prefix) = match path.is_dir() {
        true => (inner.unwrap_or(path.into()), String::new()),
        false => {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            (Path::new(".").join(path).with_file_name(""), name.split("matrix").next().unwrap_or_default().into())
        }
    };
    let find = |endings: &[&str]| find(&folder, &prefix, endings).map_err(|cause| Error::file(&folder, None, cause));
    let path = if path.is_dir() { find(&[".mtx"])? } else { path.into() };
    let features = lines(job, &find(&["features.tsv", "genes.tsv"])?, |row| {
        let name = row.name(usize::from(!row.text(1).is_empty()))?.into();
        Ok(Feature { name, identifier: row.text(0).into(), kind: Kind::of(row.text(2)) })
    })?;
    let cells = lines(job, &find(&["barcodes.tsv"])?, |row| Ok(row.name(0)?.into()))?;
    let matrix = Market::open(&path, (features.len(), cells.len()));
    matrix
        .and_then(|matrix| Assay::new(Box::new(matrix), features, cells))
        .map_err(|cause| Error::file(&path, None, cause))
}

fn find(folder: &Path, prefix: &str, endings: &[&str]) -> Result<PathBuf, Refusal> {
    let names = std::fs::read_dir(folder)?.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
    let has_ending = |name: &String| endings.iter().any(|ending| name.trim_end_matches(".gz").ends_with(ending));
    let names = names.filter(|name| name.starts_with(prefix) && !name.starts_with('.')).filter(has_ending).sorted();
    // A file may lie beside its own unpacked copy.
    match &names.unique_by(|name| name.trim_end_matches(".gz").to_owned()).collect_vec()[..] {
        [name] => Ok(folder.join(name)),
        [] => Err(format!("it has no file whose name ends in {}", endings.join(" or ")).into()),
        several => Err(format!("it has {}; give the path of one sample's matrix", listed(several, 8)).into()),
    }
}

fn lines<T: Send>(job: Job, path: &Path, read: impl Fn(&Row) -> Result<T, Refusal> + Sync) -> Result<Vec<T>, Error> {
    let options = TableOptions { header: Some(false), separator: Some("tab".into()), ..TableOptions::default() };
    let (mut table, mut found) = (Table::open(Reader::new(options).file(path))?, Vec::new());
    table.make_ragged("a list", true);
    table.for_each(job, |row| {
        found.push(read(row)?);
        Ok(BadSize::unless_within("lines", found.len(), MAX_CELLS)?)
    })?;
    Ok(found)
}
