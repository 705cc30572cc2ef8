#!/usr/bin/env python3
"""Compare `--format text` with Popeye: the set play, the tries with their refutations, and each key's first replies."""

import argparse
import collections
import json
import re

import chess

import solve
import timing

# A phase is "set", or a first move. Its facts are lines of UCI moves, with "threat" for a pass and "but" for a refutation.
Facts = set[tuple[str, ...]]

POPEYE_MOVE = re.compile(
    r"(\d+)\.(\.\.)?(0-0-0|0-0|[A-Z]?([a-h][1-8])[-*]([a-h][1-8])(?:=([QRBS]))?)(?: ep\.)?([ +#=]*[?!])?"
)
OUR_MOVES = re.compile(r"(\d+)\.(\.\.)?(\S+)")


def popeye_facts(output: str, start: chess.Board) -> Facts:
    facts: Facts = set()
    path = ["set"]
    for found in POPEYE_MOVE.finditer(output):
        number, dots, text, origin, target, promotion, mark = found.groups()
        ply = 2 * int(number) - 2 + bool(dots)
        if origin is None:
            rank = "8" if dots else "1"
            origin, target = f"e{rank}", ("c" if text == "0-0-0" else "g") + rank
        squares = [chess.parse_square(name) ^ (0 if start.turn else 56) for name in (origin, target)]
        move = "".join(map(chess.square_name, squares)) + (promotion or "").lower().replace("s", "n")
        path = [*(path + ["threat"])[:ply], move]
        if ply <= 2:
            facts.add((*path, "but") if dots and mark and mark.endswith("!") else tuple(path))
    return facts


def our_facts(record: str, start: chess.Board) -> Facts:
    """The first three plies stand on the lines that are indented least."""
    facts: Facts = set()
    paths: list[list[str]] = [["set"]]
    for line in record.partition("\n\n")[2].partition("Main line")[0].splitlines():
        for number, dots, moves in OUR_MOVES.findall(line):
            ply = 2 * int(number) - 2 + bool(dots) - (start.turn == chess.BLACK)
            if ply > 2:
                continue
            parents = {tuple((path + ["threat"])[:ply]) for path in paths}
            paths = []
            for parent in parents:
                board = start.copy()
                for played in parent:
                    board.push_uci("0000" if played in ("set", "threat") else played)
                paths += [[*parent, board.parse_san(san).uci()] for san in moves.rstrip("!?").split("/")]
            facts |= {(*path, "but") if "but" in line else tuple(path) for path in paths}
    return facts


def skeleton(facts: Facts) -> Facts:
    return {line for line in facts if len(line) == 1 or "but" in line or "threat" in line}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--popeye", metavar="PATH", required=True)
    parser.add_argument("--plymill", default=str(timing.RELEASE_BUILD))
    args = parser.parse_args()

    command = [args.plymill, "solve", args.file, "--format"]
    rows = [json.loads(line) for line in timing.run([*command, "jsonl"]).output.splitlines()]
    ours = timing.run([*command, "text", "--threads", "1"])
    counts: collections.Counter[str] = collections.Counter()
    seconds = 0.0
    for row, record in zip(rows, re.split(r"^\d+\. ", ours.output, flags=re.MULTILINE)[1:], strict=True):
        start = chess.Board(row["fen"])
        problem = solve.popeye_input(row["fen"], row["claimed"]).replace("NoBoard", "NoBoard Variation Try SetPlay")
        popeye = timing.run([args.popeye, "-maxmem", "256M"], problem)
        seconds += popeye.seconds
        mine, theirs = our_facts(record, start), popeye_facts(popeye.output, start)
        counts["problems alike"] += mine == theirs
        counts["with the same keys, tries, refutations and threats"] += skeleton(mine) == skeleton(theirs)
        counts["lines in both"] += len(mine & theirs)
        counts["lines only here"] += len(mine - theirs)
        counts["lines only in Popeye"] += len(theirs - mine)
        if mine != theirs:
            print(row["source"], "only here:", sorted(mine - theirs)[:3], "only in Popeye:", sorted(theirs - mine)[:3])
    print(f"{len(rows)} problems: {dict(counts)}; Plymill {ours.seconds:.1f} s, Popeye {seconds:.1f} s")


if __name__ == "__main__":
    main()
