"""Ranks hit genes, and orders perturbed genes into hierarchies, from genetic perturbation screens.

Every input may be a path or a pandas data frame. Options have the command line's names, with `_` for `-`. Every
function also takes `seed`, `threads` and `progress`, which is False or a function of (stage, done, total). Bad input
raises ValueError, and a file that cannot be opened OSError.
"""

from ._core import VERSION as __version__
from ._hierarchies import contrast, discretise, hierarchy, nem, score, simulate_hierarchy
from ._ranking import (
    correlate,
    evaluate,
    prioritise,
    read_labels,
    read_networks,
    read_phenotypes,
    simulate_screen,
    solve_laplacian,
    thin,
)
from ._results import Contrast, Effects, Evaluation, Figure, Hierarchy, Ranking, Result, Screen, Simulation
from ._values import Matrix

__all__ = [
    "Contrast",
    "Effects",
    "Evaluation",
    "Figure",
    "Hierarchy",
    "Matrix",
    "Ranking",
    "Result",
    "Screen",
    "Simulation",
    "__version__",
    "contrast",
    "correlate",
    "discretise",
    "evaluate",
    "hierarchy",
    "nem",
    "prioritise",
    "read_labels",
    "read_networks",
    "read_phenotypes",
    "score",
    "simulate_hierarchy",
    "simulate_screen",
    "solve_laplacian",
    "thin",
]
