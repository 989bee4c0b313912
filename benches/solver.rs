//! Solves (L + 0.01 I) X = B for eight columns, as `scipy_solver.py` does, and prints the seconds of the solve alone.
//!
//! Its argument is a folder from `perturbine simulate screen`.

use std::path::Path;
use std::time::Instant;

use perturbine::faer::Mat;
use perturbine::linalg::{Adjacency, Laplacian, Stopping};
use perturbine::{Error, Runtime, io};

fn main() -> Result<(), Error> {
    let Some(folder) = std::env::args().skip(1).find(|argument| !argument.starts_with('-')) else { return Ok(()) };
    let runtime = Runtime::default();
    let network = &io::read_networks(Path::new(&folder).join("informative1.tsv"), &Default::default(), &runtime)?[0];
    let genes: Vec<usize> = network.genes().map(|gene| gene[1..].parse().unwrap_or_default()).collect();
    let laplacian = Laplacian::new(Adjacency::from_edges(genes.len(), network.links())?);
    let b = Mat::from_fn(genes.len(), 8, |row, column| ((genes[row] * (column + 1)) as f64).sin());

    let (start, mut x) = (Instant::now(), Mat::zeros(genes.len(), 8));
    assert!(laplacian.solve(0.01, b.as_ref(), x.as_mut(), &Stopping::default(), &runtime)?.converged);
    println!("{}", start.elapsed().as_secs_f64());
    Ok(())
}
