#!/usr/bin/env bash
# Installs Perturbine in every documented way, outside the checkout, and uses each installation.
# The ways that go through git test the last commit.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
step() { printf '\n-- %s\n' "$*"; }
examples() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`/!p}" "$root/docs/$2"; }
strict="-Wall -Wextra -Werror"
# Every build shares the compiled dependencies.
export CARGO_TARGET_DIR=$root/target/packaging

c_and_cpp() {
  step "C and C++, against an installed prefix"
  ln -s "$root/ffi" ffi
  sh -ec "$(examples sh c.md)"
  cp -r "$root/ffi/c/examples" "$root/ffi/c/tests" .
  for library in perturbine static; do
    cmake -S examples -B "$library" -DCMAKE_PREFIX_PATH="$work/prefix" -DLIBRARY="perturbine::$library" \
      -DCMAKE_C_FLAGS="$strict" -DCMAKE_CXX_FLAGS="$strict" >/dev/null
    cmake --build "$library" >/dev/null
    "$library/rank" | sed -n 1p | grep LCP2
    "$library/hierarchy" | grep 'tak -> rel'
  done
  if ldd static/rank | grep perturbine; then exit 1; fi
  for package in perturbine perturbine-static; do
    read -ra flags <<<"$strict $(PKG_CONFIG_PATH=prefix/lib/pkgconfig pkg-config --cflags --libs "$package")"
    cc -g tests/every_function.c "${flags[@]}" -lm -o every_function
    LD_LIBRARY_PATH=prefix/lib valgrind --quiet --error-exitcode=1 --leak-check=full \
      --suppressions=tests/valgrind.supp ./every_function
  done
}

r_package() {
  local use='library(perturbine, lib.loc = commandArgs(TRUE)); s <- simulate_screen()
    stopifnot(nrow(prioritise(s$networks, s$labels)$ranking) > 0, nrow(nem(simulate_hierarchy()$effects)$groups) == 8)'
  mkdir from_checkout from_git
  step "R, from the checkout"
  echo "CFLAGS += $strict" >Makevars
  R_MAKEVARS_USER=$work/Makevars R CMD INSTALL --preclean --clean --library=from_checkout "$root/ffi/r"
  Rscript -e "$use" from_checkout
  examples r r.md >manual.R
  R_LIBS=$work/from_checkout Rscript manual.R >manual.txt
  grep upstream manual.txt
  # The linter resolves names in the installed package.
  R_LIBS=$work/from_checkout Rscript -e 'for (folder in commandArgs(TRUE)) {
    found <- lintr::lint_dir(folder); print(found); stopifnot(length(found) == 0) }' "$root/ffi/r" "$root/benches"
  step "R, from git"
  Rscript -e 'remotes::install_git(commandArgs(TRUE), subdir = "ffi/r", lib = "from_git", upgrade = "never")' "file://$root"
  Rscript -e "$use" from_git
  step "R, from a tarball, with R CMD check"
  R CMD build "$root/ffi/r"
  R CMD check --no-manual perturbine_*.tar.gz || { tail -n 60 perturbine.Rcheck/00install.out; exit 1; }
  grep FAIL perturbine.Rcheck/tests/testthat.Rout
  if grep WARNING perturbine.Rcheck/00check.log; then exit 1; fi
  Rscript -e "$use" perturbine.Rcheck
}

rust() {
  step "cargo package and cargo install"
  cargo package --manifest-path "$root/Cargo.toml" --workspace --locked --allow-dirty
  cargo install --path "$root/crates/cli" --locked --root installed
  installed/bin/perturbine demo --quiet
  test -s perturbine-demo/hierarchy/hierarchy.svg

  step "A crate that depends on Perturbine by git; all four interfaces must give the same numbers"
  cargo new --quiet --vcs none outside
  cp "$root/benches/interfaces/feature.rs" outside/src/main.rs
  cp "$root/Cargo.lock" outside
  printf 'perturbine = { git = "file://%s" }\nserde_json = "1"\n' "$root" >>outside/Cargo.toml
  cargo build --quiet --release --manifest-path outside/Cargo.toml
  local program=$CARGO_TARGET_DIR/release/outside
  env -u CARGO_TARGET_DIR R_LIBS="$work/from_checkout" \
    python3 "$root/benches/interfaces/features.py" --sizes tiny --rust "$program"
}

c_and_cpp
r_package
rust
