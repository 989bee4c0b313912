//! Conjugate gradients with a Jacobi preconditioner (Hestenes and Stiefel 1952).

use std::array::from_fn;

use faer::{MatMut, MatRef};
use perturbine_runtime::{BadOption, Job, Launch, Runtime};
use serde::{Deserialize, Serialize};

use crate::laplacian::{LANES, from_lanes, to_lanes};
use crate::{Error, Laplacian};

/// When an iteration stops.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Stopping {
    /// Largest accepted relative residual, ‖b − Ax‖ / ‖b‖.
    pub tolerance: f64,
    /// Most iterations to run before reporting no convergence.
    pub max_iterations: usize,
}

impl Stopping {
    /// Stops at a relative residual of `tolerance`, or after `max_iterations`.
    pub fn new(tolerance: f64, max_iterations: usize) -> Self {
        Self { tolerance, max_iterations }
    }
}

impl Default for Stopping {
    fn default() -> Self {
        Self::new(1e-8, 10_000)
    }
}

/// How a solve ended, for the worst of its right-hand sides.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use = "the solution may not have converged"]
#[non_exhaustive]
pub struct Convergence {
    /// Whether every residual met the tolerance.
    pub converged: bool,
    /// Iterations run.
    pub iterations: usize,
    /// The last relative residual.
    pub residual: f64,
}

impl std::fmt::Display for Convergence {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let verdict = if self.converged { "convergence" } else { "no convergence" };
        write!(f, "{verdict}: the relative residual is {:.2e} after {} iterations", self.residual, self.iterations)
    }
}

impl Laplacian {
    /// Solves (L + shift · I) x = b for each column of `b`, starting from the `x` given.
    ///
    /// An iteration takes O(nodes + edges) time and serves up to eight columns. With no shift, the system has a
    /// solution only if `b` sums to zero on each component; otherwise the result reports no convergence.
    ///
    /// # Errors
    /// If the shapes disagree, a value is not finite, the shift is negative or the tolerance is not positive.
    pub fn solve(
        &self,
        shift: f64,
        b: MatRef<f64>,
        x: MatMut<f64>,
        stopping: &Stopping,
        runtime: &Runtime,
    ) -> Result<Convergence, Error> {
        runtime.run(|job| solve_in(job, self, shift, b, x, stopping))
    }
}

/// [`Laplacian::solve`] for a caller that is already inside a job.
pub fn solve_in(
    job: Job,
    laplacian: &Laplacian,
    shift: f64,
    b: MatRef<f64>,
    x: MatMut<f64>,
    stopping: &Stopping,
) -> Result<Convergence, Error> {
    BadOption::unless(shift.is_finite() && shift >= 0.0, "shift", shift, "finite and not negative")?;
    BadOption::unless(stopping.tolerance > 0.0, "tolerance", stopping.tolerance, "positive")?;
    Error::unless_shape("b", b.shape(), (laplacian.nodes(), b.ncols()))?;
    Error::unless_shape("x", x.shape(), b.shape())?;
    if !(b.is_all_finite() && x.as_ref().is_all_finite()) {
        return Err(Error::NotFinite("a linear system's right-hand side and starting point"));
    }
    // An isolated node of an unshifted system has a zero row.
    let inverse = |degree: &f64| if degree + shift > 0.0 { (degree + shift).recip() } else { 1.0 };
    let system = System { laplacian, shift, jacobi: laplacian.degrees.iter().map(inverse).collect(), stopping };
    if b.ncols() == 1 { system.solve_columns::<1>(job, b, x) } else { system.solve_columns::<LANES>(job, b, x) }
}

struct System<'a> {
    laplacian: &'a Laplacian,
    shift: f64,
    /// The inverse of the diagonal.
    jacobi: Vec<f64>,
    stopping: &'a Stopping,
}

impl System<'_> {
    fn solve_columns<const W: usize>(
        &self,
        job: Job,
        b: MatRef<f64>,
        mut x: MatMut<f64>,
    ) -> Result<Convergence, Error> {
        let mut worst = Convergence { converged: true, iterations: 0, residual: 0.0 };
        for first in (0..b.ncols()).step_by(W) {
            let mut lanes = to_lanes::<W>(x.as_ref(), first);
            let outcome = self.iterate(job, to_lanes(b, first), &mut lanes)?;
            from_lanes(&lanes, x.as_mut(), first);
            worst.converged &= outcome.converged;
            worst.iterations = worst.iterations.max(outcome.iterations);
            worst.residual = worst.residual.max(outcome.residual);
        }
        Ok(worst)
    }

    /// Runs `W` independent solves in step. r is the residual, p the search direction and q = Ap.
    fn iterate<const W: usize>(&self, job: Job, b: Vec<[f64; W]>, x: &mut [[f64; W]]) -> Result<Convergence, Error> {
        let size = sum_rows(&b, |i| b[i].map(|b| b * b));
        for lane in (0..W).filter(|&lane| size[lane] == 0.0) {
            x.iter_mut().for_each(|x| x[lane] = 0.0);
        }
        let (mut p, mut q, mut r) = (vec![[0.0; W]; x.len()], vec![[0.0; W]; x.len()], b);
        self.laplacian.apply(self.shift, x, &mut q);
        add_scaled(&mut r, [-1.0; W], &q);

        let (mut previous, mut broken, mut iterations) = ([f64::INFINITY; W], [false; W], 0);
        loop {
            job.check()?;
            let squared = sum_rows(&r, |i| r[i].map(|r| r * r));
            let residual: [f64; W] =
                from_fn(|lane| if size[lane] == 0.0 { 0.0 } else { (squared[lane] / size[lane]).sqrt() });
            let met = residual.map(|residual| residual <= self.stopping.tolerance);
            let active: [bool; W] = from_fn(|lane| !met[lane] && !broken[lane]);
            if !active.contains(&true) || iterations == self.stopping.max_iterations {
                let residual =
                    residual.map(|r| if r.is_nan() { f64::INFINITY } else { r }).into_iter().fold(0.0, f64::max);
                return Ok(Convergence { converged: !met.contains(&false), iterations, residual });
            }

            let weighted = sum_rows(&r, |i| r[i].map(|r| r * r * self.jacobi[i]));
            let keep: [f64; W] = from_fn(|lane| if active[lane] { weighted[lane] / previous[lane] } else { 0.0 });
            for ((p, r), jacobi) in p.iter_mut().zip(&r).zip(&self.jacobi) {
                *p = from_fn(|lane| jacobi * r[lane] + keep[lane] * p[lane]);
            }
            self.laplacian.apply(self.shift, &p, &mut q);
            let curvature = sum_rows::<W>(&p, |i| from_fn(|lane| p[i][lane] * q[i][lane]));
            let mut step = [0.0; W];
            for lane in (0..W).filter(|&lane| active[lane]) {
                let length = weighted[lane] / curvature[lane];
                // A direction without curvature means that the system has no solution.
                broken[lane] = !(length.is_finite() && length > 0.0);
                step[lane] = if broken[lane] { 0.0 } else { length };
            }
            add_scaled(x, step, &p);
            add_scaled(&mut r, step.map(|step| -step), &q);
            (previous, iterations) = (weighted, iterations + 1);
        }
    }
}

/// Σᵢ term(i) over the rows of `like`, in each lane.
fn sum_rows<const W: usize>(like: &[[f64; W]], term: impl Fn(usize) -> [f64; W]) -> [f64; W] {
    (0..like.len()).map(term).fold([0.0; W], |sum, term| from_fn(|lane| sum[lane] + term[lane]))
}

fn add_scaled<const W: usize>(to: &mut [[f64; W]], scale: [f64; W], from: &[[f64; W]]) {
    for (to, from) in to.iter_mut().zip(from) {
        *to = from_fn(|lane| to[lane] + scale[lane] * from[lane]);
    }
}

#[cfg(test)]
mod tests {
    use faer::{Mat, mat};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::{Adjacency, dense};

    fn path(nodes: usize) -> Laplacian {
        Laplacian::new(Adjacency::from_edges(nodes, (1..nodes).map(|node| (node - 1, node, 1.0))).unwrap())
    }

    fn solve(laplacian: &Laplacian, shift: f64, b: &Mat<f64>, x: &mut Mat<f64>, limit: usize) -> Convergence {
        laplacian.solve(shift, b.as_ref(), x.as_mut(), &Stopping::new(1e-12, limit), &Runtime::default()).unwrap()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

        #[test]
        fn agrees_with_a_dense_solve(
            edges in prop::collection::vec((0..12usize, 0..12usize, 0.0..5.0), 0..40),
            values in prop::collection::vec(-3.0..3.0, 12 * 11),
            columns in 1..12usize,
            shift in 0.01..2.0,
        ) {
            let laplacian = Laplacian::new(Adjacency::from_edges(12, edges).unwrap());
            let b = Mat::from_fn(12, columns, |i, j| values[i + 12 * j]);
            let mut x = Mat::zeros(12, columns);
            prop_assert!(solve(&laplacian, shift, &b, &mut x, 200).converged);
            let sparse = laplacian.to_matrix();
            let a = Mat::from_fn(12, 12, |i, j| sparse.get(i, j).unwrap_or(&0.0) + if i == j { shift } else { 0.0 });
            // The error is at most the residual, 1e-12 · ‖b‖, over the smallest eigenvalue, 0.01.
            prop_assert!((dense::solve(a.as_ref(), b.as_ref()).unwrap() - x).norm_max() < 1e-8);
        }
    }

    #[test]
    fn too_few_iterations_are_reported_and_a_warm_start_needs_none() {
        let (b, mut x) = (Mat::from_fn(50, 1, |i, _| i as f64), Mat::zeros(50, 1));
        let short = solve(&path(50), 0.1, &b, &mut x, 3);
        assert!(!short.converged && short.iterations == 3 && short.residual > 1e-3);
        assert!(solve(&path(50), 0.1, &b, &mut x, 200).converged);
        let warm = path(50).solve(0.1, b.as_ref(), x.as_mut(), &Stopping::default(), &Runtime::default());
        assert_eq!(warm.unwrap().iterations, 0);
    }

    #[test]
    fn a_system_without_a_solution_does_not_converge() {
        assert!(!solve(&path(3), 0.0, &mat![[1.0], [1.0], [1.0]], &mut Mat::zeros(3, 1), 100).converged);
    }

    #[test]
    fn a_zero_right_hand_side_gives_zero() {
        let mut x = Mat::full(3, 1, 5.0);
        assert!(solve(&path(3), 1.0, &Mat::zeros(3, 1), &mut x, 100).converged);
        assert_eq!(x, Mat::<f64>::zeros(3, 1));
    }
}
