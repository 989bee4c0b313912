//! The default ranking on real screens.

use itertools::Itertools;

use crate::harness::{Folder, numbers, rows, shared};

fn networks(names: &str) -> String {
    names.split(' ').map(|name| format!("--network shared/data/human/networks/{name}.tsv.gz")).join(" ")
}

#[test]
#[ignore = "needs the shared data"]
fn probabilities_are_calibrated_on_the_driver_genes() {
    let labels = numbers(&rows(&shared("data/human/driver_labels.tsv")), "gene", "label");
    let (folder, mut held_out) = (Folder::new(), Vec::new());
    for fold in 0..3 {
        let known = labels.iter().enumerate().filter(|(place, _)| place % 3 != fold);
        folder.write(
            "known.tsv",
            format!("gene\tlabel\n{}", known.map(|(_, (gene, label))| format!("{gene}\t{label}\n")).join("")),
        );
        let networks = networks("cpdb pathnet string11_high_old_symbols");
        folder.run(&format!(
            "prioritise {networks} --labels known.tsv --phenotypes shared/data/human/tcga_covariates.tsv.gz --out o"
        ));
        let found = numbers(&folder.rows("o/ranking.tsv"), "gene", "probability");
        held_out.extend(found.iter().filter_map(|(gene, &probability)| Some((probability, *labels.get(gene)?))));
    }
    held_out.sort_by(|a, b| a.0.total_cmp(&b.0));
    assert!(held_out.len() > 1900);
    for fifth in held_out.chunks(held_out.len().div_ceil(5)) {
        let (expected, found) = fifth.iter().fold((0.0, 0.0), |sum, gene| (sum.0 + gene.0, sum.1 + gene.1));
        let deviation = fifth.iter().map(|(p, _)| p * (1.0 - p)).sum::<f64>().sqrt();
        println!("expected {expected:.1} hits of {}, found {found}", fifth.len());
        assert!((found - expected).abs() < 3.0 * deviation, "expected {expected} hits, but found {found}");
    }
}

#[test]
#[ignore = "needs the shared data"]
fn the_networks_help_on_the_t_cell_screen() {
    let sets = rows(&shared("data/human/tcr_sets.tsv"));
    let folder = Folder::new();
    folder.write(
        "known.txt",
        sets.iter().filter(|row| row["set"] == "PID_TCR_PATHWAY").map(|row| &row["gene"]).join("\n"),
    );
    let inputs =
        format!("{} --labels known.txt --phenotypes shared/data/human/tcr_screen.tsv.gz", networks("hint opencell"));
    folder.run(&format!("evaluate {inputs} --subsamples 0 --out o"));
    for measure in ["auroc", "average_precision"] {
        let found = numbers(&folder.rows("o/performance.tsv"), "method", measure);
        assert!(found.len() == 3 && found["crossfit"] > found["phenotype"].max(found["degree"]), "{found:?}");
    }
}

#[test]
#[ignore = "needs the shared data"]
fn one_donors_hit_list_repeats_in_the_other_more_than_its_fold_changes_do() {
    let (folder, file) = (Folder::new(), "data/human/tcr_screen.tsv.gz");
    let networks = networks("hint bioplex3_293t depmap_coessentiality string11_high");
    folder.run(&format!(
        "prioritise {networks} --phenotypes shared/{file} --columns ifng_lfc_donor1 --direction low --out o"
    ));
    folder.run(&format!("prioritise {networks} --phenotypes shared/{file} --out all"));
    let (hits, all) = (folder.rows("o/hits.tsv"), folder.rows("all/hits.tsv"));
    let lowest = |donor: usize, count: usize| {
        let changes = numbers(&all, "gene", &format!("phenotype_ifng_lfc_donor{donor}"));
        changes.into_iter().k_smallest_by(count, |a, b| a.1.total_cmp(&b.1)).map(|(gene, _)| gene).collect_vec()
    };
    let confirmed = lowest(2, 200);
    let ours = hits[..100].iter().filter(|row| confirmed.contains(&row["gene"])).count();
    assert!(ours > lowest(1, 100).iter().filter(|gene| confirmed.contains(gene)).count(), "{ours}");
}
