//! What was made of a table's columns.

use std::fmt;

use itertools::Itertools;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

/// Which of one table's columns were taken for what, and which were left.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ColumnAccount {
    /// The file's path, or the frame's name.
    pub table: String,
    /// Each role, with its columns. Those of a table without a header are named by their numbers.
    #[serde(serialize_with = "as_map")]
    pub taken: Vec<(&'static str, Vec<String>)>,
    /// The other columns.
    pub left: Vec<String>,
    /// What else was decided.
    pub decisions: Vec<String>,
}

fn as_map<S: Serializer>(taken: &[(&str, Vec<String>)], serializer: S) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(Some(taken.len()))?;
    taken.iter().try_for_each(|(role, columns)| map.serialize_entry(role, columns))?;
    map.end()
}

impl fmt::Display for ColumnAccount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let taken = self.taken.iter().map(|(role, columns)| format!("{role} = {}", listed(columns, 6)));
        let left = (!self.left.is_empty()).then(|| format!("left out: {}", listed(&self.left, 20)));
        write!(f, "{}: {}", self.table, taken.chain(left).chain(self.decisions.iter().cloned()).join("; "))
    }
}

/// The first few of `names`, for a message.
pub(crate) fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>, most: usize) -> String {
    let mut names = names.into_iter();
    let shown = names.by_ref().take(most).map(|name| format!("{:.60}", name.as_ref())).join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
