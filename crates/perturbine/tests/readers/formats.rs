//! What other tools write.

use perturbine::io::ReadOptions;

use crate::read::read;

fn options(change: impl FnOnce(&mut ReadOptions)) -> ReadOptions {
    let mut options = ReadOptions::default();
    change(&mut options);
    options
}

fn plainly(reader: &str, name: &str, text: &str) -> Vec<String> {
    read(reader, name, text, &Default::default()).unwrap()
}

#[test]
fn string_links_are_thresholded_and_named() {
    let links = "protein1 protein2 combined_score\n1.P 1.Q 900\n1.P 1.R 399\n1.Q 1.S 400\n";
    assert_eq!(
        plainly("networks", "1.links.v12.0.txt", links),
        ["1.links.v12.0: 1.P 1.Q 0.9", "1.links.v12.0: 1.Q 1.S 0.4"]
    );

    let info = tempfile::NamedTempFile::new().unwrap();
    let named = options(|it| (it.protein_info, it.min_score) = (Some(info.path().into()), 500));
    let header = "#string_protein_id\tpreferred_name\tprotein_size\tannotation\n";
    std::fs::write(
        &info,
        format!("{header}1.P\tNA\t180\t\"Binds 5' ends, or so\n1.Q\tLCK\t509\tA kinase; of T cells\n"),
    )
    .unwrap();
    assert_eq!(read("networks", "s", links, &named).unwrap(), ["s: NA LCK 0.9"]);
    std::fs::write(&info, format!("{header}2.P\tNA\t180\tNone\n")).unwrap();
    assert!(read("networks", "s", links, &named).unwrap_err().contains("names none of the proteins"));
}

#[test]
fn each_channel_of_string_is_a_network() {
    let detailed = "protein1 protein2 fusion experimental combined_score\n1.P 1.Q 0 800 800\n1.P 1.R 450 500 700\n";
    assert_eq!(
        plainly("networks", "s.txt", detailed),
        ["s.experimental: 1.P 1.Q 0.8", "s.experimental: 1.P 1.R 0.5", "s.fusion: 1.P 1.R 0.45"]
    );
}

#[test]
fn biogrid_is_split_by_kind_and_needs_a_taxon_if_it_has_several() {
    let pair = |stem: &str| format!("{stem} Interactor A\t{stem} Interactor B");
    let columns = [pair("Systematic Name"), pair("Official Symbol"), pair("Organism ID")].join("\t");
    let yeast = format!(
        "#BioGRID Interaction ID\t{columns}\tExperimental System Type\tScore\n\
         1\tY1\tY2\tCDC1\tCDC2\t4932\t4932\tphysical\t-\n2\tY1\tY3\tCDC1\t-\t4932\t4932\tgenetic\t-0.3\n"
    );
    let expected = ["b.genetic: CDC1 Y3 1", "b.physical: CDC1 CDC2 1"];
    assert_eq!(plainly("networks", "b.tab3.txt", &yeast), expected);
    assert_eq!(
        read("networks", "b", &yeast, &options(|it| it.systematic_names = true)).unwrap()[1],
        "b.physical: Y1 Y2 1"
    );

    let mixed = yeast + "3\tY1\t-\tCDC1\tTP53\t4932\t9606\tphysical\t-\n";
    let with = |taxon| read("networks", "b", &mixed, &options(|it| it.taxon = taxon));
    assert!(with(None).unwrap_err().contains("option taxon. The commonest: 4932, 9606"));
    assert!(with(Some(7227)).unwrap_err().contains("no gene of the taxon 7227"));
    assert_eq!(with(Some(4932)).unwrap(), expected);
}

#[test]
fn sif_lists_any_number_of_partners() {
    for text in ["a pp b c\nlone\nb pd 7157\n", "a\tbinds to\tb\tc\nlone\nb\tpd\t7157\n"] {
        assert_eq!(plainly("networks", "n.sif", text), ["n: a b 1", "n: a c 1", "n: b 7157 1"]);
    }
    assert_eq!(plainly("networks", "n.txt", "1 pp 2\n2 pp 3\n"), ["n: 1 2 1", "n: 2 3 1"]);
    assert!(read("networks", "n.sif", "a pp b\nb pp\n", &Default::default()).unwrap_err().contains("line 2"));
}

#[test]
fn genemania_and_other_edge_lists_are_read_by_their_headers() {
    for text in [
        "Interacting Protein #1\tInteracting Protein #2\tConfidence Score\rA\tB\t0.5\r",
        "Gene 1\tGene 2\tWeight\tNetwork group\tNetwork\nA\tB\t0.5\tCo-expression\tWang 2015\n",
        "source,interaction,target,year,score\nA,binds,B,2015,0.5\n",
    ] {
        assert_eq!(plainly("networks", "n", text), ["n: A B 0.5"], "{text}");
    }
    assert_eq!(plainly("networks", "n", "bait,prey,method\nA,B,Y2H\n"), ["n: A B 1"]);
}

#[test]
fn mageck_and_bagel_give_their_effect_sizes() {
    let test = "id\tnum\tneg|score\tneg|rank\tneg|lfc\tpos|rank\tpos|lfc\nLCK\t4\t0.01\t1\t-2.5\t900\t-2.5\n";
    let mle = "Gene\tsgRNA\ta|beta\ta|z\ta|p-value\tb|beta\tb|z\nLCK\t4\t-1\t-3\t0.01\t0.5\t1\n";
    assert_eq!(plainly("phenotypes", "f", test), ["LCK neg|lfc [-2.5]"]);
    assert_eq!(plainly("phenotypes", "f", &test.replace('|', ".")), ["LCK neg.lfc [-2.5]"]);
    assert_eq!(plainly("phenotypes", "f", mle), ["LCK a|beta b|beta [-1.0, 0.5]"]);
    assert_eq!(plainly("phenotypes", "f", "GENE\tBF\tSTD\tNumObs\nLCK\t12.5\t0.2\t5\n"), ["LCK bf [12.5]"]);

    let choose = |column: &str| read("phenotypes", "f", mle, &options(|it| it.columns = vec![column.into()]));
    assert_eq!(choose("B|Z").unwrap(), ["LCK b|z [1.0]"]);
    assert!(choose("c|z").unwrap_err().contains("no column c|z, only Gene, sgRNA"));
    assert!(
        read("phenotypes", "f", test.replace("lfc", "fdr"), &Default::default())
            .unwrap_err()
            .contains("option columns")
    );
}

#[test]
fn a_gene_list_or_a_named_set_gives_the_hits() {
    let hits = ["LCK true", "NA true"];
    assert_eq!(plainly("labels", "f", "GENE\tHGNC_ID\tENTREZ_ID\nLCK\tHGNC:6524\t3932\nNA\tHGNC:1\t1\n"), hits);
    assert_eq!(plainly("labels", "f.gmt", "TCR\tabout it\tLCK\tNA\n"), hits);
    let sets = "OTHER\t\tA\tB\tC\nTCR\tabout it\tLCK\tNA\t\n";
    let choose =
        |name: Option<&str>| read("labels", "f.gmt", sets, &options(|it| it.gene_set = name.map(String::from)));
    assert_eq!(choose(Some("TCR")).unwrap(), hits);
    assert!(choose(None).unwrap_err().contains("2 sets, such as OTHER, TCR; choose one"));
    assert!(choose(Some("BCR")).unwrap_err().contains("no set named BCR"));
    let twice = read("labels", "f.gmt", sets.repeat(2), &options(|it| it.gene_set = Some("TCR".into())));
    assert!(twice.unwrap_err().contains("several sets are named TCR"));
}

#[test]
fn a_list_of_controls_may_not_be_empty() {
    let (file, runtime) = (tempfile::NamedTempFile::new().unwrap(), perturbine::Runtime::default());
    let controls = |text: &str| {
        std::fs::write(&file, text).unwrap();
        perturbine::io::read_controls(file.path(), &runtime).map_err(|error| error.to_string())
    };
    assert_eq!(controls("gene\nOR1A1\n").unwrap(), ["OR1A1"]);
    assert!(["", "gene\n"].iter().all(|text| controls(text).unwrap_err().ends_with("it has no control genes")));
}
