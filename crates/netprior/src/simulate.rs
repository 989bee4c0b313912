//! Screens with a known truth (Schmich et al. 2019, section 2.2).

use derive_setters::Setters;
use itertools::Itertools;
use perturbine_runtime::{BadOption, BadSize, Launch, Random, Runtime};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use crate::{Error, Inputs, Labels, MAX_EDGES, MAX_GENES, MAX_NETWORKS, Network, Phenotypes};

/// The share of an informative network's edges that stay within a class.
const WITHIN_CLASS: f64 = 0.8;

/// What to simulate. Half of the genes are hits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[setters(prefix = "with_", strip_option)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Design {
    /// The number of genes.
    pub genes: usize,
    /// Scale-free networks with 80% of their edges within a class.
    pub informative: usize,
    /// Random networks with as many edges.
    pub noisy: usize,
    /// Edges that each gene brings to each network.
    pub links: usize,
    /// The difference between the classes' mean phenotypes, in standard deviations.
    pub effect_size: f64,
    /// The share of each class that is labelled.
    pub labelled: f64,
}

impl Default for Design {
    fn default() -> Self {
        Self { genes: 1000, informative: 2, noisy: 1, links: 1, effect_size: 1.0, labelled: 0.1 }
    }
}

/// A simulated screen.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Simulation {
    /// What an analyst would have.
    pub inputs: Inputs,
    /// Every gene's class.
    pub truth: Labels,
    /// What was simulated.
    pub design: Design,
}

/// Simulates a screen.
///
/// # Errors
/// If a setting is out of range.
pub fn simulate(design: &Design, runtime: &Runtime) -> Result<Simulation, Error> {
    design.check()?;
    runtime.run(|job| {
        let mut random = job.random();
        let width = design.genes.to_string().len();
        let genes = (1..=design.genes).map(|number| format!("G{number:0width$}")).collect_vec();
        let mut hit = (0..design.genes).map(|gene| gene < design.genes / 2).collect_vec();
        hit.shuffle(&mut random);
        let classes = [false, true].map(|class| hit.iter().positions(|&hit| hit == class).collect_vec());

        let mut networks = Vec::new();
        for number in 1..=design.informative {
            job.check()?;
            let edges = scale_free(&hit, &classes, design.links, &mut random);
            networks.push(Network::from_indices(format!("informative{number}"), &genes, edges)?);
        }
        for number in 1..=design.noisy {
            job.check()?;
            let edges = (0..design.genes * design.links)
                .map(|end| (end / design.links, random.random_range(..design.genes), 1.0));
            networks.push(Network::from_indices(format!("noise{number}"), &genes, edges)?);
        }

        let mut phenotypes = Phenotypes::new(["phenotype"])?;
        for (gene, &hit) in genes.iter().zip(&hit) {
            let noise: f64 = random.sample(StandardNormal);
            phenotypes.insert(gene, &[design.effect_size * (f64::from(hit) - 0.5) + noise])?;
        }
        let mut pick = |class: &Vec<usize>| {
            let count = (design.labelled * class.len() as f64).round().max(1.0);
            class.sample(&mut random, count as usize).copied().collect_vec()
        };
        let labels = Labels::new(classes.iter().flat_map(&mut pick).sorted().map(|gene| (&genes[gene], hit[gene])))?;
        let truth = Labels::new(genes.iter().zip(hit))?;
        Ok(Simulation { inputs: Inputs::new(networks, labels, phenotypes), truth, design: design.clone() })
    })
}

/// Preferential attachment: each gene in turn links to others, picked within a class in proportion to their degree.
fn scale_free(hit: &[bool], classes: &[Vec<usize>; 2], links: usize, random: &mut Random) -> Vec<(usize, usize, f64)> {
    let mut order = (0..hit.len()).collect_vec();
    order.shuffle(random);
    let (mut ends, mut edges) = ([Vec::new(), Vec::new()], Vec::new());
    for gene in order {
        let first = edges.len();
        for _ in 0..links {
            let class = usize::from(hit[gene] == random.random_bool(WITHIN_CLASS));
            let pool = if ends[class].is_empty() { &classes[class] } else { &ends[class] };
            edges.push((gene, *pool.choose(random).expect("each class has genes"), 1.0));
        }
        for end in edges[first..].iter().flat_map(|&(a, b, _)| [a, b]) {
            ends[usize::from(hit[end])].push(end);
        }
    }
    edges
}

impl Design {
    fn check(&self) -> Result<(), Error> {
        BadOption::unless((4..=MAX_GENES).contains(&self.genes), "genes", self.genes, "from 4 to a million")?;
        BadOption::unless(self.links > 0, "links", self.links, "at least 1")?;
        BadOption::unless(self.effect_size.is_finite(), "effect_size", self.effect_size, "finite")?;
        BadOption::unless(
            self.labelled > 0.0 && self.labelled <= 1.0,
            "labelled",
            self.labelled,
            "above 0 and at most 1",
        )?;
        let networks = self.informative.saturating_add(self.noisy);
        BadSize::unless_within("networks", networks, MAX_NETWORKS)?;
        BadSize::unless_within("edges", self.links.saturating_mul(self.genes * networks), MAX_EDGES)?;
        if networks == 0 { Err(Error::NoNetwork) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn the_screen_follows_its_design() {
        let design = Design { genes: 4000, informative: 1, ..Design::default() };
        let Simulation { inputs, truth, .. } = simulate(&design, &Runtime::default()).unwrap();
        let hit: HashMap<_, _> = truth.iter().collect();
        let within =
            |n: &Network| n.edges().filter(|(a, b, _)| hit[a] == hit[b]).count() as f64 / n.edges().len() as f64;
        let gap: f64 = inputs.phenotypes.iter().map(|(gene, x)| if hit[gene] { x[0] } else { -x[0] }).sum();
        // Each tolerance is about four standard errors.
        assert!((within(&inputs.networks[0]) - 0.8).abs() < 0.03);
        assert!((within(&inputs.networks[1]) - 0.5).abs() < 0.03);
        assert!((gap / 2000.0 - 1.0).abs() < 0.13);
        assert_eq!(inputs.labels.iter().map(|label| label.1).counts(), HashMap::from([(true, 200), (false, 200)]));
    }
}
