#!/usr/bin/env python3
"""Hold `solve --grade` to the themes and ratings that Lichess's players gave its puzzles.

Only puzzles whose id has an odd SHA-256 count, because the grader was fitted on even ones.
"""

import argparse
import csv
import hashlib
import json
import statistics
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from pathlib import Path

import timing

PATTERNS = [
    "anastasiaMate",
    "arabianMate",
    "backRankMate",
    "bodenMate",
    "doubleBishopMate",
    "dovetailMate",
    "hookMate",
    "killBoxMate",
    "smotheredMate",
    "vukovicMate",
]
LEAST_RECALL = 0.95
# Lichess leaves many mates of these two patterns unlabelled, so 95% is not reached. See docs/grading.md.
LEAST_PRECISION = dict.fromkeys(PATTERNS, 0.95) | {"killBoxMate": 0.75, "vukovicMate": 0.9}
LEAST_SPEARMAN = 0.65
# A rating with a larger deviation has not settled.
MOST_DEVIATION = 90


@dataclass
class Puzzle:
    labels: set[str]
    # Lichess added some patterns late, so a file says nothing about a label that it never uses.
    labels_of_file: set[str]
    settled_rating: int | None
    themes: set[str]
    difficulty: int


def is_odd(puzzle_id: str) -> bool:
    return hashlib.sha256(puzzle_id.encode()).digest()[-1] % 2 == 1


def grade(plymill: str, path: Path, odd: bool) -> dict[str, Puzzle]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        reader = csv.DictReader(file, restval="")
        if missing := {"PuzzleId", "Rating", "Themes"} - set(reader.fieldnames or []):
            raise SystemExit(f"{path} has no column {', '.join(sorted(missing))}.")
        mates = [record for record in reader if "mate" in record["Themes"].split()]
    labels_of_file = {label for record in mates for label in record["Themes"].split()}
    output = timing.run([plymill, "solve", str(path), "--grade", "--format", "jsonl"]).output
    rows = {row["id"]: row for row in map(json.loads, output.splitlines())}

    puzzles = {}
    for record in mates:
        if is_odd(name := record["PuzzleId"]) != odd:
            continue
        if (row := rows.get(name, {})).get("difficulty") is None:
            raise SystemExit(f"{name} of {path} got no grade.")
        deviation = record.get("RatingDeviation")
        rating = int(record["Rating"]) if deviation and int(deviation) <= MOST_DEVIATION else None
        labels = set(record["Themes"].split())
        puzzles[name] = Puzzle(labels, labels_of_file, rating, set(row["themes"]), row["difficulty"])
    return puzzles


def score_pattern(pattern: str, puzzles: dict[str, Puzzle], list_errors: bool) -> bool:
    """Prints a line of the table, and tells whether the targets are met."""
    labelled = {name for name, puzzle in puzzles.items() if pattern in puzzle.labels}
    found = {name for name, puzzle in puzzles.items() if pattern in puzzle.themes & puzzle.labels_of_file}
    if not labelled:
        print(f"{pattern:<18}{0:>8}{len(found):>8}{'-':>11}{'-':>8}")
        return False
    precision, recall = len(found & labelled) / max(len(found), 1), len(found & labelled) / len(labelled)
    print(f"{pattern:<18}{len(labelled):>8}{len(found):>8}{precision:>11.1%}{recall:>8.1%}")
    for kind, names in ("not labelled", found - labelled), ("not found", labelled - found):
        if list_errors and names:
            print(f"  {kind}:", *sorted(names))
    return precision >= LEAST_PRECISION[pattern] and recall >= LEAST_RECALL


def ranks(values: list[int]) -> list[float]:
    ordered = sorted(values)
    return [(bisect_left(ordered, value) + bisect_right(ordered, value)) / 2 for value in values]


def score_difficulty(length: str, puzzles: dict[str, Puzzle]) -> bool:
    """Prints the rank correlation within one length, and tells whether it meets the target."""
    rated = [(each.difficulty, each.settled_rating) for each in puzzles.values() if length in each.labels]
    pairs = [(difficulty, rating) for difficulty, rating in rated if rating is not None]
    try:
        spearman = statistics.correlation(*(ranks([pair[side] for pair in pairs]) for side in (0, 1)))
    except statistics.StatisticsError:
        print(f"{length}: no correlation can be measured on {len(pairs)} settled ratings")
        return False
    print(f"{length}: Spearman {spearman:.3f} on {len(pairs)} settled ratings")
    return spearman >= LEAST_SPEARMAN


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plymill")
    parser.add_argument("files", nargs="+", type=Path, help="Lichess's CSV with its header")
    parser.add_argument("--check", action="store_true", help="fail if a target is missed or cannot be measured")
    parser.add_argument("--errors", action="store_true", help="list the puzzles where a pattern and its label differ")
    parser.add_argument("--fitted", action="store_true", help="score the even ids instead, to catch a regression")
    args = parser.parse_args()

    puzzles: dict[str, Puzzle] = {}
    for path in args.files:
        puzzles = grade(args.plymill, path, odd=not args.fitted) | puzzles
    kind = "an even SHA-256, which the grader may have been fitted on" if args.fitted else "an odd SHA-256"
    if not puzzles:
        raise SystemExit(f"No mate in these files has an id with {kind}. See --fitted.")
    print(f"{len(puzzles)} mates whose id has {kind}")
    print(f"{'pattern':<18}{'labelled':>8}{'found':>8}{'precision':>11}{'recall':>8}")
    missed = [pattern for pattern in PATTERNS if not score_pattern(pattern, puzzles, args.errors)]
    met = {length: score_difficulty(f"mateIn{length}", puzzles) for length in range(1, 6)}
    if not met[3]:
        missed.append("difficulty within mates in 3")
    if args.check and missed:
        raise SystemExit(f"Under target, or not measured: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
