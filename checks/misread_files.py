#!/usr/bin/env python3
"""Solve the corpus's small inputs that are easily misread, and hold each row to its known result."""

import argparse
import json
import subprocess
from pathlib import Path

from processes import require

# A row is its mate's distance or else its status, and then its findings.
EXPECTED = {
    "csv-newline-before-fen.csv": "2, 1",
    "epd-claim-lost.epd": "no_mate",
    "epd-no-semicolon.epd": "2",
    "epd-nul-ends.epd": "2, 2",
    "epd-pv-colon.epd": "2",
    "epd-time-operand.epd": "2, 2, 2",
    "json-lines.jsonl": "no_mate wrong_line, 2 wrong_line",
    "json-pretty.json": "no_mate wrong_line, 2 wrong_line",
    "lichess-empty-rating.csv": "2, 2, 2",
    "lichess-flag-refused.csv --input-format lichess": "skipped, skipped, skipped",
    "lichess-seven-columns.csv": "1, 2",
    "olive-ep-key.olv": "1 ignored",
    "olive-options.olv": "-1, 2, 2, 2",
    "olive-stip-suffix.olv": "2 ignored, 2, no_mate, 2",
    "pgn-foreign-claim.pgn": ", ".join(["no_mate"] * 9),
    "pgn-german.pgn": "2, 2",
    "pgn-help-mate.pgn": "2",
    "pgn-lead-in.pgn": "invalid, invalid",
    "pgn-lead-in.pgn --opponent-first": "2, 2",
    "pgn-move-and-win.pgn": "2, 2",
    "pgn-move-suffixes.pgn": "1, 1",
    "pgn-null-main.pgn": "2 cooked, 2 cooked",
    "pgn-null-threat.pgn": "2, 2 cooked, 2 cooked",
    "pgn-number-as-claim.pgn": "2, 2, 2",
    "pgn-space-in-tag.pgn": "no_mate wrong_line",
    "pgn-tactic-ends-in-mate.pgn": "no_mate wrong_line",
    "pgn-unquoted-fen.pgn": "2",
    "table.csv.bz2": "1, 1",
    "table.parquet": "",
    "table.xlsx": "1, 1",
    "table.zip": "1, 1",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plymill", help="the binary to check")
    parser.add_argument("folder", type=Path, help="the inputs")
    args = parser.parse_args()
    for case, expected in EXPECTED.items():
        name, *flags = case.split()
        command = [args.plymill, "solve", args.folder / name, *flags, "--format", "jsonl"]
        solved = subprocess.run(command, check=False, capture_output=True, text=True)
        rows = map(json.loads, solved.stdout.splitlines())
        words = ([str(row["mate_in"] or row["status"]), *(found["kind"] for found in row["findings"])] for row in rows)
        result = ", ".join(map(" ".join, words))
        require(result == expected and (bool(expected) or "Parquet" in solved.stderr), f"{case}: {result}")
    print(f"All {len(EXPECTED)} easily misread inputs give their known results.")


if __name__ == "__main__":
    main()
