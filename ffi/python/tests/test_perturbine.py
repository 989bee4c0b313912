import os
import pickle
import signal
import threading

import anndata
import mudata
import networkx
import numpy as np
import pandas as pd
import perturbine
import pytest
from perturbine import Matrix
from scipy import sparse

CELLS = {"perturbation_column": "target", "control": "none"}


@pytest.fixture(scope="module")
def simulation():
    return perturbine.simulate_hierarchy(genes=5, effects=150, replicates=2)


@pytest.fixture
def cells():
    obs = pd.DataFrame({"target": pd.Categorical(["none", "g0"] * 100)}, index=[f"c{i}" for i in range(200)])
    rates = np.full((200, 50), 3.0)
    rates[1::2, :8] = 0.5
    counts = sparse.csr_matrix(np.random.default_rng(1).poisson(rates).astype("float32"))
    return anndata.AnnData(counts, obs, pd.DataFrame(index=[f"g{i}" for i in range(50)]))


def pairs(table):
    return set(zip(table["upstream"], table["downstream"], strict=True))


def test_effects_in_every_form_give_the_true_hierarchy(simulation, tmp_path):
    frame = simulation.effects.set_index("effect")
    frame.to_csv(tmp_path / "effects.csv")
    matrices = [Matrix(values, frame.index, frame.columns) for values in (frame.to_numpy(), sparse.coo_array(frame))]
    for effects in [simulation.effects, frame, frame.astype(bool), tmp_path / "effects.csv", *matrices]:
        assert pairs(perturbine.nem(effects).relations) == pairs(simulation.truth)


def test_a_fit_converts_draws_writes_and_pickles(simulation, tmp_path):
    fit = pickle.loads(pickle.dumps(perturbine.nem(simulation.effects, bootstrap=np.int64(5))))
    graph = fit.to_networkx()
    assert set(graph.edges) == pairs(simulation.truth) == pairs(perturbine.hierarchy(graph).relations)
    assert networkx.is_directed_acyclic_graph(fit.to_networkx(merged=True))
    assert (fit.groups["placed"].dtype, fit.groups["level"].dtype) == (bool, np.int64)
    assert "kinases" in fit.figure("heatmap", genes=["S1", "S2"], gene_sets={"kinases": ["S1"]}).svg
    assert fit._repr_svg_() == fit.figure().svg
    fit.write_report(tmp_path / "report.html")
    assert "Findings" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert perturbine.score(simulation.effects, {"fit": fit, "reversed": graph.reverse()})["lead"][1] < 0


def test_counts_in_every_form_give_what_their_file_does(cells, tmp_path):
    cells.write_h5ad(tmp_path / "cells.h5ad")
    expected = perturbine.contrast(tmp_path / "cells.h5ad", **CELLS).effects
    assert (expected["z_score"][:8] < -5).all()
    normalised, dense = cells.copy(), cells.copy()
    normalised.layers["counts"], normalised.X = cells.X.tocsc().astype(int), cells.X * 0.37
    dense.X = cells.X.toarray()
    backed = anndata.read_h5ad(tmp_path / "cells.h5ad", backed="r")
    for counts in [cells, normalised, dense, backed, mudata.MuData({"rna": cells})]:
        pd.testing.assert_frame_equal(perturbine.contrast(counts, **CELLS).effects, expected)
    for counts in [Matrix(cells.X.T, cells.var_names, cells.obs_names), cells.to_df().T]:
        pd.testing.assert_frame_equal(perturbine.contrast(counts, cells.obs, **CELLS).effects, expected)
    assert list(perturbine.nem(cells, **CELLS).groups["gene"]) == ["g0"]
    assert list(perturbine.nem(perturbine.contrast(cells, **CELLS)).groups["gene"]) == ["g0"]


def test_a_screen_in_every_form_gives_one_ranking():
    screen = perturbine.simulate_screen(genes=200, effect_size=3, labelled=0.2)
    edges = screen.networks["informative1"]
    labels, phenotypes = (table.set_index("gene").iloc[:, 0] for table in (screen.labels, screen.phenotypes))
    expected = perturbine.prioritise({"n": edges}, screen.labels, screen.phenotypes).ranking
    graph = networkx.from_pandas_edgelist(edges, "gene_a", "gene_b", "weight")
    for network in [graph, Matrix(networkx.to_scipy_sparse_array(graph), graph), networkx.to_pandas_adjacency(graph)]:
        pd.testing.assert_frame_equal(perturbine.prioritise({"n": network}, labels == 1, phenotypes).ranking, expected)
    hits = perturbine.prioritise(edges, phenotypes=phenotypes, direction="high").hits
    assert screen.truth.set_index("gene")["label"][hits["gene"][:20]].mean() > 0.9
    assert len(perturbine.evaluate(edges, list(labels.index[labels == 1]), subsamples=0).performance) == 2


def test_the_laplacian_of_one_edge_is_solved():
    x = perturbine.solve_laplacian(pd.DataFrame({"from": ["a"], "to": ["b"]}), pd.Series({"b": 0, "a": 3}), 1)
    assert x.to_dict() == pytest.approx({"a": 2, "b": 1})


def test_errors_name_their_cause(simulation):
    with pytest.raises(FileNotFoundError, match="absent.tsv"):
        perturbine.nem("absent.tsv")
    for options, words in [
        ({"bootstrap": -1}, "whole number"),
        ({"alpha": np.nan}, "finite"),
        ({"folds": 2}, "not an option"),
    ]:
        with pytest.raises(ValueError, match=words):
            perturbine.nem(simulation.effects, **options)


def test_another_thread_runs_during_a_fit_and_can_interrupt_it(simulation):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    started = threading.Event()
    threading.Thread(target=lambda: started.wait(60) and os.kill(os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        perturbine.nem(
            simulation.effects, bootstrap=10**6, progress=lambda stage, *_: stage == "bootstrapping" and started.set()
        )
