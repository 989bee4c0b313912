//! Fuzzes the reader that the variable READER names, such as `networks`:
//!
//! `READER=networks cargo fuzz run --fuzz-dir tests/fuzz --sanitizer none readers -- -max_total_time=600`

#![no_main]

#[path = "../../crates/perturbine/tests/readers/read.rs"]
mod read;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let reader = std::env::var("READER").expect("READER names a reader");
    // The length picks the extension, so that sample files serve as seeds unchanged.
    let name = ["file.txt", "file.txt", "file.sif", "file.gmt"][bytes.len() % 4];
    if let Err(message) = read::read(&reader, name, bytes, &Default::default()) {
        assert!(message.contains(name), "{message}");
    }
});
