//! What the names of files and of columns tell.

use std::path::Path;

const EXTENSIONS: [&str; 11] = ["gz", "tsv", "csv", "txt", "tab", "tab2", "tab3", "sif", "gmt", "edges", "dat"];

/// The words of which the headers of name columns are made, such as `gene_a`, `protein1` and `Official Symbol`.
/// `to` is not among them, since it is a fly gene.
const HEADER_WORDS: &str = "\
    accession alias bait child description downstream effect effects ensembl entrez feature flybase from gene \
    geneid genes hgnc hit hits id identifier interacting interactor known name names node official orf parent \
    positive positives prey probe protein source symbol symbols target uniprot upstream";

/// A file's name without its extensions, and those. Other dots stay, as in `9606.protein.links.v12.0`.
pub(crate) fn name_and_extensions(path: &Path) -> (String, Vec<&'static str>) {
    let (mut name, mut extensions) = (path, Vec::new());
    while let Some(known) =
        EXTENSIONS.iter().find(|known| name.extension().is_some_and(|it| it.eq_ignore_ascii_case(known)))
    {
        name = Path::new(name.file_stem().unwrap_or_default());
        extensions.push(*known);
    }
    (name.file_name().unwrap_or_default().to_string_lossy().into(), extensions)
}

/// A column's name in lower case, with only its letters and digits. So `neg|lfc` matches R's `neg.lfc`.
pub(crate) fn plain(name: &str) -> String {
    name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

/// Whether a field reads like the header of a column of names.
pub(crate) fn names_genes(field: &str) -> bool {
    let lower = field.to_lowercase();
    let is_known = |word: &str| HEADER_WORDS.split_whitespace().any(|known| known == word);
    // A bare `a` or `b` tells two columns apart. Stripping it from a word is safe only for the commonest.
    let mut words =
        lower.split(|c: char| !c.is_alphabetic()).filter(|word| !matches!(*word, "" | "a" | "b")).peekable();
    let is_paired =
        |word: &str| matches!(word.strip_suffix(['a', 'b']), Some("gene" | "protein" | "node" | "interactor"));
    words.peek().is_some() && words.all(|word| is_known(word) || is_paired(word))
}
