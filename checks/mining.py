#!/usr/bin/env python3
"""Hold `mine` to `solve` on every position of a PGN file, and to a file of known answers if one is given."""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any

import chess
import chess.pgn

from processes import require

Row = dict[str, Any]
HUNTED_SHARE = 0.95


def rows_of(command: list[str], text: str = "") -> list[Row]:
    output = subprocess.run([*command, "--format", "jsonl"], input=text, stdout=subprocess.PIPE, text=True, check=True)
    return [json.loads(line) for line in output.stdout.splitlines()]


def every_position(path: str) -> str:
    """As EPD with the ids that `mine` gives, replayed by python-chess."""
    lines = []
    with open(path, encoding="utf-8", errors="replace") as file:
        for number, game in enumerate(iter(lambda: chess.pgn.read_game(file), None), start=1):
            board = game.board()
            for ply, move in enumerate(game.mainline_moves()):
                lines.append(f'{board.epd()} id "{number}-{ply}";\n')
                board.push(move)
    return "".join(lines)


def fastest_keys(row: Row) -> list[str]:
    return [key["uci"] for key in row["keys"] if key["mate_in"] == row["mate_in"]]


def check_answers(path: Path, exact: list[Row], hunted: list[Row]) -> None:
    """Each answer has game, ply, fen, mate_in, played, and keys with their distances."""
    answers = [json.loads(line) for line in path.read_text().splitlines()]
    for answer in answers:
        answer["keys"] = [{"uci": uci, "mate_in": moves} for uci, moves in sorted(answer["keys"].items())]

    def facts(row: Row) -> list[Any]:
        return [row[name] for name in ("game", "ply", "fen", "mate_in", "played")] + fastest_keys(row)

    require(list(map(facts, exact)) == [facts(each) for each in answers if each["mate_in"] <= 3], "the known chances")
    found = {(row["game"], row["ply"]) for row in hunted}
    wanted = {
        (each["game"], each["ply"])
        for each in answers
        if each["mate_in"] == 4
        and any(chess.Board(each["fen"]).gives_check(chess.Move.from_uci(key)) for key in fastest_keys(each))
    }
    print(f"The known chances are found, and {len(wanted & found)} of {len(wanted)} mates in 4 with a checking key.")
    require(len(wanted & found) >= HUNTED_SHARE * len(wanted), "the hunt finds too few")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plymill", help="the binary to check")
    parser.add_argument("games")
    parser.add_argument("--answers", type=Path)
    args = parser.parse_args()
    mine, solve = [args.plymill, "mine", args.games], [args.plymill, "solve", "-"]

    exact = rows_of([*mine, "--all", "--mate", "3", "--hunt", "0"])
    solved = rows_of([*solve, "--mate", "3", "--only", "mate"], every_position(args.games))
    mined, expected = ([(row["id"], row["line"], fastest_keys(row)) for row in rows] for rows in (exact, solved))
    require(mined == expected, "mine and solve differ")

    table = subprocess.check_output([*mine, "--format", "lichess"], text=True)
    sound = rows_of([*solve, "--slack", "1", "--only", "sound"], table)
    require(len(sound) == len(table.splitlines()) - 1, "a puzzle is not sound")
    print(f"solve finds the same {len(exact)} chances within 3, and calls all {len(sound)} puzzles sound.")
    if args.answers:
        check_answers(args.answers, exact, rows_of([*mine, "--all"]))


if __name__ == "__main__":
    main()
