//! Maximising the full score over quasi-orders.
//!
//! The one move takes a gene out and puts it back where it fits best. A chain builds a graph from the bottom up with
//! that move, repeats it until nothing improves, and then keeps shaking out a few neighbouring genes at a time.

mod order;
mod placement;
mod slot;

use itertools::Itertools;
use perturbine_runtime::{Job, Random};
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use self::order::Order;
use self::slot::Slot;
use super::exhaustive;
use crate::Error;
use crate::graph::Graph;
use crate::likelihood::{Lanes, Prior, Ratios};

/// The most genes that one shake takes out.
const SHAKE_SIZE: usize = 7;
/// A chain's moves, times the cells of the data, at the default effort. It is a few seconds' work.
const WORK: f64 = 1.5e9;

/// How hard to search. Nothing here depends on the number of threads or on the clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effort {
    chains: usize,
    scale: f64,
}

impl Effort {
    pub(crate) fn full(scale: f64) -> Self {
        Self { chains: 4, scale }
    }

    /// For fits that are repeated many times.
    pub(crate) fn light(scale: f64) -> Self {
        Self { chains: 1, scale: scale / 8.0 }
    }

    /// The most moves of a chain: never fewer than one for each gene.
    fn moves(self, ratios: &Ratios) -> usize {
        ((self.scale * WORK / (ratios.genes() * (ratios.effects() + 200)) as f64) as usize).max(ratios.genes())
    }

    /// Fruitless shakes in a row after which a chain stops. Tiny problems can afford more.
    fn patience(self, ratios: &Ratios) -> usize {
        (self.scale * (8 + ratios.genes()).max(100_000 / (ratios.genes() * (ratios.effects() + 200))) as f64).ceil()
            as usize
    }
}

/// The best graph found. One chain begins from `start`, if there is one.
pub(crate) fn infer(
    job: Job,
    ratios: &Ratios,
    prior: &Prior,
    effort: Effort,
    start: Option<&Graph>,
) -> Result<Graph, Error> {
    if exhaustive::is_quick(ratios, effort.scale) {
        return Ok(exhaustive::infer(job, ratios, prior)?.0);
    }
    climb(job, ratios, prior, effort, start)
}

fn climb(job: Job, ratios: &Ratios, prior: &Prior, effort: Effort, start: Option<&Graph>) -> Result<Graph, Error> {
    let moves = effort.moves(ratios);
    // Where a chain can afford few passes over the genes, a fresh one would not catch up with the start.
    let is_large = moves < 10 * ratios.genes();
    let chains = if is_large { effort.chains.min(if start.is_some() { 1 } else { 2 }) } else { effort.chains };
    job.begin("searching", chains);
    let run = |index: usize| {
        let mut chain = Chain::new(job.task(index), ratios, prior, moves);
        match start.filter(|_| index == 0) {
            Some(graph) => chain.adopt(graph),
            None => chain.build()?,
        }
        chain.polish()?;
        if chain.wander(effort.patience(ratios))? {
            chain.polish()?;
        }
        job.advance()?;
        Ok(chain.order.to_graph())
    };
    let found: Vec<Graph> = (0..chains).into_par_iter().with_max_len(1).map(run).collect::<Result<_, Error>>()?;
    // The required relations alone break no rule, so the winner never does.
    let scored =
        found.into_iter().chain([prior.required().clone()]).map(|graph| (ratios.fit(&graph) + prior.of(&graph), graph));
    Ok(scored
        .reduce(|best, next| if next.0 > best.0 + prior.rounding { next } else { best })
        .expect("there are graphs")
        .1)
}

struct Chain<'a> {
    job: Job<'a>,
    random: Random,
    ratios: &'a Ratios,
    prior: &'a Prior,
    /// The genes that may have relations.
    movable: Vec<usize>,
    order: Order<'a>,
    score: f64,
    slot: Slot<'a>,
    moves_left: usize,
}

impl<'a> Chain<'a> {
    fn new(job: Job<'a>, ratios: &'a Ratios, prior: &'a Prior, moves_left: usize) -> Self {
        let movable = (0..ratios.genes()).filter(|&gene| !prior.isolates(gene)).collect();
        let order = Order::new(ratios, &Graph::from_fn(ratios.genes(), |_, _| false));
        Self {
            job,
            random: job.random(),
            ratios,
            prior,
            movable,
            order,
            score: 0.0,
            slot: Slot::new(ratios, prior),
            moves_left,
        }
    }

    fn adopt(&mut self, graph: &Graph) {
        self.order = Order::new(self.ratios, graph);
    }

    /// Inserts the genes in rough order of their number of effects. Upstream genes have more, so at each step the
    /// genes that are in explain their own effects fully, and the newcomer mostly has to choose its descendants.
    fn build(&mut self) -> Result<(), Error> {
        let mut genes = self.movable.clone();
        genes.sort_by_cached_key(|&gene| {
            let evidence = self.ratios.column(gene).iter().fold(Lanes::ZERO, |sum, &r| sum + r.max(Lanes::ZERO)).sum();
            (evidence * self.random.random_range(0.97..1.03)).to_bits()
        });
        self.rebuild(&genes)
    }

    /// Takes the genes out, and inserts them one by one.
    fn rebuild(&mut self, genes: &[usize]) -> Result<(), Error> {
        genes.iter().for_each(|&gene| _ = self.order.detach(&[gene]));
        for &gene in genes {
            self.job.check()?;
            let placement = self.slot.best(&self.order, &[gene], None);
            self.order.attach(&[gene], &placement);
        }
        Ok(())
    }

    /// Moves each gene, and each group as a whole, until none finds a better place.
    fn polish(&mut self) -> Result<(), Error> {
        self.adopt(&self.order.to_graph());
        self.score = self.order.score(self.prior);
        let mut genes = self.movable.clone();
        genes.shuffle(&mut self.random);
        self.settle(&genes, None)
    }

    /// Moves `genes` in turn until none moves, or the graph is back at one that is known to be `settled`.
    fn settle(&mut self, genes: &[usize], settled: Option<&Order>) -> Result<(), Error> {
        let mut unmoved = 0;
        for &gene in genes.iter().cycle() {
            if unmoved == genes.len() || self.moves_left == 0 {
                break;
            }
            self.job.check()?;
            self.moves_left -= 1;
            let group = self.order.group(gene).collect_vec();
            let moved = self.improve(&[gene]) || (group.len() > 1 && group[0] == gene && self.improve(&group));
            unmoved = if moved { 0 } else { unmoved + 1 };
            if moved && settled.is_some_and(|settled| !genes.iter().any(|&gene| self.order.differs(settled, gene))) {
                break;
            }
        }
        Ok(())
    }

    /// Moves a gene or a group if that raises the exact score.
    fn improve(&mut self, block: &[usize]) -> bool {
        let old = self.order.detach(block);
        let new = self.slot.best(&self.order, block, Some(&old));
        self.order.attach(block, &new);
        if new == old {
            return false;
        }
        let score = self.order.score(self.prior);
        let is_better = score > self.score + self.prior.rounding;
        if is_better {
            self.score = score;
        } else {
            self.order.detach(block);
            self.order.attach(block, &old);
        }
        is_better
    }

    /// Shakes until `patience` shakes in a row gain nothing. Returns whether any did.
    fn wander(&mut self, patience: usize) -> Result<bool, Error> {
        let (start, mut waited) = (self.score, 0);
        while waited < patience && self.moves_left > 0 && self.movable.len() > 1 {
            waited = if self.shake()? { 0 } else { waited + 1 };
        }
        Ok(self.score > start)
    }

    /// Rebuilds a few genes that lie close together, and lets all whose relations changed settle. Keeps the result, and
    /// returns true, if it is better.
    fn shake(&mut self) -> Result<bool, Error> {
        let (before, score) = (self.order.clone(), self.score);
        let centre = self.movable[self.random.random_range(..self.movable.len())];
        let mut genes = self.movable.clone();
        genes.sort_by_cached_key(|&gene| {
            (before.distance(centre, gene) as f64 * self.random.random_range(0.2..1.0)).to_bits()
        });
        genes.truncate(self.random.random_range(2..=SHAKE_SIZE));
        genes.shuffle(&mut self.random);
        self.rebuild(&genes)?;
        self.moves_left = self.moves_left.saturating_sub(genes.len());

        let mut touched = self.movable.iter().copied().filter(|&gene| self.order.differs(&before, gene)).collect_vec();
        if !touched.is_empty() {
            touched.shuffle(&mut self.random);
            self.score = self.order.score(self.prior);
            self.settle(&touched, Some(&before))?;
        }
        let is_better = self.score > score + self.prior.rounding;
        if !is_better {
            (self.order, self.score) = (before, score);
        }
        Ok(is_better)
    }
}

#[cfg(test)]
mod tests {
    use perturbine_runtime::Runtime;

    use super::*;

    /// Pure noise has the most local optima. `infer` must be exact on so few genes, and the local search nearly so.
    #[test]
    fn equals_exhaustive_on_small_random_data() {
        let trial = |job: Job, case: usize| {
            let (mut random, genes, scale) = (job.random(), 2 + case % 5, [1.0, 3.0, 100.0][case % 3]);
            let ratios = Ratios::from_fn(1 + case % 31, genes, case.is_multiple_of(2), |_, _| {
                scale * random.random_range(-3.0..3.0)
            });
            let prior = Prior::flat(&ratios, genes);
            let best = exhaustive::infer(job, &ratios, &prior)?.0;
            assert_eq!(infer(job, &ratios, &prior, Effort::full(1.0), None)?, best);
            let climbed = climb(job, &ratios, &prior, Effort::full(1.0), None)?;
            assert_eq!(climbed.closure(), climbed);
            Ok::<_, Error>(usize::from(ratios.fit(&climbed) < ratios.fit(&best) - 1e-8))
        };
        let misses: usize = Runtime::default()
            .run(|job| (0..100).map(|case| trial(job.task(case), case)).sum::<Result<_, _>>())
            .unwrap();
        assert!(misses <= 4, "the local search missed {misses} of 100 optima");
    }
}
