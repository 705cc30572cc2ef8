#!/usr/bin/env python3
"""Load exports as a researcher would, replay every game in python-chess, and hold the arrays to it."""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import chess
import chess.pgn
import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, Any]

GAMES = 60
LAYOUT = {
    "planes": ("uint8", (10, 8, 8)),
    "policy": ("float32", (576,)),
    "legal": ("bool", (576,)),
    "value": ("float32", ()),
    "search_value": ("float32", ()),
    "game": ("uint64", ()),
    "ply": ("uint16", ()),
    "white_to_move": ("bool", ()),
}
# Steps of (row, column): N, NE, E, SE, S, SW, W, NW.
DIRECTIONS = [(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)]
DOUBLE_PUSH = 8
SCORES = {"1-0": 1, "0-1": -1, "1/2-1/2": 0}
# These lead to a mate by Black, a stalemate, bare kings, the fifty-move rule and en passant.
RARE_ENDINGS = [
    "8/8/8/8/8/6p1/5k1P/7K b - - 0 1",
    "K7/P1k5/8/8/8/8/8/8 b - - 0 30",
    "8/8/8/8/8/1k6/P7/7K b - - 0 1",
    "4k3/8/8/p7/P7/8/8/4K3 w - - 96 80",
    "7k/8/8/pP6/8/8/8/K7 w - a6 0 2",
]


def cell(square: int, mirrored: bool) -> tuple[int, int]:
    rank = square // 8
    return (rank if mirrored else 7 - rank), square % 8


def move_index(move: chess.Move, mirrored: bool) -> int:
    (row, column), (to_row, to_column) = cell(move.from_square, mirrored), cell(move.to_square, mirrored)
    step = (to_row - row, to_column - column)
    return 64 * (DOUBLE_PUSH if abs(step[0]) == 2 else DIRECTIONS.index(step)) + 8 * row + column


def men_planes(board: chess.Board, mirrored: bool) -> NDArray[np.uint8]:
    planes = np.zeros((4, 8, 8), np.uint8)
    for square, piece in board.piece_map().items():
        is_second_side = (piece.color == chess.WHITE) == mirrored
        planes[2 * is_second_side + (piece.piece_type == chess.KING)][cell(square, mirrored)] = 1
    return planes


def result(board: chess.Board) -> str | None:
    """The rules of Pawn Wars. None while the game goes on."""
    if board.queens or board.is_checkmate():
        return "0-1" if board.turn == chess.WHITE else "1-0"
    drawn = board.is_stalemate() or not board.pawns or board.is_repetition(3) or board.halfmove_clock >= 100
    return "1/2-1/2" if drawn else None


def read_games(path: Path) -> Iterator[chess.pgn.Game]:
    with path.open() as file:
        while (game := chess.pgn.read_game(file)) is not None:
            assert not game.errors, game.errors
            yield game


def read_rows(folder: Path) -> Iterator[Arrays]:
    for path in sorted(folder.iterdir()):
        with np.load(path, allow_pickle=False) as shard:
            arrays: Arrays = dict(shard)
        assert {name: (array.dtype.name, array.shape[1:]) for name, array in arrays.items()} == LAYOUT
        for row in zip(*arrays.values(), strict=True):
            yield dict(zip(arrays, row, strict=True))


def check_row(row: Arrays, board: chess.Board, line: dict[str, Any], mirrored: bool) -> None:
    ply, white = len(board.move_stack), board.turn == chess.WHITE
    assert (row["game"], row["ply"], row["white_to_move"]) == (line["game"], ply, white)
    assert np.array_equal(row["planes"][:4], men_planes(board, mirrored))
    assert row["planes"].max() == 1
    assert set(np.flatnonzero(row["legal"])) == {move_index(move, mirrored) for move in board.legal_moves}

    policy = np.zeros(576)
    for uci, weight in line["policies"][ply].items():
        policy[move_index(board.parse_uci(uci), mirrored)] = weight
    assert np.allclose(row["policy"], policy, atol=1e-4)
    assert abs(row["policy"].sum() - 1) < 1e-4 and not row["policy"][~row["legal"]].any()
    assert row["value"] == SCORES[line["result"]] * (1 if white else -1)
    assert abs(row["search_value"]) <= 1 and abs(row["search_value"] - line["search_values"][ply]) < 1e-4


def check_run(plymill: str, folder: Path, flags: list[str]) -> None:
    def run(*arguments: str | Path) -> None:
        subprocess.run([plymill, *arguments], check=True)

    run("selfplay", "--games", str(GAMES), "--out", folder / "run", *flags)
    for name in ("games.pgn", "games.jsonl"):
        run("export", folder / "run", "--output", folder / name)
    for view in ("mover", "absolute"):
        run("export", folder / "run", "--format", "npz", "--view", view, "--output", folder / view)

    lines = [json.loads(line) for line in (folder / "games.jsonl").read_text().splitlines()]
    assert [line["game"] for line in lines] == list(range(1, GAMES + 1))
    mover, absolute = read_rows(folder / "mover"), read_rows(folder / "absolute")
    for game, line in zip(read_games(folder / "games.pgn"), lines, strict=True):
        board = game.board()
        try:
            assert board.is_valid() and board == chess.Board(line["fen"])
            assert [move.uci() for move in game.mainline_moves()] == line["moves"]
            for move in game.mainline_moves():
                assert result(board) is None and board.is_legal(move)
                check_row(next(mover), board, line, mirrored=board.turn == chess.BLACK)
                check_row(next(absolute), board, line, mirrored=False)
                board.push(move)
            assert result(board) == game.headers["Result"] == line["result"]
        except AssertionError as error:
            error.add_note(f"game {line['game']} of {flags}, at {board.fen()}")
            raise
    assert next(mover, None) is None and next(absolute, None) is None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plymill", help="the binary to check")
    plymill = parser.parse_args().plymill
    with tempfile.TemporaryDirectory() as folder:
        openings = Path(folder, "openings.fen")
        openings.write_text("\n".join(RARE_ENDINGS))
        runs = (["--preset", "recipe"], ["--preset", "alphapawnwars"], ["--openings", str(openings)])
        for number, flags in enumerate(runs):
            check_run(plymill, Path(folder, str(number)), flags)
    print("The exports agree with python-chess.")


if __name__ == "__main__":
    main()
