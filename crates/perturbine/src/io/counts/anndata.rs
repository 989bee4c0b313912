//! AnnData's h5ad, and MuData's h5mu, which holds one of those for each modality.

use foldhash::HashMap;
use itertools::Itertools;
use perturbine_runtime::Job;

use super::hdf5::Hdf5;
use super::labels::LEAST_GUIDE_COUNT;
use super::{Annotation, Assay, CountOptions, Feature, File, Kind};
use crate::contrast::{Counts, Factor};
use crate::io::columns::{Name, Role, listed};
use crate::io::table::{Refusal, damaged};

const EXPRESSION: [&str; 5] = ["gene", "rna", "gex", "genes", "expression"];
const RAW_LAYERS: [&str; 4] = ["counts", "rawcounts", "umi", "raw"];

/// What AnnData holds, in a file or in memory.
pub(super) trait Tree<'a> {
    /// In order of name.
    fn children(&self, group: &str) -> Vec<String>;
    fn has_matrix(&self, path: &str) -> bool;
    fn holds_counts(&self, job: Job, path: &str) -> Result<bool, Refusal>;
    fn take_matrix(&mut self, path: &str) -> Result<Box<dyn Counts + 'a>, Refusal>;
    fn index(&self, table: &str) -> Result<Vec<String>, Refusal>;
    fn annotations(&self, table: &str) -> Vec<Annotation>;
}

pub(super) fn read<'a>(
    job: Job,
    file: &mut dyn Tree<'a>,
    options: &CountOptions,
    gene_column: Option<&str>,
) -> Result<File<'a>, Refusal> {
    let modalities = file.children("mod");
    let named = |name: &&String| {
        options.modality.as_ref().map_or(EXPRESSION.contains(&&*name.to_lowercase()), |it| it == *name)
    };
    let root = match (modalities.iter().find(named), &modalities[..]) {
        (_, []) => String::new(),
        (Some(name), _) => format!("mod/{name}/"),
        (None, [name]) if options.modality.is_none() => format!("mod/{name}/"),
        _ => {
            return Err(
                format!("its modalities are {}; choose one with the option modality", listed(&modalities, 20)).into()
            );
        }
    };
    let (layer, path) = raw_counts(job, file, &root, options.layer.as_deref())?;
    let var = format!("{root}{}var", if layer == "raw" { "raw/" } else { "" });
    let matrix = file.take_matrix(&format!("{root}{path}"))?;
    let mut found = File::of(assay(file, &root, &var, matrix, gene_column)?);
    found.account.decisions.push(format!("counts from {root}{layer}"));
    if root.is_empty() {
        return Ok(found);
    }

    let guides = modalities.iter().find(|name| Kind::of(name) == Kind::Guide).map(|name| format!("mod/{name}/"));
    if let Some(root) = guides.as_ref().filter(|&guides| *guides != root) {
        let assigned = Some(format!("{root}layers/guide_assignment")).filter(|path| file.has_matrix(path));
        let least = if assigned.is_some() { 1.0 } else { LEAST_GUIDE_COUNT };
        let matrix = file.take_matrix(&assigned.unwrap_or(format!("{root}X")))?;
        let mut assay = assay(file, root, &format!("{root}var"), matrix, Some(""))?;
        assay.features.iter_mut().for_each(|feature| feature.kind = Kind::Guide);
        found.guides = Some((assay, least));
    }
    // The other tables of cells may have more of them, or fewer.
    for table in ["obs".into()].into_iter().chain(guides.map(|root| root + "obs")) {
        let rows: HashMap<_, _> = file.index(&table)?.into_iter().zip(0..).collect();
        let rows: std::sync::Arc<[Option<usize>]> =
            found.expression.cells.iter().map(|cell| rows.get(cell).copied()).collect();
        found.expression.of_cells.extend(file.annotations(&table).into_iter().map(|Annotation { title, read }| {
            let rows = std::sync::Arc::clone(&rows);
            let align = move |all: Factor, rows: &[Option<usize>]| {
                Factor::new(rows.iter().map(|row| row.and_then(|row| all.get(row)).unwrap_or_default()))
            };
            Annotation { title, read: Box::new(move || read().map(|all| align(all, &rows))) }
        }));
    }
    Ok(found)
}

/// `X` if it holds counts. Otherwise the layer that does, by its name or as the only one. Gives its name and path.
fn raw_counts(job: Job, file: &dyn Tree, root: &str, wanted: Option<&str>) -> Result<(String, String), Refusal> {
    let layers = file.children(&format!("{root}layers")).into_iter().map(|name| (format!("layers/{name}"), name));
    let all = [("X".into(), "X".into())]
        .into_iter()
        .chain(layers)
        .chain(["raw/X", "raw.X"].map(|path| (path.into(), "raw".into())));
    let all: Vec<(String, String)> = all.filter(|(path, _)| file.has_matrix(&format!("{root}{path}"))).collect();
    let mut counts = Vec::new();
    for (path, name) in all.iter().filter(|it| wanted.is_none_or(|wanted| wanted == it.1)) {
        if file.holds_counts(job, &format!("{root}{path}"))? {
            let found = (if path.starts_with("raw") { name } else { path }.clone(), path.clone());
            if path == "X" || RAW_LAYERS.contains(&&*Name::new(name).plain) {
                return Ok(found);
            }
            counts.push(found);
        }
    }
    let names = listed(all.iter().map(|it| &it.1), 20);
    counts.into_iter().exactly_one().map_err(|counts| match (counts.count(), wanted) {
        _ if all.is_empty() => "it holds no matrix".into(),
        (0, Some(wanted)) => format!("it has no raw counts named {wanted}; its layers are {names}").into(),
        (0, None) => format!("none of its layers holds raw counts, which are whole numbers; they are {names}").into(),
        _ => {
            format!("X holds no raw counts, and several layers may; choose among {names} with the option layer").into()
        }
    })
}

/// An empty `gene_column` stands for the index.
fn assay<'a>(
    file: &dyn Tree,
    root: &str,
    var: &str,
    matrix: Box<dyn Counts + 'a>,
    gene_column: Option<&str>,
) -> Result<Assay<'a>, Refusal> {
    let (cells, identifiers) = (file.index(&format!("{root}obs"))?, file.index(var)?);
    let columns = file.annotations(var);
    let is_symbol = |it: &&Annotation| Name::new(&it.title).is(&[Role::Gene]);
    let symbols = match gene_column {
        Some("") => None,
        Some(title) => Some(columns.iter().find(|it| it.title == title).ok_or_else(|| {
            format!("its genes have no column {title}, only {}", listed(columns.iter().map(|it| &it.title), 30))
        })?),
        None => columns.iter().filter(is_symbol).min_by_key(|it| Name::new(&it.title).place(Role::Gene)),
    };
    let [symbols, others, kinds] = [
        symbols,
        named(&columns, &["geneids", "geneid", "ensemblid"]),
        named(&columns, &["featuretypes", "featuretype"]),
    ]
    .map(|column| column.map_or(Ok(Factor::default()), |it| (it.read)()));
    let (symbols, others, kinds) = (symbols?, others?, kinds?);
    let feature = |(row, index): (usize, &String)| Feature {
        name: symbols.get(row).filter(|it| !matches!(*it, "true" | "false")).unwrap_or(index).into(),
        identifier: others.get(row).unwrap_or(index).into(),
        kind: kinds.get(row).map_or(Kind::Gene, Kind::of),
    };
    let mut assay = Assay::new(matrix, identifiers.iter().enumerate().map(feature).collect(), cells)?;
    (assay.of_cells, assay.of_features) = (file.annotations(&format!("{root}obs")), columns);
    Ok(assay)
}

fn named<'a>(columns: &'a [Annotation], names: &[&str]) -> Option<&'a Annotation> {
    columns.iter().find(|it| names.contains(&&*Name::new(&it.title).plain))
}

impl Tree<'static> for Hdf5 {
    fn children(&self, group: &str) -> Vec<String> {
        self.names(group)
    }

    fn has_matrix(&self, path: &str) -> bool {
        self.has(path)
    }

    fn holds_counts(&self, _: Job, path: &str) -> Result<bool, Refusal> {
        self.matrix(path)?.starts_with_counts()
    }

    fn take_matrix(&mut self, path: &str) -> Result<Box<dyn Counts>, Refusal> {
        Ok(Box::new(self.matrix(path)?))
    }

    fn index(&self, table: &str) -> Result<Vec<String>, Refusal> {
        if !self.is_group(table) {
            return Err("it was written by anndata before 0.7; read and write it again with a later one".into());
        }
        let name = self.attribute(table, "_index").ok_or_else(|| damaged(format!("{table} has no index")))?;
        match self.is_group(&format!("{table}/{name}")) {
            true => column(self, table, &name).map(|it| it.labels().map(String::from).collect()),
            false => self.texts(&format!("{table}/{name}")),
        }
    }

    fn annotations(&self, table: &str) -> Vec<Annotation> {
        let annotation = |title: String| {
            let (file, table, name) = (self.clone(), table.to_owned(), title.clone());
            Annotation { title, read: Box::new(move || column(&file, &table, &name)) }
        };
        self.names(table).into_iter().filter(|title| !title.starts_with('_')).map(annotation).collect()
    }
}

/// A plain array, one with a mask, or codes into categories, which older files keep apart.
fn column(file: &Hdf5, table: &str, name: &str) -> Result<Factor, Refusal> {
    let (path, apart) = (format!("{table}/{name}"), format!("{table}/__categories/{name}"));
    let (codes, categories) = match file.has(&apart) {
        true => (path, file.texts(&apart)?),
        false if file.has(&format!("{path}/codes")) => {
            let categories = column(file, &path, "categories")?;
            (format!("{path}/codes"), categories.labels().map(String::from).collect())
        }
        false if file.has(&format!("{path}/mask")) => {
            let (values, mask) = (file.texts(&format!("{path}/values"))?, file.texts(&format!("{path}/mask"))?);
            return Ok(Factor::new(
                values.iter().zip(mask).map(|(value, mask)| if mask == "true" { "" } else { value }),
            ));
        }
        false => return Ok(Factor::new(file.texts(&path)?)),
    };
    Ok(Factor::new(
        file.integers(&codes)?.into_iter().map(|code| categories.get(code as usize).map_or("", String::as_str)),
    ))
}
