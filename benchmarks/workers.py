#!/usr/bin/env python3
"""Time each problem of a file on one worker process and on two, each with one thread and a fresh table."""

import argparse
import json
import os
import statistics
import subprocess
from pathlib import Path
from typing import Any

import cluster
import timing


def solve(args: argparse.Namespace, problem: str, workers: int) -> tuple[float, int, dict[str, Any]]:
    """Gives the time, the nodes, and what must not depend on the workers."""
    with cluster.coordinator(args) as coordinator:
        quiet = {**os.environ, "RUST_LOG": "error"}
        command = coordinator.command("worker", "--threads", "1")
        processes = [subprocess.Popen(command, env=quiet) for _ in range(workers)]
        try:
            while len(json.loads(timing.run(coordinator.command("status", "--json")).output)["workers"]) < workers:
                pass
            solved = timing.run(coordinator.command("solve", "--fen", problem, "--time", "0", "--format", "jsonl"))
        finally:
            for process in processes:
                process.kill()
    row = json.loads(solved.output)
    return solved.seconds, row["nodes"], {field: row[field] for field in row if field not in ("nodes", "seconds")}


def main() -> None:
    parser = cluster.parser(__doc__)
    parser.add_argument("file", type=Path, help="EPD lines")
    args = parser.parse_args()
    speed_ups = []
    for problem in args.file.read_text().splitlines():
        (one, nodes, answer), (two, more_nodes, other) = (solve(args, problem, workers) for workers in (1, 2))
        if answer != other:
            raise SystemExit(f"one worker gives {answer}, and two give {other}")
        speed_ups.append(one / two)
        print(f"{one:6.1f} s alone, {one / two:.2f} times as fast, {1 - nodes / more_nodes:4.0%} repeated  {problem}")
    print(f"median {statistics.median(speed_ups):.2f}")


if __name__ == "__main__":
    main()
