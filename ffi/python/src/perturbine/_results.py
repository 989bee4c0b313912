"""Results. Their tables are data frames, named like the command line's files."""

from __future__ import annotations

import html
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from . import _core, _values
from ._call import Call

if TYPE_CHECKING:
    import networkx


def frame(columns: list[_core.Column]) -> pd.DataFrame:
    def convert(kind: str, values: Any, names: list[str]) -> Any:
        if kind == "text":
            return np.array([name or None for name in names], object)[values]
        if kind == "numbers":
            return values
        plain, nullable = ("int64", "Int64") if kind == "integers" else ("bool", "boolean")
        return pd.array(values, nullable) if np.isnan(values).any() else values.astype(plain)

    # Replicates repeat a name, which a dictionary cannot.
    table = pd.DataFrame({place: convert(*column[1:]) for place, column in enumerate(columns)}, copy=False)
    return table.set_axis([column[0] for column in columns], axis=1)


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return [{str(key): value for key, value in row.items()} for row in table.to_dict("records")]


class Result:
    """Tables, which are also attributes; `documents`, by file name; and the `summary`."""

    def __init__(self, parts: _core.Parts) -> None:
        tables, documents, summary = parts
        self.tables: dict[str, pd.DataFrame] = {name: frame(columns) for name, columns in tables}
        self.documents: dict[str, str] = dict(documents)
        self.summary: dict[str, Any] = json.loads(summary)

    def __getattr__(self, name: str) -> pd.DataFrame:
        tables: dict[str, pd.DataFrame] = self.__dict__.get("tables", {})
        if name not in tables:
            raise AttributeError(f"this result has no table {name}, only {', '.join(tables)}")
        return tables[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    def __repr__(self) -> str:
        notes = (f"Note: {note}" for note in self.summary.get("notes", []))
        return "\n".join(
            [f"{type(self).__name__}: {', '.join(self.tables)}", *self.summary.get("findings", []), *notes]
        )

    def document(self, name: str) -> str:
        """The text of a file such as `hierarchy.dot`."""
        if name not in self.documents:
            raise ValueError(f"this result has no {name}")
        return self.documents[name]

    def write_report(self, path: str | os.PathLike[str] = "report.html") -> None:
        """Saves the findings and their evidence as one page, which opens with no network."""
        Path(path).expanduser().write_text(self.document("report.html"), encoding="utf-8")


class Paged(Result):
    """A result that a notebook shows as its page."""

    def _repr_html_(self) -> str:
        page = html.escape(self.document("report.html"))
        return f'<div><iframe sandbox="allow-scripts" width="100%" height="700" srcdoc="{page}"></iframe></div>'


class Ranking(Paged):
    """`hits` says whose own phenotype is real, and `ranking` which genes resemble the known hits."""

    ranking: pd.DataFrame
    hits: pd.DataFrame
    known: pd.DataFrame
    weights: pd.DataFrame
    fixed_effects: pd.DataFrame


class Evaluation(Paged):
    """Each ranker's cross-validated `performance`, its running `overlap` and its `stability`."""

    performance: pd.DataFrame
    overlap: pd.DataFrame
    stability: pd.DataFrame


class Contrast(Result):
    """Each perturbation's `effects`, which `nem` takes, and the quality of the `perturbations`."""

    effects: pd.DataFrame
    perturbations: pd.DataFrame


class Effects(Result):
    """Binary `effects`, with the controls' error rates. `nem` takes both."""

    effects: pd.DataFrame


class Simulation(Result):
    """Simulated `effects`, and the `truth`."""

    effects: pd.DataFrame
    truth: pd.DataFrame


class Screen:
    """A screen's `networks` by name, its `labels` and `phenotypes` and, if it was simulated, the `truth`."""

    def __init__(self, parts: _core.Parts, others: int) -> None:
        tables = [(name, frame(columns)) for name, columns in parts[0]]
        self.networks: dict[str, pd.DataFrame] = dict(tables[:-others])
        named = dict(tables[-others:])
        self.labels, self.phenotypes, self.truth = named["labels"], named["phenotypes"], named.get("truth")


@dataclass(frozen=True, repr=False)
class Figure:
    """A picture as SVG, which a notebook shows."""

    svg: str

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it to a file."""
        Path(path).expanduser().write_text(self.svg, encoding="utf-8")

    def _repr_svg_(self) -> str:
        return self.svg


class Hierarchy(Result):
    """Every related pair in `relations`, each gene's place in `groups`, and the arrows between groups in `hierarchy`."""

    relations: pd.DataFrame
    groups: pd.DataFrame
    hierarchy: pd.DataFrame
    modules: pd.DataFrame
    attachments: pd.DataFrame

    def figure(
        self,
        kind: str = "hierarchy",
        *,
        genes: Iterable[str] | None = None,
        module: int | None = None,
        min_confidence: float | None = None,
        gene_sets: Any = None,
    ) -> Figure:
        """Draws the "hierarchy" or the "heatmap" of some `genes` or a `module`, coloured by `gene_sets`."""
        with Call(
            genes=[genes] if isinstance(genes, str) else genes, module=module, min_confidence=min_confidence
        ) as call:
            drawn = Result(_core.figure(call, self.document("figure.json"), _values.gene_sets(gene_sets)))
        return Figure(drawn.document(f"{kind}.svg"))

    def to_networkx(self, merged: bool = False) -> networkx.DiGraph[str]:
        """Every relation between genes or, if `merged`, the groups and their arrows. Columns become attributes."""
        import networkx

        graph: networkx.DiGraph[str] = networkx.DiGraph()
        for row in records(self.groups):
            if merged:
                graph.add_node(row["group"])
                graph.nodes[row["group"]].setdefault("genes", []).append(row["gene"])
            else:
                graph.add_node(row.pop("gene"), **row)
        for row in records(self.hierarchy if merged else self.relations):
            graph.add_edge(row.pop("upstream"), row.pop("downstream"), **row)
        return graph

    def _repr_svg_(self) -> str | None:
        return self.documents.get("hierarchy.svg")
