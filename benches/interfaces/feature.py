"""Runs one feature through the Python interface, as features.py describes."""

import ast
import contextlib
import sys
import time
from typing import Any

import pandas as pd
import perturbine

repeats, command, *words = sys.argv[1:]
networks: dict[str, pd.DataFrame] = {}
given: dict[str, Any] = {}
options: dict[str, Any] = {}
for name, value in (word.split("=") for word in words):
    if name in ("network", "graph"):
        networks |= perturbine.read_networks(value)
    elif name in ("phenotypes", "profiles", "expression"):
        given["table"] = perturbine.read_phenotypes(value)
    elif name in ("labels", "effects"):
        given[name] = perturbine.read_labels(value) if name == "labels" else value
    else:
        options[name] = value
        with contextlib.suppress(ValueError):
            options[name] = ast.literal_eval(value)


def run() -> pd.DataFrame:
    match command:
        case "prioritise":
            return perturbine.prioritise(networks, given["labels"], given["table"], **options).ranking
        case "evaluate":
            return perturbine.evaluate(networks, given["labels"], given["table"], **options).performance
        case "network":
            return perturbine.correlate(given["table"], **options)
        case "nem":
            return perturbine.nem(given["effects"], **options).relations
        case "discretise":
            return perturbine.discretise(given["table"], **options).effects
        case _:
            return perturbine.hierarchy(next(iter(networks.values())).iloc[:, :2]).relations


times = []
for _ in range(int(repeats)):
    start = time.perf_counter()
    result = run()
    times.append(time.perf_counter() - start)
numbers = result.head(1000).select_dtypes("number").astype(float)
print(min(times), *numbers.to_numpy().ravel(order="F"), sep="\n")
