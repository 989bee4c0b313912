//! The part of the Gaussian Markov random field that no parameter changes.

use itertools::Itertools;
use perturbine_linalg::{Adjacency, LaplacianSum};

use crate::Error;

/// The genes split into labelled (L) and unlabelled (U), with the patterns of Q_LL and Q_UU.
pub(super) struct Field<'a> {
    pub(super) networks: &'a [Adjacency],
    pub(super) genes: usize,
    pub(super) labelled: Vec<usize>,
    /// Y_L, as ±1.
    pub(super) targets: Vec<f64>,
    /// Only those that a path joins to a label. The others have R = 0, and would make Q_UU all but singular.
    pub(super) unlabelled: Vec<usize>,
    pub(super) q_ll: LaplacianSum,
    pub(super) q_uu: LaplacianSum,
}

impl<'a> Field<'a> {
    pub(super) fn new(networks: &'a [Adjacency], labels: &[Option<bool>]) -> Result<Self, Error> {
        let labelled = labels.iter().positions(Option::is_some).collect_vec();
        let positives = labels.iter().filter(|&&label| label == Some(true)).count();
        if positives == 0 || positives == labelled.len() {
            return Err(Error::OneClass { positives, negatives: labelled.len() - positives });
        }
        let targets = labels.iter().flatten().map(|&hit| if hit { 1.0 } else { -1.0 }).collect();
        let reached = reachable(networks, &labelled, labels.len());
        let unlabelled = (0..labels.len()).filter(|&gene| reached[gene] && labels[gene].is_none()).collect_vec();
        let graphs = networks.iter().collect_vec();
        let (q_ll, q_uu) = (LaplacianSum::new(&graphs, &labelled), LaplacianSum::new(&graphs, &unlabelled));
        Ok(Self { networks, genes: labels.len(), labelled, targets, unlabelled, q_ll, q_uu })
    }

    /// −Q_UL R_L for every gene: what flows in from the labelled ones.
    pub(super) fn inflow(&self, weights: &[f64], r: &[f64]) -> Vec<f64> {
        let mut inflow = vec![0.0; self.genes];
        for (network, scale) in self.networks.iter().zip(weights) {
            for &gene in &self.labelled {
                network.neighbours(gene).for_each(|(other, weight)| inflow[other] += scale * weight * r[gene]);
            }
        }
        inflow
    }
}

/// RᵀGR = Σ wᵢⱼ (Rᵢ − Rⱼ)² over the edges.
pub(super) fn roughness(network: &Adjacency, r: &[f64]) -> f64 {
    let around = |gene: usize| network.neighbours(gene).map(|(other, w)| w * (r[gene] - r[other]).powi(2)).sum::<f64>();
    (0..r.len()).map(around).sum::<f64>() / 2.0
}

fn reachable(networks: &[Adjacency], from: &[usize], genes: usize) -> Vec<bool> {
    let mut reached = vec![false; genes];
    from.iter().for_each(|&gene| reached[gene] = true);
    let mut frontier = from.to_vec();
    while let Some(gene) = frontier.pop() {
        for (other, _) in networks.iter().flat_map(|network| network.neighbours(gene)) {
            if !std::mem::replace(&mut reached[other], true) {
                frontier.push(other);
            }
        }
    }
    reached
}
