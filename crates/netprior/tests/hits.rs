//! Whether a gene's own phenotype is real, on screens whose truth is known.

use perturbine_netprior::*;
use perturbine_runtime::Runtime;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::{LogNormal, StandardNormal, StudentT};

const GENES: usize = 4000;
const MODULE: usize = 20;

/// Genes lie in modules, which the network links. Most of every tenth module are hits, and a few others.
fn is_hit(gene: usize) -> bool {
    if (gene / MODULE).is_multiple_of(10) { gene % 5 < 3 } else { gene % 97 == 1 }
}

fn screen<const N: usize>(seed: u64, measure: impl Fn(usize, &mut ChaCha8Rng) -> [f64; N]) -> Inputs {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let genes: Vec<_> = (0..GENES).map(|gene| gene.to_string()).collect();
    let mut phenotypes = Phenotypes::new((0..N).map(|column| column.to_string())).unwrap();
    genes.iter().enumerate().for_each(|(gene, name)| phenotypes.insert(name, &measure(gene, &mut random)).unwrap());
    let edge = |link: usize| {
        let (gene, first) = (link / 4, link / 4 / MODULE * MODULE);
        (gene, random.random_range(if link.is_multiple_of(4) { 0..GENES } else { first..first + MODULE }), 1.0)
    };
    let network = Network::from_indices("modules", &genes, (0..4 * GENES).map(edge)).unwrap();
    Inputs::new(vec![network], Labels::default(), phenotypes)
}

fn shifted(gene: usize, shift: f64, random: &mut ChaCha8Rng) -> f64 {
    random.sample::<f64, _>(StandardNormal) + if is_hit(gene) { shift } else { 0.0 }
}

fn rank(inputs: Inputs, direction: Option<Direction>) -> Result<Ranking, Error> {
    let (runtime, mut options) = (Runtime::default(), Options::default());
    options.direction = direction;
    prioritise(&Screen::join(inputs, &runtime)?, &options, &runtime)
}

fn hits(inputs: Inputs) -> HitList {
    rank(inputs, None).unwrap().hits.unwrap()
}

fn precision(list: &HitList) -> f64 {
    auroc_and_average_precision(list.genes.iter().map(|gene| (gene.score, is_hit(gene.index)))).1
}

#[test]
fn the_stated_false_discovery_rate_is_the_true_one_to_within_a_fifth() {
    for (shift, spread) in [(3.0, 1.0), (-4.0, 2.0), (5.0, 2.0)] {
        let measure = |gene, random: &mut ChaCha8Rng| {
            [shifted(gene, shift + spread * random.sample::<f64, _>(StandardNormal), random)]
        };
        let lists: Vec<_> = (0..16).map(|seed| hits(screen(seed, measure))).collect();
        for rate in [0.1, 0.2] {
            let found: Vec<_> = lists.iter().flat_map(|list| list.discoveries(rate)).collect();
            let wrong = found.iter().filter(|gene| !is_hit(gene.index)).count() as f64 / found.len() as f64;
            assert!((wrong / rate - 1.0).abs() < 0.2, "{wrong} for {rate} at a shift of {shift}");
        }
    }
}

#[test]
fn pure_noise_has_no_hits_whatever_its_shape() {
    let shapes: [fn(&mut ChaCha8Rng) -> f64; 4] = [
        |random| random.sample(StandardNormal),
        |random| random.sample(StudentT::new(4.0).unwrap()),
        |random| random.sample(LogNormal::new(0.0, 0.5).unwrap()),
        |random| random.random(),
    ];
    for (shape, noise) in shapes.into_iter().enumerate() {
        for seed in 0..5 {
            let list = hits(screen(seed, |_, random| [noise(random)]));
            assert!(!list.has_signal && list.discoveries(0.2).is_empty(), "shape {shape}, seed {seed}");
        }
    }
}

#[test]
fn the_network_and_a_second_column_each_find_more_and_a_useless_column_loses_little() {
    let inputs = screen(1, |gene, random| [shifted(gene, 2.5, random)]);
    let alone = inputs.phenotypes.iter().enumerate().map(|(gene, (_, row))| (row[0], is_hit(gene)));
    let (alone, helped) = (auroc_and_average_precision(alone).1, precision(&hits(inputs.clone())));
    assert!(helped > alone + 0.05, "{helped} against {alone}");
    let with_second =
        |shift| precision(&hits(screen(1, |gene, random| [2.5, shift].map(|it| shifted(gene, it, random)))));
    assert!(with_second(2.5) > helped + 0.05 && with_second(0.0) > helped - 0.05);
}

#[test]
fn the_option_or_else_the_known_hits_choose_the_tail() {
    let mut inputs = screen(1, |gene, random| [shifted(gene, if gene < GENES / 2 { -5.0 } else { 5.0 }, random)]);
    let low_share = |inputs: &Inputs, direction| {
        let list = rank(inputs.clone(), direction).unwrap().hits.unwrap();
        let found = list.discoveries(0.01);
        (10.0 * found.iter().filter(|gene| gene.index < GENES / 2).count() as f64 / found.len() as f64).round()
    };
    assert_eq!([None, Some(Direction::High)].map(|direction| low_share(&inputs, direction)), [5.0, 0.0]);
    inputs.labels = Labels::positives((0..300).filter(|&gene| is_hit(gene)).map(|gene| gene.to_string())).unwrap();
    assert_eq!(low_share(&inputs, None), 10.0);
}

#[test]
fn controls_find_the_noise_where_most_genes_are_hits() {
    let mut inputs = screen(1, |gene, random| [random.sample::<f64, _>(StandardNormal) - 4.0 * f64::from(gene >= 800)]);
    inputs.controls = (0..200).map(|gene| gene.to_string()).collect();
    let expected = hits(inputs.clone()).genes.last().unwrap().expected_hits;
    assert!((expected / 3200.0 - 1.0).abs() < 0.05, "{expected}");
    inputs.controls.truncate(5);
    assert!(matches!(rank(inputs, None), Err(Error::TooFewControls { measured: 5, .. })));
}

#[test]
fn a_gene_without_a_phenotype_comes_last_and_constant_phenotypes_are_refused() {
    let inputs = screen(1, |gene, random| [if gene == 0 { f64::NAN } else { shifted(gene, 4.0, random) }]);
    let last = rank(inputs, None).unwrap().genes.pop().unwrap();
    assert_eq!((last.index, last.hit_probability), (0, None));
    assert!(matches!(rank(screen(1, |_, _| [1.0]), None), Err(Error::NothingToRankBy)));
}
