"""Times Perturbine beside the peers that are installed, and prints the manual's table.

    python3 benches/compare.py [--limit SECONDS] [ROW ...]

Our time is the whole command, reading and writing included, as the median of five runs. A peer's time is its
analysis alone, run once. Memory is the peak of the whole process. Needs GNU time.
"""

from __future__ import annotations

import argparse
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

HERE = Path(__file__).resolve().parent
PROGRAM = str(HERE.parent / "target" / "release" / "perturbine")
RATES = "--alpha 0.05 --beta 0.2"


@dataclass(frozen=True)
class Row:
    """What to simulate, our options, and each peer as `package method`."""

    data: str
    options: str
    peers: tuple[str, ...] = ()


def hierarchy(genes: int, effects: int, replicates: int) -> str:
    return f"hierarchy --genes {genes} --effects {effects} --replicates {replicates} --acyclic --density 0.4 {RATES}"


GENOME = "screen --genes 20000 --informative 4 --noisy 3 --links 3 --labelled 0.01"
NOTCH = "screen --genes 15000 --informative 11 --noisy 11 --links 4 --labelled 0.119"
ROWS = {
    "em-1000": Row("screen --labelled 0.05", "--method em", ("netprioR em",)),
    "em-genome": Row(GENOME, "--method em", ("netprioR em",)),
    "em-notch": Row(NOTCH, "--method em"),
    "exhaustive-5": Row(hierarchy(5, 100, 3), f"--method exhaustive {RATES}", ("nem search",)),
    "exhaustive-7": Row(hierarchy(7, 100, 3), f"--method exhaustive {RATES}", ("nem search",)),
    "pairwise-50": Row(hierarchy(50, 500, 3), f"--method pairwise {RATES}", ("nem pairwise",)),
    "triples-20": Row(hierarchy(20, 200, 3), f"--method triples {RATES}", ("nem triples",)),
    "triples-200": Row(hierarchy(200, 2000, 3), f"--method triples {RATES}", ("nem triples",)),
    "triples-500": Row(hierarchy(500, 2000, 1), f"--method triples {RATES}", ("nem triples",)),
}


@dataclass
class Run:
    status: int
    seconds: float
    megabytes: float
    output: str


def run(command: list[str]) -> Run:
    start = time.perf_counter()
    done = subprocess.run(["time", "-f", "%M", *command], capture_output=True, text=True, check=False)
    return Run(done.returncode, time.perf_counter() - start, int(done.stderr.split()[-1]) / 1000, done.stdout)


def ours(row: Row, data: Path) -> tuple[float, float]:
    """Seconds and megabytes."""
    if row.data.startswith("screen"):
        networks = [*data.glob("informative*"), *data.glob("noise*")]
        inputs = ["prioritise", f"--labels={data}/labels.tsv", f"--phenotypes={data}/phenotypes.tsv"]
        inputs += [f"--network={path}" for path in networks]
    else:
        inputs = ["nem", f"--effects={data}/effects.tsv"]
    runs = [run([PROGRAM, *inputs, *row.options.split(), f"--out={data}/out"]) for _ in range(5)]
    if any(result.status for result in runs):
        raise SystemExit(f"perturbine {inputs[0]} {row.options} failed")
    return median(result.seconds for result in runs), runs[0].megabytes


def beside(command: list[str], seconds: float, limit: float) -> str:
    """The cells of a peer that prints its own time last."""
    result = run(["timeout", str(limit), *command])
    if result.status == 124:
        return f"over {limit:g} s | | over {limit / seconds:,.0f}"
    if result.status:
        return "fails or refuses | |"
    taken = float(result.output.split()[-1])
    return f"{taken:.3g} s | {result.megabytes:.0f} MB | {taken / seconds:,.1f}"


def is_installed(package: str) -> bool:
    return bool(shutil.which("Rscript")) and not run(["Rscript", "-e", f"library({package})"]).status


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=list(ROWS))
    parser.add_argument("--limit", type=float, default=60, help="seconds after which a peer is stopped")
    arguments = parser.parse_args()
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=HERE, check=True)
    installed = {package for package in ("netprioR", "nem", "mnem") if is_installed(package)}

    print("| Row | Perturbine | Memory | Peer | Time | Memory | Ratio |\n|---|--:|--:|---|--:|--:|--:|")
    for name in arguments.rows:
        row = ROWS[name]
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([PROGRAM, "simulate", *row.data.split(), "--quiet", "--out", folder], check=True)
            seconds, megabytes = ours(row, Path(folder))
            peers = [
                f"{peer} | "
                + beside(["Rscript", str(HERE / "peers.R"), *peer.split(), folder], seconds, arguments.limit)
                for peer in row.peers
                if peer.split()[0] in installed
            ]
        for cells in peers or ["| | |"]:
            print(f"| `{name}` | {seconds:.3g} s | {megabytes:.0f} MB | {cells} |", flush=True)


if __name__ == "__main__":
    main()
