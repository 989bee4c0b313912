"""From counts to effects, and from effects to hierarchies."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import pandas as pd

from . import _core, _counts, _values
from ._call import Call
from ._results import Contrast, Effects, Hierarchy, Result, Simulation


def nem(
    effects: Any = None, *, counts: Any = None, samples: Any = None, prior: Any = None, **options: Any
) -> Hierarchy:
    """Orders perturbed genes into a hierarchy from their nested effects.

    Args:
        effects: A matrix of effects by experiments, whose replicates repeat a name; a long table of differential
            expression; a list of paths or a dictionary of data frames, one for each perturbation; or a result of
            `contrast` or `discretise`. AnnData and MuData are taken for counts, unless the option `data` is given.
        counts: In place of effects, what `contrast` takes, with its options.
        samples: A sample sheet. Beside effects it must be a path.
        prior: A table with the columns `upstream`, `downstream` and `prior`.
        **options: Such as `data="z-scores"`, `bootstrap=100` or `method="exhaustive"`.
    """
    if (effects is None) == (counts is None):
        raise ValueError("give either effects or counts")
    if _values.is_annotated(effects) and options.get("data") is None:
        counts = effects
    if counts is not None:
        with Call(**options) as call:
            return Hierarchy(_core.nem_of_counts(call, *_counts.counts(counts, samples), _values.table(prior, "prior")))
    if samples is not None and not _values.is_path(samples):
        raise ValueError("beside effects, samples must be a path")
    with Call(samples=samples, **implied(effects) | options) as call:
        return Hierarchy(_core.nem(call, tables(effects), _values.table(prior, "prior")))


def score(effects: Any, graphs: Any, **options: Any) -> pd.DataFrame:
    """Scores a list or a dictionary of graphs, in any form that `hierarchy` takes, and compares each with the first."""
    named = [(name, graph_links(graph, name)) for name, graph in _values.several(graphs, "graph")]
    with Call(**implied(effects) | options) as call:
        return Result(_core.score(call, tables(effects), named)).scores


def contrast(counts: Any, samples: Any = None, **options: Any) -> Contrast:
    """Tests each perturbation against the controls of its own batches.

    Args:
        counts: Raw counts: AnnData or MuData; a data frame or a matrix of genes by cells; or the path of an h5ad, h5mu
            or Cell Ranger file.
        samples: A table with a row for each cell, unless the counts label their own.
        **options: `control`, and such as `perturbation_column`, `batch_column`, `guide_column` or `layer`.
    """
    with Call(**options) as call:
        return Contrast(_core.contrast(call, *_counts.counts(counts, samples)))


def discretise(expression: Any, **options: Any) -> Effects:
    """Turns log expression into binary effects: by outliers, or between `positive_control` and `negative_control`."""
    with Call(**options) as call:
        return Effects(_core.discretise(call, _values.numbers(expression, "expression")))


def hierarchy(graph: Any, **options: Any) -> Hierarchy:
    """Closes, reduces and draws any graph: a table of edges, a matrix whose rows are upstream, or a networkx graph."""
    with Call(**options) as call:
        return Hierarchy(_core.hierarchy(call, graph_links(graph, "graph")))


def simulate_hierarchy(**options: Any) -> Simulation:
    """Experiments with a known truth. Options: such as `data`, `genes`, `effects`, `replicates` and `density`."""
    with Call(**options) as call:
        return Simulation(_core.simulate_hierarchy(call))


def tables(effects: Any) -> list[object]:
    effects = effects.effects if isinstance(effects, Result) else effects
    named = _values.several(effects, "effects")
    return [_values.numbers(table, name if isinstance(effects, Mapping) else "effects") for name, table in named]


def implied(effects: Any) -> dict[str, Any]:
    """What an earlier result says of its effects."""
    if not isinstance(effects, Contrast | Effects):
        return {}
    return {"replicates": "apart", **{rate: effects.summary.get(rate) for rate in ("prior_alpha", "prior_beta")}}


def graph_links(graph: Any, name: str) -> object:
    if isinstance(graph, Hierarchy):
        genes = pd.Index(graph.groups["gene"])
        upper, lower = (genes.get_indexer(pd.Index(graph.relations[end])) for end in ("upstream", "downstream"))
        return _values.indexed(name, list(genes), upper, lower, [1.0] * len(upper))
    return _values.links(graph, name, directed=True)
