//! The refusals that every analysis has in common.

/// An option whose value is out of range.
#[derive(Debug, thiserror::Error)]
#[error("{name} is {value}; it must be {expected}")]
pub struct BadOption {
    name: &'static str,
    value: String,
    expected: &'static str,
}

impl BadOption {
    /// Passes if `valid`, and otherwise names the option, its value and what was `expected`.
    pub fn unless(valid: bool, name: &'static str, value: impl ToString, expected: &'static str) -> Result<(), Self> {
        if valid { Ok(()) } else { Err(Self { name, value: value.to_string(), expected }) }
    }
}

/// An input of the wrong size.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum BadSize {
    #[error("found {found} {what}, but expected {expected}")]
    Count { what: &'static str, found: usize, expected: usize },
    #[error("there are more {what} than the limit of {limit}")]
    TooMany { what: &'static str, limit: usize },
}

impl BadSize {
    /// Passes if `count` is at most `limit`.
    #[inline]
    pub fn unless_within(what: &'static str, count: usize, limit: usize) -> Result<(), Self> {
        if count <= limit { Ok(()) } else { Err(Self::TooMany { what, limit }) }
    }

    /// Passes if as many were `found` as `expected`.
    #[inline]
    pub fn unless_count(what: &'static str, found: usize, expected: usize) -> Result<(), Self> {
        if found == expected { Ok(()) } else { Err(Self::Count { what, found, expected }) }
    }
}
