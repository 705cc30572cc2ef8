#!/usr/bin/env python3
"""Train with `plymill train`, watch its memory and disk, and play the network against Stockfish or its own start."""

import csv
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import cluster
import timing

MIB = 1 << 20


def disk_mib(folder: Path) -> float:
    sizes = subprocess.run(["du", "-sk", str(folder)], capture_output=True, text=True, check=False)
    return int(sizes.stdout.split()[0]) / 1024


def train(command: list[str], folder: Path) -> None:
    process = subprocess.Popen(command)
    disk: list[float] = []
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        disk.append(disk_mib(folder))
        time.sleep(2)
    if ended[1]:
        raise SystemExit(f"{' '.join(command)} failed")
    with (folder / "run/generations.csv").open() as table:
        *_, last = csv.DictReader(table)
    games, seconds = int(last["games"]), float(last["seconds"])
    print(f"{games:,} games in {seconds:.0f} s: {games / seconds:,.0f} a second")
    print(f"the command's peak memory: {ended[2].ru_maxrss * 1024 / MIB:.0f} MiB")
    fifths = (max(disk[len(disk) * fifth // 5 : len(disk) * (fifth + 1) // 5 + 1]) for fifth in range(5))
    print("peak disk in each fifth of the run:", ", ".join(f"{peak:.0f}" for peak in fifths), "MiB")


def main() -> None:
    parser = cluster.parser(__doc__)
    parser.add_argument("--stockfish", metavar="PATH", help="without it, the opponent is the run's first network")
    parser.add_argument("--workers", type=int, default=0, help="play the games on so many one-thread processes")
    parser.add_argument("--keep", metavar="DIR", type=Path, help="move the run's folder here at the end")
    parser.add_argument("flags", nargs="*", help="for train, after --")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory(dir=args.scratch) as scratch:
        folder = Path(scratch)
        run = folder / "run"
        command = [args.plymill, "train", "--out", str(run), *args.flags]
        if args.workers:
            coordinator = cluster.Coordinator(args.plymill, folder)
            worker = [args.plymill, "worker", "--server", coordinator.url, "--threads", "1"]
            processes = [coordinator.process] + [subprocess.Popen(worker) for _ in range(args.workers)]
            try:
                train([*command, "--server", coordinator.url], folder)
            finally:
                for process in processes:
                    process.kill()
        else:
            train(command, folder)
        if args.stockfish:
            opponent = ["engine:sf", "--engine", f"sf={args.stockfish}", "--time-a", "10ms", "--nodes-b", "10000"]
        else:
            opponent = [str(run / "generation-0.safetensors"), "--simulations", "32"]
        match = [args.plymill, "match", str(run / "latest.safetensors"), *opponent, "--games", "200", "--json"]
        score = json.loads(timing.run(match).output)
        print(f"against {score['b']['name']}: {timing.describe_score(score)}")
        if args.keep:
            run.rename(args.keep)


if __name__ == "__main__":
    main()
