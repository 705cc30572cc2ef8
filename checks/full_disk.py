#!/usr/bin/env python3
"""Fill a real disk under a coordinator, a backup, a restore, outputs and an embedded cluster: nothing may be lost."""

import argparse
import errno
import random
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from processes import Arguments, Plymill, require, wait_until
from soak_network import enter_namespace
from workload import Workload

GAMES = 300
PAGE = 4096
# A start fills up the last segment of the log before it writes anything else.
SEGMENT_PAGES = 128
FULL = r"(/[^:]+): the disk is full; (nothing [a-z ]+; )?free some space and start again"
# How the system, Rust and the libraries put it.
FOREIGN = re.compile("os error|no space left|no storage space|StorageFull|at path|ZipWriter|panicked", re.IGNORECASE)


class Disk:
    """A small tmpfs, and a file that takes up its free space."""

    def __init__(self, path: Path, cleanup: ExitStack) -> None:
        self.path, self.ballast = path, path / "ballast"
        path.mkdir()
        subprocess.check_call(["mount", "-t", "tmpfs", "-o", "size=64m", "small", path])
        cleanup.callback(subprocess.check_call, ["umount", "--lazy", path])

    def fill(self, pages_left: int = 0) -> None:
        with self.ballast.open("ab", buffering=0) as file:
            try:
                while True:
                    file.write(bytes(1 << 20))
            except OSError as error:
                require(error.errno == errno.ENOSPC, str(error))
            file.truncate(file.tell() - pages_left * PAGE)

    def free(self) -> None:
        self.ballast.unlink()


def says_full(said: str, path: Path) -> None:
    """The last line names `path` or something in it, and all the words are Plymill's own."""
    message = re.fullmatch(f"error: cannot [a-z ]+ {FULL}", said.rstrip().rpartition("\n")[2])
    is_named = message and Path(message[1]).is_relative_to(path)
    require(is_named and not FOREIGN.search(said), f"a full disk at {path} was met with:\n{said}")


def under_a_coordinator(plymill: Plymill, work: Workload, disk: Disk, rng: random.Random) -> str:
    """The same clients and workers ride out every outage."""
    store, out = disk.path / "store", plymill.folder / "served"
    coordinator, port = plymill.coordinator(store)
    server = ["--server", f"127.0.0.1:{port}"]
    workers = [plymill.worker(server[1]) for _ in range(2)]
    clients = [plymill.start(*command, *server) for command in (work.solve(out), work.selfplay(out))]

    def done() -> list[int]:
        return [job["done"] for job in plymill.ask("job", "list", *server)]

    wait_until("both jobs to begin", lambda: [count > 0 for count in done()] == [True, True])
    outages = 0
    while sum(acknowledged := done()) < work.rows + work.games:
        disk.fill(rng.randrange(60))
        wait_until("the end of the disk or of the work", lambda: ended(coordinator) or all(map(ended, clients)))  # noqa: B023
        if not ended(coordinator):
            disk.free()
            break
        says_full(coordinator.ends(3), store)
        disk.free()
        coordinator, _ = plymill.coordinator(store, port)
        require(all(now >= then for now, then in zip(done(), acknowledged, strict=True)), "results were lost")
        outages += 1
    require(outages > 0, "the disk never filled")
    for client in clients:
        client.ends()
    require(not any(map(ended, workers)), "a worker gave up")
    work.compare(out, *server)
    for process in [*workers, coordinator]:
        process.destroy()
    work.check(store, 1)
    return f"{outages} outages"


def ended(process: subprocess.Popen[bytes]) -> bool:
    return process.poll() is not None


def at_start_up(plymill: Plymill, work: Workload, disk: Disk, _: random.Random) -> str:
    """A new store and a used one get their space page by page, so that a start fails at every stage."""
    new, used = disk.path / "new", disk.path / "store"
    # This leaves the next start something to recover, and so a snapshot to write.
    plymill.run("solve", "--fen", "k7/8/1K6/8/8/8/8/7R w - -", "--data", used)
    plymill.run("job", "delete", "last", "--data", used)
    refusals = cut_snapshots = 0
    for store in new, used:
        tries = 0
        while not starts(plymill, store, disk, pages=-(-tries // SEGMENT_PAGES)):
            tries += 1
            cut_snapshots += any(store.glob("snap.*.generating"))
            require(tries < 20 * SEGMENT_PAGES, "it never started")
        refusals += tries
    require(cut_snapshots > 0, "no start failed while it wrote its snapshot")
    work.check(new, 0)
    work.check(used, 1)
    return f"{refusals} refusals"


def starts(plymill: Plymill, store: Path, disk: Disk, pages: int) -> bool:
    disk.fill(pages)
    coordinator = plymill.start("coordinator", "--data", store, "--listen", "127.0.0.1:0")
    wait_until("a start", lambda: ended(coordinator) or "listening on" in coordinator.said())
    coordinator.destroy()
    disk.free()
    if "listening on" in coordinator.said():
        return True
    says_full(coordinator.ends(3), store)
    return False


def in_backup_and_restore(plymill: Plymill, work: Workload, disk: Disk, _: random.Random) -> str:
    store, backup, restored = plymill.folder / "elsewhere", plymill.folder / "backup", disk.path / "restored"
    shutil.copytree(disk.path / "store", store)
    plymill.run("store", "backup", "--data", store, "--output", backup)
    refused = disk.path / "backup"
    for pages in 0, 1, 20:
        disk.fill(pages)
        before = sorted(disk.path.iterdir())
        says_full(plymill.run("store", "backup", "--data", store, "--output", refused, status=3), refused)
        says_full(plymill.run("store", "restore", backup, "--data", restored, status=3), restored)
        require(sorted(disk.path.iterdir()) == before, "a failed backup or restore left something behind")
        disk.free()
    # A volume is a mount point, which no rename can replace.
    volume = Disk(plymill.folder / "volume", plymill.cleanup).path
    plymill.run("store", "restore", backup, "--data", volume)
    work.check(volume, 1)
    return "nothing left behind"


def in_outputs(plymill: Plymill, _work: Workload, disk: Disk, _: random.Random) -> str:
    """It reads the store that the case before has copied."""
    coordinator, port = plymill.coordinator(plymill.folder / "elsewhere")
    server = ["--server", f"127.0.0.1:{port}"]
    rows, games = (
        job["id"] for job in sorted(plymill.ask("job", "list", *server), key=lambda job: job["kind"] != "solve")
    )
    writes: dict[str, Arguments] = {
        **{f"rows.{end}": ["job", "results", rows, *server, "--output"] for end in ("csv", "jsonl", "pgn", "html")},
        **{f"games.{end}": ["export", games, *server, "--output"] for end in ("pgn", "jsonl", "gif", "npz")},
        "backup": ["store", "backup", *server, "--output"],
        "net.safetensors": ["net", "new", "--output"],
        "trees": ["job", "results", rows, *server, "--output", "/dev/null", "--trees"],
        "run": ["selfplay", "--net", "none", "--games", 1, *server, "--out"],
    }
    disk.fill()
    for name, command in writes.items():
        path = disk.path / name
        says_full(plymill.run(*command, path, status=3), path)
        require(not path.is_file() and not any(disk.path.rglob(".plymill-*")), f"{name} left something behind")
    disk.free()
    coordinator.destroy()
    return f"{len(writes)} outputs named"


def in_an_embedded_cluster(plymill: Plymill, work: Workload, disk: Disk, _: random.Random) -> str:
    out, found = plymill.folder / "embedded", 0
    resume = ["job", "resume", "last", "--trees", out / "trees", "--output", out / "rows.jsonl"]
    for first, again in (work.solve(out), resume), (work.selfplay(out), work.selfplay(out)):
        store = disk.path / str(first[0])
        disk.fill(60)
        says_full(plymill.run(*first, "--data", store, status=3), store)
        disk.free()
        plymill.run(*again, "--data", store)
        found += plymill.check(store)["results"]
    require(found == work.rows + work.games, f"the stores hold {found} results")
    work.compare(out)
    return "both jobs resumed"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plymill", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    enter_namespace("mount")
    cases: list[Callable[[Plymill, Workload, Disk, random.Random], str]]
    cases = [under_a_coordinator, at_start_up, in_backup_and_restore, in_outputs, in_an_embedded_cluster]
    with tempfile.TemporaryDirectory(prefix="plymill-full-") as folder, ExitStack() as cleanup:
        plymill, rng = Plymill(arguments.plymill, Path(folder), cleanup), random.Random(arguments.seed)
        disk, work = Disk(Path(folder) / "disk", cleanup), Workload(plymill, GAMES, arguments.seed)
        for case in cases:
            print(f"ok: a full disk {case.__name__.replace('_', ' ')}: {case(plymill, work, disk, rng)}", flush=True)


if __name__ == "__main__":
    main()
