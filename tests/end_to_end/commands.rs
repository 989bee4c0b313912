//! The command line's contract.

use crate::harness::Folder;

pub(crate) const SCREEN: &str = "--network s/informative1.tsv --network s/informative2.tsv --network s/noise1.tsv \
    --labels s/labels.tsv --phenotypes s/phenotypes.tsv";

#[test]
fn the_demo_prints_commands_that_repeat_its_results() {
    let (first, second) = (Folder::new(), Folder::new());
    let printed = String::from_utf8(first.run("demo --seed 5").stdout).unwrap();
    printed.lines().filter_map(|line| line.strip_prefix("$ perturbine ")).for_each(|line| _ = second.run(line));
    for results in ["perturbine-demo/ranking", "perturbine-demo/hierarchy"] {
        assert_eq!(first.files(results), second.files(results));
    }
    assert_eq!(first.rows("perturbine-demo/ranking/ranking.tsv").len(), 900);
}

#[test]
fn threads_change_nothing() {
    let folder = Folder::new();
    folder.run("simulate screen --genes 4000 --links 8 --out s");
    folder.run("simulate hierarchy --genes 24 --effects 150 --density 0.2 --out h");
    folder.run("simulate hierarchy --genes 6 --out small");
    folder.run(
        "simulate hierarchy --data log-fold-changes --genes 210 --effects 900 --replicates 1 --density 0.01 --out z",
    );
    for (number, command) in [
        &format!("prioritise {SCREEN} --method em"),
        &format!("prioritise {SCREEN}"),
        &format!("evaluate {SCREEN} --folds 2 --subsamples 2"),
        "nem --effects h/effects.tsv --alpha 0.05 --beta 0.1 --method triples",
        "nem --effects h/effects.tsv --bootstrap 6",
        "nem --effects z/effects.tsv --data log-fold-changes",
        "nem --effects small/effects.tsv --alpha 0.05 --beta 0.1 --method exhaustive",
    ]
    .into_iter()
    .enumerate()
    {
        let scratch = |threads| format!("{number}-{threads}");
        [1, 3].iter().for_each(|n| _ = folder.run(&format!("{command} --threads {n} --out {}", scratch(*n))));
        assert_eq!(folder.files(&scratch(1)), folder.files(&scratch(3)), "{command}");
    }
}

#[test]
fn every_method_finds_a_clean_hierarchy() {
    let folder = Folder::new();
    folder.write("e.tsv", {
        let rows = ["1\t0\t0\t0", "1\t1\t1\t0", "1\t0\t0\t1"].repeat(10).into_iter().map(|row| format!("x\t{row}\n"));
        format!("effect\ttop\tb\tc\td\n{}", rows.collect::<String>())
    });
    for method in ["search", "exhaustive", "pairwise", "triples"] {
        folder.run(&format!("nem --effects e.tsv --alpha 0.05 --beta 0.05 --method {method} --out o"));
        assert_eq!(folder.relations("o/relations.tsv"), ["b>c", "c>b", "top>b", "top>c", "top>d"], "{method}");
        assert_eq!(folder.relations("o/hierarchy.tsv"), ["top>b+c", "top>d"]);
        assert_eq!(folder.rows("o/groups.tsv")[0]["level"], "2");
        assert_eq!(folder.rows("o/attachments.tsv")[1]["group"], "b+c");
    }
}

#[test]
fn quiet_prints_nothing() {
    let output = Folder::new().run("demo --quiet");
    assert!(output.stdout.is_empty() && output.stderr.is_empty());
}

#[test]
fn refusals_name_their_cause() {
    let folder = Folder::new();
    folder.run("simulate screen --out s");
    folder.run("simulate hierarchy --out h");
    folder.write("one.tsv", "G0001\nG0002\n").write("folds.tsv", "effect\ta\tb\nx\t1\t0\ny\t1\t-1.5\n");
    let nem = "nem --effects h/effects.tsv --out o";
    folder.refuse("prioritise --network s/noise1.tsv --labels one.tsv --method em --out o", &["both classes"]);
    folder.refuse("prioritise --network absent.tsv --labels one.tsv --out o", &["absent.tsv"]);
    folder.refuse(&format!("prioritise {SCREEN} --method em --sigma 0 --out o"), &["sigma is 0"]);
    folder.refuse(&format!("{nem} --alpha 0.1"), &["both alpha and beta"]);
    folder.refuse(&format!("{nem} --alpha 0.6 --beta 0.6"), &["alpha + beta"]);
    folder.refuse(&format!("{nem} --alpha 0.1 --beta 0.1 --method exhaustive"), &["at most 7", "are 8"]);
    folder.refuse("nem --effects folds.tsv --alpha 0.1 --beta 0.1 --out o", &["folds.tsv, line 3", "-1.5"]);
    assert!(!folder.path("o").exists());
}

#[test]
fn a_long_table_a_prior_and_graphs_of_ones_own() {
    let folder = Folder::new();
    let row = |gene: usize, knocked: &str, hit: bool| {
        format!(
            "g{gene},9,{},{},{knocked}\n",
            if hit { -2.0 } else { 0.1 },
            if hit { 1e-6 } else { 0.3 + gene as f64 / 100.0 }
        )
    };
    let rows: String = (0..60).map(|gene| row(gene, "top", gene < 40) + &row(gene, "low", gene < 20)).collect();
    folder.write("de.csv", format!("gene,baseMean,log2FoldChange,pvalue,perturbation\n{rows}"));
    for data in ["binary", "p-values"] {
        folder.run(&format!("nem --effects de.csv --data {data} --method exhaustive --out o"));
        let relation = &folder.rows("o/relations.tsv")[0];
        assert_eq!(folder.relations("o/relations.tsv"), ["top>low"]);
        assert!(relation["shared_effects"] == "20" && relation["probability"].parse::<f64>().unwrap() > 0.9);
        assert_eq!(folder.rows("o/groups.tsv")[0]["effects"], "40");
    }

    folder.write("prior.tsv", "upstream\tdownstream\tprior\ntop\tlow\tforbidden\n").write("wrong.tsv", "low\ttop\n");
    folder.run("score --effects de.csv --data binary --graph o/relations.tsv --graph wrong.tsv --out s");
    assert!(folder.rows("s/scores.tsv")[1]["lead"].starts_with('-'));
    folder.run("nem --effects de.csv --data binary --prior prior.tsv --out o");
    assert!(!folder.relations("o/relations.tsv").contains(&"top>low".into()));
}

#[test]
fn a_file_for_each_perturbation_gives_a_signed_hierarchy_with_bars() {
    let folder = Folder::new();
    for (name, loads) in [("hif", [0.0, 1.0]), ("vhl", [1.0, -0.8])] {
        let row = |gene: usize| {
            let noise = 1.4 * ((gene * gene * name.len()) as f64 * loads[1]).sin();
            let z = loads.get(gene / 40).unwrap_or(&0.0) * [7.0, -5.0, 9.0][gene % 3] + noise;
            format!("g{gene},{},{}\n", z / 4.0, (-0.717 * z.abs() - 0.416 * z * z).exp())
        };
        folder.write(
            &format!("{name}.csv"),
            format!("\"\",log2FoldChange,pvalue\n{}", (0..800).map(row).collect::<String>()),
        );
    }
    folder.run("nem --effects hif.csv vhl.csv --out o");
    assert_eq!(folder.relations("o/relations.tsv"), ["vhl>hif"]);
    assert_eq!(folder.rows("o/relations.tsv")[0]["sign"], "-1");
    assert!(folder.read("o/hierarchy.svg").contains("class=\"bar\"") && folder.read("o/hierarchy.dot").contains("tee"));
    folder.refuse("nem --effects hif.csv vhl.csv --alpha 0.1 --beta 0.1 --out o", &["binary"]);
    folder.run("nem --effects hif.csv vhl.csv --no-pictures --out o");
    assert!(!folder.path("o/hierarchy.svg").exists());
}

#[test]
fn a_figure_has_only_the_chosen_genes_and_never_replaces_its_fit() {
    let folder = Folder::new();
    folder.run("simulate hierarchy --effects 200 --out data");
    folder.run("nem --effects data/effects.tsv --out fit");
    folder.write("sets.gmt", "kinases\tna\tS1\tS2\nabsent\tna\tS3\n");
    folder.run("figure --fit fit --genes S1,S2 --gene-sets sets.gmt --out o");
    for svg in ["o/hierarchy.svg", "o/heatmap.svg"].map(|file| folder.read(file)) {
        assert!(svg.contains("S1") && svg.contains(">kinases<") && !svg.contains("S3") && !svg.contains("absent"));
    }
    folder.refuse("figure --fit fit --min-confidence 0.5 --out o", &["bootstrap"]);
    folder.refuse("figure --fit fit --out fit", &["would be overwritten"]);
}

#[test]
fn a_chain_of_the_most_nodes_is_reduced_and_drawn_without_its_list_of_relations() {
    let folder = Folder::new();
    let edges: String = (1..20_000).map(|node| format!("n{}\tn{node}\n", node - 1)).collect();
    folder.write("chain.tsv", format!("upstream\tdownstream\n{edges}")).run("hierarchy --graph chain.tsv --out o");
    assert_eq!(folder.rows("o/reduction.tsv").len(), 19_999);
    assert!(folder.read("o/summary.json").contains("199990000 relations") && !folder.path("o/relations.tsv").exists());
}
