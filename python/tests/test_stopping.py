"""Streams are bounded, other threads go on, and whatever ends a call leaves no process or file."""

import itertools
import multiprocessing
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from conftest import BACK_RANK, ENDLESS, MORPHY, bridges, press_ctrl_c_once, wait_for

import plymill
from plymill import _calls


def assert_nothing_is_left(scratch):
    assert (bridges(), list(scratch.iterdir())) == ([], [])


def test_an_endless_source_is_read_only_so_far_ahead_and_dropping_the_iterator_stops_it(scratch):
    taken = itertools.count()
    rows = plymill.solve_many(BACK_RANK for _ in taken)
    assert [row.index for row in itertools.islice(rows, 20_000)] == list(range(1, 20_001))
    assert next(taken) <= 20_000 + 2 * _calls.RECORDS_AHEAD
    assert len(bridges()) == len(list(scratch.iterdir())) == 1
    del rows
    assert_nothing_is_left(scratch)


def test_a_slow_sources_rows_come_before_its_end():
    def slow():
        while True:
            time.sleep(0.02)
            yield MORPHY

    assert next(plymill.solve_many(slow())).mate_in == 2


def test_an_exception_in_the_source_or_in_the_loop_stops_the_work(scratch):
    def failing():
        yield from [ENDLESS] * 2000
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        list(plymill.solve_many(failing(), time=0))
    assert_nothing_is_left(scratch)
    with pytest.raises(ZeroDivisionError):
        for row in plymill.solve_many([MORPHY, ENDLESS], time=0):
            row.index / 0
    assert_nothing_is_left(scratch)


def test_another_thread_runs_during_a_search_and_ctrl_c_stops_it(scratch):
    press_ctrl_c_once(lambda: any(time.time() > bridge.create_time() + 1 for bridge in bridges()))
    with pytest.raises(KeyboardInterrupt):
        plymill.solve(ENDLESS, time=0)
    assert_nothing_is_left(scratch)
    assert plymill.solve(MORPHY).mate_in == 2


def test_calls_in_a_row_share_a_bridge_which_ends_by_itself(scratch):
    seen = set()
    for _ in range(20):
        plymill.solve(MORPHY)
        seen.update(bridge.pid for bridge in bridges())
    assert len(seen) < 10
    wait_for(lambda: not bridges())
    assert_nothing_is_left(scratch)
    assert plymill.solve(MORPHY).mate_in == 2


@pytest.mark.parametrize("is_killed", [False, True])
def test_the_work_ends_with_python(scratch, is_killed):
    script = f"import plymill; rows = plymill.solve_many({[MORPHY, ENDLESS]}, time=0); next(rows); print(); input()"
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-u", "-c", script], **pipes) as python:
        python.stdout.readline()
        [bridge] = bridges(python.pid)
        if is_killed:
            bridge.parent().kill()
        else:
            assert python.communicate(b"\n") == (b"", b"")

    def has_ended():
        try:
            return bridge.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_for(has_ended)
    assert_nothing_is_left(scratch)


def test_a_bridge_that_dies_is_an_error_and_not_an_early_end():
    rows = plymill.solve_many([MORPHY, ENDLESS], time=0)
    next(rows)
    bridges()[0].kill()
    with pytest.raises(plymill.Error, match="ended with status"):
        next(rows)


def test_threads_and_nested_calls_get_their_own_answers():
    fens = [MORPHY, BACK_RANK] * 50
    with ThreadPoolExecutor(4) as threads:
        assert [row.fen for row in threads.map(plymill.solve, fens)] == fens
    assert [plymill.solve(row.board).fen for row in plymill.solve_many(fens)] == fens


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_other_processes_solve_and_leave_their_parents_work_alone(method, scratch):
    rows = plymill.solve_many(itertools.repeat(BACK_RANK))
    next(rows)
    [store] = scratch.iterdir()
    plymill.solve(MORPHY)
    with multiprocessing.get_context(method).Pool(2) as processes:
        assert [row.mate_in for row in processes.map(plymill.solve, [MORPHY] * 8)] == [2] * 8
        assert next(itertools.islice(rows, 20_000, None)).index == 20_002
        rows.close()
        # It would be left if a fork held the bridge's input open.
        assert not store.exists()
