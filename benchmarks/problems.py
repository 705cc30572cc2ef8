#!/usr/bin/env python3
"""Time `plymill problem` beside the faster of Popeye's two modes, and on one thread against two.

  problems.py --popeye PY --ask-popeye TOOL speed battle.epd help.epd
  problems.py --popeye PY --ask-popeye TOOL finish hard.epd
  problems.py threads --problem FEN "h#7" --problem FEN "s#6"

TOOL is called as `TOOL PY FILE SECONDS best`. For each problem it prints a line of JSON with `fen`, `stipulation`,
`solved`, Popeye's processor time without start-up as `s`, and the sorted `keys` or `solutions` in UCI.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import timing

Row = dict[str, Any]


def parse(lines: str) -> list[Row]:
    return [json.loads(line) for line in lines.splitlines()]


def solve(args: argparse.Namespace, problems: list[str], threads: int, seconds: float = 0) -> timing.Run:
    limits = ["--threads", str(threads), "--time", f"{seconds:g}", "--fail-on", "invalid"]
    return timing.run([args.plymill, "problem", *problems, "--format", "jsonl", *limits], one_core=threads == 1)


def ask_popeye(args: argparse.Namespace, file: str) -> list[Row]:
    if not (args.popeye and args.ask_popeye):
        raise SystemExit("this part needs --popeye and --ask-popeye")
    command = [sys.executable, args.ask_popeye, args.popeye, file, str(args.seconds), "best"]
    return parse(timing.run(command, one_core=True).output)


def is_finished(row: Row) -> bool:
    return row["status"] in ("solved", "no_solution") and row["limit"] is None


def answer(row: Row) -> tuple[list[str], list[list[str]]]:
    """The keys and the solutions, of a row of ours or of Popeye's."""
    keys = [key if isinstance(key, str) else key["uci"] for key in row.get("keys") or []]
    return sorted(keys), sorted(row.get("solutions") or [])


def check(ours: Row, theirs: Row, source: str) -> None:
    if not is_finished(ours) or answer(ours) != answer(theirs):
        raise SystemExit(f"{ours['fen']} {ours['stipulation']}: the answer differs from {source}")


def speed(args: argparse.Namespace) -> None:
    """The whole command on each file. An unfinished problem counts for Popeye with the time that it was given."""
    for file in args.files:
        runs = [solve(args, [file], 1) for _ in range(args.repeat)]
        rows, popeye = parse(runs[0].output), ask_popeye(args, file)
        for ours, theirs in zip(rows, popeye, strict=True):
            if theirs["solved"]:
                check(ours, theirs, "Popeye's")
        if (answers := Path(file).with_suffix(".answers.jsonl")).exists():
            for ours, known in zip(rows, parse(answers.read_text()), strict=True):
                check(ours, known, str(answers))
        our_time, their_time = timing.median(runs), sum(row["s"] for row in popeye)
        print(
            f"{file}: {len(rows)} problems in {our_time:.3f} s; Popeye {sum(row['solved'] for row in popeye)}"
            f" in {their_time:.1f} s; {their_time / our_time:.1f} times as fast"
        )


def finish(args: argparse.Namespace) -> None:
    """How many problems each program finishes in the time. Ours has a command for each, and start-up counts."""
    popeye = ask_popeye(args, args.file)
    finished = 0
    for theirs in popeye:
        run = solve(args, ["--fen", theirs["fen"], "--stipulation", theirs["stipulation"]], 1, args.seconds)
        [ours] = parse(run.output)
        in_time = is_finished(ours) and run.seconds <= args.seconds
        if in_time and theirs["solved"]:
            check(ours, theirs, "Popeye's")
        finished += in_time
        our_time = f"{run.seconds:.2f}" if in_time else "-"
        their_time = f"{theirs['s']:.2f}" if theirs["solved"] else "-"
        print(f"{theirs['stipulation']:10} {our_time:>6} {their_time:>6}  {theirs['fen']}", flush=True)
    by_popeye = sum(row["solved"] for row in popeye)
    print(f"{args.file}: {finished} of {len(popeye)} finished in {args.seconds:g} s each; Popeye {by_popeye}")


def threads(args: argparse.Namespace) -> None:
    """One thread against two, on each problem."""
    for fen, stipulation in args.problem:
        problem = ["--fen", fen, "--stipulation", stipulation, "--max-solutions", "1000000"]
        pairs = [(solve(args, problem, 1), solve(args, problem, 2)) for _ in range(args.repeat)]
        for alone, shared in pairs:
            check(parse(shared.output)[0], parse(alone.output)[0], "that of one thread")
        one, two = (timing.median(runs) for runs in zip(*pairs, strict=True))
        print(f"{stipulation}: one thread {one:.2f} s, two {two:.2f} s; {one / two:.2f} times one thread")


def main() -> None:
    parser = timing.parser(__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("--popeye", metavar="PATH")
    parser.add_argument("--ask-popeye", metavar="PATH", help="the Python script that times Popeye")
    parts = parser.add_subparsers(required=True)

    part = parts.add_parser("speed", help=speed.__doc__)
    part.add_argument("files", nargs="+", metavar="FILE")
    part.add_argument("--seconds", type=float, default=120, help="for Popeye, on each problem")
    part.set_defaults(run=speed)

    part = parts.add_parser("finish", help=finish.__doc__)
    part.add_argument("file")
    part.add_argument("--seconds", type=float, default=10, help="for each program, on each problem")
    part.set_defaults(run=finish)

    part = parts.add_parser("threads", help=threads.__doc__)
    part.add_argument("--problem", nargs=2, action="append", required=True, metavar=("FEN", "STIPULATION"))
    part.set_defaults(run=threads)

    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
