//! `em` against the R package's fixed point.

use approx::assert_relative_eq;

use crate::harness::{Folder, numbers, rows, shared};

#[test]
#[ignore = "needs the shared data"]
fn em_reaches_the_reference_from_any_seed() {
    let expected = |file: &str, key| numbers(&rows(&shared(&format!("reference/netprior/{file}"))), key, "paper");
    let (scores, parameters) =
        (expected("expected_scores.tsv", "gene"), expected("expected_parameters.tsv", "parameter"));
    let inputs = "--network @/networks/low_noise1.tsv --network @/networks/low_noise2.tsv \
        --network @/networks/high_noise.tsv --labels @/labels.tsv --phenotypes @/phenotypes.tsv";
    let folder = Folder::new();
    for seed in 0..12 {
        let (inputs, restarts) = (inputs.replace('@', "shared/reference/netprior"), if seed < 2 { 5 } else { 1 });
        folder.run(&format!("prioritise {inputs} --method em --seed {seed} --restarts {restarts} --out o"));
        let found = numbers(&folder.rows("o/ranking.tsv"), "gene", "score");
        assert!(found.keys().eq(scores.keys()));
        // The tolerance of the fit is 1e-6, relative; the weights are near 700.
        found.iter().for_each(|(gene, score)| assert_relative_eq!(*score, scores[gene], epsilon = 1e-6));
        for (network, weight) in numbers(&folder.rows("o/weights.tsv"), "network", "weight") {
            assert_relative_eq!(weight, parameters[&network], max_relative = 2e-6);
        }
        let beta = numbers(&folder.rows("o/fixed_effects.tsv"), "phenotype", "effect")["phenotype"];
        assert_relative_eq!(beta, parameters["beta"], epsilon = 1e-6);
        assert_eq!(folder.json("o/summary.json")["converged"], true);
    }
}
