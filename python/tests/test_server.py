"""The same jobs on a coordinator with tokens."""

import pytest
from conftest import ENDLESS, EXAMPLES, MORPHY, command, press_ctrl_c_once

import plymill


def test_every_kind_runs_there(server, scratch):
    server.add_worker()
    assert plymill.solve(MORPHY, tree=True, **server.access).tree == plymill.solve(MORPHY, tree=True).tree
    assert plymill.problem(MORPHY, "#2", **server.access).keys[0].san == "Ra6"
    games = EXAMPLES / "games.pgn"
    assert [row.line for row in plymill.mine(games, **server.access)] == [row.line for row in plymill.mine(games)]
    [batch] = plymill.selfplay(3, out="run", simulations=2, **server.access).batches()
    assert set(batch["game"]) == {1, 2, 3}
    assert [job["kind"] for job in server.jobs()] == ["solve", "problem", "mine", "selfplay"]


def test_a_refusal_names_its_cause(server):
    with pytest.raises(plymill.Error, match="token") as refusal:
        plymill.solve(MORPHY, **{**server.access, "token": None})
    assert not isinstance(refusal.value, plymill.InputError)


def test_a_dropped_iterator_cancels_its_job_and_a_cancelled_job_is_an_error(server):
    server.add_worker()
    next(plymill.solve_many([MORPHY, ENDLESS], time=0, **server.access))
    assert server.jobs()[0]["state"] == "cancelled"
    rows = plymill.solve_many([MORPHY, ENDLESS], time=0, **server.access)
    next(rows)
    command("job", "cancel", "2", *server.flags("user"))
    with pytest.raises(plymill.Error, match="job 2 was cancelled"):
        list(rows)


def test_waiting_for_a_worker_is_logged_and_ctrl_c_pauses_a_run(server, caplog):
    press_ctrl_c_once(lambda: "waiting for a worker" in caplog.text)
    with pytest.raises(KeyboardInterrupt):
        plymill.selfplay(3, out="run", simulations=2, **server.access)
    assert server.jobs()[0]["state"] == "paused"
    server.add_worker()
    assert set(next(plymill.selfplay(out="run", **server.access).batches())["game"]) == {1, 2, 3}
