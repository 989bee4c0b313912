//! A column gets its role by an option, by its name, or where nothing else could have it. Otherwise the run stops.
//!
//! A case is a table, with `|` for its line breaks. Options come before a `!`, as JSON without its braces.

use itertools::Itertools;
use perturbine::io::{self, Cells, Frame, Reader};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::read::read_with;

/// Takes the options that belong to `T`.
fn take<T: Default + serde::Serialize + DeserializeOwned>(given: &mut Map<String, Value>) -> T {
    let names = serde_json::to_value(T::default()).unwrap();
    let own: Map<_, _> = names.as_object().unwrap().keys().filter_map(|name| given.remove_entry(name)).collect();
    serde_json::from_value(own.into()).unwrap()
}

fn read(reader: &str, case: &str) -> Result<Vec<String>, String> {
    let (options, text) = case.split_once('!').unwrap_or(("", case));
    let given = &mut serde_json::from_str(&format!("{{{}}}", options.replace('\'', "\""))).unwrap();
    let (options, data, tables) = (take(given), take(given), Reader::new(take(given)));
    assert!(given.is_empty(), "{given:?}");
    read_with(reader, "f", text.replace('|', "\n") + "\n", (&options, &data, &tables))
}

/// Each of `same` gives what `clean` does, and each of `refused` a message with its words.
fn check<S: AsRef<str>>(reader: &str, clean: &str, same: &[S], refused: &[(S, &str)]) {
    let expected = read(reader, clean).unwrap();
    let same = same
        .iter()
        .map(|case| (case.as_ref(), read(reader, case.as_ref())))
        .filter(|it| it.1.as_ref() != Ok(&expected));
    let refused = refused.iter().filter_map(|(case, words)| {
        let found = read(reader, case.as_ref());
        (!found.as_ref().is_err_and(|message| message.contains(words))).then_some((case.as_ref(), found))
    });
    let wrong =
        same.chain(refused).map(|(case, found)| format!("{case:.150}\n  {:.300}", format!("{found:?}"))).join("\n");
    assert!(!expected.is_empty() && wrong.is_empty(), "{wrong}");
}

#[test]
fn labels_are_read_in_any_usual_words_and_never_passed_over() {
    let same = [
        "gene,hit|A,TRUE|B,FALSE|C,NA",
        "Symbol,is_essential|A,Yes|B,no|C,",
        "gene,label|A,1|B,-1",
        "hit,gene|1,A|0,B",
        "gene,entrez_id,type|A,11,hit|B,12,non-hit",
        "gene,lfc,hit|A,-2.5,1|B,0.1,0",
        "A,hit|B,non-hit",
        "'positive':'up'!gene,trend|A,up|B,down",
        "'label_column':'b'!gene,a,b|A,0,1|B,1,0",
        "'gene_set':'s'!set,gene,label|s,A,1|t,B,1|s,B,0",
    ];
    let refused = [
        ("gene,a,b|A,0,1|B,1,0", "which column is the label, among gene, a, b; choose with the option label_column"),
        ("gene,category|A,core|B,control", "label_column"),
        ("gene,score|A,2.5|B,0.1", "label_column"),
        ("'positive':'up'!gene,trend|A,up|B,down|C,flat", "both down and flat"),
        ("'label_column':'c'!gene,a|A,1", "no column c, only gene, a"),
    ];
    check("labels", "gene,label|A,1|B,0", &same, &refused);
    let same = [
        "gene,description|A,a kinase|B,another",
        "entrez,symbol,rank|11,A,1|12,B,2",
        ",x|1,A|2,B",
        "hit,notes|A,seen|B,seen",
        "'label_column':'none'!gene,score|A,2.5|B,0.1",
        "'gene_set':'s'!gs_name,gene_symbol|s,A|t,C|s,B",
    ];
    let refused = [("set,gene|s,A|t,B", "2 sets, such as s, t"), ("'gene_set':'s'!gene|A", "set_column")];
    check("labels", "A|B", &same, &refused);
}

#[test]
fn identifiers_remarks_ranks_counts_and_tests_are_no_phenotypes() {
    let same = [
        "gene,description,entrez_id,lfc|A,a kinase,3932,-1.5|B,,7535,2",
        "EntrezGeneID,Symbol,lfc,Rank,n_guides|3932,A,-1.5,1,4|7535,B,2,2,3",
        "#,gene,lfc|1,A,-1.5|2,B,2",
        "gene,chr,lfc,guides|A,1,-1.5,AAA;CCC|B,1,2,GGG;TTT",
        ",gene,lfc|0,A,-1.5|1,B,2",
        "Unnamed: 0,locus,lfc|0,A,-1.5|1,B,2",
        ",baseMean,lfc,lfcSE,stat,pvalue,padj|A,10.5,-1.5,0.1,-15,0,0|B,3.5,2,0.2,10,0.01,NA",
        "gene,chr,start,end,lfc|A,1,100,200,-1.5|B,X,300,400,2",
        "'gene_column':'2'!one,two,lfc|x,A,-1.5|y,B,2",
        "'separator':':'!gene:lfc|A:-1.5|B:2",
        "'transpose':true!sample,A,B|lfc,-1.5,2",
    ];
    let refused = [
        ("one,two,lfc|x,A,-1.5|y,B,2", "gene_column"),
        ("lfc,z|-1.5,0.5|2,0.1", "gene_column"),
        ("gene,pvalue,fdr|A,0.1,0.2", "option columns"),
        ("sample,A,B|lfc,-1.5,2", "option transpose"),
    ];
    check("phenotypes", "gene,lfc|A,-1.5|B,2", &same, &refused);
    let numbered = (1..=6).map(|row| format!("|{row},g{row},0.5")).join("");
    assert_eq!(read("phenotypes", &format!("S/N,gene,x{numbered}")).unwrap()[0], "g1 x [0.5]");
    assert_eq!(read("phenotypes", "gene,cell_number,x|A,0.5,3").unwrap(), ["A cell_number x [0.5, 3.0]"]);
}

#[test]
fn an_edges_genes_and_weight_are_found_among_other_columns() {
    let export = "#node1\tnode2\tnode1_string_id\tnode2_string_id\thomology\tcombined_score";
    let same = [
        "GeneA,GeneB,SymbolA,SymbolB,pW,pInt|1,2,A,B,0.1,0.5|2,3,B,C,0.1,0.9",
        "source,target,source_genesymbol,target_genesymbol,is_directed,weight|P1,P2,A,B,1,0.5|P2,P3,B,C,0,0.9",
        ",u,v,strength|1,A,B,0.5|2,B,C,0.9",
        "strength,pmid,u,v|0.5,123,A,B|0.9,456,B,C",
        "SUID,shared name,weight|7,A (pp) B,0.5|8,B (interacts with) C,0.9",
        ",A,B,C|A,0,0.5,0|B,0,0,0.9|C,0,0,0",
        &format!("{export}|A\tB\t1.a\t1.b\t0\t0.5|B\tC\t1.b\t1.c\t0.3\t0.9|A\tC\t1.a\t1.c\t0\t0.399"),
        "'weight_column':'w,v'!a,b,u,v|A,B,1,0.5|B,C,2,0.9",
        "'header':true!1,2,3|A,B,0.5|B,C,0.9",
    ];
    let refused = [
        ("a,b,u,v|A,B,1,0.5|B,C,2,0.9", "weight_column"),
        ("a,b,q_value|A,B,0.5", "among a, b, q_value"),
        ("gene,weight|A,0.5", "from_column and to_column"),
        ("u,v,w,weight|A,B,C,0.5", "from_column and to_column"),
    ];
    check("networks", "A,B,0.5|B,C,0.9", &same, &refused);
    let same = [
        "PARTICIPANT_A\tINTERACTION_TYPE\tPARTICIPANT_B\tMEDIATOR_IDS|A\tin-complex-with\tB\t||\
         PARTICIPANT\tPARTICIPANT_TYPE\tNAME|A\tProtein\ta|B\tProtein\tb|C\tProtein\tc",
        "a,b,pubmed_id,year|A,B,123,2001",
        "Kinase,Substrate|A,B",
        "'weight_column':'none'!a,b,p_value|A,B,0.01",
    ];
    check("networks", "A,B", &same, &[]);
    assert_eq!(read("networks", "'header':false!gene,node|A,B").unwrap().len(), 2);
    let channels = "protein1 protein2 homology database combined_score|1.P 1.Q 900 800 800";
    assert_eq!(read("networks", channels).unwrap(), ["f.database: 1.P 1.Q 0.8"]);
}

#[test]
fn a_graph_keeps_its_direction_and_its_lone_genes() {
    let same = [
        "target,source|B,A|C,B",
        "to,type,from|B,activates,A|C,inhibits,B",
        "gene,regulator|B,A|C,B",
        "Target,TF|B,A|C,B",
        "effect,cause|B,A|C,B",
        "child,parent,sign|B,A,-1|C,B,1",
        "A activates B|B inhibits C",
        "'from_column':'v'!u,v,sign|B,A,1|C,B,1",
    ];
    check("relations", "A,B|B,C", &same, &[("A,B,C|0,1,0|0,0,1", "one row for each column")]);
    let same = [",A,B,C|A,0,1,0|B,0,0,0|C,0,0,0", "A,B,C|0,1,0|0,0,0|0,0,0", "from,to,weight|A,B,1|B,C,0|A,A,1"];
    for case in same {
        let pairs = read("relations", case).unwrap().into_iter().filter(|line| !line.starts_with("Belief"));
        assert_eq!(pairs.dedup().collect_vec(), ["A A", "A B", "B B", "C C"]);
    }
    assert_eq!(read("relations", "upstream,downstream|node,b|\"#1\",node").unwrap(), ["#1 node", "node b"]);
}

#[test]
fn replicates_and_turned_matrices_are_read_or_refused_by_name() {
    let matrix = |header: &str| format!("{header}|x,1,0,1|y,0,0,1");
    let twins = [
        "rel,rel.1",
        "rel...2,rel...3",
        "rel_1,rel_2",
        "rel_A,rel_B",
        "rel_rep1,rel_rep2",
        "rel R1,rel R2",
        "rel_sg1,rel_sg2",
        "rel+ctrl,ctrl+rel",
    ];
    let sheet = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&sheet, "sample,batch,condition\ns1,1,rel\ns2,2,rel\ns3,1,key\n").unwrap();
    let mut same = twins.map(|names| matrix(&format!("'replicates':'merge'!gene,{names},key"))).to_vec();
    same.extend([
        "id,symbol,length,rel,rel,key|E1,x,100,1,0,1|E2,y,200,0,0,1".into(),
        "'transpose':true!perturbation,x,y|rel,1,0|rel,0,0|key,1,1".into(),
        format!("'samples':'{}'!gene,s1,s2,s9,s3|x,1,0,1,1|y,0,0,1,1", sheet.path().display()),
    ]);
    let mut refused = twins.map(|names| (matrix(&format!("gene,{names},key")), "look like replicates")).to_vec();
    refused.extend([
        (matrix("gene,sgREL-1,sgREL-2,sgKEY-1"), "sgREL-1 and sgREL-2"),
        (matrix("gene,STAT1,STAT1.1,key"), "STAT1 and STAT1.1"),
        ("knockdown,x,y|rel,1,0|key,1,1".into(), "option transpose"),
        (",a,b,c,d,e|rel,1,0,0,0,0|rel,1,0,0,0,0|key,1,1,0,0,0".into(), "option transpose"),
        ("perturbation,gene,value|rel,x,1|key,x,0".into(), "log_fold_change_column"),
        (matrix("'data':'log-odds'!gene,a,b,c"), "fold changes"),
    ]);
    check("effects", &matrix("gene,rel,rel,key"), &same, &refused);
    for genes in ["unc-5,unc-6,egl-9", "NKX2-1,NKX2-5,Nkx2.2", "F52B11.1,F52B11.2,a", "RANK,ID,SET", "g_1,g_2,g_3"] {
        let found = read("effects", &matrix(&format!("gene,{genes}"))).unwrap();
        assert!(found[0].contains(&format!("{:?}", genes.split(',').collect_vec())), "{found:?}");
    }
    assert!(read("effects", "rel,key|1,0|1,1").unwrap()[0].contains(r#"genes: ["rel", "key"], effects: ["1", "2"]"#));
}

/// Two perturbations by twenty genes. `row` has `{by}`, `{gene}`, `{n}`, `{lfc}`, `{ratio}`, `{p}` and `{q}`.
fn long(header: &str, row: &str, keep: fn(f64, f64) -> bool) -> String {
    let line = |(n, (by, gene)): (usize, (&str, usize))| {
        let (lfc, p): (f64, f64) = match (gene + 3 * by.len()) % 10 {
            0 | 1 => (-2.0, 1e-4),
            2 => (2.0, 0.02),
            3 => (0.25, 1e-4),
            4 => (1.25, 0.6),
            _ => (0.0625 * (gene % 3) as f64, 0.7),
        };
        let numbers = [("n", n as f64), ("lfc", lfc), ("ratio", lfc.exp2()), ("p", p), ("q", (p * 10.0).min(1.0))];
        let row = row.replace("{by}", by).replace("{gene}", &format!("G{gene}"));
        keep(lfc, p)
            .then(|| numbers.iter().fold(row, |row, (name, it)| row.replace(&format!("{{{name}}}"), &it.to_string())))
    };
    format!("{header}|{}", ["rel", "mkk4"].into_iter().cartesian_product(0..20).enumerate().filter_map(line).join("|"))
}

#[test]
fn each_tools_long_table_gives_the_same_calls() {
    let all = |header: &str, row| long(&format!("'data':'binary'!{header}"), row, |_, _| true);
    let same = [
        all(",gene,baseMean,log2FoldChange,lfcSE,stat,pvalue,padj,target_gene", "{n},{gene},9,{lfc},1,1,{p},{q},{by}"),
        all("ko,probe,logFC,logCPM,PValue,FDR", "{by},{gene},{lfc},3,{p},{q}"),
        all("contrast,ID,logFC,AveExpr,t,P.Value,adj.P.Val,B", "{by},{gene},{lfc},5,1,{p},{q},1"),
        all("group,names,scores,logfoldchanges,pvals,pvals_adj", "{by},{gene},1,{lfc},{p},{q}"),
        all(",p_val,avg_log2FC,pct.1,p_val_adj,cluster,gene", "{gene}.{n},{p},{lfc},0.4,{q},{by},{gene}"),
        all("response_id,grna_target,pass_qc,p_value,fold_change,log_2_fold_change", "{gene},{by},TRUE,{q},9,{lfc}"),
        all("target,reference,feature,fold_change,p_value,fdr", "{by},ntc,{gene},{ratio},{p},{q}"),
        all("regulator,target,beta,p,q_value", "{by},{gene},{lfc},{p},{q}"),
        all("perturbation,gene,logFC,PValue,FDR (BH)", "{by},{gene},{lfc},{p},{q}"),
        all("perturbation,gene,logFC,padj", "{by},{gene},{lfc},{q}")
            .replace("|mkk4,G0,", "|perturbation,gene,logFC,padj|mkk4,G0,"),
    ];
    let refused = [
        (all("u,v,logFC,FDR", "{by},{gene},{lfc},{q}"), "gene_column"),
        (all("gene,feature,logFC,FDR", "{by},{gene},{lfc},{q}"), "perturbation_column"),
        (all("gene,logFC_a,logFC_b,FDR", "{gene},{lfc},{lfc},{q}"), "log_fold_change_column"),
        (all("ko,gene,FoldChange,FDR", "{by},{gene},{lfc},{q}"), "so it is no ratio"),
        (all("ko,gene,logFC", "{by},{gene},{lfc}"), "p_value_column"),
        (all(",ko,logFC,FDR", "{gene}.{n},{by},{lfc},{q}"), "rbind"),
    ];
    check("effects", &all("perturbation,gene,logFC,FDR", "{by},{gene},{lfc},{q}"), &same, &refused);
    let shared = all("ko,gene_id,symbol,logFC,FDR", "{by},E{gene},{gene},{lfc},{q}").replace(",G1,", ",G0,");
    assert!(read("effects", &shared).unwrap()[0].contains(r#"["G0", "G0 (EG1)", "G10""#));
}

#[test]
fn one_row_never_decides_whether_only_significant_ones_are_listed() {
    let cut =
        |options: &str, keep| long(&format!("{options}!ko,gene,logFC,pvalue,padj"), "{by},{gene},{lfc},{p},{q}", keep);
    let has_missing = |case: &str| !read("effects", case).unwrap()[0].contains("missing: 0");
    let significant = cut("", |_, p| p < 0.05);
    assert!(!has_missing(&significant) && !has_missing(&(significant + "|rel,G99,0.01,0.9,1")));
    assert!(!has_missing(&cut("", |lfc, _| lfc.abs() > 1.0)));
    assert!(has_missing(&cut("", |lfc, _| lfc != 0.125)));
    assert!(has_missing(&cut("'significant_only':false", |_, p| p < 0.05)));
    assert!(!has_missing(&cut("'significant_only':true", |lfc, _| lfc != 0.125)));
}

#[test]
fn a_frame_is_read_as_a_file_is_and_says_what_it_took() {
    let numbers = |values: &'static [f64]| Cells::Numbers(values.into());
    let columns = [("entrez", numbers(&[1e5, 2.0])), ("rank", numbers(&[2.0, 1.0])), ("x", Cells::text([" 0.5", ""]))];
    let reader = Reader::default();
    let frame = reader.frame(Frame::new("screen", columns).unwrap());
    let found = io::read_phenotypes(frame, &Default::default(), &Default::default()).unwrap();
    assert_eq!(format!("{:?}", found.iter().collect_vec()), r#"[("100000", [0.5]), ("2", [NaN])]"#);
    assert_eq!(reader.account()[0].to_string(), "screen: gene = entrez; data = x; left out: rank");
    assert!(Frame::new("ragged", [("a", numbers(&[1.0])), ("b", numbers(&[]))]).is_err());
}
