//! A file gives the clean file's result, however it was saved.

use std::io::Write;

use flate2::write::GzEncoder;
use itertools::Itertools;

use crate::read::read;

/// Each reader's clean file. The genes' names are those that other tools mangle.
const CLEAN: [(&str, &str); 9] = [
    ("networks", "gene_a\tgene_b\tweight\nnan\tNA\t0.5\nSGSH\tCD99_X\t2\n7157\tDl\t1.25\ndl\tnan\t1\n"),
    ("networks", "from\tto\nnan\tNA\nSGSH\tCD99_X\n7157\tDl\ndl\tnan\n"),
    ("networks", "gene1\tgene2\n1\t2\n7157\t1017\n672\t675\n"),
    ("labels", "gene\tlabel\nNA\t1\nnan\t0\n7157\t1\nDl\t1\ndl\t0\n"),
    ("labels", "gene\nNA\nnan\n7157\nDl\ndl\n"),
    ("phenotypes", "gene\tx\ty\nNA\t-1.5\tNA\nnan\t0.25\t1e-3\n7157\t3\t4\nDl\tNA\tNA\n"),
    ("phenotypes", "gene\tx\n1\t-1.5\n7157\t3\n672\tNA\n"),
    ("effects", "effect\tDl\tDl\t7157\nNA\t1\t0\t1\nx\t0\tNA\t1\n12\t0\t0\t0\n"),
    ("relations", "upstream\tdownstream\tprior\nNA\tnan\trequired\nDl\tdl\t-1.5\na\tb\tforbidden\n"),
];

pub(crate) fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn variants(clean: &str) -> Vec<(&'static str, Vec<u8>)> {
    let (header, body) = clean.split_once('\n').unwrap();
    let each_field = |change: fn(&str) -> String, delimiter: &str| {
        clean.lines().map(|line| line.split('\t').map(change).join(delimiter) + "\n").join("")
    };
    let quoted = |field: &str| format!("\"{field}\"");
    let numbered = |corner: &str, delimiter: &str| {
        let rows = body.lines().zip(1..).map(|(line, row)| format!("\"{row}\"\t{line}\n"));
        format!("{corner}{}\n{}", header.split('\t').map(quoted).join("\t"), rows.format("")).replace('\t', delimiter)
    };
    let empty_row = header.matches('\t').map(|_| ",").join("");
    let texts = [
        ("commas", clean.replace('\t', ",")),
        ("spaces", clean.replace('\t', " ")),
        ("aligned", each_field(|field| format!("{field:>10}"), " ")),
        ("semicolons", clean.replace('\t', ";").replace('.', ",")),
        ("BOM", format!("\u{feff}{clean}")),
        ("CRLF", clean.replace('\n', "\r\n")),
        ("CR", clean.replace('\n', "\r")),
        ("no last line break", clean.trim_end().into()),
        ("quotes", each_field(quoted, ",")),
        ("padding", each_field(|field| format!(" {field}  "), "\t")),
        ("padded quotes", each_field(|field| format!(" \"{field}\" "), ",")),
        ("blank rows", format!("\n{}", clean.replace('\t', ",").replace('\n', &format!("\n{empty_row}\n\n")))),
        ("comments", format!("# one\n# two, three\n{header}\n# four\n{body}# five\n")),
        ("empty first column", clean.lines().map(|line| format!("\t{line}\n")).join("")),
        ("empty second column", clean.lines().map(|line| line.replacen('\t', "\t\t", 1) + "\n").join("")),
        (
            "notes of two lines",
            format!("{header}\tnotes\n{}", body.replace('\n', "\t\"see\n\"\"S1\"\"\"\n")).replace('\t', ","),
        ),
        ("title", format!("Table S1, our screen\n\n{clean}")),
        ("padded title", format!("Table S1{empty_row}\n{}", clean.replace('\t', ","))),
        ("header case", format!("{}{}\n{body}", header[..2].to_uppercase(), &header[2..])),
        ("row order", format!("{header}\n{}\n", body.lines().rev().join("\n"))),
        ("write.csv", numbered("\"\"\t", ",")),
        ("write.table", numbered("", " ")),
    ];
    let utf16 = [0xfeff].into_iter().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let members = [gzip(&clean[..9]), gzip(&clean[9..])].concat();
    texts
        .map(|(name, text)| (name, text.into_bytes()))
        .into_iter()
        .chain([("UTF-16", utf16), ("gzip", members)])
        .collect()
}

#[test]
fn every_variant_gives_the_clean_files_result() {
    let mut wrong = Vec::new();
    for (reader, clean) in CLEAN {
        let expected = read(reader, "f", clean, &Default::default()).unwrap();
        assert!(reader == "effects" || expected.len() >= clean.lines().count() - 1, "{expected:?}");
        for (variant, bytes) in variants(clean) {
            let found = read(reader, "f", bytes, &Default::default());
            if found.as_ref() != Ok(&expected) {
                wrong.push(format!("{variant} of {clean:?}: {found:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn without_a_header_the_first_row_is_data() {
    for (reader, clean) in &CLEAN[..5] {
        let (whole, body) = (read(reader, "f", clean, &Default::default()), clean.split_once('\n').unwrap().1);
        for delimiter in ["\t", ",", " "] {
            assert_eq!(read(reader, "f", body.replace('\t', delimiter), &Default::default()), whole, "{body}");
        }
    }
}

#[test]
fn genes_that_read_like_a_header_stay_genes() {
    for (text, edges) in
        [("to\tDl\na\tb\n", 2), ("ID1\tID2\na\tb\n", 2), ("id1\tid2\na\tb\n", 1), ("V1\tV2\na\tb\n", 1)]
    {
        assert_eq!(read("networks", "f", text, &Default::default()).unwrap().len(), edges, "{text}");
    }
}

#[test]
fn columns_are_found_by_name_and_delimiters_in_quotes_are_text() {
    let found = read("phenotypes", "f", "x,id\n1.5,\"a; b\"\n2,\"c; d\"\n", &Default::default());
    assert_eq!(found.unwrap(), ["a; b x [1.5]", "c; d x [2.0]"]);
}

#[test]
fn row_names_as_r_writes_them_are_genes() {
    let expected = read("phenotypes", "f", "gene\tx\n7157\t1.5\n672\t2\n", &Default::default());
    for text in ["\"\",\"x\"\n\"7157\",1.5\n\"672\",2\n", "\"x\"\n\"7157\" 1.5\n\"672\" 2\n", "x\n7157\t1.5\n672\t2\n"]
    {
        assert_eq!(read("phenotypes", "f", text, &Default::default()), expected, "{text}");
    }
}

#[test]
fn what_is_ambiguous_or_wrong_is_refused_with_its_line() {
    for (reader, text, words) in [
        ("phenotypes", "gene;x\na;0,5\nb;1.234\n", "f, line 3: \"1.234\" in column 2 is ambiguous"),
        ("phenotypes", "gene\tx\na\t1,234\nb\t2\n", "line 2: \"1,234\" in column 2 is ambiguous"),
        ("phenotypes", "gene,x\na,1\nb,0,5\nc,2\n", "line 3: expected 2 columns, but found 3"),
        ("phenotypes", "gene,x\na,1\nb,2\na,3\n", "line 4: a has two rows of phenotypes that differ; keep one"),
        ("phenotypes", "gene,x\na,1\nb,Inf\n", "line 3: b has the value inf"),
        ("phenotypes", "a,1.5\nb,2\n", "line 1: expected a header"),
        ("networks", "a,b,1\nb,c,-1\n", "line 2: the edge between b and c has weight -1"),
        ("networks", "a,b,1\nb,c,NA\n", "line 2: the edge between b and c has weight NaN"),
        ("networks", "a,b\n\"b,c\nc,d\n", "line 2: a quote is opened"),
        ("networks", "a,b\nc,d\nd,\n", "line 3: a name is empty"),
        ("networks", "a,b,#DIV/0!\nb,c,1\nc,d,1\n", "neither a header nor an edge"),
        ("networks", "a,b\nb,c,1\nc,d,1\n", "which column is the weight"),
        ("phenotypes", "gene,x,y\na,1,5%\nb,2,6%\n", "line 2: \"5%\" in column 3 is not a number"),
        ("phenotypes", "gene,x\n", "no rows"),
        ("relations", "a,b\nb,\n", "line 2: a name is empty"),
        ("networks", "from,to,p_value\na,b,0.01\n", "which column is the weight"),
        ("labels", "a,1\nb,0\na,0\n", "line 3: a is labelled both 1 and 0"),
        ("labels", "gene,class\na,up\nb,down\n", "line 2: a label must be 1, 0 or NA, not \"up\""),
        ("labels", "gene,label\na,1\nb,-1\nc,0\n", "line 4: both -1 and 0 would mark non-hits"),
        ("effects", "effect,a,b\nx,1,0\ny,0.8,1\n", "line 3: effect y has the value 0.8"),
    ] {
        let message = read(reader, "f", text, &Default::default()).unwrap_err();
        assert!(message.contains(words), "{text}: {message}");
    }
    assert!(
        read("labels", "f", b"gene\n\xe9\n", &Default::default()).unwrap_err().contains("line 2: this is not UTF-8")
    );
}
