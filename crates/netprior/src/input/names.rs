//! Gene names, numbered as they are first seen.

use indexmap::IndexSet;

use super::MAX_GENES;
use crate::Error;

#[derive(Clone, Debug, Default)]
pub(crate) struct Names(IndexSet<Box<str>, foldhash::fast::RandomState>);

impl Names {
    /// The number of `name`, which is added if it is new.
    pub(crate) fn number(&mut self, name: &str) -> Result<usize, Error> {
        if let Some(number) = self.find(name) {
            return Ok(number);
        }
        if name.is_empty() {
            return Err(Error::EmptyName);
        }
        Error::unless_within("genes", self.len() + 1, MAX_GENES)?;
        Ok(self.0.insert_full(name.into()).0)
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        self.0.get_index_of(name)
    }

    pub(crate) fn name(&self, number: usize) -> &str {
        &self.0[number]
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.0.iter().map(AsRef::as_ref)
    }
}
