#!/usr/bin/env python3
"""Time the installed Python package on a file of EPD lines: separate calls, and `solve_many` beside the command."""

import argparse
import itertools
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

CALLS = 1000
# Each runs in a new Python, whose start and imports are timed too, and reads the keys of every row.
SCRIPTS = {
    "separate calls": "rows = map(plymill.solve, open(path))",
    "solve_many(path)": "rows = plymill.solve_many(path)",
    "solve_many(iterable)": "rows = plymill.solve_many(open(path))",
}


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def in_python(way: str, path: Path, rows: int) -> list[str]:
    check = f"assert sum(bool(row.keys) for row in rows) == {rows}"
    return [sys.executable, "-c", f"import plymill; path = {str(path)!r}; {SCRIPTS[way]}; {check}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("puzzles", type=Path, help="mates, one to a line; they are repeated if there are too few")
    parser.add_argument("--rows", type=int, default=100_000, help="for solve_many")
    parser.add_argument("--repeat", type=int, default=5)
    args = parser.parse_args()
    lines = args.puzzles.read_text().splitlines()
    with tempfile.TemporaryDirectory() as folder:
        few, many = Path(folder) / "few.epd", Path(folder) / "many.epd"
        for path, rows in [(few, CALLS), (many, args.rows)]:
            path.write_text("\n".join(itertools.islice(itertools.cycle(lines), rows)))
        calls = [seconds(in_python("separate calls", few, CALLS)) for _ in range(args.repeat)]
        print(f"{CALLS} separate calls: {statistics.median(calls):.2f} s ({min(calls):.2f} to {max(calls):.2f})")
        program = str(Path(sysconfig.get_path("scripts")) / "plymill")
        ways = {"the command": [program, "solve", str(many), "--format", "jsonl"]}
        ways |= {way: in_python(way, many, args.rows) for way in SCRIPTS if way != "separate calls"}
        # They take turns, so that all meet the same load.
        turns = [[seconds(command) for command in ways.values()] for _ in range(args.repeat)]
    medians = list(map(statistics.median, zip(*turns, strict=True)))
    for way, median in zip(ways, medians, strict=True):
        print(f"{args.rows} rows by {way}: {median:.2f} s, {median / medians[0]:.2f} times the command")


if __name__ == "__main__":
    main()
