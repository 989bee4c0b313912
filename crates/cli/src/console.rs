//! What the user sees: a short summary on standard output, and progress, notes and errors on standard error.

use std::ffi::OsStr;
use std::io::{Write, stderr, stdout};
use std::ops::ControlFlow;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use indicatif::ProgressBar;
use itertools::Itertools;
use perturbine::report::{Column, Table};
use perturbine::{Error, Progress};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

const ROWS_SHOWN: usize = 10;
const WIDEST_CELL: usize = 40;
/// What shells report for a command stopped by Ctrl-C.
const INTERRUPTED: u8 = 130;

pub(crate) struct Console {
    quiet: bool,
    /// Drawn only if standard error is a terminal.
    spinner: ProgressBar,
    interrupted: Arc<AtomicBool>,
    command: Mutex<String>,
}

impl Console {
    /// Takes over Ctrl-C, so that a run stops without leaving partial results. A second one stops it at once.
    /// A hang-up is left alone, so that `nohup` works.
    pub(crate) fn new(quiet: bool) -> Self {
        let interrupted = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            _ = flag::register_conditional_shutdown(signal, INTERRUPTED.into(), Arc::clone(&interrupted));
            _ = flag::register(signal, Arc::clone(&interrupted));
        }
        Self {
            quiet,
            spinner: if quiet { ProgressBar::hidden() } else { ProgressBar::new_spinner() },
            interrupted,
            command: Mutex::default(),
        }
    }

    /// Remembers the command that runs next, less the options that change no result.
    pub(crate) fn hear(&self, words: impl IntoIterator<Item: AsRef<OsStr>>) {
        let (mut typed, mut kept) = (words.into_iter().skip(1), vec!["perturbine".to_owned()]);
        while let Some(word) = typed.next().map(|word| word.as_ref().to_string_lossy().into_owned()) {
            match word.split_inclusive('=').next() {
                Some("--out" | "--threads") => _ = typed.next(),
                Some("--out=" | "--threads=" | "--quiet") => {}
                _ => kept.push(word),
            }
        }
        *self.command.lock().unwrap_or_else(PoisonError::into_inner) = quoted(kept);
    }

    pub(crate) fn command(&self) -> String {
        self.command.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(crate) fn show(&self, progress: Progress) -> ControlFlow<()> {
        self.spinner.set_message(match progress.total {
            0 => progress.stage.into(),
            total => format!("{}: {} of {total}", progress.stage, progress.done),
        });
        self.spinner.tick();
        if self.interrupted.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// A line on standard output.
    pub(crate) fn say(&self, text: impl AsRef<str>) {
        self.write(stdout(), text.as_ref());
    }

    /// A line on standard error.
    pub(crate) fn note(&self, text: impl AsRef<str>) {
        self.write(stderr(), text.as_ref());
    }

    /// The top of a table, in at most `columns` aligned columns.
    pub(crate) fn preview(&self, table: &Table, columns: usize) {
        let rows = table.rows().min(ROWS_SHOWN);
        let aligned = |(name, column): &(String, Column)| {
            let cells = [name.clone()].into_iter().chain((0..rows).map(|row| cell(column, row))).collect_vec();
            let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
            cells.iter().map(|cell| format!("{cell:width$}")).collect_vec()
        };
        let columns = table.columns.iter().take(columns).map(aligned).collect_vec();
        self.say(format!("\n{}.tsv", table.name));
        for row in 0..=rows {
            self.say(format!("  {}", columns.iter().map(|cells| &cells[row]).join("  ").trim_end()));
        }
        if table.rows() > rows {
            self.say(format!("  and {} more", table.rows() - rows));
        }
    }

    pub(crate) fn finish(&self, outcome: Result<(), Error>) -> ExitCode {
        self.spinner.finish_and_clear();
        let Err(error) = outcome else { return ExitCode::SUCCESS };
        _ = writeln!(stderr(), "error: {error}");
        if self.interrupted.load(Ordering::Relaxed) { INTERRUPTED.into() } else { ExitCode::FAILURE }
    }

    /// The results are in files, so a closed pipe is no failure.
    fn write(&self, mut stream: impl Write, text: &str) {
        if !self.quiet {
            _ = self.spinner.suspend(|| writeln!(stream, "{text}"));
        }
    }
}

/// Words as a shell would take them.
pub(crate) fn quoted(words: impl IntoIterator<Item: AsRef<OsStr>>) -> String {
    words
        .into_iter()
        .map(|word| shlex::try_quote(&word.as_ref().to_string_lossy()).unwrap_or_default().into_owned())
        .join(" ")
}

fn cell(column: &Column, row: usize) -> String {
    match column {
        Column::Text(values) if values[row].chars().count() > WIDEST_CELL => {
            format!("{:.1$}...", &values[row], WIDEST_CELL - 3)
        }
        Column::Text(values) => values[row].into(),
        Column::Numbers(values) if values[row].is_nan() => "NA".into(),
        Column::Integers(values) => values[row].map_or("NA".into(), |value| value.to_string()),
        Column::Booleans(values) => values[row].map_or("NA", |value| if value { "yes" } else { "no" }).into(),
        Column::Numbers(values) => format!("{:.3}", values[row]),
    }
}
