#!/usr/bin/env python3
"""Hold the PGN and EPD reports to python-chess and pgn-extract: they must read them, and find each row's position and moves."""

import argparse
import io
import json
import re
import subprocess
from pathlib import Path

import chess
import chess.pgn

from processes import require

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
HOSTILE = 'kbK5/pp6/1P6/8/8/8/8/R7 w - - dm 2; id "\\"} ] <script>"; bm Ra2; c0 "=1+1; {%";'
SHORT = "7k/8/5K2/8/8/8/8/R7 w - - dm 3; acd 5; 00:01;"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plymill", help="the binary to check")
    parser.add_argument("files", nargs="*", default=[EXAMPLES / name for name in ("puzzles.epd", "lesson.pgn")])
    args = parser.parse_args()

    def solve(form: str) -> str:
        command = [args.plymill, "solve", *args.files, "--fen", HOSTILE, "--fen", SHORT, "--format", form]
        return subprocess.check_output(command, text=True)

    rows = [json.loads(line) for line in solve("jsonl").splitlines()]
    pgn = io.StringIO(solve("pgn"))
    extracted = subprocess.run(
        ["pgn-extract", "--quiet"], check=True, input=pgn.getvalue(), capture_output=True, text=True
    )
    require(not extracted.stderr, f"pgn-extract warns: {extracted.stderr[:1000]}")
    for row, line in zip(rows, solve("epd").splitlines(), strict=True):
        game = chess.pgn.read_game(pgn)
        if game is None or game.errors:
            raise SystemExit(f"FAILED: the game of {row['source']} is missing or faulty")
        require(re.fullmatch(r"[\d?]{4}\.[\d?]{2}\.[\d?]{2}", game.headers["Date"]) is not None, str(game.headers))
        if row["fen"] is None:
            require(line.startswith("#"), line)
            continue
        keys = sorted(key["uci"] for key in row["keys"])
        require(game.board().fen() == row["fen"], f"the PGN position of {row['source']}")
        require([move.uci() for move in game.mainline_moves()] == row["line"], f"the PGN line of {row['source']}")
        require(not keys or sorted(key.move.uci() for key in game.variations) == keys, f"the keys of {row['source']}")
        require(not row["line"] or game.headers["Result"] == game.end().board().result(), str(game.headers))

        board, operations = chess.Board.from_epd(line)
        best, main_line = (operations.get(opcode, []) for opcode in ("bm", "pv"))
        if not isinstance(best, list) or not isinstance(main_line, list):
            raise SystemExit(f"FAILED: no moves in {line}")
        fastest = sorted(key["uci"] for key in row["keys"] if key["mate_in"] == row["mate_in"])
        found = (board.fen(), operations["Status"], operations.get("dm"), operations.get("id"), sorted(map(str, best)))
        require(found == (row["fen"], row["status"], row["mate_in"], row["id"], fastest), line)
        require(list(map(str, main_line)) == row["line"], line)
    require(chess.pgn.read_game(pgn) is None, "a game too many")
    print(f"pgn-extract has no warning, and python-chess reads all {len(rows)} records as PGN and as EPD.")


if __name__ == "__main__":
    main()
