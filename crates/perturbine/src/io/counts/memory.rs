//! An AnnData or MuData object that is already in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use perturbine_runtime::Job;

use super::Annotation;
use super::anndata::Tree;
use crate::contrast::{self, Counts, Factor};
use crate::io::Refusal;

type Read = Arc<dyn Fn(&str) -> Result<Factor, Refusal> + Send + Sync>;

/// Matrices and tables under the paths that an h5ad or h5mu file gives them, such as `layers/counts` or `mod/rna/obs`.
#[derive(Default)]
pub struct AnnData<'a> {
    matrices: BTreeMap<String, Box<dyn Counts + 'a>>,
    /// Each with its index and the titles of its columns.
    tables: BTreeMap<String, (Vec<String>, Vec<String>, Read)>,
}

impl<'a> AnnData<'a> {
    /// Adds a matrix, as features by cells.
    pub fn add_matrix(&mut self, path: &str, matrix: Box<dyn Counts + 'a>) {
        self.matrices.insert(path.into(), matrix);
    }

    /// Adds a table of cells or of features. `read` gives the column of a title, and is called only for those needed.
    pub fn add_table(
        &mut self,
        path: &str,
        index: Vec<String>,
        titles: Vec<String>,
        read: impl Fn(&str) -> Result<Factor, Box<dyn std::error::Error + Send + Sync>> + Send + Sync + 'static,
    ) {
        self.tables.insert(path.into(), (index, titles, Arc::new(read)));
    }
}

impl<'a> Tree<'a> for AnnData<'a> {
    fn children(&self, group: &str) -> Vec<String> {
        let inside =
            self.matrices.keys().filter_map(|path| path.strip_prefix(group)?.strip_prefix('/')?.split('/').next());
        inside.unique().map(String::from).collect()
    }

    fn has_matrix(&self, path: &str) -> bool {
        self.matrices.contains_key(path)
    }

    fn holds_counts(&self, job: Job, path: &str) -> Result<bool, Refusal> {
        let outcome = self.matrices.get(path).map(|matrix| matrix.stream(job, &mut |_| {}));
        Ok(!matches!(outcome, None | Some(Err(contrast::Error::NotCounts(_)))))
    }

    fn take_matrix(&mut self, path: &str) -> Result<Box<dyn Counts + 'a>, Refusal> {
        Ok(self.matrices.remove(path).ok_or_else(|| format!("it has no matrix {path}"))?)
    }

    fn index(&self, table: &str) -> Result<Vec<String>, Refusal> {
        Ok(self.tables.get(table).ok_or_else(|| format!("it has no table {table}"))?.0.clone())
    }

    fn annotations(&self, table: &str) -> Vec<Annotation> {
        let Some((_, titles, read)) = self.tables.get(table) else { return Vec::new() };
        let annotation = |title: &String| {
            let (read, name) = (Arc::clone(read), title.clone());
            Annotation { title: title.clone(), read: Box::new(move || read(&name)) }
        };
        titles.iter().sorted().map(annotation).collect()
    }
}
