"""Results are those of the command line."""

import dataclasses
import inspect
import pickle
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import chess
import pytest
from conftest import BACK_RANK, EXAMPLES, MORPHY, command, command_rows

import plymill

HELPMATE = "8/8/7K/8/4r3/8/2N2R2/3k4 b - - 0 1"


def assert_same(rows, expected):
    rows = list(map(dataclasses.asdict, rows))
    assert len(rows) == len(expected) > 0
    for row, fields in zip(rows, expected):
        row["findings"] = [{name: value for name, value in each.items() if value} for each in row["findings"]]
        names = fields.keys() - {"nodes", "seconds"}
        assert {name: row[name] for name in names} == {name: fields[name] for name in names}


@pytest.mark.parametrize("name", ["puzzles.epd", "lesson.pgn", "problems.olv"])
def test_a_files_rows(name):
    expected = command_rows("solve", EXAMPLES / name, "--grade", "--slack", "1")
    assert_same(plymill.solve_many(EXAMPLES / name, grade=True, slack=1), expected)


@pytest.mark.parametrize("flag", ["all", "missed"])
def test_mined_rows(flag):
    rows = list(plymill.mine(EXAMPLES / "games.pgn", mate=2, **{flag: True}))
    assert_same(rows, command_rows("mine", EXAMPLES / "games.pgn", "--mate", "2", f"--{flag}"))
    assert all(row.played.to_chess() in row.board.to_chess().legal_moves for row in rows)


@pytest.mark.parametrize(("fen", "stipulation"), [(HELPMATE, "h#2"), (MORPHY, "#2"), (MORPHY, "s#1")])
def test_a_problems_row(fen, stipulation):
    expected = command_rows("problem", "--fen", fen, "--stipulation", stipulation, "--play")
    assert_same([plymill.problem(fen, stipulation, play=True)], expected)


def test_boards_and_moves_go_to_and_from_python_chess():
    board = chess.Board(MORPHY)
    row = plymill.solve(board, mate=3)
    assert (row.status, row.mate_in, row.board.to_chess(), row.tree) == ("mate", 2, board, None)
    assert board.san(row.keys[0].to_chess()) == row.keys[0].san == "Ra6"
    assert plymill.solve(row.board, mate=1).status == "no_mate"
    assert pickle.loads(pickle.dumps(row)) == row
    for move in row.line:
        board.push(move.to_chess())
    assert board.is_checkmate()


@pytest.mark.parametrize("tree", [True, "full"])
def test_a_tree_can_be_walked_saved_and_verified(tree):
    proof = plymill.solve(MORPHY, mate=2, tree=tree).tree
    defences = next(proof.nodes[move.to] for move in proof.nodes[0].moves if move.uci == "a1a6")
    assert (defences.type, len(defences.moves), proof.extent) == ("and", 7, "proof" if tree is True else tree)
    proof.save("tree.json")
    assert command("verify", "tree.json").returncode == 0


def test_each_tree_comes_with_its_own_row_however_large():
    rows = list(plymill.solve_many([BACK_RANK, "8/8/8/8/8/8/8/8 w - -", MORPHY], mate=3, tree="full"))
    assert [row.tree and row.tree.fen for row in rows] == [BACK_RANK, None, MORPHY]


def test_rows_and_boards_are_diagrams_that_can_share_a_page():
    mated = plymill.solve("7k/8/5K2/8/8/8/8/R7 b - -", mate=-2)
    shown = {
        "White mates in 2: Ra6": plymill.solve(MORPHY),
        "Black to move is mated in 2": mated,
        "White to move: no mate in 1": plymill.solve(MORPHY, mate=1),
        "h#2: ": plymill.problem(HELPMATE, "h#2"),
        "Black to move (": mated.board,
    }
    ids = []
    for caption, result in shown.items():
        svg = result._repr_svg_()
        assert ElementTree.fromstring(svg).findtext("{*}title").startswith(caption)
        ids += re.findall(' id="(.*?)"', svg)
    assert len(ids) == len(set(ids)) > 0
    assert next(plymill.solve_many([None]))._repr_svg_() is None


def test_code_generated_for_grpc_can_still_be_imported():
    Path("plymill/v1").mkdir(parents=True)
    Path("plymill/v1/jobs_pb2.py").write_text("NAME = 'generated'")
    script = "import plymill; from plymill.v1 import jobs_pb2; print(jobs_pb2.NAME, plymill.solve.__name__)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "generated solve\n"


def test_the_released_names_and_keywords_are_still_there():
    cluster = "server token ca insecure_token threads memory"
    search = f"mate slack goal time nodes tree tree_time grade {cluster}"
    reading = "input_format encoding opponent_first fen_column id_column claim_column solution_column"
    for function, names in {
        plymill.solve: f"position {search}",
        plymill.solve_many: f"puzzles {search} {reading}",
        plymill.mine: f"games mate hunt all missed player encoding {cluster}",
        plymill.problem: f"position stipulation play time max_solutions {cluster}",
        plymill.selfplay: f"games out net seed simulations preset config openings {cluster}",
        plymill.Run: "path token ca insecure_token",
        plymill.Run.batches: "size shuffle seed view",
    }.items():
        assert set(names.split()) <= set(inspect.signature(function).parameters)
    assert {"Board", "Error", "InputError", "MinedRow", "Move", "ProblemRow", "Row", "Tree"} <= set(plymill.__all__)
