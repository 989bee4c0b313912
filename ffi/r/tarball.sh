#!/usr/bin/env bash
# Builds a source tarball in the working folder that holds its Rust crates, and so installs offline.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -RL "$(dirname "$0")" "$work/perturbine"
rust=$work/perturbine/src/rust

cargo vendor --manifest-path "$rust/Cargo.toml" --locked --versioned-dirs --respect-source-config --quiet "$work/vendor" >/dev/null
targets=(--target={x86_64,aarch64}-{unknown-linux-gnu,apple-darwin})
cargo tree --manifest-path "$rust/Cargo.toml" --locked --package perturbine-capi --edges no-dev "${targets[@]}" \
  --prefix none --format '{p}' | awk 'NF { print $1 "-" substr($2, 2) }' | sort -u >"$work/built"

# Cargo wants every crate of the lock file, but only the manifest of those that it does not build.
mkdir -p "$work/perturbine/inst"
for crate in "$work"/vendor/*; do
  checksum=$(grep -o '"package":"[0-9a-f]*"' "$crate/.cargo-checksum.json")
  echo "{\"files\":{},$checksum}" >"$crate/.cargo-checksum.json"
  if grep -qxF "${crate##*/}" "$work/built"; then
    rm -rf "$crate"/{benches,examples,tests,test_data,.github,Cargo.lock}
    find "$crate" -type f -size +64k ! -name '*.rs' ! -name '*.[chS]' -delete
    {
      printf '\n%s\n' "${crate##*/}"
      awk '/^\[/ { inside = $0 == "[package]" } inside && /^(authors|license|repository) =/ { open = 1 }
        open { print "  " $0; open = /[[,]$/ }' "$crate/Cargo.toml"
    } >>"$work/authors"
  else
    find "$crate" -mindepth 1 -maxdepth 1 ! -name Cargo.toml ! -name .cargo-checksum.json -exec rm -rf {} +
    mkdir "$crate/src" && touch "$crate/src/lib.rs"
  fi
done
cat - "$work/authors" <<<"The Rust crates in src/rust/vendor.tar.xz, with their authors and licences." >"$work/perturbine/inst/AUTHORS"
echo "Copyright: See inst/AUTHORS for the authors of the Rust crates." >>"$work/perturbine/DESCRIPTION"

# The crates go in last, so that the vignette is built with those that cargo has already compiled.
mkdir "$work/package"
tarball=$(cd "$work" && R CMD build perturbine >&2 && echo perturbine_*.tar.gz)
tar -xzf "$work/$tarball" -C "$work/package"
XZ_OPT=-9e tar -cJf "$work/package/perturbine/src/rust/vendor.tar.xz" -C "$work" vendor
tar -czf "$tarball" -C "$work/package" perturbine
