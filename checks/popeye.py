#!/usr/bin/env python3
"""Hold `plymill popeye` and `plymill problem` to Popeye, on every orthodox record of some Olive files.

Popeye gets what Olive would send it, and 5 seconds of CPU time. Its answers are kept in the cache folder.
It needs PyYAML and ply, which Olive's source imports.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from olive import Olive, Record
from popeye_answers import Popeye

HEADING = re.compile(r"\+?(\w+)\)( |$)")
MOVE = re.compile(r"(?:[KQRBS]?([a-h][1-8])[-*]([a-h][1-8])(?:=([QRBS]))?|(0-0(?:-0)?))")
CASTLING = {"e1g1": "0-0", "e8g8": "0-0", "e1c1": "0-0-0", "e8c8": "0-0-0"}
# The exit status if a row is invalid, which the comparison judges.
FLAGGED = 1
MOST_MEN = 16

Line = tuple[str, ...]
Row = dict[str, Any]


def solution_lines(output: str) -> Counter[Line]:
    """Each heading and each line of play, after those that lead to it. So neither order nor spacing counts."""
    found: Counter[Line] = Counter()
    heading, is_refutation = "", False
    path: list[tuple[int, str]] = []
    for line in output.splitlines():
        text = " ".join(line.split())
        number = re.match(r"(\d+)\.(\.\.)?", text)
        if HEADING.match(text):
            heading, path = text, []
            found[(heading,)] += 1
        elif number:
            ply = 2 * int(number[1]) + bool(number[2])
            # Only a tree goes on from an earlier line, and it is indented further than a helpmate's lines.
            is_tree = line.startswith("   ")
            path = [step for step in path if step[0] < ply and is_tree] + [(ply, "but " * is_refutation + text)]
            found[(heading, *(step for _, step in path))] += 1
        elif not text:
            path, is_refutation = [], False
        elif text == "but":
            is_refutation = True
    return found


def short_moves(text: str) -> Line:
    """As in UCI, but for castling, whose side the text does not say."""
    return tuple(
        castling or CASTLING.get(start + end, start + end) + promotion.lower().replace("s", "n")
        for start, end, promotion, castling in MOVE.findall(text)
    )


def popeye_solutions(output: str, rows: list[Row]) -> Counter[Line]:
    """The keys and the solutions, each after the letter of its twin."""
    halves = {row["twin"] or "" for row in rows if row["stipulation"].endswith(".5")}
    found: Counter[Line] = Counter()
    twin = ""
    for line in output.splitlines():
        twin = heading[1] if (heading := HEADING.match(line)) else twin
        is_set_play = line.startswith("  1...  ..." if twin in halves else "  1...")
        if re.fullmatch(r"   1\.[^.].* !( \S+)?", line) or (line.startswith("  1.") and not is_set_play):
            found[(twin, *short_moves(line))] += 1
    return found


def row_solutions(rows: list[Row]) -> Counter[Line]:
    return Counter(
        (row["twin"] or "", *(CASTLING.get(move, move) for move in line))
        for row in rows
        for line in [[key["uci"]] for key in row["keys"] or []] + (row["solutions"] or [])
    )


def difference(theirs: Counter[Line], ours: Counter[Line]) -> str:
    sides = (("only Popeye", theirs - ours), ("only Plymill", ours - theirs))
    return "; ".join(f"{side} has {extra.total()}, such as {min(extra, key=len)}" for side, extra in sides if extra)


def refusal(parse: Callable[[str], object], output: str) -> str:
    try:
        parse(output)
    except Exception as error:  # noqa: BLE001 (Olive raises the base class)
        return repr(error)
    return ""


def stand_in(plymill: Path, record: Record, scratch: Path) -> str:
    """Runs it as Olive does."""
    (scratch / "input").write_text(record.popeye_input, encoding="utf-8")
    command: list[str | Path] = [plymill, "popeye", "-maxmem", "1024M", scratch / "input"]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


def problem_rows(plymill: Path, file: Path, records: list[Record], scratch: Path) -> dict[int, list[Row]]:
    """By the first line of their record. The other records, which may take hours, become empty lines."""
    starts = {line: record.lines.start for record in records for line in record.lines}
    lines = enumerate(file.read_text(encoding="utf-8").split("\n"), 1)
    copy = scratch / file.name
    copy.write_text("\n".join(text if line in starts else "" for line, text in lines), encoding="utf-8")
    command: list[str | Path] = [plymill, "problem", copy, "--format", "jsonl", "--time", "0"]
    done = subprocess.run(command, capture_output=True, check=False)
    if done.returncode not in (0, FLAGGED):
        sys.exit(f"FAILED: {file}: {done.stderr.decode()}")
    rows = defaultdict(list)
    for row in map(json.loads, done.stdout.splitlines()):
        rows[starts[int(row["source"].rsplit(":", 1)[1])]].append(row)
    return rows


def misread_twin(record: Record, output: str) -> str | None:
    """Popeye gives a twin that it cannot read a bare heading, and solves the position unchanged."""
    bare = re.findall(r"(?m)^\+?(\w+)\) *$", output)
    return next((letter for letter in bare if letter != "a" or "a" in record.entry["twins"]), None)


def split_at(letter: str, output: str) -> tuple[str, str]:
    """A whole output for the twins before this one, and the rest."""
    before, *rest = re.split(rf"(?m)^\+?{letter}\).*$", output, maxsplit=1)
    return before + "\nsolution finished.\n", "".join(rest)


def comparisons(olive: Olive, record: Record, theirs: str, ours: str, rows: list[Row]) -> Iterator[tuple[str, str]]:
    """What is compared, and the fault if there is one."""
    has_too_many = any(len(men) > MOST_MEN for men in record.entry["algebraic"].values())
    if has_too_many or not record.is_yaml:
        is_invalid = [row["status"] for row in rows] == ["invalid"]
        yield "refusals of broken YAML, or of too many men", "" if is_invalid else "the record is not invalid"
        return
    if letter := misread_twin(record, theirs):
        (theirs, _), (ours, rest) = split_at(letter, theirs), split_at(letter, ours)
        rows = [row for row in rows if row["twin"] < letter]
        is_refused = re.match(r"\s*(Partial solution|\+?\w+\))", rest) and "Partial solution" in rest
        yield "refusals of a twin that Popeye misreads", "" if is_refused else f"twin {letter} is not refused"
    yield "headings and lines", difference(solution_lines(theirs), solution_lines(ours))
    yield "keys and solutions", difference(popeye_solutions(theirs, rows), row_solutions(rows))
    for name, parse in olive.parsers(record.entry).items():
        if not refusal(parse, theirs):
            yield f"Olive's {name}", refusal(parse, ours)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plymill", type=Path)
    parser.add_argument("popeye", type=Path)
    parser.add_argument("olive", type=Path, help="a checkout of dturevski/olive-gui")
    parser.add_argument("files", type=Path, nargs="+", metavar="file.olv")
    parser.add_argument("--cache", type=Path, required=True, help="a folder for Popeye's answers")
    parser.add_argument("--cached-only", action="store_true", help="leave out the records that are not in the cache")
    arguments = parser.parse_args()
    plymill, popeye = arguments.plymill.resolve(), Popeye(arguments.popeye.resolve(), arguments.cache.resolve())
    popeye.cache.mkdir(parents=True, exist_ok=True)
    counts: Counter[str] = Counter()
    compared: Counter[str] = Counter()
    faults: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        olive = Olive(arguments.olive, scratch)
        for file in arguments.files:
            records = list(olive.orthodox_records(file))
            asked = [record for record in records if not arguments.cached_only or popeye.was_asked(record.popeye_input)]
            finished = [record for record in asked if popeye.answer(record.popeye_input)]
            rows = problem_rows(plymill, file, finished, scratch) if finished else {}
            counts.update({"orthodox records": len(records), "put to Popeye": len(asked), "finished": len(finished)})
            counts["rows"] += sum(map(len, rows.values()))
            for record in finished:
                theirs, ours = popeye.answer(record.popeye_input), stand_in(plymill, record, scratch)
                counts["lines"] += solution_lines(theirs).total()
                for name, fault in comparisons(olive, record, theirs, ours, rows[record.lines.start]):
                    compared[name] += 1
                    if fault:
                        faults[name] += 1
                        print(f"FAILED: {record.place}: {name}: {fault}", flush=True)
    print(", ".join(f"{count} {name}" for name, count in counts.items()))
    for name, count in compared.items():
        print(f"{name}: {count - faults[name]} of {count} records")
    return 1 if faults or not compared else 0


if __name__ == "__main__":
    sys.exit(main())
