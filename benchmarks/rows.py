#!/usr/bin/env python3
"""Compare the processor time that two builds take for many different mates in one, and check that their rows agree."""

import argparse
import json
import resource
import statistics
import tempfile
from pathlib import Path

import cluster
import timing

COSTS = ("nodes", "seconds")
TARGET_SHARE = 1 / 3


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def solve(args: argparse.Namespace, plymill: str, puzzles: Path, rows: Path, is_durable: bool) -> float:
    """The user and system time of the whole command."""
    with tempfile.TemporaryDirectory(dir=args.scratch) as folder:
        command = [plymill, "solve", str(puzzles), "--output", str(rows), "--threads", str(args.threads)]
        before = children_seconds()
        timing.run([*command, "--data", f"{folder}/store"] if is_durable else command)
        return children_seconds() - before


def check_agreement(ours: Path, theirs: Path) -> None:
    """A later build may add fields."""
    with ours.open() as our_lines, theirs.open() as their_lines:
        for our_line, their_line in zip(our_lines, their_lines, strict=True):
            row = json.loads(our_line)
            if any(row[name] != value for name, value in json.loads(their_line).items() if name not in COSTS):
                raise SystemExit(f"the rows differ:\n{our_line}{their_line}")


def compare(args: argparse.Namespace, puzzles: Path, is_durable: bool) -> bool:
    """The builds take turns, so that both meet the same load. Tells whether the target is met."""
    builds = [(args.plymill, puzzles.with_name("ours.jsonl")), (args.other, puzzles.with_name("theirs.jsonl"))]
    turns = []
    for _ in range(args.repeat):
        turns.append([solve(args, plymill, puzzles, rows, is_durable) for plymill, rows in builds])
        cluster.check_rows(builds[0][1], args.puzzles)
        check_agreement(builds[0][1], builds[1][1])
    ours, theirs = map(statistics.median, zip(*turns, strict=True))
    print(
        f"{'durable' if is_durable else 'temporary'} store: {ours:.2f} s against {theirs:.2f} s, "
        f"or {ours / args.puzzles * 1e6:.1f} against {theirs / args.puzzles * 1e6:.1f} microseconds a row: "
        f"{ours / theirs:.1%}",
        flush=True,
    )
    return bool(ours <= theirs * TARGET_SHARE)


def main() -> None:
    parser = cluster.parser(__doc__)
    parser.set_defaults(repeat=3)
    parser.add_argument("other", help="the binary to compare with")
    parser.add_argument("--puzzles", type=int, default=200_000)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=args.scratch) as folder:
        puzzles = Path(folder) / "puzzles.epd"
        cluster.write_puzzles(puzzles, args.puzzles)
        met = [compare(args, puzzles, is_durable) for is_durable in (False, True)]
    print(f"Every row is right, and the same from both. The target of a third is {'met' if all(met) else 'missed'}.")


if __name__ == "__main__":
    main()
