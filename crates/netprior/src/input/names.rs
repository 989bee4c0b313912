//! Gene names, numbered as they are first seen.

use compact_str::CompactString;
use perturbine_runtime::BadSize;

use super::MAX_GENES;
use crate::Error;

/// Reading a network is mostly looking names up. They lie inside the table, so that a look-up misses the cache once.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    numbers: foldhash::HashMap<CompactString, usize>,
    names: Vec<CompactString>,
}

impl Names {
    /// The number of `name`, which is added if it is new.
    pub(crate) fn number(&mut self, name: &str) -> Result<usize, Error> {
        if let Some(number) = self.find(name) {
            return Ok(number);
        }
        if name.is_empty() {
            return Err(Error::EmptyName);
        }
        BadSize::unless_within("genes", self.len() + 1, MAX_GENES)?;
        self.numbers.insert(name.into(), self.len());
        self.names.push(name.into());
        Ok(self.len() - 1)
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        self.numbers.get(name).copied()
    }

    pub(crate) fn name(&self, number: usize) -> &str {
        &self.names[number]
    }

    pub(crate) fn len(&self) -> usize {
        self.names.len()
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.names.iter().map(CompactString::as_str)
    }
}
