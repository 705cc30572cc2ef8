#!/usr/bin/env python3
"""Solve puzzles and play games on a real cluster through many faults, and hold every result to an undisturbed run."""

import argparse
import random
import shutil
import signal
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from processes import Plymill, Process, require, wait_until
from soak_network import Host, enter_namespace, make_hub
from workload import Workload

WORKERS = 3
GAMES = 1000
# In seconds. A lease lasts one, so some outages cost the lease and some do not.
OUTAGES = [0.1, 0.3, 0.6, 1.5, 2.0]
KINDS = ["solve", "selfplay"]


class Soak:
    def __init__(self, plymill: Plymill, seed: int, partitions: bool) -> None:
        self.plymill, self.random = plymill, random.Random(seed)
        self.workload = Workload(plymill, GAMES, seed)
        self.store = plymill.folder / "store"
        self.coordinator, self.port = plymill.coordinator(self.store)
        self.server = ["--server", f"127.0.0.1:{self.port}"]
        self.desk, *self.hosts = [Host(at, self.port, partitions, plymill.cleanup) for at in range(1 + WORKERS)]
        self.workers = [plymill.worker(host.server, host.prefix) for host in self.hosts]
        self.clients: list[Process] = []
        self.rounds = 0
        # Each takes the number of a worker that holds a lease.
        self.faults: dict[str, Callable[[int], None]] = {
            "kill worker": self.kill_worker,
            "kill coordinator": self.kill_coordinator,
            "stop worker": lambda busy: self.freeze(self.workers[busy]),
            "stop coordinator": lambda _: self.freeze(self.coordinator),
            "cut connections": self.cut,
        } | ({"partition": self.partition} if partitions else {})
        self.counts: Counter[tuple[str, str]] = Counter()

    def kill_worker(self, busy: int) -> None:
        self.workers[busy].destroy()
        self.workers[busy] = self.plymill.worker(self.hosts[busy].server, self.hosts[busy].prefix)

    def kill_coordinator(self, _: int) -> None:
        self.coordinator.destroy()
        time.sleep(self.random.uniform(0, 0.3))
        self.coordinator, _ = self.plymill.coordinator(self.store, self.port)

    def freeze(self, process: Process) -> None:
        process.send_signal(signal.SIGSTOP)
        time.sleep(self.random.choice(OUTAGES))
        process.send_signal(signal.SIGCONT)

    def cut(self, busy: int) -> None:
        wait_until("a connection to cut", self.hosts[busy].cut)
        self.desk.cut()

    def partition(self, busy: int) -> None:
        others = [host for host in [self.desk, *self.hosts] if self.random.random() < 0.3]
        for host in [self.hosts[busy], *others]:
            host.partition()
        time.sleep(self.random.choice(OUTAGES))
        for host in [self.hosts[busy], *others]:
            host.heal()

    def plan(self, count: int) -> list[str]:
        """Every kind equally often, in a random order."""
        return [name for _ in range(count) for name in self.random.sample(list(self.faults), len(self.faults))][:count]

    def round(self, plan: list[str]) -> None:
        """Runs the workload once, and takes faults from the plan for as long as it lasts."""
        out, via = self.plymill.folder / "round", ["--server", self.desk.server]
        split = ["--split", "always" if self.rounds % 2 else "auto"]
        commands = [[*self.workload.solve(out), *split], self.workload.selfplay(out)]
        self.clients = [self.plymill.start(*command, *via, prefix=self.desk.prefix) for command in commands]
        # A client gives up on a coordinator that has never answered it.
        wait_until("both jobs to begin", lambda: [job["done"] > 0 for job in self.jobs()] == [True, True])
        while plan and (moment := self.next_moment()):
            (busy, kinds), name = moment, plan.pop()
            self.faults[name](busy)
            self.counts.update((name, kind) for kind in ["all", *kinds])
        for client in self.clients:
            client.ends()
        self.workload.compare(out, *self.server)
        shutil.rmtree(out)
        self.rounds += 1

    def next_moment(self) -> tuple[int, list[str]] | None:
        """A worker with a lease and the kinds of job that are running, or None once both jobs have ended.

        It waits for new results, so that faults are not so dense that a unit is blamed for them.
        """
        done = sum(job["done"] for job in self.jobs())
        busy: list[int] = []
        kinds: list[str] = []

        def has_come() -> bool:
            jobs = self.jobs()
            kinds[:] = [job["kind"] for job in jobs if job["state"] == "running"]
            if kinds and sum(job["done"] for job in jobs) > done:
                workers = self.plymill.ask("status", *self.server)["workers"]
                pids = {worker["name"].rpartition("/")[2] for worker in workers if worker["leases"]}
                busy[:] = [at for at, worker in enumerate(self.workers) if str(worker.pid) in pids]
            return bool(busy) or not kinds

        wait_until("more results", has_come)
        return (self.random.choice(busy), kinds) if busy else None

    def jobs(self) -> list[Any]:
        """This round's jobs. It also makes sure that no process has died of itself."""
        for process in [self.coordinator, *self.workers]:
            require(process.poll() is None, f"{process.args!r} died:\n{process.said()[-2000:]}")
        for client in self.clients:
            if client.poll() is not None:
                client.ends()
        return list(self.plymill.ask("job", "list", *self.server)[2 * self.rounds :])

    def finish(self) -> None:
        self.coordinator.terminate()
        self.coordinator.ends()
        self.workload.check(self.store, self.rounds)
        for log in self.plymill.folder.glob("*.log"):
            require("panicked" not in log.read_text(), f"{log} tells of a panic")

    def report(self) -> None:
        print(f"{'fault':18}{'count':>6}" + "".join(f"{'during ' + kind:>17}" for kind in KINDS))
        for name in self.faults:
            print(f"{name:18}{self.counts[name, 'all']:6}" + "".join(f"{self.counts[name, kind]:17}" for kind in KINDS))
        work = self.workload
        print(f"{self.rounds} rounds of {work.rows} puzzles, {work.trees} trees and {work.games} games")
        print("Every result is that of the undisturbed run, and the store passes its check.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plymill", type=Path)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1, help="decides the games and the faults, but not their timing")
    parser.add_argument("--no-partitions", action="store_true", help="stay on loopback, and make no namespace")
    arguments = parser.parse_args()
    require(arguments.faults > 0, "--faults must be at least 1")
    if arguments.no_partitions:
        print("NOT RUN: partitions, because of --no-partitions.")
    else:
        enter_namespace("net", "; --no-partitions does without")
        make_hub()

    folder, start = Path(tempfile.mkdtemp(prefix="plymill-soak-")), time.monotonic()
    print(f"Seed {arguments.seed}. If the run fails, its logs and store stay in {folder}.", flush=True)
    with ExitStack() as cleanup:
        soak = Soak(Plymill(arguments.plymill, folder, cleanup), arguments.seed, not arguments.no_partitions)
        plan = soak.plan(arguments.faults)
        while plan:
            soak.round(plan)
            print(
                f"round {soak.rounds}: {arguments.faults - len(plan)} faults, {time.monotonic() - start:.0f} s",
                flush=True,
            )
        soak.finish()
    soak.report()
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
