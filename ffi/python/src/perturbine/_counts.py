"""Counts in the shapes that the library takes. A sparse matrix stays sparse, and one of floats is not copied."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from . import _values


def counts(x: Any, samples: Any) -> tuple[object, object]:
    """The counts, and the sample sheet."""
    if _values.is_annotated(x) and x.isbacked:
        x, samples = x.filename, x.obs if samples is None else samples
    sheet = _values.table(samples, "samples")
    if _values.is_path(x):
        return _values.path(x), sheet
    if _values.is_annotated(x):
        return (list(matrices(x)), list(tables(x))), sheet
    if isinstance(x, pd.DataFrame):
        if x.index.dtype.kind == "i" and not pd.api.types.is_numeric_dtype(x.iloc[:, 0]):
            x = x.set_index(x.columns[0])
        is_sparse = all(isinstance(kind, pd.SparseDtype) for kind in x.dtypes)
        x = _values.Matrix(x.sparse.to_coo() if is_sparse else x.to_numpy(float), x.index, x.columns)
    values, genes, cells = _values.named(x)
    return (matrix(values), genes, cells), sheet


def matrix(values: Any) -> object:
    dtype = np.float64 if values.dtype == np.float64 else np.float32
    if _values.is_sparse(values):
        return _values.compressed(values, dtype)
    return values.shape, np.asarray(values, dtype).ravel(order="F")


def parts(x: Any) -> dict[str, Any]:
    """Each modality, by its place in an h5mu file."""
    return {f"mod/{name}/": part for name, part in x.mod.items()} if hasattr(x, "mod") else {"": x}


def matrices(x: Any) -> Iterator[tuple[str, object]]:
    for root, part in parts(x).items():
        layers = {f"layers/{name}": layer for name, layer in part.layers.items() if name is not None}
        found = {"X": part.X, "raw/X": None if part.raw is None else part.raw.X, **layers}
        yield from ((root + path, matrix(values.T)) for path, values in found.items() if values is not None)


def tables(x: Any) -> Iterator[object]:
    yield table("obs", x.obs)
    for root, part in parts(x).items():
        found = {"obs": part.obs, "var": part.var, "raw/var": None if part.raw is None else part.raw.var}
        yield from (table(root + path, frame) for path, frame in found.items() if frame is not None)


def table(path: str, frame: pd.DataFrame) -> object:
    def column(title: str) -> list[str]:
        names, places = _values.texts(frame.iloc[:, titles.index(title)])
        return list(np.array([*names, ""], object)[places])

    titles = [str(title) for title in frame.columns]
    return path, [str(it) for it in frame.index.tolist()], titles, column
