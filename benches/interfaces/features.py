"""Runs each feature through all five interfaces. Fails unless they give the same numbers, and prints times.

    python3 benches/interfaces/features.py [--sizes tiny,typical,large] [--rust PROGRAM] [FEATURE ...]

The R and Python packages must be installed. Each `feature` program takes `REPEATS COMMAND NAME=VALUE...`. It reads its files,
then times the way from its language's own values to the result's tables (`nem` from its file), and prints the fastest
time and the top of the first table's numeric columns. The command line's time includes reading and writing.
"""

from __future__ import annotations

import argparse
import csv
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from random import Random

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUILT = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release"
PROGRAM = BUILT / "perturbine"
SIZES = ("tiny", "typical", "large")
FIRST_TABLES = {
    "prioritise": "ranking",
    "evaluate": "performance",
    "network": "edges",
    "nem": "relations",
    "discretise": "effects",
    "hierarchy": "relations",
}
NAMES = {"gene", "gene_a", "gene_b", "neighbours", "neighbour_networks", "method", "upstream", "downstream", "effect"}

Maker = Callable[[int, Path], list[str]]


def output(*command: object) -> str:
    return subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, text=True, check=True).stdout


def screen(size: int, folder: Path) -> list[str]:
    design = f"--genes {(200, 20_000, 200_000)[size]} --informative 3 --noisy 2 --links 5 --labelled"
    output(PROGRAM, "simulate", "screen", *design.split(), (0.2, 0.02, 0.01)[size], "--seed=71", "--out", folder)
    networks = [f"network={path}" for path in sorted([*folder.glob("informative*"), *folder.glob("noise*")])]
    return [*networks, f"labels={folder}/labels.tsv", f"phenotypes={folder}/phenotypes.tsv"]


def normal_table(key: str) -> Maker:
    def make(size: int, folder: Path) -> list[str]:
        random, columns = Random(71), range(50)
        rows = (
            f"g{row}\t" + "\t".join(f"{random.gauss(0, 1):.3f}" for _ in columns)
            for row in range((100, 5000, 50_000)[size])
        )
        (folder / "table.tsv").write_text("\n".join(["gene\t" + "\t".join(f"c{j}" for j in columns), *rows]))
        return [f"{key}={folder}/table.tsv"]

    return make


def effects(*genes: int, continuous: bool = False) -> Maker:
    def make(size: int, folder: Path) -> list[str]:
        design = f"--genes {genes[size]} --effects {(40, 500, 1500)[size]} --density 0.2 --beta 0.2 --replicates 2"
        output(PROGRAM, "simulate", "hierarchy", *design.split(), "--seed=71", "--out", folder)
        path, random = folder / "effects.tsv", Random(71)
        if continuous:
            header, *rows = (line.split("\t") for line in path.read_text().splitlines())
            rows = [[row[0], *(f"{random.random() ** (1 + 9 * int(x)):.3g}" for x in row[1:])] for row in rows]
            path.write_text("\n".join("\t".join(row) for row in [header, *rows]))
        return [f"effects={path}"]

    return make


def graph(size: int, folder: Path) -> list[str]:
    random, nodes = Random(71), (10, 500, 5000)[size]
    edges = (f"n{random.randrange(node)}\tn{node}" for node in range(1, nodes) for _ in range(2))
    (folder / "graph.tsv").write_text("\n".join(["upstream\tdownstream", *edges]))
    return [f"graph={folder}/graph.tsv"]


RATES = "alpha=0.05 beta=0.2"
FEATURES: dict[str, tuple[Maker, str]] = {
    "crossfit": (screen, "prioritise"),
    "em": (screen, "prioritise method=em"),
    "evaluate": (screen, "evaluate"),
    "correlate": (normal_table("profiles"), "network min_correlation=0.4 neighbours=10"),
    "discretise": (normal_table("expression"), "discretise"),
    "search": (effects(4, 25, 80), f"nem {RATES}"),
    "rates": (effects(4, 25, 80), "nem"),
    "p-values": (effects(4, 25, 80, continuous=True), "nem data=p-values"),
    "bootstrap": (effects(4, 12, 40), "nem bootstrap=100"),
    "pairwise": (effects(4, 100, 330), f"nem method=pairwise {RATES}"),
    "triples": (effects(4, 100, 330), f"nem method=triples {RATES}"),
    "graph": (graph, "hierarchy"),
}


def number(text: str) -> float:
    """A missing value is the one `math.nan`, which equals itself within lists."""
    return math.nan if text.lower().lstrip("-") in ("na", "nan") else float(text)


def command_line(repeats: int, words: list[str], out: Path) -> list[float]:
    """The fastest time and the numbers, as the other programs print them."""
    options = [f"--{name.replace('_', '-')}={value}" for name, value in (word.split("=") for word in words[1:])]
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        output(PROGRAM, words[0], *options, "--quiet", "--out", out)
        times.append(time.perf_counter() - start)
    with (out / f"{FIRST_TABLES[words[0]]}.tsv").open() as file:
        top = [row for row, _ in zip(csv.reader(file, delimiter="\t"), range(1001), strict=False)]
    return [min(times), *(number(x) for name, *values in zip(*top, strict=True) if name not in NAMES for x in values)]


def build(folder: Path, rust: str | None) -> list[list[object]]:
    """The commands of the Rust, C, R and Python programs."""
    cargo = ["cargo", "build", "--quiet", "--release", "--manifest-path", ROOT / "Cargo.toml"]
    output(*cargo)
    if rust is None:
        messages = map(json.loads, output(*cargo, "--bench=feature", "--message-format=json").splitlines())
        rust = next(it["executable"] for it in messages if it.get("target", {}).get("name") == "feature")
    library = BUILT / "libperturbine_capi.a"
    flags = ["-O2", "-Wall", "-Wextra", "-Werror", "-lpthread", "-ldl", "-lm"]
    output("cc", HERE / "feature.c", library, "-I", ROOT / "include", *flags, "-o", folder / "feature")
    return [[rust], [folder / "feature"], ["Rscript", HERE / "feature.R"], [sys.executable, HERE / "feature.py"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", default=list(FEATURES))
    parser.add_argument("--sizes", default=",".join(SIZES))
    parser.add_argument("--rust", help="a build of feature.rs to use")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        programs = build(Path(scratch), arguments.rust)
        print("| Feature | Size | Rust, ms | C | R | Python | Command line |\n|---|---|--:|--:|--:|--:|--:|")
        for feature in arguments.features:
            for size in arguments.sizes.split(","):
                make, command = FEATURES[feature]
                folder, repeats = Path(tempfile.mkdtemp(dir=scratch)), 1 if size == "large" else 5
                words = command.split() + make(SIZES.index(size), folder)
                runs = [[number(x) for x in output(*program, repeats, *words).split()] for program in programs]
                runs.append(command_line(repeats, words, folder / "out"))
                if any(run[1:] != runs[0][1:] for run in runs):
                    raise SystemExit(f"the interfaces disagree on {feature}, {size}")
                ratios = " | ".join(f"{run[0] / runs[0][0]:.2f}" for run in runs[1:])
                print(f"| `{feature}` | {size} | {1000 * runs[0][0]:,.1f} | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
