//! From evidence and options to a graph, and to how sure it is.

pub(crate) mod confidence;
pub(crate) mod fit;
