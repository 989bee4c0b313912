//! Results as named tables. The command line writes these to files, and the other languages return them, so all agree.

mod contrast;
mod findings;
mod graph;
mod hierarchy;
mod inputs;
mod page;
mod ranking;
mod table;

pub use hierarchy::Drawing;
use serde::Serialize;
use serde_json::{Map, Value};
pub use table::{Column, Table, Texts};

use crate::picture::Scene;

/// A result in the form that every interface shows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The tables, each of which becomes `NAME.tsv`.
    pub tables: Vec<Table>,
    /// Other texts, by file name.
    pub documents: Vec<(&'static str, String)>,
    /// The version, options, seed, convergence and what was done with the input. It becomes `summary.json`.
    pub summary: Map<String, Value>,
    scene: Option<Scene>,
}

impl Report {
    fn new(command: &str, seed: u64, options: impl Serialize) -> Self {
        let report = Self { tables: Vec::new(), documents: Vec::new(), summary: Map::new(), scene: None };
        report.state("version", crate::VERSION).state("command", command).state("seed", seed).state("options", options)
    }

    /// Adds to the summary, such as how the inputs were read. What JSON cannot hold becomes null.
    pub fn state(mut self, key: &str, value: impl Serialize) -> Self {
        self.summary.insert(key.into(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    fn with(mut self, tables: impl IntoIterator<Item = Table>) -> Self {
        self.tables.extend(tables);
        self
    }

    /// The table of that name.
    pub fn table(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.name == name)
    }

    /// What the figures of an inferred hierarchy are drawn from.
    pub fn scene(&self) -> Option<&Scene> {
        self.scene.as_ref()
    }

    /// What the result says, in plain sentences.
    pub fn findings(&self) -> impl Iterator<Item = &str> {
        self.sentences("findings")
    }

    /// What a user should know before trusting the result.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.sentences("notes")
    }

    fn sentences(&self, key: &str) -> impl Iterator<Item = &str> {
        self.summary.get(key).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
    }

    /// The summary as JSON.
    pub fn summary_json(&self) -> String {
        serde_json::to_string_pretty(&self.summary).expect("summaries have only text for keys") + "\n"
    }
}
