//! The module `perturbine._core`. The Python code in `ffi/python` puts values into the plain shapes that it takes.

#![cfg(feature = "extension")]

mod call;
mod counts;
mod hierarchy;
mod ranking;
mod result;
mod values;

#[pyo3::pymodule(name = "_core")]
mod core {
    #[pymodule_export]
    use crate::counts::{contrast, nem_of_counts};
    #[pymodule_export]
    use crate::hierarchy::{discretise, figure, hierarchy, nem, score, simulate_hierarchy};
    #[pymodule_export]
    use crate::ranking::{correlate, evaluate, prioritise, read, simulate_screen, solve_laplacian, thin};

    #[pymodule_export]
    const VERSION: &str = perturbine::VERSION;
}
