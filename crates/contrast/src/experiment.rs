//! Counts, with what is known of their rows and columns.

use derive_setters::Setters;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::Counts;

/// A label, or none, for each cell.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Factor {
    levels: IndexSet<String, foldhash::fast::RandomState>,
    codes: Vec<u32>,
}

impl Factor {
    const NONE: u32 = u32::MAX;

    /// `cells` cells without labels.
    pub fn unlabelled(cells: usize) -> Self {
        Self { codes: vec![Self::NONE; cells], ..Self::default() }
    }

    /// Empty text is no label.
    pub fn new<S: AsRef<str>>(labels: impl IntoIterator<Item = S>) -> Self {
        let mut factor = Self::default();
        for (cell, label) in labels.into_iter().enumerate() {
            factor.codes.push(Self::NONE);
            factor.set(cell, label.as_ref());
        }
        factor
    }

    /// Labels one cell, or with empty text takes its label away.
    ///
    /// # Panics
    /// If there is no such cell.
    pub fn set(&mut self, cell: usize, label: &str) {
        let mut code = || self.levels.get_index_of(label).unwrap_or_else(|| self.levels.insert_full(label.into()).0);
        self.codes[cell] = if label.is_empty() { Self::NONE } else { code() as u32 };
    }

    /// A cell's label.
    pub fn get(&self, cell: usize) -> Option<&str> {
        self.levels.get_index(*self.codes.get(cell)? as usize).map(String::as_str)
    }

    /// Each cell's label, or empty text, as [`Self::new`] takes them.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        (0..self.cells()).map(|cell| self.get(cell).unwrap_or_default())
    }

    /// The number of cells.
    pub fn cells(&self) -> usize {
        self.codes.len()
    }
}

/// A row of the counts that is a gene's expression.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gene {
    /// Its row.
    pub row: usize,
    /// What results call it.
    pub name: String,
    /// Another name, by which a perturbation may know it.
    pub identifier: String,
}

impl Gene {
    /// A gene whose `identifier` may be empty.
    pub fn new(row: usize, name: impl Into<String>, identifier: impl Into<String>) -> Self {
        Self { row, name: name.into(), identifier: identifier.into() }
    }
}

/// What is contrasted. A cell without a perturbation, or without a batch or a depth where those are given, is left out.
#[non_exhaustive]
pub struct Experiment<'a> {
    /// Features by cells.
    pub counts: Box<dyn Counts + 'a>,
    /// The features that are effects.
    pub genes: Vec<Gene>,
    /// What was perturbed in each cell.
    pub perturbations: Factor,
    /// By which guide.
    pub guides: Option<Factor>,
    /// Cells are set against the controls of their own batch.
    pub batches: Option<Factor>,
    /// Each cell's depth, by default the sum of its genes' counts.
    pub depths: Option<Vec<f64>>,
    /// How many of the cells without a perturbation had several.
    pub cells_with_several: usize,
}

impl<'a> Experiment<'a> {
    /// An experiment of one batch.
    pub fn new(counts: Box<dyn Counts + 'a>, genes: Vec<Gene>, perturbations: Factor) -> Self {
        Self { counts, genes, perturbations, guides: None, batches: None, depths: None, cells_with_several: 0 }
    }
}

/// How counts are contrasted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Setters)]
#[setters(prefix = "with_", strip_option)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Options {
    /// The perturbation of the controls, or several with commas between.
    #[setters(into)]
    pub control: String,
    /// Whether the columns are bulk samples. By default they are if there are fewer than ten controls, or if the mean
    /// count is ten or more in at most a thousand columns.
    pub bulk: Option<bool>,
}
