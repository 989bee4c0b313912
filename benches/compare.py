"""Times Perturbine beside the peers that are installed, and prints the manual's table.

    python3 benches/compare.py [--limit SECONDS] [ROW ...]

Our time is the whole command on two threads, reading and writing included, as the median of five runs. A peer's
time is its analysis alone, run once. The solver's row times the solve alone on both sides.
 Memory is the peak of the whole process. Needs GNU time.
"""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from statistics import median

HERE = Path(__file__).resolve().parent
PROGRAM = str(HERE.parent / "target" / "release" / "perturbine")
CARGO = ["cargo", "build", "--release", "--quiet", f"--manifest-path={HERE.parent}/Cargo.toml"]
RATES = "--alpha 0.05 --beta 0.2"


@dataclass(frozen=True)
class Row:
    """What to simulate, our command, and each peer as `package method`."""

    data: str
    options: str
    peers: tuple[str, ...] = ()


def hierarchy(genes: int, effects: int, replicates: int) -> str:
    return f"hierarchy --genes {genes} --effects {effects} --replicates {replicates} --acyclic --density 0.4 {RATES}"


GENOME = "screen --genes 20000 --informative 4 --noisy 3 --links 3 --labelled 0.01"
NOTCH = "screen --genes 15000 --informative 11 --noisy 11 --links 4 --labelled 0.119"
SEARCHES = ("nem nem.greedy", "nem ModuleNetwork", "mnem greedy", "mnem estimate")
ROWS = {
    "em-1000": Row("screen --labelled 0.05", "prioritise --method em", ("netprioR em",)),
    "em-genome": Row(GENOME, "prioritise --method em", ("netprioR em",)),
    "em-notch": Row(NOTCH, "prioritise --method em"),
    "crossfit-genome": Row(GENOME, "prioritise"),
    "evaluate-genome": Row(GENOME, "evaluate"),
    "exhaustive-5": Row(hierarchy(5, 100, 3), f"nem --method exhaustive {RATES}", ("nem search",)),
    "exhaustive-7": Row(hierarchy(7, 100, 3), f"nem --method exhaustive {RATES}", ("nem search",)),
    "pairwise-50": Row(hierarchy(50, 500, 3), f"nem --method pairwise {RATES}", ("nem pairwise",)),
    "triples-20": Row(hierarchy(20, 200, 3), f"nem --method triples {RATES}", ("nem triples",)),
    "triples-200": Row(hierarchy(200, 2000, 3), f"nem --method triples {RATES}", ("nem triples",)),
    "triples-500": Row(hierarchy(500, 2000, 1), f"nem --method triples {RATES}", ("nem triples",)),
    "triples-1000": Row(hierarchy(1000, 2000, 2), f"nem --method triples {RATES}"),
    "search-20": Row(hierarchy(20, 200, 3), f"nem {RATES}", SEARCHES),
    "search-100": Row(hierarchy(100, 1000, 3), f"nem {RATES}", ("mnem greedy", "mnem estimate")),
    "search-300": Row(hierarchy(300, 3000, 3), f"nem {RATES}", ("mnem estimate",)),
    "bootstrap-20": Row(hierarchy(20, 600, 1), f"nem --bootstrap 1000 {RATES}"),
    "solver": Row("screen --genes 20000 --links 20", "solver", ("scipy cg",)),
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


def ours(row: Row, data: Path) -> tuple[float, float, str]:
    """Seconds, megabytes, and how many times as long one thread takes."""
    if row.options == "solver":
        messages = map(json.loads, run([*CARGO, "--bench=solver", "--message-format=json"]).output.splitlines())
        program = next(it["executable"] for it in messages if it.get("target", {}).get("name") == "solver")
        runs = [run([program, str(data)]) for _ in range(5)]
        return median(float(result.output) for result in runs), runs[0].megabytes, ""
    inputs = [f"--effects={data}/effects.tsv"]
    if row.data.startswith("screen"):
        inputs = [f"--labels={data}/labels.tsv", f"--phenotypes={data}/phenotypes.tsv"]
        inputs += [f"--network={path}" for path in [*data.glob("informative*"), *data.glob("noise*")]]
    command = [PROGRAM, *row.options.split(), *inputs, f"--out={data}/out"]
    pairs = [(run([*command, "--threads=2"]), run([*command, "--threads=1"])) for _ in range(5)]
    if any(two.status or one.status for two, one in pairs):
        raise SystemExit(f"perturbine {row.options} failed")
    gain = median(one.seconds / two.seconds for two, one in pairs)
    return median(two.seconds for two, _ in pairs), pairs[0][0].megabytes, f"{gain:.2f}"


def beside(command: list[str], seconds: float, limit: float) -> str:
    """The cells of a peer that prints its own time last."""
    result = run(["timeout", str(limit), *command])
    if result.status == 124:
        return f"over {limit:g} s | | over {limit / seconds:,.0f}"
    if result.status:
        return "fails or refuses | |"
    taken = float(result.output.split()[-1])
    return f"{taken:.3g} s | {result.megabytes:.0f} MB | {taken / seconds:,.{0 if taken > 20 * seconds else 1}f}"


def peer_command(peer: str) -> list[str] | None:
    """None if the peer is not installed."""
    package, method = peer.split()
    if package == "scipy":
        return [sys.executable, str(HERE / "scipy_solver.py")] if find_spec("scipy") else None
    is_installed = shutil.which("Rscript") and not run(["Rscript", "-e", f"library({package})"]).status
    return ["Rscript", str(HERE / "peers.R"), package, method] if is_installed else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=list(ROWS))
    parser.add_argument("--limit", type=float, default=60, help="seconds after which a peer is stopped")
    arguments = parser.parse_args()
    subprocess.run(CARGO, check=True)

    print("| Row | Perturbine | Memory | 2 threads over 1 | Peer | Time | Memory | Ratio |")
    print("|---|--:|--:|--:|---|--:|--:|--:|")
    for name in arguments.rows:
        row = ROWS[name]
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([PROGRAM, "simulate", *row.data.split(), "--quiet", "--out", folder], check=True)
            seconds, megabytes, gain = ours(row, Path(folder))
            peers = [
                f"{peer} | {beside([*command, folder], seconds, arguments.limit)}"
                for peer in row.peers
                if (command := peer_command(peer))
            ]
        start = f"`{name}` | {seconds:.2g} s | {megabytes:.0f} MB | {gain}"
        for cells in peers or ["| | |"]:
            print(f"| {start} | {cells} |", flush=True)
            start = "| | |"


if __name__ == "__main__":
    main()
