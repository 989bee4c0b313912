"""Ranking hits, and building the networks for it."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from . import _core, _values
from ._call import Call, count
from ._results import Evaluation, Ranking, Result, Screen

Values = TypeVar("Values", "pd.Series[float]", pd.DataFrame)


class Given(NamedTuple):
    networks: list[object]
    labels: object
    phenotypes: object
    exclude: object
    controls: object
    gene_sets: object


def given(
    networks: Any = (),
    labels: Any = None,
    phenotypes: Any = None,
    exclude: Any = None,
    controls: Any = None,
    gene_sets: Any = None,
) -> Given:
    return Given(
        [_values.links(network, name) for name, network in _values.several(networks, "network")],
        _values.genes(labels, "labels"),
        _values.numbers(phenotypes, "phenotypes"),
        _values.genes(exclude, "exclude"),
        _values.genes(controls, "controls"),
        _values.gene_sets(gene_sets),
    )


def reading(positive: Any = None, columns: Any = None, **options: Any) -> Call:
    positive = int(positive) if isinstance(positive, bool) else positive
    columns = [columns] if isinstance(columns, str) else columns
    return Call(positive=None if positive is None else _values.name(positive), columns=columns, **options)


def prioritise(
    networks: Any,
    labels: Any = None,
    phenotypes: Any = None,
    *,
    exclude: Any = None,
    controls: Any = None,
    gene_sets: Any = None,
    **options: Any,
) -> Ranking:
    """Ranks genes by whether their own phenotypes are real, and by how much they resemble any known hits.

    Args:
        networks: One network, a list, or a dictionary by name. Each is a path, a data frame of edges, a matrix or a
            networkx graph.
        labels: A list of known hits, labels by gene, or a table of both.
        phenotypes: A series or a data frame by gene, or a matrix.
        exclude: Genes to leave out of every input.
        controls: Twenty or more genes whose phenotypes are noise alone.
        gene_sets: A dictionary of gene lists, or a table. The genes are ranked for each set in turn.
        **options: Such as `direction="low"`, `columns=["lfc"]` or `method="em"`.
    """
    with reading(**options) as call:
        return Ranking(_core.prioritise(call, given(networks, labels, phenotypes, exclude, controls, gene_sets)))


def evaluate(networks: Any, labels: Any, phenotypes: Any = None, *, exclude: Any = None, **options: Any) -> Evaluation:
    """Cross-validates the ranking beside the phenotypes alone and degree alone.

    It takes what `prioritise` does, and the options `folds`, `depth` and `subsamples`.
    """
    with reading(**options) as call:
        return Evaluation(_core.evaluate(call, given(networks, labels, phenotypes, exclude)))


def read(inputs: Given, options: dict[str, Any]) -> Screen:
    with reading(**options) as call:
        return Screen(_core.read(call, inputs), 2)


def read_networks(path: Any, **options: Any) -> dict[str, pd.DataFrame]:
    """The networks of a file in any format, such as STRING's or BioGRID's, by name."""
    return read(given(networks=path), options).networks


def read_labels(path: Any, **options: Any) -> pd.DataFrame:
    """The labels of a table or a list, or the `gene_set` of a GMT file."""
    return read(given(labels=path), options).labels


def read_phenotypes(path: Any, **options: Any) -> pd.DataFrame:
    """The phenotypes of a table, such as MAGeCK's gene summary."""
    return read(given(phenotypes=path), options).phenotypes


def correlate(profiles: Any, **options: Any) -> pd.DataFrame:
    """The edges between genes whose rows correlate. Options: `min_correlation`, `absolute` and `neighbours`."""
    with Call(**options) as call:
        return Result(_core.correlate(call, _values.numbers(profiles, "profiles"))).edges


def thin(network: Any, neighbours: int, **options: Any) -> pd.DataFrame:
    """The edges that are among the `neighbours` strongest of either of their genes."""
    with Call(**options) as call:
        return Result(_core.thin(call, _values.links(network, "network"), count(neighbours, "neighbours"))).edges


def simulate_screen(**options: Any) -> Screen:
    """A screen with a known truth. Options: `genes`, `informative`, `noisy`, `links`, `effect_size` and `labelled`."""
    with Call(**options) as call:
        return Screen(_core.simulate_screen(call), 3)


def solve_laplacian(network: Any, b: Values, shift: float = 0, **options: Any) -> Values:
    """Solves (L + shift I) x = b, where `b` has the genes for its index. Options: `tolerance` and `max_iterations`."""
    if not b.index.is_unique:
        raise ValueError("b names a gene twice")
    genes, values = [_values.name(gene) for gene in b.index], np.asarray(b, np.float64).ravel(order="F")
    with Call(**options) as call:
        x = _core.solve_laplacian(call, _values.links(network, "network"), genes, values, shift)
    return b * 0.0 + np.reshape(x, b.shape, order="F")
