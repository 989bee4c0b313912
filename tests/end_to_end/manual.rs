//! The manual's commands run as they are written.

#![cfg(unix)]

use std::path::Path;
use std::process::Command;

use crate::harness::Folder;

#[test]
fn each_page_runs_from_top_to_bottom() {
    let programs = Path::new(env!("CARGO_BIN_EXE_perturbine")).with_file_name("");
    for page in [
        include_str!("../../docs/ranking.md"),
        include_str!("../../docs/hierarchies.md"),
        include_str!("../../docs/counts.md"),
        include_str!("../../docs/reports.md"),
    ] {
        let script: String = page.split("```").filter_map(|block| block.strip_prefix("sh\n")).collect();
        let (folder, mut shell) = (Folder::new(), Command::new("sh"));
        let output = shell
            .args(["-ec", &format!("PATH=$0:$PATH\n{script}")])
            .arg(&programs)
            .current_dir(folder.path(""))
            .output()
            .unwrap();
        assert!(output.status.success() && script.lines().count() > 3, "{}", String::from_utf8_lossy(&output.stderr));
    }
}
