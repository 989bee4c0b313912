#!/bin/sh
# Builds Perturbine, and installs its header, both libraries, pkg-config files and a CMake package under PREFIX.
# The installed tree can be moved, since nothing in it names PREFIX.
set -eu
prefix=${1:?usage: install.sh PREFIX}
here=$(cd "$(dirname "$0")" && pwd -P)
manifest=$here/../../Cargo.toml
target=${CARGO_TARGET_DIR:-$here/../../target}

version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$manifest")
# Until 1.0, a new minor version may break the ABI.
abi=${version%.*}
cargo rustc --manifest-path "$manifest" --target-dir "$target" --release --locked --package perturbine-capi --lib \
  -- -C "link-arg=-Wl,-soname,libperturbine.so.$abi"

mkdir -p "$prefix/include" "$prefix/lib/pkgconfig" "$prefix/lib/cmake/perturbine"
install -m 644 "$here/../../include/perturbine.h" "$prefix/include"
install -m 644 "$target/release/libperturbine_capi.a" "$prefix/lib/libperturbine.a"
install -m 755 "$target/release/libperturbine_capi.so" "$prefix/lib/libperturbine.so.$version"
ln -sf "libperturbine.so.$version" "$prefix/lib/libperturbine.so.$abi"
ln -sf "libperturbine.so.$abi" "$prefix/lib/libperturbine.so"

fill() { sed "s/@VERSION@/$version/; s/@ABI@/$abi/; s|@LIBRARY@|${3:-}|" "$here/package/$1" >"$prefix/lib/$2"; }
fill perturbine.pc.in pkgconfig/perturbine.pc '-L${libdir} -lperturbine'
# Beside a shared library, -lperturbine never picks the static one, and CMake would put a path before the objects.
ln -sf libperturbine.a "$prefix/lib/libperturbine-static.a"
fill perturbine.pc.in pkgconfig/perturbine-static.pc '-L${libdir} -lperturbine-static -lpthread -ldl -lm'
fill perturbine-config.cmake.in cmake/perturbine/perturbine-config.cmake
fill perturbine-config-version.cmake.in cmake/perturbine/perturbine-config-version.cmake
echo "Installed Perturbine $version in $prefix"
