//! What every command does before and after its analysis.

use std::path::Path;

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
        let report = report.state("columns", reader.account()).state("command_line", console.command());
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
