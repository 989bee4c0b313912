//! The laws of `crossfit` and of its evaluation, on simulated screens.

use approx::assert_abs_diff_eq;
use perturbine_netprior::*;
use perturbine_runtime::Runtime;

fn simulation(seed: u64, change: impl Fn(&mut Design)) -> Simulation {
    let mut design = Design::default();
    change(&mut design);
    simulate(&design, &Runtime::default().with_seed(seed)).unwrap()
}

fn inputs() -> Inputs {
    simulation(1, |design| design.labelled = 0.3).inputs
}

fn try_rank(inputs: Inputs, options: &Options) -> Result<Ranking, Error> {
    prioritise(&Screen::join(inputs, &Runtime::default())?, options, &Runtime::default())
}

fn rank(inputs: Inputs) -> Ranking {
    try_rank(inputs, &Options::default()).unwrap()
}

fn auroc(ranking: &Ranking) -> f64 {
    let truth = simulation(1, |_| {}).truth;
    let hits: std::collections::HashMap<_, _> = truth.iter().collect();
    auroc_and_average_precision(ranking.genes.iter().map(|gene| (gene.score, hits[gene.gene.as_str()]))).0
}

/// The inputs with other phenotype columns, made from each gene's number and its phenotype.
fn with_columns<const N: usize>(make: impl Fn(usize, f64) -> [f64; N]) -> Inputs {
    let mut inputs = inputs();
    let mut table = Phenotypes::new((0..N).map(|column| format!("column{column}"))).unwrap();
    inputs
        .phenotypes
        .iter()
        .enumerate()
        .for_each(|(number, (gene, row))| table.insert(gene, &make(number, row[0])).unwrap());
    inputs.phenotypes = table;
    inputs
}

/// Features are in single precision.
fn assert_same_scores(a: &Ranking, b: &Ranking) {
    let scores = |ranking: &Ranking| {
        ranking.genes.iter().map(|g| (g.gene.clone(), g.score)).collect::<std::collections::BTreeMap<_, _>>()
    };
    let (a, b) = (scores(a), scores(b));
    assert!(a.keys().eq(b.keys()));
    a.values().zip(b.values()).for_each(|(a, b)| assert_abs_diff_eq!(a, b, epsilon = 1e-4));
}

#[test]
fn scale_order_and_an_empty_network_change_nothing() {
    let mut changed = inputs();
    let rewrite = |network: &Network| {
        let mut edges: Vec<_> = network.edges().map(|(a, b, weight)| (b, a, weight * 1e7)).collect();
        edges.reverse();
        Network::from_edges(network.name(), edges).unwrap()
    };
    changed.networks = changed.networks.iter().rev().map(rewrite).chain([Network::new("empty")]).collect();
    let changed = rank(changed);
    assert_same_scores(&rank(inputs()), &changed);
    assert_eq!((changed.weights[0].network.as_str(), changed.weights[0].weight), ("empty", 0.0));
}

#[test]
fn a_phenotypes_sign_scale_and_place_change_nothing_and_nor_do_dead_columns() {
    let wave = |gene: usize| (gene as f64).sin();
    let plain = rank(with_columns(|gene, x| [x, wave(gene)]));
    assert_same_scores(&plain, &rank(with_columns(|gene, x| [wave(gene), 3.0, 7.0 - 1e9 * x, f64::NAN])));
}

#[test]
fn collinear_columns_an_outlier_and_missing_values_do_not_spoil_a_ranking() {
    let plain = auroc(&rank(inputs()));
    let spoilt = rank(with_columns(|gene, x| {
        [if gene % 400 == 0 { 1e300 } else { x }, if gene % 9 == 0 { f64::NAN } else { x }]
    }));
    assert!(plain > 0.88 && auroc(&spoilt) > plain - 0.01 && spoilt.genes.len() == 700);
}

#[test]
fn useless_inputs_get_next_to_no_weight() {
    let ranking = rank(with_columns(|gene, x| [x, (gene as f64).sin()]));
    let [first, second, noise] = [0, 1, 2].map(|network| ranking.weights[network].weight);
    assert!(noise < 0.2 * first.min(second), "{:?}", ranking.weights);
    assert!(ranking.fixed_effects[1].effect.abs() < 0.25 * ranking.fixed_effects[0].effect);
}

#[test]
fn a_neighbour_is_a_known_hit_in_the_network_named() {
    let (ranking, inputs) = (rank(inputs()), inputs());
    assert_eq!(ranking.parts, ["informative1", "informative2", "noise1", "combined", "phenotypes", "degree"]);
    let top = ranking.genes.iter().find(|gene| !gene.neighbours.is_empty()).unwrap();
    let (gene, hit) = (top.gene.as_str(), top.neighbours[0].as_str());
    assert!(inputs.labels.iter().any(|label| label == (hit, true)));
    let named = &ranking.weights[top.neighbour_networks[0]].network;
    let mut edges = inputs.networks.iter().find(|network| network.name() == named).unwrap().edges();
    assert!(edges.any(|(a, b, _)| (a, b) == (gene, hit) || (b, a) == (gene, hit)));
}

#[test]
fn a_wrong_label_stands_out_among_the_known_genes() {
    let mut inputs = inputs();
    let surest = rank(inputs.clone()).known.into_iter().rfind(|gene| gene.label == Some(false)).unwrap().gene;
    inputs.labels = Labels::new(inputs.labels.iter().map(|(gene, hit)| (gene, hit || gene == surest))).unwrap();
    assert!(rank(inputs).known.iter().rev().take(10).any(|gene| gene.gene == surest));
}

#[test]
fn positives_alone_will_do_unless_they_are_too_few() {
    let first = |count| {
        let mut inputs = inputs();
        inputs.labels =
            Labels::positives(inputs.labels.iter().filter(|label| label.1).map(|label| label.0).take(count)).unwrap();
        try_rank(inputs, &Options::default())
    };
    let ranking = first(150).unwrap();
    assert!(auroc(&ranking) > 0.8 && ranking.genes[0].probability.is_none());
    assert!(first(4).unwrap().notes[0].contains("only 4 known hits"));
    assert!(matches!(first(2), Err(Error::TooFewLabels { positives: 2, .. })));
}

#[test]
fn absolute_values_and_exclusions_act_on_the_inputs() {
    let mut options = Options::default();
    options.absolute = true;
    assert_same_scores(&try_rank(inputs(), &options).unwrap(), &rank(with_columns(|_, x| [x.abs()])));

    let mut inputs = inputs();
    inputs.exclude = vec![rank(inputs.clone()).genes[0].gene.clone()];
    assert!(rank(inputs.clone()).genes.iter().all(|gene| gene.gene != inputs.exclude[0]));
}

#[test]
fn a_copy_of_a_network_or_of_a_column_is_worth_as_much_as_the_original() {
    let mut inputs = with_columns(|gene, x| [x, x + 0.3 * (gene as f64).sin()]);
    let alone = rank(inputs.clone()).weights[0].weight;
    inputs.networks.push(Network::from_edges("twin", inputs.networks[0].edges()).unwrap());
    let Ranking { weights, fixed_effects, .. } = rank(inputs);
    assert_abs_diff_eq!(weights[0].weight, weights[3].weight, epsilon = 1e-3);
    assert!(weights[0].weight > 0.8 * alone);
    assert!(fixed_effects.iter().all(|column| column.effect > 0.0));
}

#[test]
fn random_labels_teach_nothing_and_leave_the_base_rate() {
    assert_eq!(rank(inputs()).learnt, Some(true));
    for (seed, both_classes) in (0..12).zip([true, false].into_iter().cycle()) {
        let mut inputs = simulation(seed, |_| {}).inputs;
        let unrelated = simulation(seed + 100, |design| design.labelled = 0.2).inputs.labels;
        inputs.labels = Labels::new(unrelated.iter().filter(|label| both_classes || label.1)).unwrap();
        let Ranking { genes, learnt, notes, account, .. } = rank(inputs);
        assert!(learnt == Some(false) && notes[0].starts_with("Nothing was learnt"), "{seed}");
        let base_rate = account.positives as f64 / (account.positives + account.negatives) as f64;
        assert!(genes.iter().all(|gene| gene.probability == both_classes.then_some(base_rate)));
    }
}

#[test]
fn each_of_many_sets_is_ranked_as_it_would_be_alone() {
    let mut inputs = inputs();
    let hits: Vec<String> = inputs.labels.iter().filter(|label| label.1).map(|label| label.0.into()).collect();
    let set = |name: &str, size| GeneSet { name: name.into(), genes: hits[..size].to_vec() };
    inputs.gene_sets = vec![set("tiny", 2), set("large", hits.len())];
    inputs.labels = Labels::positives(&hits).unwrap();
    let Ranking { genes, sets, .. } = rank(inputs);
    assert!(sets[0].scores.is_empty() && !sets[0].learnt && sets[1].learnt);
    assert!(genes.iter().map(|gene| gene.index).eq(sets[1].order.iter().copied()));
}

#[test]
fn eleven_matrices_keep_their_order() {
    let chain = |length| perturbine_linalg::Adjacency::from_edges(40, (0..length).map(|gene| (gene, gene + 1, 1.0)));
    let networks: Vec<_> = (20..31).map(|length| chain(length).unwrap()).collect();
    let labels: Vec<_> = (0..40).map(|gene| (gene < 5).then_some(true)).collect();
    let runtime = Runtime::default();
    let screen = Screen::from_matrices(&networks, &labels, faer::Mat::zeros(40, 0).as_ref(), &runtime).unwrap();
    assert!(screen.account().sources.iter().filter_map(|it| it.edges).map(|edges| edges.used).eq(20..31));
    let ranking = prioritise(&screen, &Options::default(), &runtime).unwrap();
    assert_eq!((ranking.weights[2].network.as_str(), ranking.genes[0].index), ("2", 5));
}

fn evaluation(inputs: Inputs, subsamples: usize) -> Evaluation {
    let (runtime, mut options) = (Runtime::default(), EvaluateOptions::default());
    options.subsamples = subsamples;
    evaluate(&Screen::join(inputs, &runtime).unwrap(), &Options::default(), &options, &runtime).unwrap()
}

#[test]
fn evaluation_shows_that_the_networks_helped() {
    let Evaluation { performance, overlap, stability, .. } = evaluation(inputs(), 3);
    let methods: Vec<_> = performance.iter().map(|row| row.method).collect();
    assert_eq!(methods, [Ranker::Crossfit, Ranker::Em, Ranker::Phenotype, Ranker::Degree]);
    assert!(performance[0].auroc > performance[2].auroc + 0.05 && performance[2].auroc > performance[3].auroc + 0.1);
    assert!(
        overlap.iter().any(|row| row.q_value < 0.01)
            && overlap.iter().all(|row| row.q_value >= row.p_value * (1.0 - 1e-12))
    );
    assert!(
        stability.iter().all(|row| (0.5..1.0).contains(&row.spearman) && (0.3..1.0).contains(&row.rank_biased_overlap))
    );
}

#[test]
fn random_labels_evaluate_to_chance() {
    for both_classes in [true, false] {
        let run = |seed| {
            let mut inputs = simulation(seed, |_| {}).inputs;
            let unrelated = simulation(seed + 100, |design| design.labelled = 0.3).inputs.labels;
            inputs.labels = Labels::new(unrelated.iter().filter(|label| both_classes || label.1)).unwrap();
            evaluation(inputs, 0).performance
        };
        let runs: Vec<_> = (0..6).map(run).collect();
        for ranker in 0..runs[0].len() {
            let mean =
                |measure: fn(&Performance) -> f64| runs.iter().map(|run| measure(&run[ranker])).sum::<f64>() / 6.0;
            // One run's AUROC has a standard error of about 0.04, so this is three of the mean's.
            assert_abs_diff_eq!(mean(|row| row.auroc), 0.5, epsilon = 0.05);
            assert_abs_diff_eq!(mean(|row| row.average_precision - row.chance), 0.0, epsilon = 0.05);
        }
    }
}
