//! Each reader's result as sorted lines of text, which are easy to compare. The fuzzer uses this too.

use perturbine::io::{self, ReadOptions, Reader, Source};
use perturbine::nem::DataOptions;
use perturbine::{Error, Runtime};

pub(crate) const READERS: [&str; 5] = ["networks", "labels", "phenotypes", "effects", "relations"];

/// Saves `bytes` under `name`, and reads that file. An error becomes its message.
pub(crate) fn read(
    reader: &str,
    name: &str,
    bytes: impl AsRef<[u8]>,
    options: &ReadOptions,
) -> Result<Vec<String>, String> {
    read_with(reader, name, bytes, (options, &DataOptions::default(), &Reader::default()))
}

pub(crate) fn read_with(
    reader: &str,
    name: &str,
    bytes: impl AsRef<[u8]>,
    (options, data, tables): (&ReadOptions, &DataOptions, &Reader),
) -> Result<Vec<String>, String> {
    assert!(READERS.contains(&reader));
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    let mut lines =
        describe(reader, tables.file(folder.path().join(name)), options, data).map_err(|error| error.to_string())?;
    lines.sort();
    Ok(lines)
}

fn describe(reader: &str, path: Source, options: &ReadOptions, data: &DataOptions) -> Result<Vec<String>, Error> {
    let runtime = &Runtime::default().with_threads(1);
    Ok(match reader {
        "networks" => {
            let networks = io::read_networks(path, options, runtime)?;
            let edges = networks
                .iter()
                .flat_map(|it| it.edges().map(|(a, b, weight)| format!("{}: {a} {b} {weight}", it.name())));
            edges.collect()
        }
        "labels" => {
            io::read_labels(path, options, runtime)?.iter().map(|(gene, hit)| format!("{gene} {hit}")).collect()
        }
        "phenotypes" => {
            let table = io::read_phenotypes(path, options, runtime)?;
            table
                .iter()
                .map(|(gene, row)| format!("{gene} {} {row:?}", table.columns().join(" ").to_lowercase()))
                .collect()
        }
        "effects" => vec![format!("{:?}", io::read_effects(path, data, runtime)?)],
        _ => {
            let beliefs = io::read_prior(path.clone(), runtime)
                .unwrap_or_default()
                .into_iter()
                .map(|belief| format!("{belief:?}"));
            io::read_relations(path, runtime)?.iter().map(|(a, b)| format!("{a} {b}")).chain(beliefs).collect()
        }
    })
}
