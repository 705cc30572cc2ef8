#!/usr/bin/env python3
"""Time whole `plymill selfplay` commands, and with --memory measure the memory and the store of long runs."""

import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

import timing

MIB = 1 << 20


def new_network(plymill: str, path: Path, *shape: str) -> str:
    timing.run([plymill, "net", "new", *shape, "--output", str(path)])
    return str(path)


def simulations_a_second(plymill: str, network: str, games: int, threads: int, one_core: bool = False) -> float:
    with tempfile.TemporaryDirectory() as run:
        flags = ["--games", str(games), "--net", network, "--threads", str(threads), "--out", run]
        played = timing.run([plymill, "selfplay", *flags], one_core=one_core)
        job = json.loads(timing.run([plymill, "job", "show", "1", "--data", f"{run}/store", "--json"]).output)
    return int(job["summary"]["simulations"]) / played.seconds


def evaluations_a_second(plymill: str, network: str) -> float:
    bench = timing.run([plymill, "net", "bench", network, "--json"], one_core=True)
    return float(json.loads(bench.output)["evaluations_per_second"])


def peak_mib(command: list[str]) -> float:
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed")
    return usage.ru_maxrss * 1024 / MIB


def export_peaks(plymill: str, run: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        pgn = peak_mib([plymill, "export", run, "--format", "pgn", "--output", os.devnull])
        npz = peak_mib([plymill, "export", run, "--format", "npz", "--output", f"{folder}/shards"])
    opened = peak_mib([plymill, "job", "list", "--data", f"{run}/store"])
    return f"PGN export {pgn:.0f} MiB, npz export {npz:.0f} MiB, opening the store alone {opened:.0f} MiB"


def report_memory(plymill: str, network: str, games: int, simulations: int) -> None:
    with tempfile.TemporaryDirectory() as run:
        flags = ["--games", str(games), "--net", network, "--simulations", str(simulations), "--out", run]
        job = peak_mib([plymill, "selfplay", *flags])
        stored = sum(path.stat().st_blocks * 512 for path in Path(run, "store").rglob("*"))
        exports = export_peaks(plymill, run)
    print(f"{games:9,} games: job {job:.0f} MiB, {exports}; {stored / games:,.0f} bytes a game on disk")


def report_speed(plymill: str, flat: str, residual: str, games: int, residual_games: int, repeat: int) -> None:
    rounds = [
        (
            simulations_a_second(plymill, flat, games, threads=1),
            simulations_a_second(plymill, flat, games, threads=1, one_core=True),
            simulations_a_second(plymill, flat, games, threads=2),
            evaluations_a_second(plymill, residual),
            simulations_a_second(plymill, residual, residual_games, threads=1, one_core=True),
        )
        for _ in range(repeat)
    ]
    one, pinned, two, bare, whole = map(statistics.median, zip(*rounds, strict=True))
    print(f"flat, one thread      {one:11,.0f} simulations/s")
    print(f"flat, held to a core  {pinned:11,.0f} simulations/s")
    print(f"flat, two threads     {two:11,.0f} simulations/s  {two / one:.2f} times one thread")
    print(f"4x32, bare network    {bare:11,.0f} evaluations/s")
    print(f"4x32, held to a core  {whole:11,.0f} simulations/s  {whole / bare:.0%} of the bare network")


def report_gain(plymill: str, earlier: str, flat: str, games: int, repeat: int) -> None:
    """Each round gives its own ratios, since a shared machine's speed drifts."""
    runs = [(earlier, 1), (plymill, 1), (plymill, 2)]
    rounds = [[simulations_a_second(program, flat, games, threads) for program, threads in runs] for _ in range(repeat)]
    before, one, two = map(statistics.median, zip(*rounds, strict=True))
    gain, scaling = (statistics.median(each[at + 1] / each[at] for each in rounds) for at in (0, 1))
    print(f"flat, earlier release {before:11,.0f} simulations/s")
    print(f"flat, one thread      {one:11,.0f} simulations/s  {gain:.2f} times that")
    print(f"flat, two threads     {two:11,.0f} simulations/s  {scaling:.2f} times one thread")


def main() -> None:
    parser = timing.parser(__doc__)
    parser.add_argument("--games", type=int, default=5000, help="games to time with the flat network")
    parser.add_argument("--residual-games", type=int, default=256, help="games to time with the residual one")
    parser.add_argument(
        "--memory", type=int, nargs="*", metavar="GAMES", help="measure memory instead (default: 100000 1000000)"
    )
    parser.add_argument("--simulations", type=int, default=32, help="simulations a move, with --memory")
    parser.add_argument("--exports", nargs="+", metavar="RUN", help="only measure the memory of exporting these runs")
    parser.add_argument("--earlier", metavar="PATH", help="only time the flat network, beside this earlier release")
    args = parser.parse_args()

    if args.exports:
        for run in args.exports:
            print(f"{run}: {export_peaks(args.plymill, run)}")
        return
    with tempfile.TemporaryDirectory() as folder:
        flat = new_network(args.plymill, Path(folder, "flat.safetensors"), "--arch", "flat")
        if args.earlier:
            report_gain(args.plymill, args.earlier, flat, args.games, args.repeat)
        elif args.memory is None:
            shape = ["--arch", "residual", "--blocks", "4", "--channels", "32"]
            residual = new_network(args.plymill, Path(folder, "residual.safetensors"), *shape)
            report_speed(args.plymill, flat, residual, args.games, args.residual_games, args.repeat)
        else:
            for games in args.memory or (100_000, 1_000_000):
                report_memory(args.plymill, flat, games, args.simulations)


if __name__ == "__main__":
    main()
