//! What can go wrong.

/// Why genes could not be ranked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("a gene has an empty name")]
    EmptyName,
    #[error(
        "the edge between {a} and {b} has weight {weight}; weights must be finite and not negative: \
         drop such edges, or give absolute values"
    )]
    EdgeWeight { a: String, b: String, weight: f64 },
    #[error("{0} is labelled both 1 and 0; keep one label, or leave the gene out")]
    BothClasses(String),
    #[error("{0} has two rows of phenotypes that differ; keep one, or average them")]
    ConflictingRows(String),
    #[error("{gene} has the value {value} for {column}; values must be finite: replace it, or write NA for missing")]
    Phenotype { gene: String, column: String, value: f64 },
    #[error("there is no memory for more than {0} edges")]
    Memory(usize),
    #[error(
        "the profiles give more edges than the limit of {0}; keep each gene's strongest with the option neighbours (--neighbours), or raise min_correlation"
    )]
    TooManyEdges(usize),
    #[error("at least one network is needed")]
    NoNetwork,
    #[error("two networks are named {0}; rename one")]
    NetworkName(String),
    #[error(
        "only {matched} of the {genes} genes in the {input} are found in the networks; is it another species, or \
         another kind of identifier? The {input} have {unmatched}; the networks have {offered}.{hints} \
         The option gene_column chooses other names. If the overlap is really this small, lower the option min_match"
    )]
    Mismatch { input: &'static str, matched: usize, genes: usize, unmatched: String, offered: String, hints: String },
    #[error(
        "no gene of the network {network} is in any other input; is it another species, or another kind of identifier? \
         It has {genes}; the {input} have {others}.{hints}"
    )]
    StrandedNetwork { network: String, genes: String, input: String, others: String, hints: String },
    #[error("no gene labelled 1 is found in the networks or the phenotypes")]
    NoPositives,
    #[error("there is nothing to rank by: give known hits, gene sets, or phenotypes that vary")]
    NothingToRankBy,
    #[error("only {measured} control genes have a phenotype, where the noise needs {least}; give more, or none")]
    TooFewControls { measured: usize, least: usize },
    #[error("two gene sets are named {0}; rename one")]
    SetName(String),
    #[error("em needs genes of both classes, but has {positives} labelled 1 and {negatives} labelled 0")]
    OneClass { positives: usize, negatives: usize },
    #[error("too few genes to learn from: {positives} known hits and {others} others, where each class needs {least}")]
    TooFewLabels { positives: usize, others: usize, least: usize },
    #[error("{positives} known hits are too few for {folds} folds, each of which must leave {least} to learn from")]
    TooFewToEvaluate { positives: usize, folds: usize, least: usize },
    #[error("the fit overflowed; rescale phenotypes that are extremely large")]
    Overflow,
    #[error(transparent)]
    Size(#[from] perturbine_runtime::BadSize),
    #[error(transparent)]
    Option(#[from] perturbine_runtime::BadOption),
    #[error(transparent)]
    Linalg(perturbine_linalg::Error),
    #[error(transparent)]
    Runtime(#[from] perturbine_runtime::Error),
}

impl From<perturbine_linalg::Error> for Error {
    fn from(error: perturbine_linalg::Error) -> Self {
        match error {
            perturbine_linalg::Error::Runtime(error) => Self::Runtime(error),
            error => Self::Linalg(error),
        }
    }
}
