//! The default inference on real data.

use perturbine::Runtime;

use crate::harness::Folder;
use crate::reference_nem::{PATHWAY, graph, reference};

#[test]
#[ignore = "needs the shared data"]
fn boutros_with_no_options_gives_the_known_pathway() {
    let (folder, data) = (Folder::new(), "shared/data/nem/boutros2002");
    for method in ["search", "exhaustive", "pairwise", "triples"] {
        folder.run(&format!("nem --effects {data}/discrete.tsv --method {method} --out o"));
        assert_eq!(folder.relations("o/relations.tsv"), PATHWAY, "{method}");
    }
    folder.run(&format!(
        "score --effects {data}/discrete.tsv --graph o/relations.tsv --graph {data}/known_pathway.tsv --out s"
    ));
    assert_eq!(folder.rows("s/scores.tsv")[1]["lead"], "0");
}

#[test]
#[ignore = "needs the shared data"]
fn no_reference_graph_beats_ours_on_niederberger() {
    for (name, list) in [
        ("inference_niederberger", "runs"),
        ("scores_niederberger", "cases"),
        ("inference_niederberger_4genes", "runs"),
    ] {
        let (reference, effects) = reference(name);
        for null in [true, false] {
            let mut options = perturbine::nem::Options::default();
            (options.null, options.plain) = (null, true);
            let ours = perturbine::nem(&effects, &options, &Runtime::default()).unwrap().log_likelihood;
            for run in reference[list].as_array().unwrap() {
                let theirs = perturbine::score(&effects, &graph(&run["graph"]), &options, &Runtime::default()).unwrap();
                assert!(ours > theirs.log_likelihood - 1e-8, "{ours} < {}", theirs.log_likelihood);
            }
        }
    }
}

/// The names of the genes in one gene's module.
fn module_of(folder: &Folder, gene: &str) -> Vec<String> {
    let rows = folder.rows("o/groups.tsv");
    let module = &rows.iter().find(|row| row["gene"] == gene).unwrap()["module"];
    rows.iter().filter(|row| module != "NA" && row["module"] == *module).map(|row| row["gene"].clone()).collect()
}

fn assert_together(folder: &Folder, complex: &[&str], at_most: usize) {
    let module = module_of(folder, complex[0]);
    assert!(module.len() <= at_most && complex.iter().all(|&gene| module.contains(&gene.into())), "{module:?}");
}

#[test]
#[ignore = "needs the shared data"]
fn yeast_deletions_fall_into_their_complexes() {
    let folder = Folder::new();
    folder.run("nem --effects shared/data/nem/kemmeren2014/log_fold_change.tsv.gz --data log-fold-changes --out o");
    assert_together(&folder, &["HAP2", "HAP3", "HAP4", "HAP5"], 8);
    assert_together(&folder, &["HIR1", "HIR2", "HIR3"], 8);
    assert_together(&folder, &["PAF1", "CTR9", "CDC73", "LEO1"], 8);
    assert_together(&folder, &["RPD3", "SIN3", "UME1", "CTI6"], 8);
}

#[test]
#[ignore = "needs the shared data"]
fn mediators_log_odds_and_p_values_contradict_each_other_in_no_direction() {
    let folder = Folder::new();
    let [odds, p_values] = ["log-odds", "p-values"].map(|data| {
        let file = format!("shared/data/nem/niederberger2012/{}.tsv", data.replace('-', "_"));
        folder.run(&format!("nem --effects {file} --data {data} --out o"));
        let all = folder.relations("o/relations.tsv");
        let reversed = |pair: &String| pair.rsplit('>').collect::<Vec<_>>().join(">");
        let strict: Vec<_> = all.iter().filter(|pair| !all.contains(&reversed(pair))).cloned().collect();
        (strict.iter().map(reversed).collect::<Vec<_>>(), strict)
    });
    assert!(
        !odds.1.is_empty() && odds.0.iter().all(|reversed| !p_values.1.contains(reversed)),
        "{odds:?} {p_values:?}"
    );
}

#[test]
#[ignore = "needs the shared data"]
fn knock_downs_of_one_complex_share_a_module_and_every_relation_an_effect() {
    let folder = Folder::new();
    folder.run("nem --effects shared/data/nem/replogle2022/k562_up.tsv.gz --out o");
    assert_together(&folder, &["EXOSC2", "EXOSC3"], 20);
    assert_together(&folder, &["CCT2", "CCT3", "CCT4", "CCT7"], 20);
    let groups = folder.rows("o/groups.tsv");
    for complex in ["EXOSC", "MED", "PSM", "RPL", "RPS"] {
        let members = groups.iter().filter(|row| row["gene"].starts_with(complex)).map(|row| &row["group"]);
        assert!(members.clone().any(|group| members.clone().filter(|&other| other == group).count() > 1), "{complex}");
    }
    assert!(folder.rows("o/relations.tsv").iter().all(|row| row["shared_effects"] != "0"));
}
