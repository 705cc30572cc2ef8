#!/usr/bin/env python3
"""Time the restart of a coordinator that is killed after writing a large store in one sitting."""

import os
import subprocess
import time
from pathlib import Path

import cluster
import timing

PUZZLES_PER_JOB = 50_000


def files(coordinator: cluster.Coordinator) -> list[Path]:
    return [path for path in (coordinator.folder / "store").rglob("*") if path.is_file()]


def gigabytes(coordinator: cluster.Coordinator) -> float:
    return sum(path.stat().st_size for path in files(coordinator)) / 1e9


def fill(coordinator: cluster.Coordinator, size: float, comment_bytes: int) -> int:
    """Has puzzles solved until the store has this many gigabytes. Returns their number."""
    puzzles = coordinator.folder / "puzzles.epd"
    comment = f' c0 "{"x" * comment_bytes}";' if comment_bytes else ""
    puzzles.write_text("".join(f"{cluster.fen(number)} dm 1;{comment}\n" for number in range(PUZZLES_PER_JOB)))
    with subprocess.Popen(coordinator.command("worker", "--threads", "1"), stderr=subprocess.DEVNULL) as worker:
        try:
            while gigabytes(coordinator) < size:
                timing.run(coordinator.command("solve", puzzles, "--detach"))
                timing.run(coordinator.command("job", "watch", "last"))
        finally:
            worker.kill()
    return coordinator.done()


def restart(coordinator: cluster.Coordinator) -> float:
    """The files are read from the disk, as they would be on another machine."""
    coordinator.kill()
    for path in files(coordinator):
        with path.open("rb") as file:
            os.fsync(file)
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    start = time.perf_counter()
    coordinator.start()
    return time.perf_counter() - start


def main() -> None:
    parser = cluster.parser(__doc__)
    parser.set_defaults(repeat=1)
    parser.add_argument("--gigabytes", type=float, default=4, help="the size of the store's files")
    parser.add_argument("--comment-bytes", type=int, default=0, help="makes each puzzle larger, and so fewer")
    args = parser.parse_args()
    for _ in range(args.repeat):
        with cluster.coordinator(args) as coordinator:
            start = time.perf_counter()
            puzzles = fill(coordinator, args.gigabytes, args.comment_bytes)
            print(
                f"{gigabytes(coordinator):.1f} GB, {puzzles:,} puzzles, written in {time.perf_counter() - start:.0f} s"
            )
            for which in "first", "second":
                seconds = restart(coordinator)
                print(
                    f"  {which} restart {seconds:.1f} s, peak memory {coordinator.peak_megabytes():.0f} MB", flush=True
                )
                if coordinator.done() != puzzles:
                    raise SystemExit(f"the store has {coordinator.done()} rows, not {puzzles}")


if __name__ == "__main__":
    main()
