//! Archives, workbooks and every kind of compression.

use std::io::{Cursor, Write};

use perturbine::io::{Reader, TableOptions};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::as_saved::gzip;
use crate::read::{read, read_with};

const CLEAN: &str = "gene\tx\nLCK\t-1.5\n2-Sep\t2\n";

fn zipped(members: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn xz(text: &str) -> Vec<u8> {
    let mut encoder = lzma_rust2::XzWriter::new(Vec::new(), lzma_rust2::XzOptions::with_preset(0)).unwrap();
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn bzip2(text: &str) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn zstd(text: &str) -> Vec<u8> {
    zstd::encode_all(text.as_bytes(), 0).unwrap()
}

/// The clean table under a title, with a gene that became a date, beside a second sheet with these rows.
fn workbook(second: &str) -> Vec<u8> {
    let text = |at: &str, text: &str| format!(r#"<c r="{at}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let rows = [
        text("B2", "Table S1"),
        text("B4", "gene") + &text("C4", "x") + &text("XFD4", "note"),
        text("B5", "LCK") + r#"<c r="C5"><v>-1.5</v></c>"# + &text("XFD5", "two\nlines,\t\"quoted\""),
        r#"<c r="B6" s="0"><v>45537</v></c><c r="C6"><v>2</v></c>"#.into(),
    ];
    let sheet = |rows: &str| format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link =
        |id: &str, what: &str, to: &str| format!(r#"<Relationship Id="{id}" Type="{kind}/{what}" Target="{to}"/>"#);
    let links = |links: String| format!("<Relationships>{links}</Relationships>");
    let sheets = r#"<sheet name="hits" sheetId="1" r:id="a"/><sheet name="legend" sheetId="2" r:id="b"/>"#;
    zipped(&[
        ("_rels/.rels", &links(link("w", "officeDocument", "xl/workbook.xml"))),
        ("xl/workbook.xml", &format!(r#"<workbook xmlns:r="{kind}"><sheets>{sheets}</sheets></workbook>"#)),
        (
            "xl/_rels/workbook.xml.rels",
            &links(link("a", "worksheet", "worksheets/a.xml") + &link("b", "worksheet", "worksheets/b.xml")),
        ),
        ("xl/styles.xml", r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="16"/></cellXfs></styleSheet>"#),
        (
            "xl/worksheets/a.xml",
            &sheet(&rows.map(|cells| format!("<row>{}</row>", cells.replace("s=\"0", "s=\"1"))).concat()),
        ),
        ("xl/worksheets/b.xml", &sheet(second)),
    ])
}

fn phenotypes(bytes: &[u8], sheet: Option<&str>) -> Result<Vec<String>, String> {
    let mut options = TableOptions::default();
    options.sheet = sheet.map(String::from);
    read_with("phenotypes", "f", bytes, (&Default::default(), &Default::default(), &Reader::new(options)))
}

#[test]
fn every_stream_is_read_and_a_cut_one_is_an_error() {
    let expected = read("phenotypes", "f", CLEAN, &Default::default());
    for pack in [gzip, bzip2, xz, zstd] {
        let (first, second) = (pack(&CLEAN[..16]), pack(&CLEAN[16..]));
        let both = [&first[..], &second].concat();
        assert_eq!(phenotypes(&both, None), expected);
        for length in (6..both.len()).filter(|&length| length != first.len()) {
            assert!(phenotypes(&both[..length], None).unwrap_err().contains("cut short"), "{length}");
        }
    }
    assert_eq!(phenotypes(&[gzip(CLEAN), vec![0; 512]].concat(), None), expected);
}

#[test]
fn an_archive_or_a_workbook_of_several_tables_needs_a_choice() {
    let expected = read("phenotypes", "f", CLEAN, &Default::default());
    let two_files = zipped(&[("hits", CLEAN), ("legend", "x")]);
    assert_eq!(phenotypes(&zipped(&[("a/hits.tsv", CLEAN), ("__MACOSX/._hits.tsv", "x")]), None), expected);
    for second in ["", r#"<row><c r="A1" t="inlineStr"><is><t>See the paper.</t></is></c></row>"#] {
        assert_eq!(phenotypes(&workbook(second), None), expected);
    }
    for bytes in [two_files, workbook(r#"<row><c r="A1"><v>1</v></c></row>"#)] {
        assert!(phenotypes(&bytes, None).unwrap_err().contains("hits, legend; choose one with the option sheet"));
        assert_eq!(phenotypes(&bytes, Some("hits")), expected);
        assert!(phenotypes(&bytes[..bytes.len() / 2], Some("hits")).unwrap_err().contains("cut short"));
    }
}

#[test]
fn bytes_that_are_not_utf8_matter_only_where_they_are_used() {
    let found = phenotypes(b"gene\tx\tr\xe9sum\xe9\nLCK\t-1.5\t5 \xb5M\n2-Sep\t2\tok\n", None);
    assert_eq!(found, phenotypes(CLEAN.as_bytes(), None));
    assert!(phenotypes(b"gene\t\xb5M\nLCK\t1\n", None).unwrap_err().contains("not UTF-8"));
}
