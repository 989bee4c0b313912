//! The three hottest kernels on one thread, each beside the speed at which that thread can just read as many bytes.
//!
//! `cargo bench --bench kernels`. Two of the kernels are private, so their files are compiled in.

#![allow(dead_code, unused_imports, reason = "only the kernels of those files are used")]

#[path = "../crates/nem/src/search/submodels/bits.rs"]
mod bits;
#[path = "../crates/nem/src/lanes.rs"]
mod lanes;

use std::hint::black_box;
use std::time::Instant;

use perturbine_linalg::{Adjacency, SparseRows};
use perturbine_runtime::{Job, Launch, Runtime, vectorised};
use rand::RngExt;

use crate::bits::{Quad, SideBySide};
use crate::lanes::{Lanes, Thin};

fn main() -> Result<(), perturbine::Error> {
    println!("| Kernel | Data | Kernel, GB/s | Plain read, GB/s | Share |\n|---|--:|--:|--:|--:|");
    Runtime::default().with_threads(1).run(|job| {
        product(job)?;
        patterns(job);
        moves();
        Ok(())
    })
}

/// A network the size of human STRING, times eight vectors. Only the matrix counts, and not the rows that it fetches.
fn product(job: Job) -> Result<(), perturbine::Error> {
    let (genes, mut random) = (20_000, job.random());
    let edges: Vec<_> =
        (0..6_500_000).map(|_| (random.random_range(..genes), random.random_range(..genes), 1.0)).collect();
    let network = Adjacency::from_edges(genes, edges.iter().copied())?;
    let (values, x, mut out) = (vec![0.5f32; network.matrix().nnz()], vec![[1.0; 8]; genes], vec![[0.0; 8]; genes]);
    let rows = SparseRows::new(network.matrix(), &values);
    report("Many-vector product", 8 * values.len(), || rows.multiply(&x, &mut out, |_, sum, out| *out = sum));
    Ok(())
}

/// One pair of genes against 512 others, on 2,048 effects.
fn patterns(job: Job) {
    let mut random = job.random();
    let pair: Vec<Quad> = (0..8).map(|_| random.random()).collect();
    let stacks: Vec<_> = (0..64).map(|_| SideBySide::new([Some(&pair[..]); 8], pair.len())).collect();
    report("Pattern counts", 512 * size_of_val(&pair[..]), || {
        vectorised(
            #[inline(always)]
            || {
                for stack in &stacks {
                    black_box(stack.overlap(black_box(&pair)));
                }
            },
        )
    });
}

/// What each of 100 genes would add below a moving gene, on 1,000 effects of which none is negligible.
fn moves() {
    let (column, mut weights) = (vec![Lanes::splat(0.3); 125], vec![Thin::default(); 100]);
    weights.iter_mut().for_each(|weights| weights.fill(&column, &[Lanes::ZERO; 125], |_| Lanes::splat(0.01)));
    report("Scoring a move", weights.len() * size_of_val(&column[..]), || {
        vectorised(
            #[inline(always)]
            || {
                for weights in &weights {
                    black_box(weights.log_gain(black_box(1.0), &column));
                }
            },
        )
    });
}

fn report(name: &str, bytes: usize, kernel: impl FnMut()) {
    let plain = vec![[Lanes::ONE; 4]; bytes / size_of::<[Lanes; 4]>()];
    let read = || {
        vectorised(
            #[inline(always)]
            || {
                let mut sums = [Lanes::ZERO; 4];
                for values in black_box(&plain) {
                    sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += value);
                }
                black_box(sums.map(Lanes::whole));
            },
        )
    };
    let (ours, most) = (bandwidth(bytes, kernel), bandwidth(bytes, read));
    println!("| {name} | {:.1} MB | {ours:.1} | {most:.1} | {:.0}% |", bytes as f64 / 1e6, 100.0 * ours / most);
}

/// In GB/s, from the fastest of twenty runs over 200 MB each.
fn bandwidth(bytes: usize, mut pass: impl FnMut()) -> f64 {
    let passes = 200_000_000usize.div_ceil(bytes);
    let run = |_| {
        let start = Instant::now();
        (0..passes).for_each(|_| pass());
        (passes * bytes) as f64 / 1e9 / start.elapsed().as_secs_f64()
    };
    (0..20).map(run).fold(0.0, f64::max)
}
