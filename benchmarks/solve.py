#!/usr/bin/env python3
"""Time `plymill solve` on a file of puzzles that claim a distance, beside Popeye if its path is given."""

import argparse
import hashlib
import json
import re
import tempfile
from pathlib import Path
from typing import Any

import chess

import timing

Row = dict[str, Any]

POPEYE_KEY = re.compile(r"^\s+1\.\S+.*!", re.MULTILINE)


def popeye_input(fen: str, moves: int) -> str:
    """Popeye gives White the first move, and allows any castling that is not ruled out."""
    board = chess.Board(fen)
    board = board if board.turn == chess.WHITE else board.mirror()
    options = ["NoBoard"]
    if moved_rooks := chess.SquareSet(chess.BB_CORNERS & ~board.castling_rights):
        options += ["NoCastling", "".join(map(chess.square_name, moved_rooks))]
    if board.ep_square is not None:
        options += ["EnPassant", "".join(chess.square_name(board.ep_square + step) for step in (8, 0, -8))]
    men = board.board_fen().translate(str.maketrans("Nn", "Ss"))
    return f"BeginProblem\nOption {' '.join(options)}\nStipulation #{moves}\nForsyth {men}\nEndProblem\n"


def time_popeye(binary: str, rows: list[Row]) -> float:
    """One process for each puzzle, less its start-up. Both programs must find as many keys."""
    command = [binary, "-maxmem", "256M"]
    trivial = popeye_input("k7/8/1K6/8/8/8/8/7R w - -", 1)
    start_up = timing.median([timing.run(command, trivial) for _ in range(21)])
    seconds = 0.0
    for row in rows:
        solved = timing.run(command, popeye_input(row["fen"], row["claimed"]))
        seconds += solved.seconds - start_up
        if len(POPEYE_KEY.findall(solved.output)) != len(row["keys"]):
            print(f"{row['source']}: Popeye lists another number of keys")
    return seconds


def held_out(path: str, count: int) -> str:
    """Of the mates in 2 to 5 whose four FEN fields have an odd SHA-256, those with the lowest hashes, as EPD."""
    problems = []
    for line in Path(path).read_text(encoding="utf-8").splitlines():
        fen = " ".join(line.split()[:4])
        digest = hashlib.sha256(fen.encode()).digest()
        if digest[-1] % 2 and (claim := re.search(r"bm #[2-5];", line)):
            problems.append((digest, f"{fen} {claim[0]}\n"))
    return "".join(record for _, record in sorted(problems)[:count])


def measure(args: argparse.Namespace) -> None:
    solve = [args.plymill, "solve", args.file, "--format", "jsonl", "--time", "0", "--threads"]
    bare, one, pinned, two = [], [], [], []
    for _ in range(args.repeat):
        bare.append(timing.run([args.plymill, "bench", args.file]))
        one.append(timing.run([*solve, "1"]))
        pinned.append(timing.run([*solve, "1"], one_core=True))
        two.append(timing.run([*solve, "2"]))
    whole = timing.median(one)
    print(f"bare prover           {timing.median(bare):8.3f} s")
    print(f"solve, one thread     {whole:8.3f} s  {whole / timing.median(bare) - 1:+.0%} on the bare prover")
    print(f"solve, held to a core {timing.median(pinned):8.3f} s")
    print(f"solve, two threads    {timing.median(two):8.3f} s  {whole / timing.median(two):.2f} times one thread")
    if args.popeye:
        rows = [json.loads(line) for line in one[0].output.splitlines()]
        if any(row["status"] not in ("mate", "no_mate") or (row["claimed"] or 0) < 1 for row in rows):
            raise SystemExit("to be compared with Popeye, every record must claim a mate by the side to move")
        seconds = time_popeye(args.popeye, rows)
        print(f"Popeye                {seconds:8.3f} s  {seconds / whole:.0f} times solve on one thread")


def main() -> None:
    parser = timing.parser(__doc__)
    parser.add_argument("file")
    parser.add_argument("--popeye", metavar="PATH")
    parser.add_argument("--held-out", type=int, metavar="N", help="only N short problems that nothing was fitted on")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if args.held_out:
            chosen = Path(folder, "held-out.epd")
            chosen.write_text(held_out(args.file, args.held_out), encoding="utf-8")
            args.file = str(chosen)
        measure(args)


if __name__ == "__main__":
    main()
