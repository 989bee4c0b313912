//! A run that fails leaves things as they were, and input past a limit is refused before it is held.

#![cfg(unix)]

use std::fs::{self, File, OpenOptions};
use std::process::{Child, Command, Output};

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

/// Starts a command that reads `pipe`. That opens only once the command reads it, by when it has its folder and has
/// taken over the signals.
fn waiting(folder: &Folder, mut command: Command) -> (Child, File) {
    assert!(Command::new("mkfifo").arg(folder.path("pipe")).status().unwrap().success());
    (command.spawn().unwrap(), OpenOptions::new().write(true).open(folder.path("pipe")).unwrap())
}

fn feed(folder: &Folder, mut pipe: File) {
    std::io::copy(&mut folder.read("h/effects.tsv").as_bytes(), &mut pipe).unwrap();
}

fn signal(child: &Child, name: &str) {
    Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap();
}

#[test]
fn an_interrupt_leaves_the_old_results() {
    let folder = with_results();
    let (before, line) = (folder.files("o"), "nem --effects pipe --bootstrap 1000000 --effort 100 --quiet --out o");
    let (mut child, pipe) = waiting(&folder, folder.command(line));
    feed(&folder, pipe);
    signal(&child, "INT");
    assert_eq!((child.wait().unwrap().code(), folder.files("o")), (Some(130), before));
}

#[test]
fn a_run_under_nohup_survives_a_hang_up_and_keeps_other_runs_out_of_its_folder() {
    let (folder, mut shell) = (with_results(), Command::new("sh"));
    let script = "trap '' HUP; exec \"$0\" nem --effects pipe --quiet --out new";
    shell.args(["-c", script, env!("CARGO_BIN_EXE_perturbine")]).current_dir(folder.path(""));
    let (mut child, pipe) = waiting(&folder, shell);
    signal(&child, "HUP");
    folder.refuse("nem --effects h/effects.tsv --out new", &["another run"]);
    feed(&folder, pipe);
    assert!(child.wait().unwrap().success() && folder.path("new/summary.json").exists());
}

#[test]
fn another_command_replaces_every_result_but_no_input_and_no_file_of_the_users() {
    let folder = with_results();
    let before = folder.files("o");
    folder.refuse("score --effects h/effects.tsv --graph o/relations.tsv --out o", &["input would be overwritten"]);
    assert_eq!(folder.files("o"), before);
    folder.run("score --effects h/effects.tsv --graph h/truth.tsv --out o");
    assert_eq!(Vec::from_iter(folder.files("o").into_keys()), ["scores.tsv", "summary.json"]);
    for name in ["groups.tsv", "summary.json"] {
        fs::create_dir(folder.path(name)).unwrap();
        folder.write(&format!("{name}/{name}"), "{}");
        folder.refuse(&format!("nem --effects h/effects.tsv --out {name}"), &[name, "not a result of ours"]);
        assert_eq!(Vec::from_iter(folder.files(name)), [(name.into(), b"{}".into())]);
    }
    // The folder's fault is found before the input's.
    folder.refuse("nem --effects absent.tsv --out h/effects.tsv/o", &["cannot write"]);
}

#[test]
fn what_a_killed_run_left_is_cleared() {
    let folder = with_results();
    folder.run("nem --effects h/effects.tsv --out fresh");
    // One was killed as it wrote, and one as it moved the old files out.
    ["o/.perturbine-a", "o/.perturbine-b"].iter().for_each(|name| fs::create_dir(folder.path(name)).unwrap());
    folder.write("o/.perturbine-a/groups.tsv", "gene");
    fs::rename(folder.path("o/summary.json"), folder.path("o/.perturbine-b/summary.json")).unwrap();
    folder.run("nem --effects h/effects.tsv --out o");
    assert_eq!(folder.files("o"), folder.files("fresh"));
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
    folder.run("discretise --expression h/effects.tsv --deviations 0.9 --out d");
    folder.run("hierarchy --graph o/relations.tsv --out g");
    let before = (folder.files("d"), folder.files("g"));
    std::os::unix::fs::symlink("d", folder.path("link")).unwrap();
    folder.refuse("discretise --expression d/effects.tsv --deviations 0.9 --out link", &["input would be overwritten"]);
    folder.refuse("hierarchy --graph g/relations.tsv --out g/../g", &["input would be overwritten"]);
    assert_eq!((folder.files("d"), folder.files("g")), before);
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
