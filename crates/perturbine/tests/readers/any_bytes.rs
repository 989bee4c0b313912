//! No file makes a reader panic, and no cut makes a compressed one smaller.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::as_saved::gzip;
use crate::read::{READERS, read};

const PIECES: [&str; 36] = [
    "\t",
    "\t",
    ",",
    ";",
    " ",
    "\n",
    "\n",
    "\r",
    "\"",
    "#",
    "gene",
    "label",
    "a",
    "b",
    "pp",
    "0",
    "1",
    "1",
    "0,5",
    "-1e400",
    "NA",
    "é",
    "\u{a0}",
    "\u{feff}",
    "protein1",
    "protein2",
    "combined_score",
    "neg|rank",
    "logFC",
    "FDR",
    "target",
    "source",
    "perturbation",
    "set",
    ".1",
    " (1)",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(1000) })]

    #[test]
    fn any_file_is_read_or_refused_by_name(
        bytes in prop_oneof![
            9 => vec(select(&PIECES[..]), 0..30).prop_map(|it| it.concat().into_bytes()),
            1 => vec(any::<u8>(), 0..50),
        ],
        name in select(&["file.txt", "file.sif", "file.gmt"][..]),
    ) {
        for reader in READERS {
            let message = read(reader, name, &bytes, &Default::default()).err();
            prop_assert!(message.is_none_or(|message| message.contains(name)));
        }
    }
}

#[test]
fn a_download_that_is_cut_anywhere_is_an_error() {
    let whole = gzip(&(0..150).map(|gene| format!("a\tg{gene}\n")).collect::<String>());
    assert_eq!(read("networks", "n.gz", &whole, &Default::default()).unwrap().len(), 150);
    for length in 0..whole.len() {
        assert!(
            read("networks", "n.gz", &whole[..length], &Default::default()).unwrap_err().contains("cut short"),
            "{length}"
        );
    }
    let links = "protein1 protein2 combined_score\n1.a 1.b 900\n1.a 1.c 900";
    for lost in 1..11 {
        assert!(read("networks", "n", &links[..links.len() - lost], &Default::default()).is_err(), "{lost}");
    }
}
