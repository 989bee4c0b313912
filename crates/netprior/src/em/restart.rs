//! The iteration from one random start.
//!
//! With Q = Σ Wₖ Gₖ + εI and H = Y_L − X_L β, the paper repeats
//!
//! ```text
//! R_L = (Q_LL + I/σ)⁻¹ Q_LL H            R_U = −Q_UU⁻¹ Q_UL R_L
//! Wₖ  = (a + N/2 − 1) / (b + ½ RᵀGₖR)     β   = (X_LᵀX_L/σ + I/τ)⁻¹ X_Lᵀ(Y_L − R_L)/σ
//! ```
//!
//! Alternating R_L and β creeps, so each round here solves for their common fixed point at the current W.

use faer::{Mat, MatRef};
use itertools::Itertools;
use perturbine_linalg::{Convergence, Laplacian, Stopping, dense, solve_in};
use perturbine_runtime::Job;
use rand::RngExt;
use rand_distr::Gamma;

use super::field::{Field, roughness};
use crate::fit::Fit;
use crate::{Error, Options, Round};

/// Draws from the prior underflow, and a weight near zero cuts genes off from the labels.
const SMALLEST_START: f64 = 0.01;
/// A round's solves are this much more accurate than the last change in the parameters; more would be wasted.
const SOLVER_LEAD: f64 = 0.01;

pub(super) fn run(job: Job, field: &Field, x: MatRef<f64>, options: &Options) -> Result<Fit, Error> {
    let mut state = State::new(job, field, x, options);
    let (mut trace, mut converged, mut change) = (Vec::new(), false, 1.0f64);
    while !converged && trace.len() < options.max_iterations {
        // A loose solve can leave the parameters still without having found them.
        let is_tight = change <= 10.0 * options.tolerance;
        let accuracy = SOLVER_LEAD * if is_tight { options.tolerance } else { change.min(0.1) };
        let stopping = Stopping::new(accuracy, 1000 + 2 * field.genes);

        let (old_weights, old_beta) = (state.weights.clone(), state.beta.clone());
        let labelled = state.update_labelled(job, &stopping)?;
        let unlabelled = state.update_unlabelled(job, &stopping)?;
        let objective = state.update_weights();

        let weight_changes = old_weights.iter().zip(&state.weights).map(|(old, new)| relative(new - old, *new));
        change = weight_changes.fold(relative((&state.beta - old_beta).norm_max(), state.beta.norm_max()), f64::max);
        converged = is_tight && change <= options.tolerance && labelled.converged && unlabelled.converged;
        trace.push(Round { objective, change, steps: labelled.iterations + unlabelled.iterations });
    }
    let fixed = dense::product(x, state.beta.as_ref());
    let scores = state.r.iter().zip(fixed.col_as_slice(0)).map(|(r, fixed)| r + fixed).collect();
    let fixed_effects = state.beta.col_as_slice(0).to_vec();
    Ok(Fit { scores, weights: state.weights, fixed_effects, trace, converged, ..Fit::default() })
}

fn relative(difference: f64, size: f64) -> f64 {
    difference.abs() / size.max(f64::MIN_POSITIVE).max(difference.abs())
}

struct State<'a> {
    field: &'a Field<'a>,
    options: &'a Options,
    weights: Vec<f64>,
    beta: Mat<f64>,
    r: Vec<f64>,
    /// [Y_L X_L].
    known: Mat<f64>,
    /// (Q_LL + I/σ)⁻¹ [Y_L X_L], kept as the next round's warm start.
    solved: Mat<f64>,
    r_u: Mat<f64>,
    /// ‖Y_L − R_L − X_L β‖².
    misfit: f64,
    q_ll: Laplacian,
    q_uu: Laplacian,
}

impl<'a> State<'a> {
    fn new(job: Job, field: &'a Field, x: MatRef<f64>, options: &'a Options) -> Self {
        let prior = Gamma::new(options.shape, options.rate.recip()).expect("the options are checked");
        let mut random = job.random();
        let mut draw = || random.sample(prior).clamp(SMALLEST_START, SMALLEST_START.recip());
        let weights = field.networks.iter().map(|n| if n.edge_count() > 0 { draw() } else { 0.0 }).collect_vec();
        let (rows, columns) = (field.labelled.len(), 1 + x.ncols());
        Self {
            beta: Mat::zeros(x.ncols(), 1),
            r: vec![0.0; field.genes],
            known: Mat::from_fn(
                rows,
                columns,
                |i, j| if j == 0 { field.targets[i] } else { x[(field.labelled[i], j - 1)] },
            ),
            solved: Mat::zeros(rows, columns),
            r_u: Mat::zeros(field.unlabelled.len(), 1),
            misfit: 0.0,
            q_ll: field.q_ll.weighted(&weights),
            q_uu: field.q_uu.weighted(&weights),
            field,
            options,
            weights,
        }
    }

    /// Updates β and R_L together. With M = (Q_LL + I/σ)⁻¹, R_L = H − MH/σ, and putting that into the equation for β
    /// leaves (X_LᵀM X_L + σ²I/τ) β = X_LᵀM Y_L.
    fn update_labelled(&mut self, job: Job, stopping: &Stopping) -> Result<Convergence, Error> {
        let Options { sigma, tau, epsilon, .. } = *self.options;
        self.field.q_ll.reweight(&self.weights, &mut self.q_ll);
        let shift = epsilon + sigma.recip();
        let outcome = solve_in(job, &self.q_ll, shift, self.known.as_ref(), self.solved.as_mut(), stopping)?;

        let covariates = self.beta.nrows();
        let mut moments = dense::product(self.known.subcols(1, covariates).transpose(), self.solved.as_ref());
        (0..covariates).for_each(|j| moments[(j, j + 1)] += sigma * sigma / tau);
        if !moments.is_all_finite() {
            return Err(Error::Overflow);
        }
        self.beta = dense::solve(moments.subcols(1, covariates), moments.subcols(0, 1))?;

        let contrast = Mat::from_fn(1 + covariates, 1, |j, _| if j == 0 { 1.0 } else { -self.beta[(j - 1, 0)] });
        let [h, mh] = [&self.known, &self.solved].map(|columns| dense::product(columns.as_ref(), contrast.as_ref()));
        for (row, &gene) in self.field.labelled.iter().enumerate() {
            self.r[gene] = h[(row, 0)] - mh[(row, 0)] / sigma;
        }
        self.misfit = mh.squared_norm_l2() / (sigma * sigma);
        Ok(outcome)
    }

    fn update_unlabelled(&mut self, job: Job, stopping: &Stopping) -> Result<Convergence, Error> {
        let genes = &self.field.unlabelled;
        self.field.q_uu.reweight(&self.weights, &mut self.q_uu);
        let inflow = self.field.inflow(&self.weights, &self.r);
        let b = Mat::from_fn(genes.len(), 1, |row, _| inflow[genes[row]]);
        let outcome = solve_in(job, &self.q_uu, self.options.epsilon, b.as_ref(), self.r_u.as_mut(), stopping)?;
        genes.iter().zip(self.r_u.col_as_slice(0)).for_each(|(&gene, &r)| self.r[gene] = r);
        Ok(outcome)
    }

    /// Updates W, and returns the expected hidden log-likelihood. A network without edges keeps weight 0.
    fn update_weights(&mut self) -> f64 {
        let Options { sigma, tau, shape, rate, .. } = *self.options;
        let count = shape + self.field.genes as f64 / 2.0 - 1.0;
        let mut objective = -0.5 * (self.misfit / sigma + self.beta.squared_norm_l2() / tau);
        for (network, weight) in self.field.networks.iter().zip(&mut self.weights).filter(|(n, _)| n.edge_count() > 0) {
            *weight = count / (rate + 0.5 * roughness(network, &self.r));
            objective += count * (weight.ln() - 1.0);
        }
        objective
    }
}
