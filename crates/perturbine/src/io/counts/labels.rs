//! Each cell's perturbation, guide, batch and depth: from a sample sheet, the file's table of cells, or its guides.

use foldhash::HashMap;
use itertools::Itertools;
use perturbine_contrast::assign_guides;
use perturbine_runtime::Job;

use super::{Annotation, Assay, CountOptions, File, Kind};
use crate::Error;
use crate::contrast::Factor;
use crate::io::columns::{Name, Role, listed};
use crate::io::table::{Table, whole};
use crate::io::{Reader, Source};

/// Fewer counts of a guide may have drifted in from other cells.
pub(super) const LEAST_GUIDE_COUNT: f32 = 3.0;
const ROLES: [&str; 4] = ["perturbation", "guide", "batch", "depth"];
const PERTURBATION: usize = 0;
const GUIDE: usize = 1;
const DEPTH: usize = 3;
const MISSING: [&str; 4] = ["NA", "nan", "NaN", "<NA>"];

pub(super) struct Labels {
    pub(super) perturbations: Factor,
    pub(super) guides: Option<Factor>,
    pub(super) batches: Option<Factor>,
    pub(super) depths: Option<Vec<f64>>,
    pub(super) several: usize,
}

/// What a sample sheet says.
#[derive(Default)]
struct Sheet {
    /// For each of the [`ROLES`].
    columns: [Option<Factor>; 4],
    titles: Vec<String>,
    /// By cell, whether it is omitted, or listed under several perturbations.
    is_left: Vec<bool>,
    several: usize,
}

pub(super) fn read(
    job: Job,
    file: &mut File,
    samples: Option<Source>,
    options: &CountOptions,
    reader: &Reader,
) -> Result<Labels, Error> {
    let named =
        [&reader.options.perturbation_column, &options.guide_column, &options.batch_column, &options.depth_column];
    let named = named.map(Option::as_deref);
    let sheet = samples.map(|source| read_sheet(job, source, &file.expression.cells, named)).transpose()?;
    let Sheet { mut columns, titles, is_left, mut several } = sheet.unwrap_or_default();
    let (table, own) = (file.account.table.clone(), &file.expression.of_cells);
    let blame = |cause: String| Error::file(table.as_ref(), None, cause);
    let all = listed(titles.iter().chain(own.iter().map(|it| &it.title)).unique(), 40);
    let all = if all.is_empty() {
        "no columns of their own; give a sheet with the option samples".into()
    } else {
        format!("the columns {all}")
    };

    let likeliest = likeliest(own).filter(|_| options.guides.is_none());
    for (role, column) in columns.iter_mut().enumerate().filter(|it| it.1.is_none()) {
        let found = named[role]
            .map_or(likeliest.filter(|_| role == PERTURBATION), |title| own.iter().find(|it| it.title == title));
        *column = found.map(|it| (it.read)().map_err(|cause| blame(cause.to_string()))).transpose()?;
        file.account.taken.extend(found.map(|it| (ROLES[role], vec![it.title.clone()])));
    }
    if columns[PERTURBATION].is_none()
        && let Some((perturbations, guides, count)) = from_guides(job, file, named[PERTURBATION], options, reader)?
    {
        (columns[PERTURBATION], columns[GUIDE], several) = (Some(perturbations), Some(guides), count);
    }
    if let Some(title) = (0..ROLES.len()).find_map(|role| named[role].filter(|_| columns[role].is_none())) {
        return Err(blame(format!("there is no column {title}; the cells have {all}")));
    }
    let [perturbations, guides, batches, depths] = columns;
    let mut perturbations = perturbations.ok_or_else(|| {
        blame(format!(
            "cannot tell each cell's perturbation; name it with the option perturbation_column. The cells have {all}"
        ))
    })?;
    let cells = file.expression.cells.len();
    if perturbations.cells() != cells {
        return Err(blame("its table of cells has another length than its matrix".into()));
    }
    let is_missing = |cell: usize| {
        is_left.get(cell) == Some(&true) || perturbations.get(cell).is_some_and(|it| MISSING.contains(&it))
    };
    (0..cells).filter(|&cell| is_missing(cell)).collect_vec().into_iter().for_each(|cell| perturbations.set(cell, ""));
    let depth = |text: Option<&str>| {
        text.map_or(Ok(f64::NAN), |it| it.parse().map_err(|_| blame(format!("the depth {it} is not a number"))))
    };
    let depths = depths.map(|it| (0..cells).map(|cell| depth(it.get(cell))).try_collect()).transpose()?;
    Ok(Labels { perturbations, guides, batches, depths, several })
}

/// The column whose name most says that it has perturbations.
fn likeliest(columns: &[Annotation]) -> Option<&Annotation> {
    let placed = columns.iter().filter_map(|it| Some((Name::new(&it.title).place(Role::Perturbation)?, it)));
    placed.min_by_key(|it| it.0).map(|it| it.1)
}

/// A cell may have several rows, as in a table of the guides that were found in each.
fn read_sheet(job: Job, source: Source, cells: &[String], named: [Option<&str>; 4]) -> Result<Sheet, Error> {
    let mut table = Table::open_with_header(source)?;
    let places: HashMap<&str, usize> = cells.iter().map(String::as_str).zip(0..).collect();
    if places.len() < cells.len() {
        return Err(table.error("the counts repeat a cell's name, so a sheet cannot tell the cells apart"));
    }
    let key = table.column_with(|text| places.contains_key(text)).unwrap_or(0);
    let mut chosen = named.map(|title| table.columns.titled(title?));
    table.choose(|columns| {
        columns.exactly_one(Role::Sample, &[key][..columns.all.len().min(1)])?;
        ROLES.iter().zip(chosen).for_each(|(role, column)| columns.take(role, column));
        if named[PERTURBATION].is_none() {
            columns.find_as(Role::Perturbation, &[Role::Perturbation, Role::Gene])?;
            chosen[PERTURBATION] = columns
                .at_most_one(Role::Perturbation, &columns.free(|it| !it.name.is_known() && it.values.has_text()))?;
        }
        Ok(())
    })?;

    let mut columns = chosen.map(|column| column.map(|_| Factor::unlabelled(cells.len())));
    let (mut is_listed, mut has_several) = (vec![false; cells.len()], vec![false; cells.len()]);
    table.for_each(job, |row| {
        let Some(&cell) = places.get(row.text(key)) else { return Ok(()) };
        let was_listed = std::mem::replace(&mut is_listed[cell], true);
        for (role, (factor, column)) in columns.iter_mut().zip(chosen).enumerate() {
            let Some((factor, column)) = factor.as_mut().zip(column) else { continue };
            let label = if role == DEPTH { &row.number(column)?.to_string() } else { whole(row.text(column))? };
            has_several[cell] |= role == PERTURBATION && was_listed && factor.get(cell).unwrap_or_default() != label;
            factor.set(cell, label);
        }
        Ok(())
    })?;
    if !is_listed.contains(&true) {
        let (ours, theirs) = (listed(cells, 3), listed(table.texts(key), 3));
        return Err(table.error(format!("it names none of the cells or samples: they are {ours}, and it has {theirs}")));
    }
    let is_left = is_listed.iter().zip(&has_several).map(|(listed, several)| !listed || *several).collect();
    let titles = table.columns.all.iter().map(|it| it.title.clone()).collect();
    Ok(Sheet { columns, titles, is_left, several: has_several.iter().filter(|&&it| it).count() })
}

/// The perturbations, the guides and the number of cells with several, if the file counts guides and they have targets.
fn from_guides(
    job: Job,
    file: &mut File,
    title: Option<&str>,
    options: &CountOptions,
    reader: &Reader,
) -> Result<Option<(Factor, Factor, usize)>, Error> {
    let (assay, least) = file.guides.as_ref().map_or((&file.expression, LEAST_GUIDE_COUNT), |it| (&it.0, it.1));
    let blame = |cause: String| Error::file(file.account.table.as_ref(), None, cause);
    let guides = assay.features.iter().filter(|it| it.kind == Kind::Guide).map(|it| &it.name).collect_vec();
    let is_target = |it: &&Annotation| {
        title.map_or(["intended_target_name", "target_gene_name"].contains(&&*it.title), |title| title == it.title)
    };
    let targets = match (
        &options.guides,
        assay.of_features.iter().find(is_target).or(likeliest(&assay.of_features).filter(|_| title.is_none())),
    ) {
        (Some(_), _) if guides.is_empty() => {
            return Err(blame("it has no rows of guides, which the option guides needs".into()));
        }
        _ if guides.is_empty() => return Ok(None),
        (Some(path), _) => read_targets(job, reader.file(path), assay)?,
        (None, Some(column)) => (column.read)().map_err(|cause| blame(cause.to_string()))?,
        (None, None) if title.is_some() => return Ok(None),
        (None, None) => {
            return Err(blame(format!(
                "give the targets of its guides, {}, in a table, with the option guides; or the cells' in a sheet, with the option samples",
                listed(guides, 4)
            )));
        }
    };
    // A guide without a target still makes a cell one with several.
    let target = |(row, it): (usize, &super::Feature)| {
        if it.kind == Kind::Guide { targets.get(row).unwrap_or(MISSING[0]) } else { "" }
    };
    let targets = Factor::new(assay.features.iter().enumerate().map(target));
    let (rows, several) = assign_guides(job, &*assay.counts, &targets, least)?;
    let rows = if file.guides.is_some() {
        let found: HashMap<_, _> = assay.cells.iter().zip(rows).collect();
        file.expression.cells.iter().map(|cell| *found.get(cell)?).collect()
    } else {
        rows
    };
    let perturbations = Factor::new(rows.iter().map(|row| row.and_then(|row| targets.get(row)).unwrap_or_default()));
    let guides = Factor::new(rows.iter().map(|row| row.map_or("", |row| &assay.features[row].name)));
    file.account.decisions.push("cells are labelled by their counts of guides".into());
    Ok(Some((perturbations, guides, several)))
}

/// By feature.
fn read_targets(job: Job, source: Source, assay: &Assay) -> Result<Factor, Error> {
    let guides = assay.features.iter().enumerate().filter(|it| it.1.kind == Kind::Guide);
    let rows: HashMap<&str, usize> = guides.flat_map(|(row, it)| [(&*it.name, row), (&*it.identifier, row)]).collect();
    let (mut table, mut targets) = (Table::open_with_header(source)?, Factor::unlabelled(assay.features.len()));
    let guide = table
        .column_with(|text| rows.contains_key(text))
        .ok_or_else(|| table.error(format!("it names none of the guides, {}", listed(rows.keys().sorted(), 4))))?;
    let target = table.choose(|columns| {
        columns.take("guide", [guide]);
        columns.expect(&[Role::Perturbation])?;
        let cell_rangers = Vec::from_iter(columns.plain("targetgenename"));
        columns.at_most_one(Role::Perturbation, &cell_rangers)?;
        columns.find_as(Role::Perturbation, &[Role::Perturbation, Role::Gene])?;
        columns.exactly_one(Role::Perturbation, &columns.free(|it| !it.name.is_known()))
    })?;
    table.for_each(job, |row| {
        let target = whole(row.text(target))?;
        rows.get(row.text(guide)).inspect(|&&feature| targets.set(feature, target));
        Ok(())
    })?;
    Ok(targets)
}
