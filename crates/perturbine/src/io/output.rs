//! Writing a report's files: all of them, or none.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use perturbine_runtime::Job;
use rayon::prelude::*;
use serde_json::Value;

use super::tsv;
use crate::{Error, Report, Runtime};

const SUMMARY: &str = "summary.json";

/// Writes each table as `NAME.tsv`, each document, and `summary.json` into `folder`, which is made if need be.
///
/// The files are first written aside, and moved in only once all are whole. Files that an earlier run of the same
/// command listed in its summary, and that this one does not write, are removed. Anything else is left alone.
///
/// # Errors
/// If one of `inputs` would be overwritten or removed, or writing fails. The folder is then as it was.
pub fn write_report(report: &Report, folder: &Path, inputs: &[PathBuf], runtime: &Runtime) -> Result<(), Error> {
    let tables = report.tables.iter().map(|table| format!("{}.tsv", table.name));
    let files = tables.chain(report.documents.iter().map(|(name, _)| name.to_string())).collect_vec();
    let replaced =
        files.iter().cloned().chain(earlier_files(report, folder)).unique().chain([SUMMARY.into()]).collect_vec();
    protect(inputs, folder, &replaced)?;

    let failed = |error: io::Error| Error::file(folder, None, format!("cannot write the results: {error}"));
    let new_folders =
        folder.ancestors().take_while(|path| !path.as_os_str().is_empty() && !path.exists()).collect_vec();
    let outcome = fs::create_dir_all(folder).map_err(failed).and_then(|()| {
        let aside = || tempfile::Builder::new().prefix(".perturbine-").tempdir_in(folder).map_err(failed);
        let (new, old) = (aside()?, aside()?);
        runtime.run(|job| Ok::<_, Error>(stage(job, report, &files, new.path())))?.map_err(failed)?;
        swap(folder, new.path(), old.path(), &replaced).map_err(failed)
    });
    if outcome.is_err() {
        new_folders.iter().for_each(|path| _ = fs::remove_dir(path));
    }
    outcome
}

/// The files of the same command's last run in `folder`.
fn earlier_files(report: &Report, folder: &Path) -> Vec<String> {
    let summary = fs::read(folder.join(SUMMARY)).ok().and_then(|text| serde_json::from_slice::<Value>(&text).ok());
    let summary = summary.filter(|summary| summary.get("command") == report.summary.get("command")).unwrap_or_default();
    let names = summary["files"].as_array().into_iter().flatten().filter_map(Value::as_str);
    names
        .filter(|&name| Path::new(name).file_name().is_some_and(|file| file == name) && name != SUMMARY)
        .map(String::from)
        .collect()
}

fn protect(inputs: &[PathBuf], folder: &Path, replaced: &[String]) -> Result<(), Error> {
    let inputs = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect_vec();
    for path in replaced.iter().map(|name| folder.join(name)) {
        if path.canonicalize().is_ok_and(|target| inputs.contains(&target)) {
            return Err(Error::file(&path, None, "this input would be overwritten; choose another output folder"));
        }
        if path.is_dir() {
            return Err(Error::file(&path, None, "a folder is in the way of this result"));
        }
    }
    Ok(())
}

fn stage(job: Job, report: &Report, files: &[String], folder: &Path) -> io::Result<()> {
    job.begin("writing", 0);
    report
        .tables
        .par_iter()
        .zip(files)
        .try_for_each(|(table, name)| tsv::write(job, table, File::create(folder.join(name))?))?;
    report.documents.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
    let mut summary = report.summary.clone();
    summary.insert("files".into(), files.into());
    fs::write(folder.join(SUMMARY), serde_json::to_string_pretty(&summary)? + "\n")
}

/// Moves all the old files out and then the new ones in, so that the two never mix. The summary, last in `names`,
/// leaves first and arrives last. On failure the moves are undone.
fn swap(folder: &Path, new: &Path, old: &Path, names: &[String]) -> io::Result<()> {
    let outgoing = names.iter().rev().map(|name| (folder.join(name), old.join(name)));
    let incoming = names.iter().map(|name| (new.join(name), folder.join(name)));
    let moves = outgoing.chain(incoming).filter(|(from, _)| from.symlink_metadata().is_ok()).collect_vec();
    for (done, (from, to)) in moves.iter().enumerate() {
        if let Err(error) = fs::rename(from, to) {
            moves[..done].iter().rev().for_each(|(from, to)| _ = fs::rename(to, from));
            return Err(error);
        }
    }
    Ok(())
}
