//! What share of one response's effects another shows.
//!
//! B has an effect of size m in a row, with some chance. A shows it with probability ρ, and has an effect of its own
//! there with probability β. With g the correlation of the two cores and τ the scatter,
//!
//! ```text
//! A = g · (B's core) + c · m · (1 + τ ε) · [shown] + (a heavy-tailed effect) · [own] + noise
//! ```
//!
//! The likelihood is summed over a grid of the slope c, ρ and β. A weak A lowers c and leaves ρ, which is why strength
//! decides nothing. The general rows may have a c and a ρ of their own.

use std::array::from_fn;
use std::sync::LazyLock;

use fixedbitset::FixedBitSet;
use itertools::{Itertools, iproduct};
use perturbine_runtime::vectorised;

use super::response::{Effect, Response};
use super::tuning::TUNING;
use crate::lanes::{Lanes, WIDTH};

/// ρ, and the prior mass about each.
const SHARES: [f64; 9] = [0.0, 0.08, 0.25, 0.45, 0.62, 0.74, 0.83, 0.91, 0.98];
const MASSES: [f64; SHARES.len()] = [0.3, 0.16, 0.19, 0.19, 0.14, 0.105, 0.085, 0.075, 0.055];
/// The odds of β over those of A's effects anywhere, and the prior of each. Some rows respond to many things.
const CROWDINGS: [(f64, f64); 3] = [(1.0, 0.75), (5.0, 0.2), (30.0, 0.05)];
/// The slopes are positive and then negative. Each is this much smaller than the last.
const SLOPES: usize = 32;
const SLOPE_STEP: f64 = 1.28;
const VECTORS: usize = SLOPES / WIDTH;
/// The largest few effects rule out most relations, by more than this many nats. Those that are left get the largest
/// few hundred, which say all that the whole list would.
const FIRST_LOOK: usize = 64;
const RULED_OUT: f64 = 3.0;
const MOST_EFFECTS: usize = 320;

/// A share is minor, major or whole.
pub(super) const EXTENTS: usize = 3;
pub(super) const WHOLE: usize = 2;
const MAJOR: f64 = 0.4;

/// By ρ and then c.
type Grid = [[f64; SLOPES]; SHARES.len()];

/// All that two responses alone say of one another.
#[derive(Clone, Copy)]
pub(super) struct Shares {
    /// Of the first in the second, and of the second in the first.
    pub(super) each: [Share; 2],
    /// The squared correlation of their effects, with its standard error.
    pub(super) agreement: (f64, f64),
}

/// What one side of a comparison works from.
struct Sides<'a> {
    lower: &'a Response,
    upper: &'a Response,
    general: &'a FixedBitSet,
    /// g, and the squared correlation of the whole columns.
    correlation: f64,
    squared_cosine: f64,
    /// This many of the lower one's effects say as much as one independent one.
    redundancy: f64,
}

impl Shares {
    pub(super) fn of([first, second]: [&Response; 2], general: &FixedBitSet, redundancies: [f64; 2]) -> Self {
        let correlation = f64::from(first.core_correlation(second)).clamp(-0.95, 0.95);
        let (squared_cosine, (agreement, error)) = (first.squared_cosine(second), first.agreement(second));
        let share = |(lower, upper, redundancy): (&Response, _, _)| {
            let sides = Sides { lower, upper, general, correlation, squared_cosine, redundancy };
            let on = |most: usize| Share::on(&lower.effects[..lower.effects.len().min(most)], &sides);
            let glance = on(FIRST_LOOK);
            if lower.effects.len() > FIRST_LOOK && glance.may_be_whole() { on(MOST_EFFECTS) } else { glance }
        };
        let each = [(first, second, redundancies[0]), (second, first, redundancies[1])].map(share);
        Self { each, agreement: (agreement.max(squared_cosine), error) }
    }
}

/// The evidence on how much of one response is in another.
#[derive(Clone, Copy, Debug)]
pub(super) struct Share {
    /// The log Bayes factors, against nothing in common, of a minor part being shown, a major part and the whole.
    pub(super) evidence: [f64; EXTENTS],
    /// The posterior mean of the share.
    pub(super) mean: f64,
    /// The log odds that the slope is positive.
    pub(super) sign: f64,
}

impl Share {
    /// For a pair that overlaps too little to be looked at. It is about what such pairs get when they are.
    pub(super) const SLIGHT: Self = Self { evidence: [-0.7, -1.5, -2.0], mean: 0.0, sign: 0.0 };

    fn on(effects: &[Effect], sides: &Sides) -> Self {
        let &Sides { lower, upper, general, correlation, squared_cosine, redundancy } = sides;
        let even = (upper.energy() / lower.energy()).sqrt();
        let slopes = relative_slopes().map(|slope| slope * even);
        let measured = effects.iter().filter(|effect| upper.variances[effect.row].is_finite());
        let (common, specific): (Vec<Effect>, Vec<Effect>) = measured.partition(|effect| general[effect.row]);
        let [common_energy, specific_energy] =
            [&common, &specific].map(|it| it.iter().map(Effect::energy).sum::<f64>());
        let weight = common_energy / (common_energy + specific_energy + 1e-9);
        let blocks = [common, specific].map(|effects| likelihoods(&effects, [lower, upper], correlation, &slopes));

        let prior = &*SLOPE_PRIOR;
        let over_slopes =
            |grid: &Grid, share: usize| (0..SLOPES).map(|c| prior[share][c] * grid[share][c]).sum::<f64>();
        let apart =
            blocks.each_ref().map(|(grid, _)| from_fn::<_, { SHARES.len() }, _>(|share| over_slopes(grid, share)));
        let together: Grid = from_fn(|share| from_fn(|c| blocks[0].0[share][c] * blocks[1].0[share][c]));

        // Each is a share, its prior and its likelihood. The two kinds of rows are as likely to differ as not.
        let (all, total) = (0..SHARES.len(), MASSES.iter().sum::<f64>());
        let alike =
            all.clone().skip(1).map(|k| (SHARES[k], MASSES[k] / (total - MASSES[0]), over_slopes(&together, k)));
        let unlike = iproduct!(all.clone(), all).skip(1).map(|(j, k)| {
            let mass = MASSES[j] * MASSES[k] / (total * total - MASSES[0] * MASSES[0]);
            (weight * SHARES[j] + (1.0 - weight) * SHARES[k], mass, apart[0][j] * apart[1][k])
        });
        let cases = alike.chain(unlike.filter(|_| weight > 0.0)).collect_vec();

        // No share is below the squared correlation. That is all that a response with no sparse effects can tell.
        let least = squared_cosine - 0.05;
        let (mut extents, mut mean) = ([[0.0; 2]; EXTENTS], [0.0, f64::MIN_POSITIVE]);
        for (share, mass, likelihood) in cases {
            let (is_whole, likelihood) =
                (step(share - TUNING.whole, 0.02), likelihood.powf(1.0 / redundancy) * step(share - least, 0.03));
            let is_major = step(share - MAJOR, 0.02);
            for (sums, weight) in extents.iter_mut().zip([1.0 - is_major, is_major - is_whole, is_whole]) {
                *sums = [sums[0] + weight * mass * likelihood, sums[1] + weight * mass];
            }
            mean = [mean[0] + mass * likelihood * share, mean[1] + mass * likelihood];
        }
        let log_scale = (blocks[0].1 + blocks[1].1) / redundancy + dense_evidence(correlation, lower.values.len());
        let evidence = extents.map(|[sum, mass]| (sum / mass).max(1e-250).ln() + log_scale);
        let [common_sign, specific_sign] = blocks.each_ref().map(|(grid, _)| sign(grid, prior));
        let sign = specific_sign + (common_sign + 10.0 * correlation * correlation.abs()).clamp(-2.5, 2.5);
        Self { evidence, mean: mean[0] / mean[1], sign }
    }

    fn may_be_whole(&self) -> bool {
        self.evidence[WHOLE] > self.evidence.into_iter().fold(0.0, f64::max) - RULED_OUT
    }

    /// With `doubt` nats against all of it being shown, unless that is out of the question anyway.
    pub(super) fn doubted(mut self, doubt: impl FnOnce() -> f64) -> Self {
        if self.may_be_whole() {
            self.evidence[WHOLE] -= doubt();
        }
        self
    }
}

/// From 0 to 1 as `x` passes 0, over a few `width`s.
pub(super) fn step(x: f64, width: f64) -> f64 {
    1.0 / (1.0 + (-x / width).exp())
}

/// The log Bayes factor that two cores share a response. Unrelated ones correlate a little too.
fn dense_evidence(correlation: f64, rows: usize) -> f64 {
    let (null, wide) = (0.12f64.powi(2) + 1.0 / rows as f64, 0.3);
    let ratio = (null / wide).sqrt() * (correlation * correlation / 2.0 * (1.0 / null - 1.0 / wide)).exp();
    (0.9 + 0.1 * ratio).ln()
}

/// In units of the slope at which B would account for all of A.
fn relative_slopes() -> [f64; SLOPES] {
    from_fn(|at| [3.0, -3.0][2 * at / SLOPES] / SLOPE_STEP.powi((at % (SLOPES / 2)) as i32))
}

/// By ρ, a prior on the slopes. It leans to the larger, and falls off where the shared part would be more than A has.
static SLOPE_PRIOR: LazyLock<Grid> = LazyLock::new(|| {
    SHARES.map(|share| {
        let weights = relative_slopes().map(|slope| slope.abs().sqrt() / (1.0 + (slope * slope * share / 1.2).powi(4)));
        weights.map(|weight| weight / weights.iter().sum::<f64>())
    })
});

fn sign(grid: &Grid, prior: &Grid) -> f64 {
    let half = |first: usize| {
        iproduct!(0..SHARES.len(), first..first + SLOPES / 2).map(|(k, c)| MASSES[k] * prior[k][c] * grid[k][c])
    };
    half(0).sum::<f64>().ln() - half(SLOPES / 2).sum::<f64>().ln()
}

/// The likelihood of A's values in the rows of B's `effects`, summed over β, and the log of the factor that makes it a
/// ratio to that of ρ = 0.
fn likelihoods(effects: &[Effect], [lower, upper]: [&Response; 2], g: f64, slopes: &[f64; SLOPES]) -> (Grid, f64) {
    let (rate, own) = (upper.rate(), Lanes::splat(0.7 * upper.typical_size().powi(2)));
    let crowdings = CROWDINGS.map(|(odds, _)| Lanes::splat(rate * odds / (rate * odds + 1.0 - rate)));
    let slopes: [Lanes; VECTORS] = from_fn(|vector| Lanes(from_fn(|lane| slopes[vector * WIDTH + lane])));
    let mut products = [[[Lanes::ONE; VECTORS]; SHARES.len()]; CROWDINGS.len()];
    // Rescaling floors the products, so those of ρ = 0 are kept apart.
    let (mut log_scale, mut log_nulls) = (0.0, [0.0; CROWDINGS.len()]);
    vectorised(
        #[inline(always)]
        || {
            for effects in effects.chunks(WIDTH) {
                let rows = Rows::new(effects, [lower, upper], g);
                let none = mix(
                    densities(rows.offset - rows.lean * rows.size, rows.noise, own, rows.bound),
                    Lanes::splat(rate),
                );
                let unshown = densities(rows.offset, rows.noise + rows.lean * rows.lean * rows.spread, own, rows.bound);
                let (none, chance) = ((Lanes::ONE - rows.chance) * none, rows.chance);
                let scale = (none + chance * mix(unshown, Lanes::splat(rate))).recip();
                let unshown = crowdings.map(|crowding| (none + chance * mix(unshown, crowding)) * scale);
                for (log, unshown) in log_nulls.iter_mut().zip(unshown) {
                    *log += unshown.0[..effects.len()].iter().product::<f64>().ln();
                }
                for row in 0..effects.len() {
                    let at = |lanes: Lanes| Lanes::splat(lanes.0[row]);
                    let (none, chance) = (at(none * scale), at(chance * scale));
                    for (vector, &slope) in slopes.iter().enumerate() {
                        let (change, gap) = (slope * at(rows.size), slope - at(rows.lean));
                        let scatter =
                            Lanes::splat(TUNING.scatter.powi(2)) * (change * change + slope * slope * at(rows.spread));
                        let shown = densities(
                            at(rows.offset) - change,
                            at(rows.noise) + gap * gap * at(rows.spread) + scatter,
                            own,
                            rows.bound.map(at),
                        );
                        for (kind, products) in products.iter_mut().enumerate() {
                            let shown = (none + chance * mix(shown, crowdings[kind])).min(Lanes::splat(1e20));
                            let (unshown, gain) = (at(unshown[kind]), shown - at(unshown[kind]));
                            for (products, share) in products.iter_mut().zip(SHARES) {
                                products[vector] = products[vector] * (unshown + Lanes::splat(share) * gain);
                            }
                        }
                    }
                }
                let all = products.as_flattened_mut().as_flattened_mut();
                let peak = all
                    .iter()
                    .fold(Lanes::TINY, |peak, &product| peak.max(product))
                    .whole()
                    .0
                    .into_iter()
                    .fold(0.0, f64::max);
                all.iter_mut()
                    .for_each(|product| *product = (*product * Lanes::splat(1.0 / peak)).max(Lanes::splat(1e-100)));
                log_scale += peak.ln();
            }
        },
    );
    let over_crowdings =
        |term: &dyn Fn(usize) -> f64| (0..CROWDINGS.len()).map(|kind| CROWDINGS[kind].1 * term(kind)).sum::<f64>();
    let grid = from_fn(|share| from_fn(|c| over_crowdings(&|kind| products[kind][share][c / WIDTH].0[c % WIDTH])));
    let peak = log_nulls.into_iter().fold(f64::NEG_INFINITY, f64::max);
    (grid, log_scale - peak - over_crowdings(&|kind| (log_nulls[kind] - peak).exp()).ln())
}

/// Eight of B's effects, with what A has in their rows.
struct Rows {
    chance: Lanes,
    size: Lanes,
    spread: Lanes,
    /// The slope of A's core on B's, and what it leaves of A's noise.
    lean: Lanes,
    noise: Lanes,
    /// A's value less what B's core accounts for, if the effect is real.
    offset: Lanes,
    /// If any of A's values were left out as too small, the sizes that they were below, and 0 for the others.
    bound: Option<Lanes>,
}

impl Rows {
    /// A short list is padded with its last effect.
    #[inline(always)]
    fn new(effects: &[Effect], [lower, upper]: [&Response; 2], g: f64) -> Self {
        let of =
            |value: &dyn Fn(&Effect) -> f32| Lanes(from_fn(|lane| value(&effects[lane.min(effects.len() - 1)]).into()));
        let (size, noise) = (of(&|it| it.size), of(&|it| upper.variances[it.row] - upper.bound(it.row).powi(2) / 2.0));
        let bound = Some(of(&|it| upper.bound(it.row))).filter(|&bound| bound != Lanes::ZERO);
        let lean = Lanes::splat(g) * (noise * of(&|it| lower.variances[it.row]).recip()).sqrt();
        let offset = of(&|it| upper.values[it.row]) - lean * (of(&|it| lower.values[it.row]) - size);
        Self {
            chance: of(&|it| it.chance),
            size,
            spread: of(&|it| it.variance),
            lean,
            noise: Lanes::splat(1.0 - g * g) * noise,
            offset,
            bound,
        }
    }
}

/// √(2π) times the density of a `residual`: if it is normal with this `variance`, and if it also holds an effect of A's
/// own, which is Student's t with three degrees of freedom and the squared scale `own`. Within a `bound`, the
/// probability of being there takes the place of the density.
#[inline(always)]
fn densities(residual: Lanes, variance: Lanes, own: Lanes, bound: Option<Lanes>) -> [Lanes; 2] {
    let (square, narrow, wide) = (residual * residual, variance.recip(), (variance + own).recip());
    let tail = (Lanes::ONE + Lanes::splat(1.0 / 3.0) * square * wide).recip();
    let exact = [
        narrow.sqrt() * (Lanes::splat(-0.5) * square * narrow).exp(),
        Lanes::splat(0.9213) * wide.sqrt() * tail * tail,
    ];
    let Some(bound) = bound else { return exact };
    // The logistic curve, which is within 0.01 of the normal's.
    let below =
        |edge: Lanes, precision: Lanes| (Lanes::ONE + (Lanes::splat(-1.7) * edge * precision.sqrt()).exp()).recip();
    let within =
        |precision| below(bound - square.sqrt(), precision) - below(Lanes::ZERO - bound - square.sqrt(), precision);
    let is_exact = Lanes(bound.0.map(|bound| f64::from(bound == 0.0)));
    [is_exact * exact[0] + within(narrow), is_exact * exact[1] + within(wide).max(Lanes::splat(1e-9) * bound)]
}

#[inline(always)]
fn mix([plain, with_own]: [Lanes; 2], crowding: Lanes) -> Lanes {
    plain + crowding * (with_own - plain)
}
