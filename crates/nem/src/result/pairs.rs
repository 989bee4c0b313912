//! A number for each ordered pair of genes.

use std::ops::Index;

/// A number for each ordered pair of genes: `pairs[(upstream, downstream)]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Pairs {
    genes: usize,
    values: Vec<f64>,
}

impl Pairs {
    pub(crate) fn of_rows(values: Vec<f64>) -> Self {
        Self { genes: values.len().isqrt(), values }
    }

    /// The pairs of so many `genes`, each with `value(upstream, downstream)`.
    pub fn from_fn(genes: usize, value: impl Fn(usize, usize) -> f64) -> Self {
        Self { genes, values: (0..genes * genes).map(|pair| value(pair / genes, pair % genes)).collect() }
    }

    /// Each pair of distinct genes, with its number.
    pub fn iter(&self) -> impl Iterator<Item = ((usize, usize), f64)> {
        let pairs =
            self.values.iter().enumerate().map(|(pair, &value)| ((pair / self.genes, pair % self.genes), value));
        pairs.filter(|((upper, lower), _)| upper != lower)
    }
}

impl Index<(usize, usize)> for Pairs {
    type Output = f64;

    fn index(&self, (upper, lower): (usize, usize)) -> &f64 {
        &self.values[upper * self.genes..][..self.genes][lower]
    }
}
