//! A run that fails leaves things as they were, and input past a limit is refused before it is held.

#![cfg(unix)]

use std::fs::OpenOptions;
use std::process::{Command, Output};

use crate::harness::Folder;

/// Runs the command under a shell's `ulimit`. A write past a limit on size then fails as on a full disk.
fn limited(folder: &Folder, limit: &str, line: &str) -> Output {
    let script = format!("trap '' XFSZ; ulimit {limit}; exec \"$0\" {line}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_perturbine")]).current_dir(folder.path("")).output().unwrap()
}

fn with_results() -> Folder {
    let folder = Folder::new();
    folder.run("simulate hierarchy --effects 400 --out h");
    folder.run("nem --effects h/effects.tsv --bootstrap 2 --out o");
    folder
}

#[test]
fn a_full_disk_leaves_the_old_results_or_none() {
    let folder = with_results();
    let before = folder.files("o");
    for out in ["o", "new/deep"] {
        let output = limited(&folder, "-f 8", &format!("nem --effects h/effects.tsv --no-null --out {out}"));
        assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("cannot write"));
    }
    assert!(folder.files("o") == before && !folder.path("new").exists());
}

#[test]
fn an_interrupt_leaves_the_old_results() {
    let folder = with_results();
    let before = folder.files("o");
    assert!(Command::new("mkfifo").arg(folder.path("pipe")).status().unwrap().success());
    let mut child =
        folder.command("nem --effects pipe --bootstrap 1000000 --effort 100 --quiet --out o").spawn().unwrap();
    // The pipe opens only once the command reads it, by when it has taken over the signal.
    let mut pipe = OpenOptions::new().write(true).open(folder.path("pipe")).unwrap();
    std::io::copy(&mut folder.read("h/effects.tsv").as_bytes(), &mut pipe).unwrap();
    drop(pipe);
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!((child.wait().unwrap().code(), folder.files("o")), (Some(130), before));
}

#[test]
fn old_and_new_results_never_mix_and_other_files_stay() {
    let folder = with_results();
    assert!(folder.write("o/mine.txt", "notes").path("o/pairs.tsv").exists());
    folder.run("nem --effects h/effects.tsv --out o");
    assert!(!folder.path("o/pairs.tsv").exists() && folder.read("o/mine.txt") == "notes");
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = with_results();
    let before = (folder.files("h"), folder.files("o"));
    std::os::unix::fs::symlink("h", folder.path("link")).unwrap();
    folder.refuse("discretise --expression h/effects.tsv --out link", &["would be overwritten"]);
    folder.refuse("hierarchy --graph o/relations.tsv --out o/../o", &["would be overwritten"]);
    assert_eq!((folder.files("h"), folder.files("o")), before);
}

#[test]
#[cfg(target_os = "linux")]
fn input_past_a_limit_is_refused_under_a_memory_cap() {
    let folder = Folder::new();
    let wide = |columns: usize| {
        let header: String = (0..columns).map(|gene| format!("\tg{gene}")).collect();
        format!("gene{header}\n{}", format!("x{}\n", "\t0".repeat(columns)).repeat(3))
    };
    folder
        .write("wide.tsv", wide(5001))
        .write("8.tsv", wide(8))
        .write("long.tsv", vec![b'x'; 17 << 20])
        .write("l", "g1\n");
    folder.write("genes.tsv", (0..500_001).map(|gene| format!("a{gene}\tb{gene}\n")).collect::<String>());
    for (line, words) in [
        ("nem --effects wide.tsv", "search takes at most 2000 perturbations"),
        ("nem --effects wide.tsv --method pairwise", "at most 5000"),
        ("nem --effects 8.tsv --method exhaustive", "at most 7"),
        ("nem --effects long.tsv", "line 1: the line is longer than the limit"),
        ("prioritise --network genes.tsv --labels l", "more genes than the limit of 1000000"),
        ("prioritise --network genes.tsv --labels l --phenotypes wide.tsv", "limit of 500"),
        ("simulate screen --genes 1000000 --links 1000", "more edges than the limit"),
        ("simulate hierarchy --genes 5000 --effects 1000000", "limit"),
    ] {
        let output = limited(&folder, "-d 200000", &format!("{line} --threads 2 --out o"));
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains(words), "{line}: {message}");
    }
}
