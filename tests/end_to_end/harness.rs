//! Runs the command in a scratch folder, and reads what it wrote.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) type Row = BTreeMap<String, String>;

pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn rows(&self, name: &str) -> Vec<Row> {
        rows(&self.path(name))
    }

    pub(crate) fn json(&self, name: &str) -> Value {
        json(&self.path(name))
    }

    /// Every file of a folder, by name.
    pub(crate) fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let entries = fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap);
        entries.map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap())).collect()
    }

    /// A word that starts with `shared/` names a file of the shared data.
    pub(crate) fn command(&self, line: &str) -> Command {
        let words =
            line.split_whitespace().map(|word| word.strip_prefix("shared/").map_or_else(|| word.into(), shared));
        let mut command = Command::new(env!("CARGO_BIN_EXE_perturbine"));
        command.args(words).current_dir(self.0.path());
        command
    }

    /// Runs a command that must succeed.
    pub(crate) fn run(&self, line: &str) -> Output {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        output
    }

    /// Runs a command that must be refused with a message that has each of `parts`.
    pub(crate) fn refuse(&self, line: &str, parts: &[&str]) {
        let output = self.command(line).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(matches!(output.status.code(), Some(1 | 2)), "{line} ended with {}: {message}", output.status);
        assert!(parts.iter().all(|part| message.contains(part)), "{line}: expected {parts:?} in: {message}");
    }

    /// The related pairs of a `relations.tsv` or `truth.tsv`, as sorted `a>b`.
    pub(crate) fn relations(&self, name: &str) -> Vec<String> {
        let mut pairs: Vec<_> =
            self.rows(name).iter().map(|row| format!("{}>{}", row["upstream"], row["downstream"])).collect();
        pairs.sort();
        pairs
    }
}

/// A file of the shared data, which lies beside the checkout.
pub(crate) fn shared(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(name);
    assert!(path.exists(), "the shared data is missing: {}", path.display());
    path
}

pub(crate) fn rows(path: &Path) -> Vec<Row> {
    let text = fs::read_to_string(path).unwrap();
    let mut lines = text.lines().map(|line| line.split('\t').map(String::from));
    let header: Vec<_> = lines.next().unwrap().collect();
    lines.map(|line| header.iter().cloned().zip(line).collect()).collect()
}

pub(crate) fn json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// One column's numbers, by another column's text.
pub(crate) fn numbers(rows: &[Row], key: &str, value: &str) -> BTreeMap<String, f64> {
    rows.iter().map(|row| (row[key].clone(), row[value].parse().unwrap())).collect()
}
