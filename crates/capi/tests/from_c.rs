//! Compiles and runs the C test, which must call every function of the header.

use std::env::consts::DLL_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const TEST: &str = "ffi/c/tests/every_function.c";

/// Cargo gives each build of a package a folder, `BUILD/out`, and tells a test of none but its own.
fn shared_library_folder() -> PathBuf {
    let builds = std::env::current_exe().unwrap().ancestors().nth(3).unwrap().read_dir().unwrap();
    let built = |folder: &PathBuf| folder.join(format!("libperturbine_capi{DLL_SUFFIX}")).metadata()?.modified();
    builds.map(|build| build.unwrap().path().join("out")).max_by_key(|folder| built(folder).ok()).unwrap()
}

#[test]
fn the_c_test_passes() {
    let (root, folder) = (Path::new(ROOT), tempfile::tempdir().unwrap());
    let libraries = shared_library_folder();
    let mut compiler = Command::new("cc");
    compiler
        .args(["-std=c99", "-Wall", "-Wextra", "-Werror", "-o", "test", "-I"])
        .args([root.join("include"), root.join(TEST)]);
    compiler
        .arg("-L")
        .arg(&libraries)
        .arg(format!("-Wl,-rpath,{}", libraries.display()))
        .args(["-lperturbine_capi", "-lm"]);
    for mut command in [compiler, Command::new(folder.path().join("test"))] {
        let output = command.current_dir(&folder).env_remove("LD_LIBRARY_PATH").output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn the_c_test_calls_every_function() {
    let [header, test] =
        ["include/perturbine.h", TEST].map(|file| fs::read_to_string(Path::new(ROOT).join(file)).unwrap());
    let words = header.split_inclusive('(').filter_map(|text| text.rsplit([' ', '*']).next());
    let functions: Vec<_> =
        words.filter(|word| word.starts_with("ptb_") && word.ends_with('(') && !word.contains(')')).collect();
    assert!(functions.len() > 30);
    functions.iter().for_each(|function| assert!(test.contains(function), "{function}) is not tested"));
}
