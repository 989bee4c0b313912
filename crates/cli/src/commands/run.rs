//! What every command does before and after its analysis.

use std::path::Path;

use itertools::Itertools;
use perturbine::io::{Folder, Reader};
use perturbine::{Error, Report, Runtime};

use crate::console::Console;

/// A command's hold on its output folder, and the reader of its inputs.
pub(super) struct Run<'a> {
    pub(super) reader: Reader,
    folder: Folder,
    out: &'a Path,
    console: &'a Console,
}

impl<'a> Run<'a> {
    pub(super) fn start(out: &'a Path, reader: Reader, console: &'a Console) -> Result<Self, Error> {
        Ok(Self { reader, folder: Folder::claim(out)?, out, console })
    }

    /// Says which columns were taken for what. Call it once the inputs are read, so that a long fit can be stopped.
    pub(super) fn tell_columns(&self) {
        self.reader.account().iter().for_each(|table| self.console.note(table.to_string()));
    }

    /// Writes a report, then shows its notes and the first columns of the `shown` tables.
    pub(super) fn deliver(self, report: Report, shown: &[(&str, usize)], runtime: &Runtime) -> Result<(), Error> {
        let Self { reader, folder, out, console } = self;
        let report = report.state("columns", reader.account()).state("command_line", command_line());
        folder.write(&report, &reader.paths(), runtime)?;
        report.notes().for_each(|note| console.note(format!("note: {note}")));
        let page = if report.has_page() { "; open report.html" } else { "" };
        console.say(format!("Results are in {}{page}", out.display()));
        report.findings().for_each(|finding| console.say(finding));
        for &(name, columns) in shown {
            report.table(name).filter(|table| table.rows() > 0).inspect(|table| console.preview(table, columns));
        }
        Ok(())
    }
}

/// The command as it was typed, less the options that change no result.
fn command_line() -> String {
    let (mut typed, mut kept) = (std::env::args_os().skip(1), vec!["perturbine".to_owned()]);
    while let Some(word) = typed.next().as_deref().map(|word| word.to_string_lossy().into_owned()) {
        match word.split_inclusive('=').next() {
            Some("--out" | "--threads") => _ = typed.next(),
            Some("--out=" | "--threads=" | "--quiet") => {}
            _ => kept.push(word),
        }
    }
    kept.iter().map(|word| shlex::try_quote(word).unwrap_or_default()).join(" ")
}
