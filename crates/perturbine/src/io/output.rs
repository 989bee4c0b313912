//! A folder of results, which holds all of one run's files or none, and loses no file of the user's.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use perturbine_runtime::{Job, Launch};
use rayon::prelude::*;
use serde::Deserialize;

use super::tsv;
use crate::{Error, Report, Runtime};

const SUMMARY: &str = "summary.json";
const PAGE: &str = "report.html";
/// How the folders are named in which files wait to be moved.
const ASIDE: &str = ".perturbine-";

/// Claims `folder`, and writes `report` into it.
///
/// # Errors
/// As [`Folder::claim`] and [`Folder::write`].
pub fn write_report(report: &Report, folder: &Path, inputs: &[PathBuf], runtime: &Runtime) -> Result<(), Error> {
    Folder::claim(folder)?.write(report, inputs, runtime)
}

/// A folder that no other run can write to until this is dropped. Claim it before a long fit.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    /// The folders that were made for it, the innermost first.
    made: Vec<PathBuf>,
    /// What the last run wrote.
    ours: Vec<String>,
    /// What is left of a run that was killed while it moved its files in.
    remains: Vec<PathBuf>,
    lock: Option<File>,
}

/// What every summary says.
#[derive(Deserialize)]
struct Manifest {
    #[serde(rename = "command")]
    _command: String,
    files: Vec<String>,
}

impl Folder {
    /// Makes the folder if need be, and clears what a killed run left there.
    ///
    /// # Errors
    /// If it cannot be written to, another run has it, or its `summary.json` is not ours.
    pub fn claim(path: &Path) -> Result<Self, Error> {
        let made = path.ancestors().take_while(|path| !path.as_os_str().is_empty() && !path.exists()).map(Into::into);
        let mut folder =
            Self { path: path.into(), made: made.collect(), ours: Vec::new(), remains: Vec::new(), lock: None };
        fs::create_dir_all(path).and_then(|()| tempfile::tempfile_in(path)).map_err(|error| folder.failed(error))?;
        // Some file systems have no locks, which is no reason to refuse them.
        folder.lock = File::open(path).ok();
        if let Some(Err(TryLockError::WouldBlock)) = folder.lock.as_ref().map(File::try_lock) {
            folder.made.clear();
            return Err(Error::file(path, None, "another run is writing to this folder; wait, or choose another"));
        }

        let last = manifest(path);
        let entries = fs::read_dir(path).map_err(|error| folder.failed(error))?.flatten();
        for aside in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(ASIDE)).map(|it| it.path())
        {
            match manifest(&aside).filter(|_| last.is_none()) {
                Some(moving) => {
                    folder.ours.extend(moving.files);
                    folder.remains.push(aside);
                }
                None => _ = fs::remove_dir_all(aside),
            }
        }
        folder.ours.extend(last.into_iter().flat_map(|last| last.files.into_iter().chain([SUMMARY.into()])));
        folder.protect(&[SUMMARY.into()], &[]).map(|()| folder)
    }

    /// Writes each table as `NAME.tsv`, each document, any page, and `summary.json`, in place of the last run's files,
    /// whichever command wrote those.
    ///
    /// The files are first written aside, and moved in only once all are whole. Any other file is left alone.
    ///
    /// # Errors
    /// If one of `inputs`, or a file that we did not write, would be lost, or writing fails. The folder is then as it was.
    pub fn write(self, report: &Report, inputs: &[PathBuf], runtime: &Runtime) -> Result<(), Error> {
        let tables = report.tables.iter().map(|table| format!("{}.tsv", table.name));
        let files = tables
            .chain(report.documents.iter().map(|(name, _)| name.to_string()))
            .chain(report.has_page().then(|| PAGE.into()))
            .collect_vec();
        let others = files.iter().chain(&self.ours).filter(|&name| name != SUMMARY).unique().cloned();
        let replaced = others.chain([SUMMARY.into()]).collect_vec();
        self.protect(&replaced, inputs)?;

        let failed = |error| self.failed(error);
        let aside = || tempfile::Builder::new().prefix(ASIDE).tempdir_in(&self.path).map_err(failed);
        let (new, old) = (aside()?, aside()?);
        runtime.run(|job| Ok::<_, Error>(stage(job, report, &files, new.path())))?.map_err(failed)?;
        swap(&self.path, new.path(), old.path(), &replaced).map_err(failed)?;
        self.remains.iter().for_each(|aside| _ = fs::remove_dir_all(aside));
        Ok(())
    }

    fn protect(&self, replaced: &[String], inputs: &[PathBuf]) -> Result<(), Error> {
        let inputs = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect_vec();
        for (name, path) in replaced.iter().map(|name| (name, self.path.join(name))) {
            let cause = if path.canonicalize().is_ok_and(|target| inputs.contains(&target)) {
                "this input would be overwritten; choose another output folder"
            } else if path.is_dir() {
                "a folder is in the way of this result"
            } else if path.symlink_metadata().is_ok() && !self.ours.contains(name) {
                "this file is not a result of ours, and would be overwritten; move it, or choose another output folder"
            } else {
                continue;
            };
            return Err(Error::file(&path, None, cause));
        }
        Ok(())
    }

    fn failed(&self, error: io::Error) -> Error {
        Error::file(&self.path, None, io::Error::new(error.kind(), format!("cannot write the results: {error}")))
    }
}

/// A run that wrote nothing leaves no empty folder.
impl Drop for Folder {
    fn drop(&mut self) {
        self.made.iter().for_each(|path| _ = fs::remove_dir(path));
    }
}

fn manifest(folder: &Path) -> Option<Manifest> {
    let mut manifest: Manifest = serde_json::from_slice(&fs::read(folder.join(SUMMARY)).ok()?).ok()?;
    manifest.files.retain(|name| Path::new(name).file_name().is_some_and(|file| file == name.as_str()));
    Some(manifest)
}

fn stage(job: Job, report: &Report, files: &[String], folder: &Path) -> io::Result<()> {
    job.begin("writing", 0);
    let table = |(table, name)| tsv::write(job, table, File::create(folder.join::<&String>(name))?);
    let (page, tables) = rayon::join(|| report.page(), || report.tables.par_iter().zip(files).try_for_each(table));
    tables?;
    page.iter().try_for_each(|page| fs::write(folder.join(PAGE), page))?;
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
