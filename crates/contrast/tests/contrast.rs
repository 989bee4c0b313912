//! Simulated cells and samples, whose truth is known.

use itertools::Itertools;
use perturbine_contrast::{Contrast, Error, Experiment, Factor, Gene, Options, Verdict, assign_guides, contrast};
use perturbine_runtime::{Launch, Random, Runtime};
use rand::{RngExt, SeedableRng};
use rand_distr::{Gamma, Poisson, StandardNormal};
use sprs::{CsMat, TriMat};

const GENES: usize = 600;

/// Cells of some kinds: a label, a guide, a batch and a number. `change` takes a kind and a gene, and gives a factor.
struct Screen {
    counts: TriMat<f32>,
    labels: Vec<[String; 3]>,
}

fn screen(
    kinds: &[(&str, &str, &str, usize)],
    (mean, size): (f64, f64),
    change: impl Fn(usize, usize) -> f64,
) -> Screen {
    let mut random = Random::seed_from_u64(1);
    let rates = (0..GENES).map(|_| mean * random.sample::<f64, _>(StandardNormal).exp()).collect_vec();
    let cells = kinds.iter().enumerate().flat_map(|(kind, it)| std::iter::repeat_n((kind, it), it.3)).collect_vec();
    let mut counts = TriMat::new((GENES, cells.len()));
    for (cell, (kind, it)) in cells.iter().enumerate() {
        let depth = (0.4 * random.sample::<f64, _>(StandardNormal)).exp();
        for (gene, rate) in rates.iter().enumerate() {
            let batch = if it.2 == "b" { [1.0, 1.6, 0.7][gene % 3] } else { 1.0 };
            let mean =
                depth * rate * batch * change(*kind, gene) * random.sample(Gamma::new(size, 1.0 / size).unwrap());
            let count: f64 = random.sample(Poisson::new(mean).unwrap());
            (count > 0.0).then(|| counts.add_triplet(gene, cell, count as f32));
        }
    }
    Screen { counts, labels: cells.iter().map(|(_, it)| [it.0, it.1, it.2].map(String::from)).collect() }
}

const CELLS: (f64, f64) = (1.0, 3.0);

impl Screen {
    fn test_with(&self, counts: CsMat<f32>, has_guides: bool, threads: usize) -> Result<Contrast, Error> {
        let factor = |part: usize| Factor::new(self.labels.iter().map(|it| &it[part]));
        let genes = (0..GENES).map(|row| Gene::new(row, format!("g{row}"), "")).collect();
        let (mut experiment, mut options) = (Experiment::new(Box::new(counts), genes, factor(0)), Options::default());
        (experiment.guides, experiment.batches, options.control) =
            (has_guides.then(|| factor(1)), Some(factor(2)), "none".into());
        contrast(&experiment, &options, &Runtime::default().with_threads(threads))
    }

    fn test(&self) -> Contrast {
        self.test_with(self.counts.to_csc(), false, 2).unwrap()
    }
}

/// The share of the p-values that are below `level`, among some genes.
fn share(found: &Contrast, genes: std::ops::RangeFrom<usize>, level: f64) -> f64 {
    let p_values = found
        .responses
        .iter()
        .flat_map(|it| it.p_values().split_off(genes.start))
        .filter(|p| !p.is_nan())
        .collect_vec();
    p_values.iter().filter(|&&p| p < level).count() as f64 / p_values.len() as f64
}

#[test]
fn p_values_are_calibrated_from_ten_cells_up_in_uneven_batches() {
    let names = (0..20).map(|it| it.to_string()).collect_vec();
    for cells in [10, 100] {
        let shams = names.iter().enumerate().map(|(at, name)| (name.as_str(), "", ["a", "b"][at % 2], cells));
        let found =
            screen(&shams.chain([("none", "", "a", 400), ("none", "", "b", 150)]).collect_vec(), CELLS, |_, _| 1.0)
                .test();
        let (common, rare) = (share(&found, 0.., 0.05), share(&found, 0.., 0.001));
        assert!((0.035..0.06).contains(&common) && rare < 0.002, "{cells}: {common}, {rare}");
        assert!(!found.account.bulk && found.responses.iter().all(|it| !it.responded));
    }
}

#[test]
fn few_controls_make_rare_genes_no_effects() {
    let found =
        screen(&[("x", "", "a", 200), ("y", "", "a", 200), ("none", "", "a", 25)], (0.1, 3.0), |_, _| 1.0).test();
    let common = share(&found, 0.., 0.05);
    assert!(common < 0.06 && found.responses.iter().all(|it| !it.responded && it.shared_noise > 0.8), "{common}");
}

#[test]
fn one_strong_effect_changes_no_other_gene() {
    let change = |kind, gene| if kind == 0 && gene < 3 { [0.25, 300.0, 300.0][gene] } else { 1.0 };
    let found = screen(&[("g0", "", "a", 300), ("none", "", "a", 600)], CELLS, change).test();
    let response = &found.responses[0];
    assert!(share(&found, 3.., 0.05) < 0.08 && response.responded && (2..=4).contains(&response.effects));
    assert!(
        response.own_gene == Some(0) && (response.log_fold_changes[0] + 2.0).abs() < 3.0 * response.standard_errors[0]
    );
    assert!((response.shared_noise - 1.0 / 3.0).abs() < 0.2, "{}", response.shared_noise);
}

#[test]
fn neither_storage_nor_threads_change_anything_and_stranded_cells_are_reported() {
    let screen = screen(
        &[("x", "", "a", 200), ("x", "", "b", 5), ("y", "", "b", 7), ("", "", "a", 3), ("none", "", "a", 400)],
        CELLS,
        |_, _| 1.0,
    );
    let (found, by_rows) = (screen.test(), screen.test_with(screen.counts.to_csr(), false, 2).unwrap());
    assert_eq!(format!("{found:?}"), format!("{:?}", screen.test_with(screen.counts.to_csc(), false, 1).unwrap()));
    assert!(found.responses[0].z_scores.iter().zip(&by_rows.responses[0].z_scores).all(|(a, b)| (a - b).abs() < 1e-3));
    let account = &found.account;
    assert_eq!(
        (account.used, account.unlabelled, account.without_controls, &account.untested[..]),
        (600, 3, 12, &["y".into()][..])
    );
    let normalised = screen.counts.to_csc::<usize>().map(|count| count.ln_1p());
    assert!(matches!(screen.test_with(normalised, false, 1), Err(Error::NotCounts(_))));
}

#[test]
fn the_spread_between_control_guides_sets_the_null() {
    let names = (0..24).map(|it| it.to_string()).collect_vec();
    let kinds = names
        .iter()
        .enumerate()
        .map(|(at, name)| (if at < 12 { "none" } else { &names[at / 2] }, name.as_str(), "a", 150));
    let quirk = |kind: usize, gene: usize| {
        (0.12 * Random::seed_from_u64((kind * GENES + gene) as u64).sample::<f64, _>(StandardNormal)).exp()
    };
    let screen = screen(&kinds.collect_vec(), CELLS, quirk);
    let [blind, aware] = [false, true]
        .map(|has_guides| share(&screen.test_with(screen.counts.to_csc(), has_guides, 2).unwrap(), 0.., 0.05));
    assert!(blind > 0.12 && (0.03..0.07).contains(&aware), "{blind}, {aware}");
}

#[test]
fn a_guide_that_did_nothing_or_something_else_is_named() {
    let kinds = ["1", "2", "3", "dead", "stray"].map(|guide| ("x", guide, "a", 150));
    let change = |kind, gene| if kind < 3 && gene < 20 || kind == 4 && (20..30).contains(&gene) { 3.0 } else { 1.0 };
    let screen = screen(&[&kinds[..], &[("none", "", "a", 600)]].concat(), CELLS, change);
    let found = screen.test_with(screen.counts.to_csc(), true, 2).unwrap();
    let verdicts = found.guides.iter().map(|it| it.verdict).collect_vec();
    assert_eq!(verdicts, [Verdict::Agrees, Verdict::Agrees, Verdict::Agrees, Verdict::DidNothing, Verdict::Disagrees]);
    assert!(found.notes[0].ends_with("dead.") && found.notes[1].ends_with("stray."));
}

#[test]
fn bulk_samples_are_calibrated_and_allow_for_their_batches() {
    let names = (0..8).map(|it| it.to_string()).collect_vec();
    let shams = names
        .iter()
        .enumerate()
        .flat_map(|(at, name)| [(name.as_str(), "", "a", 1 + at % 2), (name, "", "b", 2 - at % 2)]);
    let kinds = shams.chain([("none", "", "a", 3), ("none", "", "b", 1)]).collect_vec();
    let found = screen(&kinds, (200.0, 30.0), |kind, gene| if kind < 2 && gene < 10 { 4.0 } else { 1.0 }).test();
    let (common, rare) = (share(&found, 10.., 0.05), share(&found, 10.., 0.001));
    assert!(found.account.bulk && (0.035..0.065).contains(&common) && rare < 0.003, "{common}, {rare}");
    assert!((found.responses[0].log_fold_changes[..10].iter().sum::<f32>() / 10.0 - 2.0).abs() < 0.2);
    let lone = screen(&[("x", "", "a", 1), ("none", "", "a", 1)], (200.0, 30.0), |_, _| 1.0);
    assert!(matches!(lone.test_with(lone.counts.to_csc(), false, 1), Err(Error::NoReplicates)));
}

#[test]
fn a_cell_has_a_guide_if_it_has_enough_of_one_targets() {
    // The rows are a gene, two guides against one target, and one against another.
    let cells = [
        [99.0, 9.0, 0.0, 1.0],
        [0.0, 2.0, 0.0, 0.0],
        [0.0, 8.0, 9.0, 0.0],
        [0.0, 9.0, 0.0, 3.0],
        [0.0, 4.0, 0.0, 40.0],
    ];
    let mut counts = TriMat::<f32>::new((4, 5));
    (0..5).cartesian_product(0..4).for_each(|(cell, row)| counts.add_triplet(row, cell, cells[cell][row]));
    let (counts, targets) = (counts.to_csc::<usize>(), Factor::new(["", "a", "a", "b"]));
    let found = Runtime::default().run(|job| assign_guides(job, &counts, &targets, 3.0)).unwrap();
    assert_eq!(found, (vec![Some(1), None, Some(2), None, Some(3)], 1));
}
