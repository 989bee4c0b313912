//! Which perturbation each experiment belongs to.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use perturbine_runtime::Job;

use super::columns::{Role, listed};
use super::table::Table;
use super::{Replicates, Source, TableOptions};
use crate::Error;

/// What stands for no perturbation in a pair such as `rel+ctrl`.
const CONTROLS: [&str; 2] = ["ctrl", "control"];
/// What may come before a replicate's number.
const MARKS: [&str; 12] = ["rep", "replicate", "r", "exp", "batch", "clone", "guide", "sgrna", "sg", "g", "si", "sh"];

/// For each of a `table`'s experiments its perturbation, or `None` if the sample sheet omits it.
pub(super) fn perturbations(job: Job, table: &Source, names: &[String]) -> Result<Vec<Option<String>>, Error> {
    let options = &table.reader.options;
    if let Some(path) = &options.samples {
        let chosen = TableOptions { perturbation_column: options.perturbation_column.clone(), ..Default::default() };
        return from_sheet(job, table.reader.with(chosen).file(path), names);
    }
    let (all, are_dotted) = (names.iter().map(String::as_str).collect(), names.iter().all(|name| name.contains('.')));
    let stems = names.iter().map(|name| stem(name, &all, are_dotted)).collect_vec();
    let mut first = HashMap::default();
    let mut twins = names.iter().zip(&stems).map(|(name, stem)| (*first.entry(stem).or_insert(name), name));
    // Where all have one stem, as in `gene_1` and `gene_2`, the numbers tell the perturbations apart.
    match (options.replicates, twins.find(|(a, b)| a != b).filter(|_| !stems.iter().all_equal())) {
        (Some(Replicates::Merge), _) => Ok(stems.into_iter().map(|stem| Some(stem.into())).collect()),
        (None, Some((a, b))) => Err(table.error(
            None,
            format!(
                "{a} and {b} look like replicates that were renamed; set the option replicates to merge or apart, or \
                 name each one's perturbation in a sheet, with the option samples"
            ),
        )),
        _ => Ok(names.iter().cloned().map(Some).collect()),
    }
}

/// A name without the mark of a replicate or a guide. `unc-5`, `NKX2-1` and `Nkx2.2` are genes, and stay whole,
/// unless the plain name is among `all` too, or all names `are_dotted`.
fn stem<'a>(name: &'a str, all: &HashSet<&str>, are_dotted: bool) -> &'a str {
    let is_control = |part: &str| CONTROLS.iter().any(|control| control.eq_ignore_ascii_case(part));
    match name.split_once('+') {
        Some((gene, other)) | Some((other, gene)) if is_control(other) => return gene,
        _ => {}
    }
    let unnumbered = name.trim_end_matches(|c: char| c.is_ascii_digit());
    if unnumbered.len() == name.len() {
        let is_letter = |mark: &str| mark.to_lowercase().trim_start_matches("rep").len() == 1;
        return name
            .rsplit_once('_')
            .filter(|(stem, mark)| !stem.is_empty() && is_letter(mark))
            .map_or(name, |it| it.0);
    }
    let bare = unnumbered.trim_end_matches(['_', '.', '-', ' ', '#']);
    let (before, word) = bare.rsplit_once(['_', '.', '-', ' ']).unwrap_or_default();
    let stem = match &unnumbered[bare.len()..] {
        _ if MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(word)) => before,
        "" => name,
        "-" if !is_guide(bare) && !all.contains(bare) => name,
        "." if bare.ends_with(|c: char| c.is_ascii_digit()) && !are_dotted && !all.contains(bare) => name,
        _ if is_guide(bare) => &bare[2..],
        _ => bare,
    };
    if stem.is_empty() { name } else { stem }
}

/// As in `sgREL`.
fn is_guide(name: &str) -> bool {
    ["sg", "sh", "si"]
        .iter()
        .filter_map(|kind| name.strip_prefix(kind))
        .any(|gene| gene.starts_with(char::is_uppercase))
}

fn from_sheet(job: Job, sheet: Source, names: &[String]) -> Result<Vec<Option<String>>, Error> {
    let mut table = Table::open_with_header(sheet)?;
    let all: HashSet<&str> = names.iter().map(String::as_str).collect();
    let sample = table.column_with(|text| all.contains(text)).unwrap_or(0);
    let perturbation = table.choose(|columns| {
        columns.expect(&[Role::Perturbation])?;
        columns.exactly_one(Role::Sample, &[sample][..columns.all.len().min(1)])?;
        columns.find_as(Role::Perturbation, &[Role::Perturbation, Role::Gene])?;
        columns.exactly_one(Role::Perturbation, &columns.free(|it| !it.name.is_known()))
    })?;
    let mut found = HashMap::<String, String>::default();
    table.for_each(job, |row| {
        let (sample, perturbation) = (row.name(sample)?, row.name(perturbation)?);
        match found.insert(sample.into(), perturbation.into()).filter(|earlier| earlier != perturbation) {
            Some(earlier) => Err(format!("{sample} is listed under both {earlier} and {perturbation}").into()),
            None => Ok(()),
        }
    })?;
    let omitted = names.iter().filter(|name| !found.contains_key(*name)).collect_vec();
    if omitted.len() == names.len() {
        return Err(table.error(format!("it names none of the experiments, which are {}", listed(names, 8))));
    }
    table.decisions.extend((!omitted.is_empty()).then(|| format!("it omits {}", listed(omitted, 20))));
    Ok(names.iter().map(|name| found.get(name).cloned()).collect())
}
