"""Python's tables and matrices in the plain shapes that the library takes. It gives the columns their roles."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd


class Matrix(NamedTuple):
    """A NumPy or SciPy matrix with names. Without names, rows and columns are named by their numbers from 0."""

    values: Any
    rows: Iterable[Any] | None = None
    columns: Iterable[Any] | None = None


def is_path(x: object) -> bool:
    return isinstance(x, str | os.PathLike)


def is_sparse(x: object) -> bool:
    return hasattr(x, "tocsr")


def is_annotated(x: object) -> bool:
    return hasattr(x, "obs") and hasattr(x, "var")


def is_matrix(x: object) -> bool:
    return isinstance(x, Matrix) or is_sparse(x) or isinstance(x, np.ndarray) and x.ndim == 2


def path(x: Any) -> str:
    return str(os.path.expanduser(x))


def name(value: object) -> str:
    """Identifiers may come as floats, where a missing one has made them so."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def named(x: Any) -> tuple[Any, list[str], list[str]]:
    """A matrix's values, with the names of its rows and of its columns."""
    values, rows, columns = x if isinstance(x, Matrix) else Matrix(x)
    values = values if is_sparse(values) else np.asarray(values)
    if values.ndim != 2:
        raise ValueError(f"a matrix has two dimensions, not {values.ndim}")
    rows = [name(it) for it in (range(values.shape[0]) if rows is None else rows)]
    if columns is None:
        columns = rows if values.shape[0] == values.shape[1] else range(values.shape[1])
    columns = [name(it) for it in columns]
    if (len(rows), len(columns)) != values.shape:
        raise ValueError(f"a matrix of the shape {values.shape} has {len(rows)} and {len(columns)} names")
    return values, rows, columns


def texts(values: Any) -> tuple[list[str], Any]:
    """The distinct names, and each row's place among them, which is -1 where it is missing."""
    places, distinct = pd.factorize(values)
    return [name(it) for it in distinct.tolist()], places.astype(np.intp, copy=False)


def table(x: Any, title: str) -> object:
    """A path, or a data frame. An index that holds names comes first."""
    if x is None or is_path(x):
        return x and path(x)
    if not isinstance(x, pd.DataFrame):
        raise TypeError(f"{title} must be a path or a data frame, not {type(x).__name__}")
    # Rows that were filtered keep their old numbers, which name nothing.
    levels = [x.index.get_level_values(level) for level in range(x.index.nlevels)]
    kept = [it for it in levels if it.name is not None or not pd.api.types.is_integer_dtype(it)]
    columns: list[tuple[str, object]] = [
        ("" if it.name is None or it.name in x else str(it.name), texts(it)) for it in kept
    ]
    for key, values in x.items():
        is_numeric = pd.api.types.is_numeric_dtype(values)
        cells = np.ascontiguousarray(values.to_numpy(float, na_value=np.nan)) if is_numeric else texts(values)
        columns.append((name(key), cells))
    return title, columns


def compressed(matrix: Any, dtype: Any) -> object:
    matrix = matrix if matrix.format in ("csr", "csc") else matrix.tocsc()
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    parts = zip((matrix.indptr, matrix.indices, matrix.data), (np.int64, np.int32, dtype), strict=True)
    return matrix.format == "csr", matrix.shape, *(np.ascontiguousarray(part, kind) for part, kind in parts)


def numbers(x: Any, title: str) -> object:
    """Numbers with a row for each gene or effect. AnnData has a row for each experiment, so it is turned."""
    if is_annotated(x):
        x = Matrix(x.X.T, x.var_names, x.obs_names)
    if isinstance(x, Mapping) or isinstance(x, np.ndarray) and x.ndim == 1:
        x = pd.Series(x)
    if isinstance(x, pd.Series):
        x = x.to_frame(title if x.name is None else x.name).rename(index=name)
    if not is_matrix(x):
        return table(x, title)
    values, rows, columns = named(x)
    if is_sparse(values):
        return compressed(values.tocsr(), float), rows, columns
    return table(pd.DataFrame(values, rows, columns, copy=False), title)


def genes(x: Any, title: str) -> object:
    """A list of genes or, if it has the genes for its keys, of their labels."""
    if (
        isinstance(x, Mapping)
        or isinstance(x, pd.Series)
        and (x.index.name or x.index.dtype.kind != "i" or x.dtype == bool)
    ):
        x = pd.DataFrame(list(x.items()), columns=["gene", "label"])
    elif not (x is None or is_path(x) or isinstance(x, pd.DataFrame)):
        x = pd.DataFrame({"gene": list(x)})
    return table(x, title)


def gene_sets(x: Any) -> object:
    if isinstance(x, Mapping):
        x = pd.DataFrame([(key, gene) for key, members in x.items() for gene in members], columns=["set", "gene"])
    return table(x, "gene_sets")


def links(x: Any, title: str, directed: bool = False) -> object:
    """A network or a graph: a table of edges, an adjacency matrix or a networkx graph."""
    if isinstance(x, pd.DataFrame) and len(x) > 0 and x.index.equals(x.columns):
        x = Matrix(x.to_numpy(float), x.index, x.columns)
    if hasattr(x, "is_directed"):
        if directed and not x.is_directed():
            raise ValueError(f"{title} must be a directed graph")
        place = {node: index for index, node in enumerate(x)}
        edges = np.array([(place[a], place[b], w) for a, b, w in x.edges(data="weight", default=1)], float).reshape(
            -1, 3
        )
        return indexed(title, [name(node) for node in x], *edges.T)
    if not is_matrix(x):
        return table(x, title)
    values, rows, columns = named(x)
    if is_sparse(values):
        values = values.tocsr().tocoo()
        upper, lower, weights = values.row, values.col, values.data
    else:
        upper, lower = np.nonzero(values)
        weights = values[upper, lower]
    places, distinct = pd.factorize(np.array(rows + columns, object))
    return indexed(title, distinct.tolist(), places[upper], places[len(rows) :][lower], weights)


def indexed(title: str, names: list[str], upper: Any, lower: Any, weights: Any) -> object:
    ends = (np.ascontiguousarray(end, np.uintp) for end in (upper, lower))
    return title, names, *ends, np.ascontiguousarray(weights, float)


def several(x: Any, title: str) -> list[tuple[str, Any]]:
    """A dictionary, a list or one thing, each with a name."""
    if isinstance(x, Mapping) and not hasattr(x, "is_directed"):
        return [(str(key), value) for key, value in x.items()]
    if isinstance(x, list | tuple) and not isinstance(x, Matrix):
        return [(f"{title}{number}", value) for number, value in enumerate(x, 1)]
    return [(title, x)]
