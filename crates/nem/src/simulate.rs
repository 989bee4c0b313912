//! Nested effects with a known truth (Markowetz et al. 2007, section 3).

use derive_setters::Setters;
use itertools::Itertools;
use perturbine_runtime::{BadOption, BadSize, Job, Launch, Random, Runtime};
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use crate::graph::QuasiOrder;
use crate::{Data, Error, MAX_CELLS, MAX_PERTURBATIONS, Measurements};

/// What to simulate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[setters(prefix = "with_", strip_option)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Design {
    /// `binary`, or `z-scores` or `log-fold-changes`, which the error rates do not concern.
    pub data: Data,
    /// The number of perturbed genes.
    pub genes: usize,
    /// The number of effects, each attached to a random gene. Unless given, twice the number of genes.
    /// Of signed data, by default 200 for each gene, three quarters respond to nothing.
    pub effects: Option<usize>,
    /// Experiments on each gene.
    pub replicates: usize,
    /// The false-positive rate.
    pub alpha: f64,
    /// The false-negative rate.
    pub beta: f64,
    /// Random edges are added until the closed graph has this share of the relations that it could have.
    pub density: f64,
    /// Whether to keep the graph free of cycles, so that no two genes share a group.
    pub acyclic: bool,
}

impl Default for Design {
    fn default() -> Self {
        Self {
            data: Data::Binary,
            genes: 8,
            effects: None,
            replicates: 3,
            alpha: 0.05,
            beta: 0.1,
            density: 0.5,
            acyclic: false,
        }
    }
}

/// Simulated perturbation experiments.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Simulation {
    /// The data.
    pub effects: Measurements,
    /// The perturbed genes.
    pub genes: Vec<String>,
    /// The closed graph that made the data.
    pub truth: QuasiOrder,
    /// For signed data, whether each gene's response is turned over. Two related genes oppose if just one's is.
    pub inverted: Vec<bool>,
    /// What was simulated.
    pub design: Design,
}

/// Simulates a hierarchy and its effects.
///
/// # Errors
/// If a setting is out of range.
pub fn simulate(design: &Design, runtime: &Runtime) -> Result<Simulation, Error> {
    let rows = design.effects.unwrap_or(design.genes.saturating_mul(if design.data.is_signed() { 200 } else { 2 }));
    design.check(rows)?;
    runtime.run(|job| {
        let mut random = job.random();
        let truth = random_order(job, design, &mut random)?;
        let genes = numbered("S", design.genes).collect_vec();
        let columns = (0..design.genes).flat_map(|gene| std::iter::repeat_n(gene, design.replicates)).collect_vec();
        let mut effects = Measurements::new(columns.iter().map(|&gene| &genes[gene]));
        let (group_of, is_signed) = (truth.hierarchy().group_of, design.data.is_signed());
        // Knock-downs differ fourfold in strength, and a quarter of the groups repress.
        let mut draw = |_| (2f64.powf(random.random_range(-1.0..1.0)), random.random_bool(0.25));
        let traits = (0..if is_signed { design.genes } else { 0 }).map(&mut draw).collect_vec();
        let inverted = (0..traits.len()).map(|gene| traits[group_of[gene]].1).collect_vec();
        for effect in numbered("E", rows) {
            job.check()?;
            let home = random.random_range(..design.genes);
            let size = if is_signed { effect_size(&mut random) } else { 0.0 };
            let value = |&gene: &usize| match (is_signed, truth.contains(gene, home)) {
                (false, shows) => f64::from(random.random_bool(if shows { 1.0 - design.beta } else { design.alpha })),
                (true, shows) => {
                    let change = f64::from(shows) * size * traits[gene].0 * if inverted[gene] { -1.0 } else { 1.0 };
                    let [scatter, noise]: [f64; 2] = [(); 2].map(|()| random.sample(StandardNormal));
                    let unit = if design.data == Data::ZScores { 1.0 } else { 0.2 };
                    ((change * (1.0 + 0.25 * scatter) + noise) * unit * 1e3).round() / 1e3
                }
            };
            effects.push(&effect, &columns.iter().map(value).collect_vec())?;
        }
        Ok(Simulation { effects, genes, truth, inverted, design: design.clone() })
    })
}

/// In standard errors: mostly 0, and otherwise about 4 in either direction.
fn effect_size(random: &mut Random) -> f64 {
    let size = 4.0 * (0.5 * random.sample::<f64, _>(StandardNormal)).exp();
    [size, -size, 0.0][random.random_range(..8usize).min(2)]
}

fn random_order(job: Job, design: &Design, random: &mut Random) -> Result<QuasiOrder, Error> {
    let genes = design.genes;
    let mut ranked = (0..genes).collect_vec();
    ranked.shuffle(random);
    let possible = genes * (genes - 1) / if design.acyclic { 2 } else { 1 };
    let (mut order, mut relations) = (QuasiOrder::unrelated(genes), 0);
    while (relations as f64) < design.density * possible as f64 {
        job.check()?;
        let (a, b) = (random.random_range(..genes), random.random_range(..genes));
        let (upper, lower) = if design.acyclic { (a.min(b), a.max(b)) } else { (a, b) };
        relations += order.relate(ranked[upper], ranked[lower]);
    }
    Ok(order)
}

fn numbered(prefix: &str, count: usize) -> impl Iterator<Item = String> {
    let width = count.to_string().len();
    (1..=count).map(move |number| format!("{prefix}{number:0width$}"))
}

impl Design {
    fn check(&self, effects: usize) -> Result<(), Error> {
        let is_made = !matches!(self.data, Data::LogOdds | Data::PValues);
        BadOption::unless(is_made, "data", self.data, "binary, z-scores or log-fold-changes")?;
        for (name, count) in [("genes", self.genes), ("effects", effects), ("replicates", self.replicates)] {
            BadOption::unless(count > 0, name, count, "at least 1")?;
        }
        for (name, share) in [("alpha", self.alpha), ("beta", self.beta), ("density", self.density)] {
            BadOption::unless((0.0..=1.0).contains(&share), name, share, "from 0 to 1")?;
        }
        BadSize::unless_within("perturbations", self.genes, MAX_PERTURBATIONS)?;
        let values = effects.saturating_mul(self.genes).saturating_mul(self.replicates);
        Ok(BadSize::unless_within("values", values, MAX_CELLS)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_noise_each_row_is_a_column_of_the_closed_graph() {
        let design = Design { genes: 12, replicates: 1, alpha: 0.0, beta: 0.0, acyclic: true, ..Design::default() };
        let Simulation { effects, truth, .. } = simulate(&design, &Runtime::default()).unwrap();
        assert_eq!((effects.rows().len(), truth.hierarchy().groups.len()), (24, 12));
        assert!(truth.edge_count() >= 33 && truth.closure() == truth);
        for (_, row) in effects.rows() {
            assert!((0..12).any(|home| (0..12).all(|gene| (row[gene] == 1.0) == truth.contains(gene, home))));
        }
    }
}
