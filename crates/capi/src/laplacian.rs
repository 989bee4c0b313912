//! The Laplacian and its solver.

use std::mem::MaybeUninit;

use perturbine::faer::{Mat, MatMut, MatRef};
use perturbine::linalg::Laplacian;

use crate::edges::{Edges, ptb_edges};
use crate::error::{Fallible, create, guard, ptb_error, ptb_status};
use crate::options::{Settings, ptb_options};
use crate::pointers::{array, required};

/// The matrix L = D - A, where A holds a network's weights and D its degrees.
#[derive(Debug)]
pub struct ptb_laplacian(Laplacian);

/// How a solve ended, for the worst of its columns.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct ptb_convergence {
    /// Iterations run.
    pub iterations: usize,
    /// The last relative residual.
    pub residual: f64,
}

/// Makes the Laplacian of a network. Row i is its gene i; name pairs number genes as their edges first mention them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_laplacian_new(
    network: Option<&ptb_edges>,
    out: Option<&mut MaybeUninit<*mut ptb_laplacian>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    create(out, error, || {
        // SAFETY: the header's contract.
        Ok(ptb_laplacian(Laplacian::new(unsafe { Edges::new(network, 0) }?.to_adjacency()?)))
    })
}

/// Frees a Laplacian.
#[unsafe(no_mangle)]
pub extern "C" fn ptb_laplacian_free(laplacian: Option<Box<ptb_laplacian>>) {
    drop(laplacian);
}

/// Writes L x to `product`. Both are `rows` by `columns`, and may be the same array.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_laplacian_multiply(
    laplacian: Option<&ptb_laplacian>,
    x: *const f64,
    product: *mut f64,
    rows: usize,
    columns: usize,
    options: Option<&ptb_options>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    guard(error, || {
        let (laplacian, runtime) = (&required(laplacian, "laplacian")?.0, Settings::new(options).runtime()?);
        // SAFETY: the header's contract.
        unsafe { store(&laplacian.multiply(load(&x, rows, columns, "x")?, &runtime)?, product, "product") }
    })
}

/// Solves (L + shift I) x = b by preconditioned conjugate gradients, starting from the `x` given. Both are `rows` by
/// `columns`. `convergence` may be null.
///
/// Options: tolerance, max_iterations.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ptb_laplacian_solve(
    laplacian: Option<&ptb_laplacian>,
    shift: f64,
    b: *const f64,
    x: *mut f64,
    rows: usize,
    columns: usize,
    options: Option<&ptb_options>,
    convergence: Option<&mut MaybeUninit<ptb_convergence>>,
    error: Option<&mut MaybeUninit<*mut ptb_error>>,
) -> ptb_status {
    guard(error, || {
        let (laplacian, (stopping, runtime)) = (&required(laplacian, "laplacian")?.0, Settings::only(options)?);
        // SAFETY: the header's contract.
        let (b, mut solution) =
            unsafe { (load(&b, rows, columns, "b")?, load(&x.cast_const(), rows, columns, "x")?.to_owned()) };
        let outcome = laplacian.solve(shift, b, solution.as_mut(), &stopping, &runtime)?;
        // SAFETY: the header's contract. `b` is not used again, so it may be the same array.
        unsafe { store(&solution, x, "x") }?;
        let (iterations, residual) = (outcome.iterations, outcome.residual);
        if let Some(convergence) = convergence {
            convergence.write(ptb_convergence { iterations, residual });
        }
        if outcome.converged { Ok(()) } else { Err(ptb_error::new(ptb_status::PtbNotConverged, outcome)) }
    })
}

unsafe fn load<'a>(values: &'a *const f64, rows: usize, columns: usize, what: &str) -> Fallible<MatRef<'a, f64>> {
    if rows == 0 || columns == 0 {
        return Err(ptb_error::argument(format!("{what} needs at least one row and one column")));
    }
    // SAFETY: the header's contract.
    Ok(MatRef::from_column_major_slice(unsafe { array(values, rows.saturating_mul(columns), what) }?, rows, columns))
}

unsafe fn store(matrix: &Mat<f64>, out: *mut f64, what: &str) -> Fallible {
    let (rows, columns) = matrix.shape();
    required((!out.is_null()).then_some(()), what)?;
    // SAFETY: the caller vouches for an array of this shape, and nothing else refers to it now.
    unsafe { MatMut::from_raw_parts_mut(out, rows, columns, 1, rows as isize) }.copy_from(matrix);
    Ok(())
}
