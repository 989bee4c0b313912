"""Times `contrast` from an h5ad file beside the peers that are installed: `counts.py FOLDER [CELLS PERTURBATIONS]`.

Our time is the whole command. A peer's is its reading, normalising and testing, without its imports, and with its
table left in memory. Needs NumPy and h5py. Past 200,000 cells, only Perturbine is run.
"""

import importlib.util
import os
import subprocess
import sys
import time
from pathlib import Path

import h5py
import numpy as np

GENES, BLOCK = 8000, 5000
PROGRAM = Path(__file__).parents[1] / "target/release/perturbine"
PREPARE = """import sys, time, warnings, scanpy as sc
warnings.simplefilter("ignore")
{imports}
start = time.perf_counter()
data = sc.read_h5ad(sys.argv[1])
sc.pp.normalize_total(data)
sc.pp.log1p(data)
{test}
print(time.perf_counter() - start)
"""
PEERS = {
    "scanpy": PREPARE.format(
        imports="",
        test='sc.tl.rank_genes_groups(data, "target", reference="control", method="t-test")\n'
        "sc.get.rank_genes_groups_df(data, None)",
    ),
    "illico": PREPARE.format(
        imports="from illico import asymptotic_wilcoxon",
        test='asymptotic_wilcoxon(data, is_log1p=True, group_keys="target", reference="control", n_threads=2)',
    ),
}


def write_table(file: h5py.File, name: str, index: list[str], columns: list[str]) -> h5py.Group:
    table = file.create_group(name)
    table.attrs.update({"encoding-type": "dataframe", "encoding-version": "0.2.0", "_index": "_index"})
    table.attrs["column-order"] = np.array(columns, h5py.string_dtype())
    write_texts(table, "_index", index)
    return table


def write_texts(group: h5py.Group, name: str, texts: list[str]) -> None:
    array = group.create_dataset(name, data=texts, dtype=h5py.string_dtype())
    array.attrs.update({"encoding-type": "string-array", "encoding-version": "0.2.0"})


def simulate(path: Path, cells: int, perturbations: int) -> None:
    """A tenth of the cells are controls, and about 1,500 genes are seen in each. Ten blocks of cells take turns."""
    random = np.random.default_rng(1)
    rates = random.lognormal(-2.1, 1.3, GENES)
    blocks = []
    for _ in range(min(cells // BLOCK, 10)):
        counts = random.poisson(rates * random.lognormal(0, 0.4, (BLOCK, 1)) * random.gamma(4, 0.25, (BLOCK, GENES)))
        blocks.append(((counts > 0).sum(1), np.nonzero(counts)[1].astype("i4"), counts[counts > 0].astype("f4")))
    blocks = [blocks[block % 10] for block in range(cells // BLOCK)]
    with h5py.File(path, "w") as file:
        file.attrs.update({"encoding-type": "anndata", "encoding-version": "0.1.0"})
        matrix = file.create_group("X")
        matrix.attrs.update({"encoding-type": "csr_matrix", "encoding-version": "0.1.0", "shape": (cells, GENES)})
        starts = np.r_[0, np.cumsum([block[0] for block in blocks])]
        matrix["indptr"] = starts.astype("i4" if starts[-1] < 2**31 else "i8")
        for part, name in ((1, "indices"), (2, "data")):
            array = matrix.create_dataset(name, (starts[-1],), blocks[0][part].dtype, maxshape=(None,))
            for place, block in enumerate(blocks):
                array[starts[place * BLOCK] : starts[(place + 1) * BLOCK]] = block[part]
        write_table(file, "var", [f"G{gene}" for gene in range(GENES)], [])
        target = write_table(file, "obs", [f"cell{cell}" for cell in range(cells)], ["target"]).create_group("target")
        target.attrs.update({"encoding-type": "categorical", "encoding-version": "0.2.0", "ordered": False})
        write_texts(target, "categories", ["control", *(f"G{gene}" for gene in range(perturbations))])
        target["codes"] = (random.integers(1, perturbations + 1, cells) * (random.random(cells) > 0.1)).astype("i2")
        target["codes"].attrs.update({"encoding-type": "array", "encoding-version": "0.2.0"})


def measure(*command: object) -> tuple[float, float]:
    """The seconds that it prints, or else that it takes, and its peak in MB."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [str(word) for word in command], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    )
    printed = process.stdout.read().split() if process.stdout else []
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    return float(printed[-1]) if printed else time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    folder = Path(sys.argv[1])
    cells, perturbations = (int(size) for size in sys.argv[2:] or ("50000", "200"))
    path = folder / f"{cells}-{perturbations}.h5ad"
    if not path.exists():
        # A child starts from its parent's peak memory, so the simulation gets a process of its own.
        if os.fork() == 0:
            simulate(path, cells, perturbations)
            os._exit(0)
        os.wait()
    ours = (PROGRAM, "contrast", "--counts", path, "--control", "control", "--out", folder / "out", "--quiet")
    seconds, memory = min(measure(*ours) for _ in range(3))
    print(f"| Perturbine | {seconds:.2f} s | {memory:.0f} MB | | |")
    for name, script in PEERS.items():
        if cells <= 200_000 and importlib.util.find_spec(name):
            theirs, peak = min(measure(sys.executable, "-c", script, path) for _ in range(3))
            print(f"| {name} | {theirs:.2f} s | {peak:.0f} MB | {theirs / seconds:.1f} | {peak / memory:.1f} |")


if __name__ == "__main__":
    main()
