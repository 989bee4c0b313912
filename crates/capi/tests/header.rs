//! The committed header is what the source gives.

use std::path::Path;

#[test]
fn the_header_is_not_stale() {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(package.join("cbindgen.toml")).unwrap();
    let bindings =
        cbindgen::Builder::new().with_config(config).with_src(package.join("src/lib.rs")).generate().unwrap();
    let (path, mut fresh) = (package.join("../../include/perturbine.h"), Vec::new());
    bindings.write(&mut fresh);
    if std::env::var_os("UPDATE_HEADER").is_some() {
        std::fs::write(&path, &fresh).unwrap();
    }
    assert!(std::fs::read(path).unwrap() == fresh, "the header is stale; run this test with UPDATE_HEADER=1");
}
