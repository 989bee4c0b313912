//! What `nem` makes of z-scores and log fold changes: cases built by hand, and laws.

use itertools::{Itertools, iproduct};
use perturbine_nem::*;
use perturbine_runtime::{Random, Runtime};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

const ROWS: usize = 2000;

/// Columns of z-scores by name.
struct Screen {
    columns: Vec<(String, Vec<f64>)>,
    random: Random,
}

impl Screen {
    fn new(seed: u64) -> Self {
        Self { columns: Vec::new(), random: Random::seed_from_u64(seed) }
    }

    fn normal(&mut self) -> f64 {
        self.random.sample(StandardNormal)
    }

    /// Effects of about 5 in some `count` rows.
    fn program(&mut self, count: usize) -> Vec<f64> {
        let mut values = vec![0.0; ROWS];
        (0..count).for_each(|row| values[row] = [5.0, -5.0][row % 2] * (0.4 * self.normal()).exp());
        values.shuffle(&mut self.random);
        values
    }

    /// A column that is the sum of some programs, with scatter and noise.
    fn add(&mut self, name: &str, parts: &[(f64, &Vec<f64>)]) -> &mut Self {
        let mean = |row: usize| parts.iter().map(|(load, program)| load * program[row]).sum::<f64>();
        let values = (0..ROWS).map(|row| mean(row) * (1.0 + 0.15 * self.normal()) + self.normal()).collect();
        self.columns.push((name.into(), values));
        self
    }

    /// top → middle (with a weak twin and an opposite one), top ⊣ side, an outsider, two siblings and a dud.
    fn pathway(seed: u64) -> Self {
        let mut screen = Self::new(seed);
        let [top, middle, side, other, common, left, right] = [60; 7].map(|count| screen.program(count));
        screen.add("top", &[(0.8, &top), (0.8, &middle), (-0.7, &side)]).add("middle", &[(2.0, &middle)]);
        screen.add("weak", &[(0.5, &middle)]).add("opposite", &[(-1.0, &middle)]).add("side", &[(1.5, &side)]);
        screen.add("other", &[(1.0, &other)]).add("dud", &[]);
        screen.add("left", &[(1.0, &common), (0.9, &left)]).add("right", &[(1.3, &common), (1.2, &right)]);
        screen
    }

    fn changed(&self, mut change: impl FnMut(&str, usize, f64) -> f64) -> Self {
        let mut screen = Self { columns: self.columns.clone(), ..Self::new(0) };
        for (name, values) in &mut screen.columns {
            values.iter_mut().enumerate().for_each(|(row, value)| *value = change(name, row, *value));
        }
        screen
    }

    fn effects(&self, data: Data) -> Effects {
        let mut matrix = Measurements::new(self.columns.iter().map(|(name, _)| name));
        for row in 0..ROWS {
            matrix
                .push(&format!("e{row:04}"), &self.columns.iter().map(|(_, values)| values[row]).collect_vec())
                .unwrap();
        }
        Effects::new(data, &matrix).unwrap()
    }

    fn fit(&self, data: Data) -> Inference {
        nem(&self.effects(data), &Options::default(), &Runtime::default()).unwrap()
    }
}

/// As `a>b` or, where they oppose, `a|b`.
fn relations(fit: &Inference) -> Vec<String> {
    let mark = |a, b| if fit.comparison(a, b).unwrap().sign == Some(1) { '>' } else { '|' };
    fit.graph.edges().map(|(a, b)| format!("{}{}{}", fit.genes[a], mark(a, b), fit.genes[b])).sorted().collect()
}

const PATHWAY: [&str; 10] = [
    "middle>weak",
    "middle|opposite",
    "opposite|middle",
    "opposite|weak",
    "top>middle",
    "top>weak",
    "top|opposite",
    "top|side",
    "weak>middle",
    "weak|opposite",
];

#[test]
fn each_pair_gets_its_verdict_sign_and_shares() {
    let fit = Screen::pathway(1).fit(Data::ZScores);
    assert_eq!(relations(&fit), PATHWAY);
    let gene = |name: &str| fit.genes.iter().position(|gene| gene == name).unwrap();
    let compare = |a: &str, b: &str| fit.comparison(gene(a), gene(b)).unwrap();
    let pairs =
        [("weak", "middle"), ("top", "side"), ("side", "top"), ("left", "right"), ("top", "other"), ("top", "dud")];
    use Verdict::*;
    assert_eq!(pairs.map(|(a, b)| compare(a, b).verdict), [Group, Upstream, Downstream, Module, Unrelated, TooWeak]);
    let [of_top, of_side] = compare("top", "side").shares.unwrap();
    assert!((0.2..0.5).contains(&of_top) && of_side > 0.85 && compare("top", "side").probability > 0.9);

    assert!(!fit.perturbations[gene("dud")].placed && fit.notes[0].contains("dud"));
    assert_eq!(fit.hierarchy.opposed.iter().positions(|&opposed| opposed).collect_vec(), [gene("opposite")]);
    assert_eq!(fit.hierarchy.repressing.iter().filter(|&&bar| bar).count(), 1);
    let module = fit.modules.iter().find(|module| module.genes.contains(&gene("left"))).unwrap();
    assert!(module.genes == [gene("left"), gene("right")] && module.up.len() == 10 && module.down.len() == 10);
}

#[test]
fn a_columns_scale_changes_nothing_and_its_sign_only_its_signs() {
    let (screen, scale) = (Screen::pathway(2), |name: &str| 0.01 * 5f64.powi(name.len() as i32 - 3));
    for data in [Data::ZScores, Data::LogFoldChanges] {
        let (before, scaled) = (screen.fit(data), screen.changed(|name, _, value| value * scale(name)).fit(data));
        assert_eq!((relations(&before), relations(&scaled)), (PATHWAY.map(String::from).to_vec(), relations(&before)));
        let negated = screen.changed(|name, _, value| if name == "top" { -value } else { value }).fit(data);
        assert_eq!(negated.graph, before.graph);
        for [a, b] in (0..9).array_combinations() {
            let (old, new) = (before.comparison(a, b).unwrap(), negated.comparison(a, b).unwrap());
            assert_eq!(new.sign, old.sign.map(|sign| if a == 0 { -sign } else { sign }));
            assert!(new.verdict == old.verdict && (new.probability - old.probability).abs() < 1e-6);
        }
    }
}

#[test]
fn the_order_and_names_of_rows_and_columns_change_nothing() {
    let mut design = Design::default();
    (design.data, design.genes, design.replicates, design.density) = (Data::ZScores, 24, 1, 0.15);
    design.effects = Some(ROWS);
    let matrix = simulate(&design, &Runtime::default()).unwrap().effects;
    let mut order = (0..24).collect_vec();
    order.shuffle(&mut Random::seed_from_u64(1));
    let mut moved = Measurements::new((0..24).map(|place| format!("x{place}")));
    for (row, (_, values)) in matrix.rows().enumerate() {
        moved.push(&format!("r{}", row * 7 % ROWS), &order.iter().map(|&gene| values[gene]).collect_vec()).unwrap();
    }
    let fit =
        |matrix| nem(&Effects::new(Data::ZScores, matrix).unwrap(), &Options::default(), &Runtime::default()).unwrap();
    let (before, after) = (fit(&matrix), fit(&moved));
    assert!(before.graph.edge_count() > 40);
    for (a, b) in iproduct!(0..24, 0..24).filter(|(a, b)| a != b) {
        let (old, new) = (before.comparison(order[a], order[b]).unwrap(), after.comparison(a, b).unwrap());
        // Single-precision sums round differently in another order.
        assert!((old.verdict, old.sign) == (new.verdict, new.sign) && (old.probability - new.probability).abs() < 0.01);
    }
}

#[test]
fn a_weak_gene_stays_above_and_a_weak_twin_is_never_put_above() {
    let mut misplaced = 0;
    for seed in 0..20 {
        let mut screen = Screen::new(seed);
        let [own, lower] = [60; 2].map(|count| screen.program(count));
        screen.add("upper", &[(0.6, &own), (0.6, &lower)]).add("lower", &[(4.0, &lower)]).add("twin", &[(0.3, &lower)]);
        let graph = screen.fit(Data::ZScores).graph;
        assert!(graph.contains(0, 1) && !graph.contains(1, 0));
        misplaced += usize::from(graph.contains(1, 2) != graph.contains(2, 1));
    }
    assert_eq!(misplaced, 0);
}

#[test]
fn shared_controls_and_a_shared_stress_response_make_no_relation() {
    let mut screen = Screen::new(3);
    let stress = screen.program(120);
    let controls = (0..ROWS).map(|_| screen.normal()).collect_vec();
    for gene in 0..16 {
        let (own, load) = (screen.program(if gene < 12 { 70 } else { 0 }), if gene < 9 { 0.9 } else { 0.0 });
        screen.add(&format!("g{gene}"), &[(1.0, &own), (load, &stress)]);
    }
    let fit = screen.changed(|_, row, value| (value + controls[row]) / 2f64.sqrt()).fit(Data::ZScores);
    assert_eq!(relations(&fit), [""; 0]);
    assert!(fit.perturbations.iter().enumerate().all(|(gene, it)| it.placed == (gene < 12)));
}

#[test]
fn replicates_missing_values_noisy_rows_and_lists_of_significant_rows_give_the_same_pathway() {
    let (screen, mut random) = (Screen::pathway(4), Random::seed_from_u64(5));
    let mut replicated = screen.changed(|_, _, value| value + 0.5 * random.sample::<f64, _>(StandardNormal));
    replicated
        .columns
        .extend(screen.changed(|_, _, value| if random.random_bool(0.3) { f64::NAN } else { value }).columns);
    assert_eq!(relations(&replicated.fit(Data::ZScores)), PATHWAY);
    let uneven = screen.changed(|_, row, value| value * 0.1 * (1 + row % 3) as f64);
    assert_eq!(relations(&uneven.fit(Data::LogFoldChanges)), PATHWAY);

    // Read as zeros, the weak twin's missing rows would put it below its strong one.
    let mut table = DifferentialBuilder::new(&DataOptions::default()).unwrap();
    for (name, values) in &screen.columns {
        for (row, z) in values.iter().enumerate().filter(|(_, z)| z.abs() > 3.5) {
            let p_value = statrs::function::erf::erfc(z.abs() / 2f64.sqrt());
            table.push(name, &format!("e{row}"), z / 4.0, p_value).unwrap();
        }
    }
    assert_eq!(relations(&nem(&table.finish().unwrap(), &Options::default(), &Runtime::default()).unwrap()), PATHWAY);
}

#[test]
fn a_genes_own_transcript_is_no_effect() {
    let mut screen = Screen::new(6);
    screen.add("e0007", &[]).add("other", &[]);
    let fit =
        screen.changed(|name, row, value| if (name, row) == ("e0007", 7) { -40.0 } else { value }).fit(Data::ZScores);
    assert!(!fit.perturbations[0].placed && !fit.effects_of(0).contains(&7));
}

#[test]
fn every_method_a_prior_and_score_use_the_one_score() {
    let mut screen = Screen::pathway(7);
    screen.columns.truncate(6);
    let (effects, runtime, mut options) = (screen.effects(Data::ZScores), Runtime::default(), Options::default());
    let fit = nem(&effects, &options, &runtime).unwrap();
    assert_eq!(score(&effects, &fit.graph, &options, &runtime).unwrap().log_likelihood, fit.log_likelihood);
    let reversed = effects.graph([("side", "top")]).unwrap();
    assert!(score(&effects, &reversed, &options, &runtime).unwrap().log_likelihood < 0.0);
    // So little effort makes `search` search, where it would score every graph.
    for (method, effort) in [(Method::Exhaustive, 1.0), (Method::Pairwise, 1.0), (Method::Search, 0.05)] {
        (options.method, options.effort, options.bootstrap) = (method, effort, 3);
        let other = nem(&effects, &options, &runtime).unwrap();
        assert!(
            other.graph == fit.graph && other.probability(0, 4).unwrap() > 0.9 && other.support.unwrap()[(0, 4)] == 1.0
        );
    }
    let belief = |a: &str, b: &str, log_odds| Belief { upstream: a.into(), downstream: b.into(), log_odds };
    options.prior = vec![belief("top", "side", f64::NEG_INFINITY), belief("other", "side", 50.0)];
    let guided = nem(&effects, &options, &runtime).unwrap().graph;
    assert!(!guided.contains(0, 4) && guided.contains(5, 4) && guided.contains(0, 1));
    options.method = Method::Triples;
    assert!(nem(&effects, &options, &runtime).unwrap_err().to_string().contains("binary"));
}

#[test]
fn probabilities_are_calibrated() {
    let mut claims = Vec::new();
    for seed in 0..40 {
        let mut design = Design::default();
        (design.data, design.genes, design.replicates, design.density) = (Data::ZScores, 12, 1, 0.1);
        design.effects = Some(600);
        let Simulation { effects, truth, .. } = simulate(&design, &Runtime::default().with_seed(seed)).unwrap();
        let fit =
            nem(&Effects::new(Data::ZScores, &effects).unwrap(), &Options::default(), &Runtime::default()).unwrap();
        // A gene that shows most of another's response, but not all, is neither rightly nor wrongly put above it.
        let common = |a, b| (0..12).filter(|&gene| truth.contains(a, gene) && truth.contains(b, gene)).count();
        let is_clear = |a, b| truth.contains(a, b) || 3 * common(a, b) < 2 * common(b, b);
        let pairs = iproduct!(0..12, 0..12).filter(|&(a, b)| a != b && is_clear(a, b));
        claims.extend(pairs.map(|(a, b)| (fit.probability(a, b).unwrap(), f64::from(truth.contains(a, b)))));
    }
    for (low, high) in [(0.0, 0.1), (0.1, 0.5), (0.5, 0.9), (0.9, 1.1)] {
        let inside = claims.iter().filter(|claim| (low..high).contains(&claim.0)).collect_vec();
        let [stated, right] = [inside.iter().map(|it| it.0).sum::<f64>(), inside.iter().map(|it| it.1).sum()]
            .map(|sum| sum / inside.len() as f64);
        // Two points, and three standard errors as if each claim came with two others that stand or fall with it.
        let tolerance = 0.02 + 3.0 * (3.0 * stated * (1.0 - stated) / inside.len() as f64).sqrt();
        assert!(inside.len() > 50 && (stated - right).abs() < tolerance, "{stated} stated, but {right} are right");
    }
}

#[test]
fn degenerate_values_get_a_result_or_a_reason() {
    for (columns, rows, value) in iproduct!([1, 2, 9], [1, 3, 40], [0.0, -2.0, f64::NAN, -1e9]) {
        let mut matrix = Measurements::new((0..columns).map(|gene| format!("g{gene}")));
        (0..rows).for_each(|row| matrix.push("e", &vec![value * f64::from(row % 2 == 0); columns]).unwrap());
        for data in [Data::ZScores, Data::LogFoldChanges] {
            let fit = nem(&Effects::new(data, &matrix).unwrap(), &Options::default(), &Runtime::default()).unwrap();
            assert!(!fit.has_hierarchy() && fit.log_likelihood.is_finite(), "{columns} x {rows} of {value}");
            assert!(fit.comparison(0, columns - 1).is_none_or(|it| (0.0..=1.0).contains(&it.probability)));
        }
    }
    let mut ratios = Measurements::new(["a"]);
    ratios.push("e", &[1.2]).unwrap();
    assert!(Effects::new(Data::LogFoldChanges, &ratios).unwrap_err().to_string().contains("logarithm"));
}
