//! The simulation study of Schmich et al. (2019), section 2.2: 64 settings, 50 screens each. Prints mean AUROCs.
//!
//! `cargo bench --bench screen_study > screens.tsv`, then `Rscript benches/figures.R screens screens.tsv`.

use std::collections::HashMap;

use itertools::iproduct;
use perturbine::netprior::{Design, Method, Options, Screen, auroc_and_average_precision, simulate};
use perturbine::{Error, Runtime, prioritise};

const RUNS: u64 = 50;

fn main() -> Result<(), Error> {
    println!("labelled\tnoisy\teffect_size\tcrossfit\tem\tphenotype");
    let settings = iproduct!([0.01, 0.02, 0.05, 0.1], 0..4, [0.0, 0.25, 0.5, 1.0]);
    for (setting, (labelled, noisy, effect_size)) in (0..).zip(settings) {
        let mut design = Design::default();
        (design.labelled, design.noisy, design.effect_size) = (labelled, noisy, effect_size);
        let mut means = [0.0; 3];
        for run in 0..RUNS {
            let aurocs = aurocs(&design, &Runtime::default().with_seed(setting * RUNS + run))?;
            means.iter_mut().zip(aurocs).for_each(|(mean, auroc)| *mean += auroc / RUNS as f64);
        }
        println!("{labelled}\t{noisy}\t{effect_size}\t{:.4}\t{:.4}\t{:.4}", means[0], means[1], means[2]);
    }
    Ok(())
}

/// Of `crossfit`, `em` and the phenotype alone, on the unlabelled genes of one screen.
fn aurocs(design: &Design, runtime: &Runtime) -> Result<[f64; 3], Error> {
    let simulation = simulate(design, runtime)?;
    let is_hit: HashMap<_, _> = simulation.truth.iter().collect();
    let phenotypes: HashMap<_, _> = simulation.inputs.phenotypes.iter().collect();
    let screen = Screen::join(simulation.inputs.clone(), runtime)?;
    let scores = |method| {
        let mut options = Options::default();
        options.method = method;
        Ok::<Vec<_>, Error>(
            prioritise(&screen, &options, runtime)?.genes.into_iter().map(|g| (g.gene, g.score)).collect(),
        )
    };
    let (crossfit, em) = (scores(Method::Crossfit)?, scores(Method::Em)?);
    let alone = em.iter().map(|(gene, _)| (gene.clone(), phenotypes[gene.as_str()][0])).collect();
    let auroc = |scores: Vec<(String, f64)>| {
        auroc_and_average_precision(scores.iter().map(|(g, s)| (*s, is_hit[g.as_str()]))).0
    };
    Ok([crossfit, em, alone].map(auroc))
}
