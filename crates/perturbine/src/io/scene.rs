//! A stored fit, to be drawn again.

use std::{fs, io};

use super::{ColumnAccount, Source};
use crate::Error;
use crate::graph::Scene;

/// Reads what the figures of the fit in a folder are drawn from.
///
/// # Errors
/// If the folder has no such file, or it is damaged.
pub fn read_scene<'a>(folder: impl Into<Source<'a>>) -> Result<Scene, Error> {
    let Source { path, reader, .. } = folder.into();
    let path = path.join(Scene::FILE);
    let advice = "give the folder of a run of nem that drew its pictures";
    let absent =
        |error: io::Error| Error::file(&path, None, io::Error::new(error.kind(), format!("{error}; {advice}")));
    let scene = Scene::from_json(&fs::read_to_string(&path).map_err(absent)?)
        .map_err(|error| Error::file(&path, None, error))?;
    let account = ColumnAccount { table: path.display().to_string(), ..ColumnAccount::default() };
    reader.records().push((path, account));
    Ok(scene)
}
