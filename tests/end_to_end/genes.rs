//! Every gene and edge is accounted for, and odd data spoils no ranking.

use serde_json::json;

use crate::harness::{Folder, numbers};

const RUN: &str = "prioritise --network n.tsv --labels l.tsv --out o";

fn small() -> Folder {
    let folder = Folder::new();
    let edges = "nan NA 1\nNA nan 3\nnan NA 2\nSGSH SGSH 1\nCD99_X 7157 0\nDl dl 1\nSEPT2 Dl 1\n7157 Dl 2\nNT nan 1\n";
    folder.write("n.tsv", edges).write("l.tsv", "nan\nSGSH\nDl\nDl\n2-Sep\ncd99_x\n").write("x.tsv", "NT\n");
    folder
}

#[test]
fn the_summary_accounts_for_every_gene_and_edge() {
    let folder = small();
    let shown = String::from_utf8(folder.run(&format!("{RUN} --exclude x.tsv")).stderr).unwrap();
    let input = &folder.json("o/summary.json")["input"];
    let edges = json!({
        "used": 4, "merged": 2, "self_loops": 1, "zero_weight": 1, "excluded": 1,
        "below_min_score": 0, "other_taxon": 0, "unnamed": 0,
    });
    assert_eq!(input["sources"][0]["edges"], edges);
    assert_eq!(["used", "merged", "left_out"].map(|count| &input["sources"][1][count]), [3, 1, 2]);
    assert_eq!(input["labels_left_out"], json!(["2-Sep", "cd99_x"]));
    assert!(
        ["labels: 3 genes", "cd99_x (as CD99_X)", "dates by Excel: 2-Sep"].iter().all(|it| shown.contains(it)),
        "{shown}"
    );
    let ranked = numbers(&folder.rows("o/ranking.tsv"), "gene", "score");
    assert_eq!(Vec::from_iter(ranked.keys()), ["7157", "CD99_X", "NA", "SEPT2", "dl"]);

    folder.run(&format!("{RUN} --ignore-case"));
    assert_eq!(folder.json("o/summary.json")["input"]["labels_left_out"], json!(["2-Sep"]));
}

#[test]
fn columns_and_genes_that_are_not_used_are_named() {
    let folder = small();
    folder.write("p.tsv", "gene,rank,x\nDl (42313),1,0.5\nnan,2,1.5\nLONE,3,2\n").write("x.tsv", "NT\nTYPO\n");
    let shown = String::from_utf8(folder.run(&format!("{RUN} --phenotypes p.tsv --exclude x.tsv")).stderr).unwrap();
    for words in ["p.tsv: gene = gene; data = x; left out: rank", "in no network: LONE\n", "in no input: TYPO."] {
        assert!(shown.contains(words), "{shown}");
    }
    let table = json!({"table": "n.tsv", "taken": {"from": ["1"], "to": ["2"], "weight": ["3"]}, "left": [], "decisions": ["no header was found"]});
    assert_eq!(folder.json("o/summary.json")["columns"][1], table);
    folder.write("mouse.tsv", "Lck Zap70\n");
    folder.refuse("prioritise --network n.tsv mouse.tsv --labels l.tsv --out o", &["network mouse", "Lck, Zap70"]);
}

#[test]
fn groups_have_short_names_of_their_own_and_no_cell_is_a_formula() {
    let folder = Folder::new();
    let ring: String = (0..100).map(|gene| format!("g{gene},g{}\n", (gene + 1) % 100)).collect();
    folder
        .write("g.csv", format!("from,to\nA+B,A\nA,B\nB,A\n=1+1,-x\n\"#1\",'@y\n{ring}"))
        .run("hierarchy --graph g.csv --out o");
    assert_eq!(folder.relations("o/hierarchy.tsv"), ["\"#1\">'@y", "'=1+1>'-x", "A+B>A+B (2)"]);
    assert!(folder.rows("o/groups.tsv").iter().any(|row| row["group"].ends_with("+g11+88 more")));
    folder.run("hierarchy --graph o/relations.tsv --out again");
    assert_eq!(folder.relations("again/relations.tsv"), folder.relations("o/relations.tsv"));
    assert!(folder.read("again/hierarchy.dot").contains("\"=1+1\""));
}

#[test]
fn a_network_named_combined_is_told_from_the_sum() {
    let folder = small();
    folder.write("combined.tsv", folder.read("n.tsv")).run(&format!("{RUN} --network combined.tsv"));
    let weights = numbers(&folder.rows("o/weights.tsv"), "network", "weight");
    assert_eq!(Vec::from_iter(weights.keys()), ["combined", "n"]);
    assert!(folder.read("o/ranking.tsv").contains("part_combined_network\tpart_n\tpart_combined\t"));
}

#[test]
fn names_of_another_kind_are_refused_with_examples_of_both() {
    let folder = small();
    folder.write("p.tsv", "gene\tx\nENSG1\t1\nENSG2\t2\nDl\t3\n");
    folder.refuse(&format!("{RUN} --phenotypes p.tsv"), &["phenotypes have ENSG1, ENSG2", "networks have 7157"]);
    folder.write("n.tsv", "protein1 protein2 combined_score\n9606.ENSP1 9606.ENSP2 900\n");
    folder.refuse(RUN, &["labels have 2-Sep", "networks have 9606.ENSP1", "protein_info"]);
}

#[test]
fn useless_columns_and_an_outlier_do_not_spoil_a_ranking() {
    let folder = Folder::new();
    folder.run("simulate screen --labelled 0.2 --out s");
    let (values, truth) = (folder.read("s/phenotypes.tsv"), numbers(&folder.rows("s/truth.tsv"), "gene", "label"));
    let rows = || values.lines().skip(1).map(|line| line.split_once('\t').unwrap());
    let padded: String = rows().map(|(gene, x)| format!("{gene}\t{x}\t{x}\t7\tNA\n")).collect();
    folder.write("padded.tsv", format!("gene\tx\tcopy\tconstant\tmissing\n{padded}"));
    let known = &folder.rows("s/labels.tsv")[0]["gene"];
    let wild: String =
        rows().map(|(gene, x)| format!("{gene}\t{}\n", if gene == known { "-1e12" } else { x })).collect();
    folder.write("wild.tsv", format!("gene\tx\n{wild}"));

    let hits_on_top = |phenotypes: &str| {
        folder.run(&format!(
            "prioritise --network s/informative1.tsv --labels s/labels.tsv --phenotypes {phenotypes} --out o"
        ));
        assert!(folder.files("o").values().all(|text| !String::from_utf8_lossy(text).contains("NaN")));
        folder.rows("o/ranking.tsv")[..400].iter().map(|row| truth[&row["gene"]]).sum::<f64>()
    };
    let clean = hits_on_top("s/phenotypes.tsv");
    // Without the phenotype, about thirty of these hits would be lost.
    assert!(hits_on_top("padded.tsv") > clean - 6.0 && hits_on_top("wild.tsv") > clean - 6.0);
}

#[test]
fn names_stay_text_in_every_output() {
    let folder = Folder::new();
    let rows = "x,1,1\ny,1,0\n".repeat(20);
    folder.write("e.csv", format!("effect,\"<b>&\"\"\\\",\"tab\there\"\n{rows}")).run("nem --effects e.csv --out o");
    assert!(folder.read("o/relations.tsv").contains("\"<b>&\"\"\\\"\t\"tab\there\""));
    assert!(folder.read("o/hierarchy.svg").contains(">&lt;b&gt;&amp;\"\\<"));
    assert!(folder.read("o/hierarchy.dot").contains(r#"label="<b>&amp;\"\\""#));
    folder.run("score --effects e.csv --graph o/relations.tsv --out s");
}

#[test]
#[ignore = "needs the shared data"]
fn the_files_of_other_tools_are_read_untouched() {
    use perturbine::io::{self, ReadOptions};
    let (runtime, mut options) = (perturbine::Runtime::default(), ReadOptions::default());
    (options.min_score, options.taxon) = (0, Some(559292));
    let path = |name: &str| crate::harness::shared(&format!("data/formats/{name}"));
    for (name, count) in [
        ("biogrid.tab3.txt", 2),
        ("galFiltered.sif", 1),
        ("genemania_upload.TAP_core.cr.txt", 1),
        ("genemania_upload.yeast.txt", 1),
        ("string.7227.protein.links.v12.0.txt", 1),
        ("string.9606.protein.links.detailed.v12.0.txt", 7),
    ] {
        let networks = io::read_networks(path(name), &options, &runtime).unwrap();
        assert!(networks.len() == count && networks.iter().any(|network| network.edges().len() > 10), "{name}");
    }
    for (name, columns) in [
        ("bagel2.generated.bf", "BF"),
        ("bagel2_bootstrap.generated.bf", "BF"),
        ("mageck_mle.gene_summary.txt", "Pmel1_Input|beta Pmel1_Ctrl|beta Pmel1|beta"),
        ("mageck_test.human.gene_summary.txt", "neg|lfc"),
    ] {
        let table = io::read_phenotypes(path(name), &options, &runtime).unwrap();
        assert_eq!((table.columns().join(" "), table.iter().len()), (columns.into(), 199));
    }
    assert_eq!(io::read_labels(path("bagel_CEGv2.txt"), &options, &runtime).unwrap().iter().len(), 199);
    options.gene_set = Some("GO:0034198".into());
    assert_eq!(io::read_labels(path("fly_go.gmt"), &options, &runtime).unwrap().iter().len(), 13);
}
