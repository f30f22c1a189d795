import pickle
import shutil
from pathlib import Path

import networkx
import numpy as np
import pytest

import simrel
from simrel import Model

EDGES = [[0, 0, 1], [1, 1, 2], [2, 0, 0]]


@pytest.mark.parametrize("dtype", ["int64", "uint32", "int32", "uint64", "uint8", ">i8"])
@pytest.mark.parametrize("order", "CF")
def test_arrays_give_the_same_model_as_names(dtype, order):
    array = np.array(EDGES, dtype=dtype, order=order)
    model = Model.word_automaton(array, 0, ["r"], states=["p", "q", "r"], labels=["a", "b"])
    assert model.edges == [("p", "a", "q"), ("q", "b", "r"), ("r", "a", "p")]
    assert (model.initial, model.final) == (["p"], ["r"])
    assert Model.lts(array, 0).edges == Model.lts(EDGES, 0).edges


@pytest.mark.parametrize(
    "build",
    [
        lambda: Model.lts(np.array([[0, 0, -1]]), 0),
        lambda: Model.lts(np.array([0, 0, 1]), 0),
        lambda: Model.lts(np.array(EDGES), 0, states=2),
        lambda: Model.lts(np.array(EDGES), 0, states=["p", "p", "q"]),
        lambda: Model.lts([("p", "q")], "p"),
        lambda: Model.lts([], []),
    ],
)
def test_parts_that_do_not_fit_are_errors(build):
    with pytest.raises(simrel.InvalidModel):
        build()


def test_models_and_preorders_pickle():
    models = [*simrel.read_all("."), simrel.generate("ticket-bakery", size=2)]
    models += [simrel.reduce(model).model for model in models if model.kind != "timed"]
    assert len({model.kind for model in models}) == 7
    for model in models:
        copy = pickle.loads(pickle.dumps(model))
        assert copy.kind == model.kind and simrel.compare(copy, model, both=True)
        if model.kind not in ("timed", "nested"):
            preorder = simrel.simulate(model)
            assert simrel.simulate(copy).digest == preorder.digest
            assert pickle.loads(pickle.dumps(preorder)).digest == preorder.digest


def test_propositions_are_written_beside_the_model():
    model = simrel.read("drinks.aut", state_labels="drinks.csv")
    model.write("copy.aut.gz")
    copy = simrel.read("copy.aut.gz", state_labels="copy.csv.gz")
    assert copy.propositions == model.propositions != {}
    Path("mine.csv").write_text("kept")
    with pytest.raises(simrel.WriteError, match="mine.csv"):
        model.write("mine.aut")


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_names_are_drawn_as_text():
    model = Model.lts([("<script>", "a", "q")], "q")
    for drawing in model._repr_svg_(), simrel.simulate(model)._repr_svg_():
        assert "&lt;script&gt;" in drawing and "<script>" not in drawing


def test_networkx():
    for model in simrel.read("ends-in-ab.mata"), simrel.generate("ticket-bakery", size=2):
        assert simrel.compare(simrel.from_networkx(simrel.to_networkx(model)), model, both=True)
    assert simrel.simulate(simrel.from_networkx(networkx.cycle_graph(5))).classes == 1


def test_libmata():
    mata = pytest.importorskip("libmata.nfa.nfa")
    model = simrel.read("ends-in-ab.mata")
    small = simrel.from_libmata(mata.reduce(simrel.to_libmata(model)), model.labels)
    assert simrel.include(small, model, both=True)


def test_spot():
    spot = pytest.importorskip("spot")
    automaton = spot.translate("G(a -> F b) & F G c")
    small = simrel.reduce(simrel.from_spot(automaton)).model
    assert spot.are_equivalent(simrel.to_spot(small), automaton)


def test_propositions_never_replace_their_model(tmp_path):
    model = Model.kripke([(0, "a", 1)], 0, {"p": [1]})
    with pytest.raises(simrel.WriteError, match="would replace"):
        model.write(tmp_path / "m.csv", "aldebaran")
    assert not (tmp_path / "m.csv").exists()


def test_options_that_mean_nothing_are_not_ignored(tmp_path):
    model = Model.lts([(0, "a", 1)], 0)
    model.write(tmp_path / "m.aut")
    with pytest.raises(simrel.ReadError, match="only a Timbuk file"):
        simrel.read(tmp_path / "m.aut", read_as="tree")
    with pytest.warns(UserWarning, match="no label or action"):
        simrel.hide(model, actions="b")
