//! The signed model's settings. They were chosen on simulations and on Perturb-seq and yeast data together.

pub(super) struct Tuning {
    /// A response with at least this share in another's is all in it. The rest is put down to off-target effects.
    pub(super) whole: f64,
    /// The spread of an effect's size about proportionality, as a share of that size.
    pub(super) scatter: f64,
    /// A weak column's rate of effects is uncertain, and too high a one would make its noise look like a response that
    /// its twin lacks. So the fitted rate is multiplied by this.
    pub(super) caution: f64,
    /// A response is general if it is spread over at least this many perturbations.
    pub(super) general_breadth: f32,
    /// A row belongs to the general response if the cosine between them is above this.
    pub(super) general_cosine: f32,
    /// Twins' effects have a squared correlation well above this, even with scatter and off-target effects.
    pub(super) twin_agreement: f64,
    /// How many pairs the expected mix of states counts for, beside the data's own.
    pub(super) prior_pairs: f64,
    /// How far a third perturbation may seem to find a missed part, as a share of the response, before that counts.
    pub(super) witness_tolerance: f32,
    /// A relation that follows from others has at most this prior,
    pub(super) implied: f64,
    /// and is too faint to be seen with this probability, since slopes multiply along a path.
    pub(super) faint: f64,
    /// Effects must beat a plain normal column by this many nats to be a response on their own.
    pub(super) clear_response: f64,
    /// Failing that, the chance of being unrelated to some other perturbation must be below this.
    pub(super) faint_response: f64,
    /// The most times that twins are pooled.
    pub(super) rounds: usize,
}

pub(super) const TUNING: Tuning = Tuning {
    whole: 0.8,
    scatter: 0.3,
    caution: 0.7,
    general_breadth: 6.0,
    general_cosine: 0.6,
    twin_agreement: 0.45,
    prior_pairs: 30.0,
    witness_tolerance: 0.02,
    implied: 0.97,
    faint: 0.3,
    clear_response: 8.0,
    faint_response: 0.05,
    rounds: 8,
};
