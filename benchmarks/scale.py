#!/usr/bin/env python3
"""Time large jobs of easy puzzles on a coordinator with real workers, and its recovery from kill -9."""

import argparse
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cluster
import timing

KILL_AT_SHARE = 0.8
POLL_SECONDS = 0.05


@contextmanager
def job(args: argparse.Namespace, puzzles: Path, size: int) -> Iterator[tuple[cluster.Coordinator, list[str]]]:
    """A new cluster, and the command that solves the puzzles on it. Its rows are checked afterwards."""
    with cluster.coordinator(args) as coordinator:
        rows = coordinator.folder / "rows.jsonl"
        with cluster.background([coordinator.command("worker", "--threads", "1")] * args.workers):
            yield coordinator, coordinator.command("solve", puzzles, "--output", rows)
        cluster.check_rows(rows, size)


def undisturbed(args: argparse.Namespace, puzzles: Path, size: int) -> None:
    runs, megabytes = [], 0.0
    for _ in range(args.repeat):
        with job(args, puzzles, size) as (coordinator, solve):
            runs.append(timing.run(solve))
            megabytes = max(megabytes, coordinator.peak_megabytes())
    seconds = timing.median(runs)
    print(
        f"{size:,} puzzles: {seconds:.2f} s from submission to the last row, {size / seconds:,.0f} a second; "
        f"coordinator's peak memory {megabytes:.0f} MB"
    )


def killed(args: argparse.Namespace, puzzles: Path, size: int) -> None:
    with job(args, puzzles, size) as (coordinator, solve), cluster.background([solve]) as [client]:

        def wait_for(rows: float) -> int:
            while (done := coordinator.done()) < rows:
                if client.poll():
                    raise SystemExit(f"solve exited with {client.returncode}")
                time.sleep(POLL_SECONDS)
            return done

        before = wait_for(KILL_AT_SHARE * size)
        start = time.perf_counter()
        coordinator.kill()
        coordinator.start()
        kept = coordinator.done()
        serving = time.perf_counter() - start
        if kept < before:
            raise SystemExit(f"{before} rows were reported before the kill, and {kept} after it")
        if kept == size:
            raise SystemExit("the job ended before the kill; give a larger size")
        wait_for(kept + 1)
        working = time.perf_counter() - start
        if client.wait():
            raise SystemExit(f"solve exited with {client.returncode}")
        megabytes = coordinator.peak_megabytes()
    print(
        f"  kill -9 at {kept / size:.1%}: serving after {serving:.2f} s, new rows after {working:.2f} s; "
        f"peak memory then {megabytes:.0f} MB; every row is right and present once"
    )


def main() -> None:
    parser = cluster.parser(__doc__)
    parser.set_defaults(repeat=1)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000, 1_000_000], metavar="PUZZLES")
    parser.add_argument("--workers", type=int, default=2, help="of one thread each")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=args.scratch) as folder:
        puzzles = Path(folder) / "puzzles.epd"
        for size in args.sizes:
            cluster.write_puzzles(puzzles, size)
            undisturbed(args, puzzles, size)
            killed(args, puzzles, size)


if __name__ == "__main__":
    main()
