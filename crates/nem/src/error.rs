//! What can go wrong.

/// Why a hierarchy could not be inferred.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("effect {effect} has the value {value} for {perturbation}, but {expected}")]
    Value { effect: String, perturbation: String, value: f64, expected: &'static str },
    #[error("{method} takes at most {limit} perturbations, but there are {genes}; choose another method")]
    TooManyForMethod { method: crate::Method, genes: usize, limit: usize },
    #[error("there are no {0}")]
    Empty(&'static str),
    #[error("column {0} has no name; name each column by its perturbed gene")]
    EmptyName(usize),
    #[error("{name} is not among the {what}, which are {known}")]
    UnknownName { name: String, what: &'static str, known: String },
    #[error("an edge names node {node}, but there are {nodes} nodes, counted from 0")]
    Node { node: usize, nodes: usize },
    #[error("the prior relation from {upstream} to {downstream} {cause}")]
    Belief { upstream: String, downstream: String, cause: &'static str },
    #[error("{gene} has two rows for {perturbation}; keep one for each pair")]
    RepeatedRow { gene: String, perturbation: String },
    #[error("{option} does not suit {data}; leave it out, or set the option data to binary for calls")]
    NotBinary { option: &'static str, data: crate::Data },
    #[error("{0}")]
    Usage(&'static str),
    #[error(transparent)]
    Size(#[from] perturbine_runtime::BadSize),
    #[error(transparent)]
    Option(#[from] perturbine_runtime::BadOption),
    #[error(transparent)]
    Runtime(#[from] perturbine_runtime::Error),
}

impl Error {
    pub(crate) fn unknown(name: &str, what: &'static str, known: &[String]) -> Self {
        use itertools::Itertools;
        let mut names = known.iter().unique();
        let shown = names.by_ref().take(8).join(", ");
        Self::UnknownName {
            name: name.into(),
            what,
            known: if names.next().is_some() { shown + ", ..." } else { shown },
        }
    }
}
