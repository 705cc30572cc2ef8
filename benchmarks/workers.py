#!/usr/bin/env python3
"""Time each problem of a file on one worker process and on two, each with one thread and a fresh table."""

import argparse
import json
import os
import statistics
import subprocess
from pathlib import Path

import cluster
import timing


def solve(args: argparse.Namespace, problem: str, workers: int) -> tuple[float, int]:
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
    return solved.seconds, json.loads(solved.output)["nodes"]


def main() -> None:
    parser = cluster.parser(__doc__)
    parser.add_argument("file", type=Path, help="EPD lines")
    args = parser.parse_args()
    speed_ups = []
    for problem in args.file.read_text().splitlines():
        (one, nodes), (two, more_nodes) = (solve(args, problem, workers) for workers in (1, 2))
        speed_ups.append(one / two)
        print(f"{one:6.1f} s alone, {one / two:.2f} times as fast, {1 - nodes / more_nodes:4.0%} repeated  {problem}")
    print(f"median {statistics.median(speed_ups):.2f}")


if __name__ == "__main__":
    main()
