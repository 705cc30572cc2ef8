#!/usr/bin/env python3
"""Load a coordinator with fake workers. Build them first: cargo build --release -p plymill --bins --examples"""

import argparse
import json
from pathlib import Path

import cluster
import timing

Report = dict[str, float]

# Enough that no paced worker ever waits for a lease.
SPARE_PUZZLES_PER_WORKER = 40


def load(coordinator: cluster.Coordinator, puzzles: int, *flags: str) -> Report:
    """Afterwards the coordinator is killed, and must still have everything that it acknowledged."""
    file = coordinator.folder / "puzzles.epd"
    cluster.write_puzzles(file, puzzles)
    job = timing.run(coordinator.command("solve", file, "--detach")).output.strip()
    workers = Path(coordinator.plymill).parent / "examples/fake_workers"
    report: Report = json.loads(timing.run([str(workers), "--server", coordinator.url, "--job", job, *flags]).output)
    report["megabytes"] = coordinator.peak_megabytes()
    coordinator.kill()
    coordinator.start()
    if report["bad_results"] or coordinator.done() != report["settled"]:
        raise SystemExit(f"the store has {coordinator.done()} rows, but the workers report {report}")
    return report


def units(args: argparse.Namespace) -> None:
    with cluster.coordinator(args) as coordinator:
        report = load(coordinator, args.units, "--workers", str(args.workers))
        rows = coordinator.folder / "rows.jsonl"
        timing.run(coordinator.command("job", "results", "last", "--no-wait", "--output", rows))
        cluster.check_rows(rows, args.units)
    print(
        f"{report['units'] / report['seconds']:,.0f} durable units a second: {report['units']:,} in "
        f"{report['seconds']:.2f} s, {report['units'] / report['completions']:.0f} to a call, {args.workers} workers"
    )


def workers(args: argparse.Namespace) -> None:
    with cluster.coordinator(args) as coordinator:
        puzzles = args.workers * (args.seconds // args.pace + SPARE_PUZZLES_PER_WORKER)
        flags = ["--workers", str(args.workers), "--seconds", str(args.seconds), "--pace", str(args.pace)]
        report = load(coordinator, puzzles, *flags)
    print(
        f"{args.workers:,} workers: {report['units']:,} units in {report['seconds']:.1f} s; "
        f"coordinator's peak memory {report['megabytes']:.0f} MB\n"
        f"  {report['leases_lost']} leases lost, {report['revoked']} revoked, {report['workers_lost']} workers lost\n"
        f"  {report['prompt_calls'] / report['calls']:.2%} of {report['calls']:,} calls within 100 ms; "
        f"median {report['median'] * 1e3:.1f} ms, 99th percentile {report['p99'] * 1e3:.1f} ms, "
        f"slowest {report['slowest'] * 1e3:.1f} ms"
    )


def main() -> None:
    parser = cluster.parser(__doc__)
    parser.set_defaults(repeat=1)
    loads = parser.add_subparsers(required=True)
    fast = loads.add_parser("units", help="a few workers that answer at full speed")
    fast.add_argument("--units", type=int, default=200_000)
    fast.add_argument("--workers", type=int, default=8)
    fast.set_defaults(run=units)
    many = loads.add_parser("workers", help="many workers that each answer at a steady pace")
    many.add_argument("--workers", type=int, default=1000)
    many.add_argument("--seconds", type=int, default=60)
    many.add_argument("--pace", type=int, default=1, help="seconds for each unit")
    many.set_defaults(run=workers)
    args = parser.parse_args()
    for _ in range(args.repeat):
        args.run(args)


if __name__ == "__main__":
    main()
