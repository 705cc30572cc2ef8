#!/usr/bin/env python3
"""Mine a PGN file, repeated, on a cluster whose processes are each killed once. Shows memory and disk, and checks every row."""

import json
import subprocess
import time
from pathlib import Path

import cluster
import timing

FLAGS = ["--mate", "2", "--hunt", "0", "--format", "jsonl"]
KILLS = {3: "worker", 5: "coordinator", 7: "client"}
POLL_SECONDS = 0.5


def megabytes_in(folder: Path) -> float:
    return sum(file.stat().st_blocks * 512 for file in folder.rglob("*") if file.is_file()) / 1e6


def check_rows(path: Path, once: list[str], games: int, copies: int) -> None:
    """Each copy must have the rows of the file alone."""
    expected = [json.loads(line) for line in once]
    count = 0
    with path.open() as file:
        for count, row in enumerate(map(json.loads, file), start=1):
            copy, place = divmod(count - 1, len(expected))
            game = expected[place]["game"] + copy * games
            moved = {"index": count, "game": game, "id": f"{game}-{row['ply']}", "source": row["source"]}
            if row != expected[place] | moved:
                raise SystemExit(f"row {count} is wrong: {row}")
    if count != copies * len(expected):
        raise SystemExit(f"{count} rows in place of {copies * len(expected)}")
    print(f"All {count:,} rows are right.")


def main() -> None:
    parser = cluster.parser(__doc__)
    parser.add_argument("file", help="compressed with zstd or gzip, whose copies can be joined")
    parser.add_argument("--games", type=int, default=1_000_000)
    args = parser.parse_args()
    with cluster.coordinator(args) as coordinator:
        worker = coordinator.command("worker", "--threads", "1")
        with cluster.background([worker] * 2) as processes:
            once = timing.run(coordinator.command("mine", args.file, *FLAGS)).output.splitlines()
            games = coordinator.done()
            copies = -(-args.games // games)
            dump, rows = coordinator.folder / "dump", coordinator.folder / "rows.jsonl"
            with dump.open("wb") as file:
                file.writelines([Path(args.file).read_bytes()] * copies)
            print(f"{copies * games:,} games in {dump.stat().st_size / 1e6:.0f} MB")

            start = time.perf_counter()
            processes.append(subprocess.Popen(coordinator.command("mine", dump, *FLAGS, "--output", rows)))
            for tenth in range(1, 10):
                while coordinator.done() - games < copies * games * tenth / 10:
                    time.sleep(POLL_SECONDS)
                peaks = [coordinator.peak_megabytes(), *map(cluster.peak_megabytes, processes[1:])]
                print(
                    f"{tenth}0% after {time.perf_counter() - start:.0f} s: store {megabytes_in(coordinator.folder / 'store'):.0f} MB; "
                    "peak memory of the coordinator {:.0f}, a worker {:.0f}, the client {:.0f} MB".format(*peaks),
                    flush=True,
                )
                if KILLS.get(tenth) == "coordinator":
                    coordinator.kill()
                    coordinator.start()
                elif tenth in KILLS:
                    resume = coordinator.command("job", "resume", "last", "--output", rows)
                    at, command = (0, worker) if KILLS[tenth] == "worker" else (2, resume)
                    processes[at].kill()
                    processes[at].wait()
                    processes[at] = subprocess.Popen(command)
            if processes[2].wait():
                raise SystemExit("the client failed")
            check_rows(rows, once, games, copies)


if __name__ == "__main__":
    main()
