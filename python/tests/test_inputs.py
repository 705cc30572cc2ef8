"""The ways in which puzzles come, and what bad input does."""

import sqlite3
from pathlib import Path

import chess
import chess.variant
import pandas
import pyarrow.parquet
import pytest
from conftest import BACK_RANK, MORPHY

import plymill


def test_every_item_gets_one_row_in_order():
    items = [
        MORPHY,
        None,
        chess.Board(BACK_RANK),
        "",
        float("nan"),
        "junk\n\ud800",
        7,
        {"fen": chess.Board(MORPHY), "id": "é"},
        {},
    ]
    rows = list(plymill.solve_many(items))
    assert [row.mate_in for row in rows] == [2, None, 1, None, None, None, None, 2, None]
    assert [row.index for row in rows] == list(range(1, 10))
    assert rows[7].id == "é"
    assert all(row.status == "invalid" and f"item {row.index}" in row.message for row in rows if not row.mate_in)
    assert list(plymill.solve_many([])) == list(plymill.mine([])) == []


def test_a_parquet_file_comes_as_a_column_or_as_rows():
    pandas.DataFrame({"fen": [MORPHY, None, BACK_RANK], "mate_in": [1, 2, None]}).to_parquet("puzzles.parquet")
    frame, table = pandas.read_parquet("puzzles.parquet"), pyarrow.parquet.read_table("puzzles.parquet")
    for column in (frame["fen"], frame["fen"].astype("string"), frame["fen"].to_numpy(), table["fen"]):
        assert [row.mate_in for row in plymill.solve_many(column)] == [2, None, 1]
    for records in (frame.to_dict("records"), table.to_pylist()):
        results = pandas.DataFrame(plymill.solve_many(records))
        assert list(results["status"]) == ["no_mate", "invalid", "mate"]
    for whole in (frame, table):
        with pytest.raises(TypeError, match="one of its columns"):
            next(plymill.solve_many(whole))


def test_a_lichess_row_is_solved_after_the_opponents_move():
    record = {"PuzzleId": "00a", "FEN": "6k1/1p3ppp/8/8/8/8/8/R3K3 b - - 0 30", "Moves": "b7b6 a1a8"}
    pandas.DataFrame([{**record, "Rating": 600, "Themes": ["mate", "mateIn1"]}]).to_parquet("lichess.parquet")
    [row] = plymill.solve_many(pandas.read_parquet("lichess.parquet").to_dict("records"))
    assert (row.id, row.line, row.tags["Themes"]) == ("00a", ["a1a8"], "mate mateIn1")


def test_the_source_is_read_by_the_callers_thread():
    cursor = sqlite3.connect(":memory:").execute("select ? union all select ?", [MORPHY, BACK_RANK])
    assert [row.mate_in for row in plymill.solve_many(fen for (fen,) in cursor)] == [2, 1]


def test_any_name_is_a_file_and_is_found_from_the_present_folder(monkeypatch):
    for folder, fen in [("a", MORPHY), ("b", BACK_RANK)]:
        Path(folder).mkdir()
        with monkeypatch.context() as inside:
            inside.chdir(folder)
            for name in ("-", "--help", "schön.epd"):
                Path(name).write_text(fen)
                assert [row.fen for row in plymill.solve_many(name)] == [fen]
            assert [row.fen for row in plymill.solve_many(Path().iterdir())] == [fen] * 3


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: plymill.solve("kbK5/pp6/1P6/8/8/8/R7 w - -"), "needs 8 ranks but has 7"),
        (lambda: plymill.solve("8/8/8/8/8/8/8/K7 w - -"), "^black has no king"),
        (lambda: plymill.solve(MORPHY, mate=0), "'0' for 'mate': expected a number of moves from 1 to 250$"),
        (lambda: plymill.solve(MORPHY, tree="all"), "for 'tree'"),
        (lambda: plymill.solve(MORPHY, tree_time=-1), "for 'tree_time'"),
        (lambda: plymill.solve(MORPHY, threads=0), "for 'threads'"),
        (lambda: plymill.solve(chess.variant.AtomicBoard(MORPHY)), "variant atomic"),
        (lambda: plymill.solve(chess.Board.from_chess960_pos(1)), "Chess960"),
        (lambda: plymill.problem(MORPHY, "h#two"), "h#two"),
        (lambda: next(plymill.solve_many("missing.epd")), "missing.epd"),
        (lambda: next(plymill.mine("missing.pgn")), "missing.pgn"),
        (lambda: plymill.selfplay(out="run"), "needs games"),
        (lambda: plymill.selfplay(1, out="run", net="missing.safetensors"), "missing.safetensors"),
        (lambda: next(plymill.Run("nowhere").batches()), "nowhere"),
        (lambda: next(plymill.Run("run").batches(0)), "for 'size'"),
    ],
)
def test_bad_input_names_its_cause_and_spoils_no_later_call(call, cause):
    with pytest.raises(plymill.InputError, match=cause):
        call()
    assert plymill.solve(MORPHY).mate_in == 2


def test_what_is_no_position_is_a_type_error():
    with pytest.raises(TypeError, match="not NoneType"):
        plymill.solve(None)
