#!/usr/bin/env python3
"""What jobs cost each other: the wait behind a long one, the memory of many trees, and the time of many open jobs."""

import argparse
import json
import os
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import cluster
import timing

SCHOLARS_MATE = "r1bqkb1r/pppp1ppp/2n2n2/4p2Q/2B1P3/8/PPPP1PPP/RNB1K1NR w KQkq -"
# None of these ends within the measurement.
LONG_JOBS = {
    "a search": ["--fen", f"{SCHOLARS_MATE} dm 30;", "--time", "0"],
    "a tree": ["--fen", f"{SCHOLARS_MATE} dm 30;", "--goal", "any", "--extent", "wins"],
    "an audit": ["--fen", f"{SCHOLARS_MATE} dm 30; pv Qe2;", "--goal", "any", "--time", "0"],
    "variations": ["--fen", f"{SCHOLARS_MATE} dm 30;", "--goal", "shortest", "--time", "0", "--format", "text"],
}
PROBES = 12
PATIENCE = 30


@contextmanager
def worker(coordinator: cluster.Coordinator, threads: int) -> Iterator[None]:
    process = subprocess.Popen(coordinator.command("worker", "--threads", str(threads)), stderr=subprocess.DEVNULL)
    try:
        yield
    finally:
        process.kill()
        process.wait()


def wait_for_a_mate_in_one(coordinator: cluster.Coordinator) -> float:
    start = time.perf_counter()
    command = coordinator.command("solve", "--fen", cluster.fen(1))
    try:
        subprocess.run(command, capture_output=True, check=True, timeout=PATIENCE)
    except subprocess.TimeoutExpired:
        return float("inf")
    return time.perf_counter() - start


def waits(args: argparse.Namespace) -> None:
    for name, flags in ({"the given job": args.flags} if args.flags else LONG_JOBS).items():
        with cluster.coordinator(args) as coordinator, worker(coordinator, 1):
            timing.run(coordinator.command("solve", "--detach", *flags))
            seconds: list[float] = []
            while len(seconds) < PROBES and float("inf") not in seconds:
                time.sleep(1.3)
                if coordinator.jobs()[0]["state"] != "running":
                    break
                seconds.append(wait_for_a_mate_in_one(coordinator))
        print(f"behind {name}: the longest of {len(seconds)} waits is {max(seconds, default=0):.2f} s")


def trees(args: argparse.Namespace) -> None:
    lines = Path(args.file).read_text().splitlines()
    with cluster.coordinator(args) as coordinator, worker(coordinator, 2):
        start = time.perf_counter()

        def solve(number: int) -> int:
            folder = coordinator.folder / str(number)
            timing.run(coordinator.command("solve", "--fen", lines[number], "--extent", "full", "--trees", folder))
            return len(list(folder.iterdir()))

        with ThreadPoolExecutor(len(lines)) as pool:
            built = sum(pool.map(solve, range(len(lines))))
        print(
            f"{len(lines)} jobs at once built {built} full trees in {time.perf_counter() - start:.0f} s; "
            f"coordinator's peak memory {coordinator.peak_megabytes():.0f} MB"
        )


def processor_seconds(coordinator: cluster.Coordinator) -> float:
    fields = Path(f"/proc/{coordinator.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def cost_of_finishing(args: argparse.Namespace, count: int, rounds: int) -> float:
    """The coordinator's processor time for each job, while one thread works through all that are open."""
    spent = 0.0
    with cluster.coordinator(args) as coordinator:
        submit = coordinator.command("solve", "--detach", "--fen", cluster.fen(1))
        for _ in range(rounds):
            with ThreadPoolExecutor(4) as pool:
                list(pool.map(timing.run, [submit] * count))
            spent -= processor_seconds(coordinator)
            with worker(coordinator, 1):
                while json.loads(timing.run(coordinator.command("status", "--json")).output)["running_jobs"]:
                    time.sleep(count / 4000)
            spent += processor_seconds(coordinator)
            coordinator.kill()
            coordinator.start()
    return spent / count / rounds


def jobs(args: argparse.Namespace) -> None:
    few, many = cost_of_finishing(args, 100, 20), cost_of_finishing(args, args.jobs, 1)
    print(f"finishing a job: {few * 1e3:.2f} ms with 100 open, {many * 1e3:.2f} ms with {args.jobs:,}")


def main() -> None:
    parser = cluster.parser(__doc__)
    loads = parser.add_subparsers(required=True)
    behind = loads.add_parser("waits", help="a mate in 1 behind a long job, on one thread")
    behind.add_argument("flags", nargs="*", help="after --, the flags of a solve job in place of the usual ones")
    behind.set_defaults(run=waits)
    full = loads.add_parser("trees", help="a job for each line of an EPD file, with its full tree")
    full.add_argument("file")
    full.set_defaults(run=trees)
    many = loads.add_parser("jobs", help="many open jobs of one puzzle")
    many.add_argument("--jobs", type=int, default=8000)
    many.set_defaults(run=jobs)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
