//! The simulation study of Markowetz et al. (2007), section 3, for all four methods. Prints precision and recall.
//!
//! `cargo bench --bench hierarchy_study > hierarchies.tsv`, then `Rscript benches/figures.R hierarchies hierarchies.tsv`.

use itertools::iproduct;
use perturbine::nem::{Data, Design, Effects, Method, Options, simulate};
use perturbine::{Error, Runtime, nem};

const RUNS: u64 = 25;
const METHODS: [Method; 4] = [Method::Search, Method::Exhaustive, Method::Pairwise, Method::Triples];
/// No data set is made with these rates.
const ASSUMED: (f64, f64) = (0.15, 0.15);

fn main() -> Result<(), Error> {
    println!("genes\treplicates\talpha\tbeta\tmethod\tprecision\trecall");
    let rates = [0.1, 0.2, 0.3, 0.4, 0.5].into_iter().flat_map(|rate| [(0.05, rate), (rate, 0.05)]);
    for (setting, (genes, replicates, (alpha, beta))) in (0..).zip(iproduct!([4, 8, 32], 1..=5, rates)) {
        let mut design = Design::default();
        (design.genes, design.replicates, design.alpha, design.beta) = (genes, replicates, alpha, beta);
        for method in METHODS.into_iter().filter(|method| genes <= method.limit()) {
            let mut options = Options::default();
            (options.method, options.alpha, options.beta) = (method, Some(ASSUMED.0), Some(ASSUMED.1));
            let (mut right, mut found, mut real) = (0, 0, 0);
            for run in 0..RUNS {
                let runtime = Runtime::default().with_seed(setting * RUNS + run);
                let simulation = simulate(&design, &runtime)?;
                let graph = nem(&Effects::new(Data::Binary, &simulation.effects)?, &options, &runtime)?.graph;
                right += graph.shared_edges(&simulation.truth);
                found += graph.edge_count();
                real += simulation.truth.edge_count();
            }
            let (precision, recall) = (right as f64 / found as f64, right as f64 / real as f64);
            println!("{genes}\t{replicates}\t{alpha}\t{beta}\t{method}\t{precision:.4}\t{recall:.4}");
        }
    }
    Ok(())
}
