#!/usr/bin/env python3
"""Hold `plymill ending` to a file of solved endings, and count the first choices of a network that lose the value.

Each line has `fen`, the mover's `value`, the `plies` to the end, and the moves `keeping` the value.
"""

import argparse
import hashlib
import json
import subprocess
from pathlib import Path

import chess

from processes import require

DOES_NOT_FIT = 3


def is_held_out(board: chess.Board) -> bool:
    """A network sees a position and its twin with the colours swapped alike, and learns from mirror images too."""
    images = [each for image in (board, board.transform(chess.flip_horizontal)) for each in (image, image.mirror())]
    return all(hashlib.sha256(image.epd().encode()).digest()[-1] % 2 for image in images)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plymill")
    parser.add_argument("endings", type=Path)
    parser.add_argument("--net", help="also count the blunders of this network")
    args = parser.parse_args()

    too_large = 0
    choices: list[tuple[bool, bool]] = []
    lines = [json.loads(line) for line in args.endings.read_text().splitlines()]
    for known in lines:
        fen, board = known["fen"], chess.Board(known["fen"])
        done = subprocess.run([args.plymill, "ending", "--json", "--fen", fen], capture_output=True, check=False)
        if done.returncode == DOES_NOT_FIT and board.pawns.bit_count() > 3:
            too_large += 1
            continue
        require(done.returncode == 0, f"{fen}: {done.stderr.decode()}")
        found = json.loads(done.stdout)
        keeping = sorted(move["uci"] for move in found["moves"] if move["value"] == found["value"])
        ours, theirs = (
            (found["value"], found["plies"], keeping),
            (known["value"], known["plies"], sorted(known["keeping"])),
        )
        require(ours == theirs, f"{fen}: {ours}, not {theirs}")
        if args.net and len(keeping) < len(found["moves"]):
            answer = json.loads(
                subprocess.check_output([args.plymill, "net", "eval", args.net, "--json", "--fen", fen])
            )
            choices.append((answer["moves"][0]["uci"] not in keeping, is_held_out(board)))
    require(too_large < len(lines) / 20, f"{too_large} endings do not fit")
    print(f"== Pawn Wars endings: {len(lines) - too_large} agree, and {too_large} do not fit the memory")
    if args.net:
        held_out = [blunder for blunder, is_held in choices if is_held]
        print(f"{sum(blunder for blunder, _ in choices)} blunders in {len(choices)} positions that allow one")
        print(f"{sum(held_out)} in the {len(held_out)} of them that are held out")


if __name__ == "__main__":
    main()
