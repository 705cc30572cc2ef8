"""Batches hold what `export` writes."""

import numpy
import pytest
from conftest import bridges, command

import plymill


def joined(batches):
    return {name: numpy.concatenate([batch[name] for batch in batches]) for name in batches[0]}


@pytest.fixture
def run(scratch):
    plymill.selfplay(games=10, out="run", simulations=4, seed=5)
    return plymill.selfplay(games=30, out="run")


@pytest.mark.parametrize("view", ["mover", "absolute"])
def test_batches_are_the_exported_arrays_in_order(run, view):
    command("selfplay", "--games", 30, "--out", "other", "--simulations", 4, "--seed", 5)
    command("export", "other", "--format", "npz", "--view", view, "--output", "shards")
    batches = list(run.batches(size=100, view=view))
    assert {len(batch["value"]) for batch in batches[:-1]} == {100}
    with numpy.load("shards/shard-000000.npz") as shard:
        assert list(batches[0]) == list(shard)
        for name, array in joined(batches).items():
            numpy.testing.assert_array_equal(array, shard[name], strict=True)


def test_a_shuffle_has_each_position_once_and_repeats_only_from_a_seed(run):
    plain, first, again, free = (
        joined(list(run.batches(64, shuffle=shuffle, seed=seed)))
        for shuffle, seed in [(False, None), (True, 0), (True, 0), (True, None)]
    )
    assert list(first["game"]) == list(again["game"]) != list(free["game"])
    order = numpy.lexsort([first["ply"], first["game"]])
    assert list(order) != sorted(order)
    for name, array in plain.items():
        numpy.testing.assert_array_equal(first[name][order], array)


def test_a_dropped_iterator_frees_the_run(run):
    batches = run.batches(16)
    assert next(batches)["planes"].flags.writeable
    with pytest.raises(plymill.Error, match="in use"):
        next(run.batches())
    del batches
    assert bridges() == []
    assert len(next(run.batches(16))["value"]) == 16
