#!/usr/bin/env python3
"""Fit the model of difficulty to Lichess's puzzles, and write src/weights.rs and tests/ratings.txt.

The puzzles, and the ratings that its players gave them, are Lichess's: https://database.lichess.org/#puzzles (CC0).
Only puzzles whose id has an even SHA-256 are read, which leaves the odd ones to benchmarks/grading.py.
"""

import argparse
import csv
import hashlib
import subprocess
import textwrap
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from rating_net import BATCH, Examples, Floats, Mates, Network, train

CRATE = Path(__file__).resolve().parents[1]
WEIGHTS = CRATE / "src/weights.rs"
RATINGS = CRATE / "tests/ratings.txt"
# The fixed-point number that stands for 1.
ONE = 16384
MOST_DEVIATION = 110
FOLDS = 3


def is_usable(puzzle: dict[str, str]) -> bool:
    return (
        hashlib.sha256(puzzle["PuzzleId"].encode()).digest()[-1] % 2 == 0
        and "mate" in puzzle["Themes"].split()
        and int(puzzle.get("RatingDeviation") or 0) <= MOST_DEVIATION
    )


def measure(records: list[str]) -> tuple[Mates, list[list[str]]]:
    """The features of each `FEN;MOVES`, and the names of a line's and of a turn's."""
    command = ["cargo", "run", "--quiet", "--release", "--package", "plymill-grade", "--example", "features"]
    done = subprocess.run(command, cwd=CRATE, input="\n".join(records), stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        raise SystemExit("The features could not be measured.")
    header, *rows = (row.split(";") for row in done.stdout.splitlines())
    mates = Mates(
        lines=np.loadtxt([row[0] for row in rows], ndmin=2),
        turns=np.loadtxt([turn for row in rows for turn in row[1:]], ndmin=2),
        lengths=np.array([len(row) - 1 for row in rows]),
    )
    return mates, [names.split() for names in header]


def read(paths: list[Path]) -> Examples:
    """A puzzle that is in several files is taken from the first."""
    puzzles: dict[str, tuple[str, float, int]] = {}
    for index, path in enumerate(paths):
        with path.open(newline="", encoding="utf-8-sig") as file:
            rows = csv.DictReader(file, restval="")
            if missing := {"PuzzleId", "FEN", "Moves", "Rating", "Themes"} - set(rows.fieldnames or []):
                raise SystemExit(f"{path} has no column {', '.join(sorted(missing))}.")
            for row in filter(is_usable, rows):
                puzzles.setdefault(row["PuzzleId"], (f"{row['FEN']};{row['Moves']}", float(row["Rating"]), index))
    if len(puzzles) < FOLDS * BATCH:
        raise SystemExit(f"{len(puzzles)} usable mates are too few to fit on.")
    records, ratings, files = zip(*puzzles.values(), strict=True)
    return Examples(measure(list(records))[0], np.array(ratings), np.array(files))


def ranks(values: Floats) -> Floats:
    ordered = np.sort(values)
    return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / 2


def cross_validate(examples: Examples, paths: list[Path]) -> None:
    folds = np.random.default_rng(1).integers(FOLDS, size=len(examples.ratings))
    predicted = np.zeros(len(folds))
    for fold in range(FOLDS):
        network = train(examples.select(np.flatnonzero(folds != fold)))
        predicted[folds == fold] = network.predict(examples.mates)[folds == fold]
    for index, path in enumerate(paths):
        for length in np.unique(examples.mates.lengths):
            chosen = (examples.files == index) & (examples.mates.lengths == length)
            if chosen.sum() >= 100:
                spearman = np.corrcoef(ranks(predicted[chosen]), ranks(examples.ratings[chosen]))[0, 1]
                print(f"{path.name}: Spearman {spearman:.3f} within {chosen.sum()} mates in {length}")


def rust_layer(name: str, layer: Floats, inputs: list[str]) -> Iterator[str]:
    yield f"\n#[rustfmt::skip]\npub(crate) static {name}: [[i32; {layer.shape[1]}]; {len(layer)}] = ["
    for label, weights in zip([*inputs, "bias"], layer, strict=True):
        numbers = str([round(weight * ONE) for weight in weights])
        yield textwrap.fill(f"/* {label} */ {numbers},", 110, initial_indent=" " * 4, subsequent_indent=" " * 8)
    yield "];"


def write(network: Network) -> None:
    records = [line.rpartition(";")[0] for line in RATINGS.read_text().splitlines()]
    samples, (line_names, turn_names) = measure(records)
    ratings = zip(records, network.predict(samples), strict=True)
    RATINGS.write_text("".join(f"{record};{rating:.0f}\n" for record, rating in ratings))

    def units(layer: Floats) -> list[str]:
        return [f"unit {index}" for index in range(layer.shape[1])]

    source = [
        "//! Written by `fit/fit.py` from Lichess's puzzles (CC0). Do not edit.\n",
        f"/// The fixed-point number that stands for 1.\npub(crate) const ONE: i64 = {ONE};",
        *rust_layer("TURN", network.turn, turn_names),
        *rust_layer("LINE", network.line, line_names + units(network.turn)),
        *rust_layer("OUTPUT", network.output, units(network.line)),
    ]
    WEIGHTS.write_text("\n".join(source) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="Lichess's CSV with its header; the first sets the scale")
    parser.add_argument("--cross-validate", action="store_true", help="print rank correlations, and write nothing")
    args = parser.parse_args()

    examples = read(args.files)
    print(f"{len(examples.ratings)} mates, by length: {np.bincount(examples.mates.lengths)[1:].tolist()}")
    if args.cross_validate:
        cross_validate(examples, args.files)
    else:
        write(train(examples))


if __name__ == "__main__":
    main()
