//! The known genes.

use super::names::Names;
use crate::Error;

/// Genes known to be hits (`true`) and, optionally, genes known not to be (`false`).
#[derive(Clone, Debug, Default)]
pub struct Labels {
    genes: Names,
    classes: Vec<bool>,
    pub(crate) repeats: usize,
}

impl Labels {
    /// Labels for the given genes, under the rules of [`Self::insert`].
    pub fn new<S: AsRef<str>>(labels: impl IntoIterator<Item = (S, bool)>) -> Result<Self, Error> {
        let mut known = Self::default();
        labels.into_iter().try_for_each(|(gene, hit)| known.insert(gene.as_ref(), hit))?;
        Ok(known)
    }

    /// Known hits, with no known non-hits.
    pub fn positives<S: AsRef<str>>(genes: impl IntoIterator<Item = S>) -> Result<Self, Error> {
        Self::new(genes.into_iter().map(|gene| (gene, true)))
    }

    /// Labels one gene. Saying the same twice is harmless.
    ///
    /// # Errors
    /// If the gene already has the other label, or its name is empty.
    pub fn insert(&mut self, gene: &str, hit: bool) -> Result<(), Error> {
        match self.classes.get(self.genes.number(gene)?) {
            None => self.classes.push(hit),
            Some(&earlier) if earlier == hit => self.repeats += 1,
            Some(_) => return Err(Error::BothClasses(gene.into())),
        }
        Ok(())
    }

    /// Each gene with its label.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, bool)> + Clone {
        self.genes.iter().zip(self.classes.iter().copied())
    }
}

/// Genes that belong together, as in a line of a GMT file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GeneSet {
    /// The set's name.
    pub name: String,
    /// Its genes.
    pub genes: Vec<String>,
}
