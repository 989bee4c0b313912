#!/usr/bin/env bash
# Installs Perturbine in every documented way, outside the checkout, and uses each installation.
# The ways that go through git test the last commit. It needs the Python environment of .ci/run.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
step() { printf '\n-- %s\n' "$*"; }
examples() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`/!p}" "$root/docs/$2"; }
strict="-Wall -Wextra -Werror"
# Every build shares the compiled dependencies. None is optimised, which changes no number and saves most of the time.
export CARGO_TARGET_DIR=$root/target/packaging CARGO_PROFILE_RELEASE_OPT_LEVEL=0

c_and_cpp() {
  step "C and C++, against an installed prefix"
  ln -s "$root/ffi" ffi
  sh -ec "$(examples sh c.md)"
  cp -r "$root/ffi/c/examples" "$root/ffi/c/tests" .
  for target in perturbine::perturbine perturbine::static PkgConfig::static; do
    library=${target/::/_}
    cmake -S examples -B "$library" -DCMAKE_PREFIX_PATH="$work/prefix" -DLIBRARY="$target" \
      -DCMAKE_C_FLAGS="$strict" -DCMAKE_CXX_FLAGS="$strict" >/dev/null
    cmake --build "$library" >/dev/null
    "$library/rank" | sed -n 1p | grep LCP2
    "$library/hierarchy" | grep 'tak -> rel'
  done
  if ldd ./*_static/rank | grep libperturbine; then exit 1; fi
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
  [ "$(nm -D --defined-only --format=just-symbols from_checkout/perturbine/libs/perturbine.so)" = R_init_perturbine ]
  examples r r.md >manual.R
  R_LIBS=$work/from_checkout Rscript manual.R >manual.txt
  grep upstream manual.txt
  # The linter resolves names in the installed package.
  R_LIBS=$work/from_checkout Rscript -e 'for (folder in commandArgs(TRUE)) {
    found <- lintr::lint_dir(folder); print(found); stopifnot(length(found) == 0) }' "$root/ffi/r" "$root/benches"
  step "R, from git"
  Rscript -e 'remotes::install_git(commandArgs(TRUE), subdir = "ffi/r", lib = "from_git", upgrade = "never")' "file://$root"
  Rscript -e "$use" from_git
  step "R, from a tarball that has its crates, with R CMD check"
  "$root/ffi/r/tarball.sh"
  R CMD check --no-manual perturbine_*.tar.gz || { tail -n 60 perturbine.Rcheck/00install.out; exit 1; }
  grep FAIL perturbine.Rcheck/tests/testthat.Rout
  if grep WARNING perturbine.Rcheck/00check.log; then exit 1; fi
  Rscript -e "$use" perturbine.Rcheck
}

python_package() {
  local use='import perturbine; assert len(perturbine.nem(perturbine.simulate_hierarchy().effects).groups) == 8'
  step "Python, from git, with nothing but its own dependencies"
  python3 -m venv bare
  bare/bin/pip install --quiet "git+file://$root#subdirectory=ffi/python"
  bare/bin/python -c "$use"
  step "Python, from a wheel that is built from the sdist"
  (cd "$root/ffi/python" && maturin sdist --out "$work/dist")
  pip wheel --quiet --no-deps --no-cache-dir --wheel-dir dist dist/*.tar.gz
  pip install --quiet --force-reinstall --no-deps dist/*.whl
  examples python python.md | python3 - | grep upstream
  pytest --quiet -p no:cacheprovider "$root/ffi/python/tests"
}

rust() {
  step "cargo package and cargo install"
  cargo package --manifest-path "$root/Cargo.toml" --workspace --exclude perturbine-python --locked --allow-dirty --no-verify
  # Cargo would verify the archives one by one, and compile their dependencies for each. This builds them together.
  mkdir packaged && cp "$root/Cargo.lock" packaged
  printf '[workspace]\nmembers = ["perturbine*"]\nresolver = "3"\n[patch.crates-io]\n' >packaged/Cargo.toml
  for archive in "$CARGO_TARGET_DIR"/package/*.crate; do
    tar -xzf "$archive" -C packaged
    crate=$(basename "$archive" .crate)
    echo "${crate%-*} = { path = '$crate' }" >>packaged/Cargo.toml
  done
  cargo build --quiet --release --manifest-path packaged/Cargo.toml
  cargo install --path "$root/crates/cli" --locked --root installed
  installed/bin/perturbine demo --quiet
  test -s perturbine-demo/hierarchy/hierarchy.svg

  step "A crate that depends on Perturbine by git; all five interfaces must give the same numbers"
  cargo new --quiet --vcs none outside
  cp "$root/benches/interfaces/feature.rs" outside/src/main.rs
  cp "$root/Cargo.lock" outside
  printf 'perturbine = { git = "file://%s" }\nserde_json = "1"\n' "$root" >>outside/Cargo.toml
  cargo build --quiet --release --manifest-path outside/Cargo.toml
  local program=$CARGO_TARGET_DIR/release/outside
  R_LIBS="$work/from_checkout" python3 "$root/benches/interfaces/features.py" --sizes tiny --rust "$program"
}

c_and_cpp
r_package
python_package
rust
