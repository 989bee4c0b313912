"""Writes a made-up STRING download, with its info file and some labels: `string_file.py LINES FOLDER`. Needs NumPy."""

import gzip
import sys
from pathlib import Path

import numpy as np

GENES = 19_500
pairs, folder = int(sys.argv[1]) // 2, Path(sys.argv[2])
random = np.random.default_rng(1)
popularity = random.pareto(3, GENES) + 0.3
a, b = (random.choice(GENES, pairs, p=popularity / popularity.sum()) for _ in range(2))
scores = np.minimum(150 + random.exponential(120, pairs), 999).astype(int)

# STRING lists each pair both ways round, sorted by its first protein.
first, second, scores = np.r_[a, b], np.r_[b, a], np.r_[scores, scores]
order = np.argsort(first, kind="stable")
names = [f"9606.ENSP{gene * 23 + 233:011d}" for gene in range(GENES)]
with gzip.open(folder / "links.txt.gz", "wt", compresslevel=4) as file:
    file.write("protein1 protein2 combined_score\n")
    rows = zip(first[order].tolist(), second[order].tolist(), scores[order].tolist(), strict=True)
    file.writelines(f"{names[x]} {names[y]} {score}\n" for x, y, score in rows)
info = "".join(f"{name}\tG{gene}\t100\tA protein\n" for gene, name in enumerate(names))
(folder / "info.txt").write_text(f"#string_protein_id\tpreferred_name\tprotein_size\tannotation\n{info}")
(folder / "labels.txt").write_text("".join(f"G{gene}\n" for gene in range(0, GENES, 100)))
