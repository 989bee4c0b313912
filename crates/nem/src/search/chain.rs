//! Maximising the full score over quasi-orders.
//!
//! The one move takes a gene out and puts it back where it fits best. A chain builds a graph from the bottom up with
//! that move, repeats it until nothing improves, and then keeps shaking out a few neighbouring genes at a time.

use itertools::Itertools;
use perturbine_runtime::{Job, Random};
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::exhaustive;
use super::mover::best_place;
use crate::Error;
use crate::graph::{Draft, Placement, QuasiOrder};
use crate::score::{Score, Slot};

/// The most genes that one shake takes out.
const SHAKE_SIZE: usize = 7;
/// The patience of the two chains that show whether more are needed.
const SHORT_PATIENCE: usize = 16;

/// How hard to search. Nothing here depends on the number of threads or on the clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effort {
    chains: usize,
    scale: f64,
    /// The share of the scaled number of moves that may be made.
    budget: f64,
    /// Whether every gene is moved at least once, whatever that takes.
    is_thorough: bool,
    /// Whether chains go on past their first local optimum.
    shakes: bool,
}

impl Effort {
    pub(crate) fn full(scale: f64) -> Self {
        Self { chains: 4, scale, budget: 1.0, is_thorough: true, shakes: true }
    }

    /// For fits that are repeated many times.
    pub(crate) fn light(scale: f64) -> Self {
        Self { chains: 1, scale: scale / 8.0, budget: 1.0, is_thorough: true, shakes: true }
    }

    /// For a resample of a bootstrap, whose graph varies more with its data than with its search.
    pub(crate) fn resample(scale: f64) -> Self {
        Self { shakes: scale > 1.0, ..Self::light(scale) }
    }

    /// For the last of several searches, each of which starts from the one before.
    pub(crate) fn last(scale: f64) -> Self {
        Self { chains: 1, scale, budget: 0.25, is_thorough: true, shakes: true }
    }

    /// For a score whose start is so good that fresh chains would add nothing.
    pub(crate) fn single(self) -> Self {
        Self { chains: 1, ..self }
    }

    /// For a method that must stay quick.
    pub(crate) fn brief(self) -> Self {
        Self { chains: 1, scale: self.scale / 8.0, budget: 0.125, is_thorough: false, shakes: true }
    }

    /// For a search that another will follow.
    pub(crate) fn within_budget(self) -> Self {
        Self { is_thorough: false, ..self }
    }

    /// Whether one move for each gene is more work than was meant.
    pub(crate) fn is_stretched(self, score: &impl Score) -> bool {
        self.scale * score.affordable_moves() < score.genes() as f64
    }

    /// The most moves of a chain.
    fn moves(self, score: &impl Score) -> usize {
        ((self.budget * self.scale * score.affordable_moves()) as usize).max(if self.is_thorough {
            score.genes()
        } else {
            0
        })
    }

    /// Fruitless shakes in a row after which a chain stops. Tiny problems can afford more than `usual`.
    fn patience(self, score: &impl Score, usual: usize) -> usize {
        let shakes = if self.shakes { usual.max(score.affordable_moves() as usize / 15_000) } else { 0 };
        (self.scale * shakes as f64).ceil() as usize
    }
}

/// The best graph found. One chain begins from `start`, if there is one.
pub(crate) fn search(
    job: Job,
    score: &impl Score,
    effort: Effort,
    start: Option<&QuasiOrder>,
) -> Result<QuasiOrder, Error> {
    if exhaustive::is_quick(score, effort.scale) {
        return Ok(exhaustive::best(job, score)?.0);
    }
    climb(job, score, effort, start)
}

fn climb(job: Job, score: &impl Score, effort: Effort, start: Option<&QuasiOrder>) -> Result<QuasiOrder, Error> {
    let (moves, prior) = (effort.moves(score), score.prior());
    // Where a chain can afford few passes over the genes, a fresh one would not catch up with the start.
    let is_large = moves < 10 * score.genes();
    let chains = if is_large { effort.chains.min(if start.is_some() { 1 } else { 2 }) } else { effort.chains };
    let run = |job: Job, chains: usize, patience: usize| {
        let chain = |index: usize| {
            let mut chain = Chain::new(job.task(index), score, score.slot(), moves);
            match start.filter(|_| index == 0) {
                Some(graph) => chain.adopt(graph),
                None => chain.build()?,
            }
            chain.polish()?;
            if chain.wander(patience)? {
                chain.polish()?;
            }
            Ok(chain.outcome())
        };
        (0..chains).into_par_iter().with_max_len(1).map(chain).collect::<Result<Vec<_>, Error>>()
    };
    job.begin("searching", 0);
    // Where two short chains end at one graph, the data are so clear that longer ones find no better.
    let [short, long] = [SHORT_PATIENCE, 8 + score.genes()].map(|usual| effort.patience(score, usual));
    let mut found = if chains > 1 { run(job.task(chains), 2, short.min(long))? } else { Vec::new() };
    match &found[..] {
        [a, b] if a.1 == b.1 => {}
        [a, b] if is_large => {
            let (better, worse) = if a.0 >= b.0 { (&a.1, &b.1) } else { (&b.1, &a.1) };
            let mut chain = Chain::new(job.task(chains), score, score.slot(), moves);
            chain.adopt(better);
            chain.reconsider(worse)?;
            found.push(chain.outcome());
        }
        _ => found.extend(run(job, chains, long)?),
    }
    // The required relations alone break no rule, so the winner never does.
    let scored = found.into_iter().chain([(score.of(prior.required()), prior.required().clone())]);
    Ok(scored
        .reduce(|best, next| if next.0 > best.0 + prior.rounding { next } else { best })
        .expect("there are graphs")
        .1)
}

struct Chain<'a, S: Score, T> {
    job: Job<'a>,
    random: Random,
    score: &'a S,
    slot: T,
    /// The genes that may have relations.
    movable: Vec<usize>,
    state: State<S::Memory>,
    moves_left: usize,
}

/// Where a chain is.
#[derive(Clone)]
struct State<Memory> {
    draft: Draft,
    memory: Memory,
    /// As of the last time that every gene was in.
    value: f64,
}

impl<Memory> State<Memory> {
    fn new(score: &impl Score<Memory = Memory>, order: &QuasiOrder) -> Self {
        let memory = score.remember(order);
        Self { draft: Draft::new(order), value: score.recall(&memory) + score.prior().of(order.rows()), memory }
    }
}

impl<'a, S: Score, T: Slot<S::Memory>> Chain<'a, S, T> {
    fn new(job: Job<'a>, score: &'a S, slot: T, moves_left: usize) -> Self {
        let movable = (0..score.genes()).filter(|&gene| !score.prior().isolates(gene)).collect();
        let state = State::new(score, &QuasiOrder::unrelated(score.genes()));
        Self { job, random: job.random(), score, slot, movable, state, moves_left }
    }

    fn adopt(&mut self, order: &QuasiOrder) {
        self.state = State::new(self.score, order);
    }

    fn value(&self) -> f64 {
        self.score.recall(&self.state.memory) + self.score.prior().of(self.state.draft.rows())
    }

    fn detach(&mut self, block: &[usize]) -> Placement {
        let placement = self.state.draft.detach(block);
        self.score.update(&mut self.state.memory, block, &placement, false);
        placement
    }

    fn attach(&mut self, block: &[usize], placement: &Placement) {
        self.state.draft.attach(block, placement);
        self.score.update(&mut self.state.memory, block, placement, true);
    }

    /// Puts `block`, which is out, where it fits best.
    fn insert(&mut self, block: &[usize], current: Option<&Placement>) -> Placement {
        let State { draft, memory, .. } = &self.state;
        let placement = best_place((&mut self.slot, self.score.prior()), (draft, memory), block, current);
        self.attach(block, &placement);
        placement
    }

    /// Inserts the genes in rough order of their number of effects. Upstream genes have more, so at each step the
    /// genes that are in explain their own effects fully, and the newcomer mostly has to choose its descendants.
    fn build(&mut self) -> Result<(), Error> {
        let mut genes = self.movable.clone();
        genes.sort_by_cached_key(|&gene| (self.score.breadth(gene) * self.random.random_range(0.97..1.03)).to_bits());
        self.rebuild(&genes)
    }

    /// Takes the genes out, and inserts them one by one.
    fn rebuild(&mut self, genes: &[usize]) -> Result<(), Error> {
        genes.iter().for_each(|&gene| _ = self.detach(&[gene]));
        for &gene in genes {
            self.job.check()?;
            self.insert(&[gene], None);
        }
        Ok(())
    }

    /// Moves each gene, and each group as a whole, until none finds a better place.
    fn polish(&mut self) -> Result<(), Error> {
        self.adopt(&self.state.draft.to_order());
        let mut genes = self.movable.clone();
        genes.shuffle(&mut self.random);
        self.settle(&genes, None)
    }

    /// Moves `genes` in turn until none moves, or the graph is back at one that is known to be `settled`.
    fn settle(&mut self, genes: &[usize], settled: Option<&Draft>) -> Result<(), Error> {
        let mut unmoved = 0;
        for &gene in genes.iter().cycle() {
            if unmoved == genes.len() || self.moves_left == 0 {
                break;
            }
            self.job.check()?;
            self.moves_left -= 1;
            let group = self.state.draft.group(gene).collect_vec();
            let moved = self.improve(&[gene]) || (group.len() > 1 && group[0] == gene && self.improve(&group));
            unmoved = if moved { 0 } else { unmoved + 1 };
            if moved
                && settled.is_some_and(|settled| !genes.iter().any(|&gene| self.state.draft.differs(settled, gene)))
            {
                break;
            }
        }
        Ok(())
    }

    /// Moves a gene or a group if that raises the exact score.
    fn improve(&mut self, block: &[usize]) -> bool {
        let old = self.detach(block);
        if self.insert(block, Some(&old)) == old {
            return false;
        }
        let value = self.value();
        let is_better = value > self.state.value + self.score.prior().rounding;
        if is_better {
            self.state.value = value;
        } else {
            self.detach(block);
            self.attach(block, &old);
        }
        is_better
    }

    /// Shakes around each gene in turn, until `patience` shakes in a row gain nothing. Returns whether any did.
    fn wander(&mut self, patience: usize) -> Result<bool, Error> {
        let (start, mut waited) = (self.state.value, 0);
        let mut centres = self.movable.clone();
        centres.shuffle(&mut self.random);
        for &centre in centres.iter().cycle() {
            if waited >= patience || self.moves_left == 0 || centres.len() == 1 {
                break;
            }
            waited = if self.shake(centre)? { 0 } else { waited + 1 };
        }
        Ok(self.state.value > start)
    }

    /// Shakes around each gene whose nearest neighbours are other in `rival`, which is where a chain may be stuck.
    fn reconsider(&mut self, rival: &QuasiOrder) -> Result<(), Error> {
        let (ours, theirs) = (self.state.draft.to_order().hierarchy().reduction(), rival.hierarchy().reduction());
        let disputed = ours.edges().filter(|&(a, b)| !theirs.contains(a, b)).flat_map(|(a, b)| [a, b]).unique();
        for centre in disputed {
            while self.moves_left > 0 && self.shake(centre)? {}
        }
        Ok(())
    }

    fn outcome(&self) -> (f64, QuasiOrder) {
        let graph = self.state.draft.to_order();
        (self.score.of(&graph), graph)
    }

    /// Rebuilds a few genes that lie close together, and lets all whose relations changed settle. Keeps the result, and
    /// returns true, if it is better.
    fn shake(&mut self, centre: usize) -> Result<bool, Error> {
        let before = self.state.clone();
        let mut genes = self.movable.clone();
        genes.sort_by_cached_key(|&gene| {
            (before.draft.distance(centre, gene) as f64 * self.random.random_range(0.2..1.0)).to_bits()
        });
        genes.truncate(self.random.random_range(2..=SHAKE_SIZE));
        genes.shuffle(&mut self.random);
        self.rebuild(&genes)?;
        self.moves_left = self.moves_left.saturating_sub(genes.len());

        let mut touched =
            self.movable.iter().copied().filter(|&gene| self.state.draft.differs(&before.draft, gene)).collect_vec();
        if !touched.is_empty() {
            touched.shuffle(&mut self.random);
            self.state.value = self.value();
            self.settle(&touched, Some(&before.draft))?;
        }
        let is_better = self.state.value > before.value + self.score.prior().rounding;
        if !is_better {
            self.state = before;
        }
        Ok(is_better)
    }
}

#[cfg(test)]
mod tests {
    use perturbine_runtime::{Launch, Runtime};

    use super::*;
    use crate::graph::Graph;
    use crate::score::Knowledge;
    use crate::score::nested::{Nested, Ratios};
    use crate::search::quasi_orders::QuasiOrders;

    /// One move must put a gene at the best of all its places, as scoring each whole graph shows.
    #[test]
    fn a_move_agrees_with_brute_force() {
        let trial = |job: Job, case: usize| {
            let (mut random, link_cost) = (job.random(), [0.0, 2.0][case % 2]);
            let truth =
                Graph::from_edges(5, (0..4).map(|_| (random.random_range(..5usize), random.random_range(..5usize))))?
                    .closure();
            let ratios = Ratios::from_fn(60, 5, !case.is_multiple_of(3), |effect, gene| {
                random.random_range(-1.5..1.5) + if truth.contains(gene, effect % 5) { 2.0 } else { -2.0 }
            });
            let (score, others) =
                (Nested::new(&ratios, &Knowledge::none(5), link_cost), truth.keeping(|gene| gene > 0));
            let graphs = QuasiOrders::new(5).prefixes(5).into_iter().map(|sets| QuasiOrder::from_sets(&sets[..5]));
            let best = graphs.filter(|graph| graph.keeping(|gene| gene > 0) == others).map(|graph| score.of(&graph));

            let mut chain = Chain::new(job, &score, score.slot(), 1);
            chain.adopt(&others);
            chain.improve(&[0]);
            assert!((chain.state.value - score.of(&chain.state.draft.to_order())).abs() < 1e-9);
            assert!((chain.state.value - best.fold(f64::NEG_INFINITY, f64::max)).abs() < 1e-8, "case {case}");
            Ok::<_, Error>(())
        };
        Runtime::default().run(|job| (0..40).try_for_each(|case| trial(job.task(case), case))).unwrap();
    }

    /// Pure noise has the most local optima. On so few genes `search` would score every graph, so this calls the local
    /// search itself.
    #[test]
    fn the_local_search_nearly_always_equals_exhaustive_on_small_random_data() {
        let trial = |job: Job, case: usize| {
            let (mut random, genes, scale) = (job.random(), 2 + case % 5, [1.0, 3.0, 100.0][case % 3]);
            let ratios = Ratios::from_fn(1 + case % 31, genes, case.is_multiple_of(2), |_, _| {
                scale * random.random_range(-3.0..3.0)
            });
            let score = Nested::new(&ratios, &Knowledge::none(genes), 0.0);
            let best = exhaustive::best(job, &score)?.0;
            let climbed = climb(job, &score, Effort::full(1.0), None)?;
            assert_eq!(climbed.closure(), climbed);
            Ok::<_, Error>(usize::from(ratios.fit(&climbed) < ratios.fit(&best) - 1e-8))
        };
        let misses: usize = Runtime::default()
            .run(|job| (0..100).map(|case| trial(job.task(case), case)).sum::<Result<_, _>>())
            .unwrap();
        assert!(misses <= 4, "the local search missed {misses} of 100 optima");
    }
}
