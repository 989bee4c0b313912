"""Solves the system of `solver.rs` by SciPy's conjugate gradients, with the same preconditioner and tolerance."""

import sys
import time

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg

ends = np.loadtxt(f"{sys.argv[1]}/informative1.tsv", int, skiprows=1, usecols=(0, 1), converters=lambda g: int(g[1:]))
genes = int(ends.max())
links = sparse.csr_array((np.ones(len(ends)), ends.T - 1), (genes, genes))
links = ((links + links.T) > 0).astype(float)
diagonal = links.sum(axis=1) + 0.01
matrix, jacobi = (sparse.diags_array(diagonal) - links).tocsr(), sparse.diags_array(1 / diagonal)

start = time.perf_counter()
for column in range(1, 9):
    if cg(matrix, np.sin(np.arange(1, genes + 1) * column), rtol=1e-8, M=jacobi)[1]:
        sys.exit("no convergence")
print(time.perf_counter() - start)
