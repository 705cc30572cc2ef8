"""Real Plymill processes, and a workload of both kinds of job whose results can be compared."""

import hashlib
import json
import os
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

# Only a hung run waits this long.
PATIENCE = 300
POSITIONS = Path(__file__).resolve().parent.parent / "cli/src/commands/bench.epd"

Arguments = Sequence[object]


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise SystemExit(f"FAILED: {complaint}")


def wait_until(what: str, holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not holds():
        require(time.monotonic() < deadline, f"gave up waiting for {what}")
        time.sleep(0.03)


class Process(subprocess.Popen[bytes]):
    def __init__(self, command: Arguments, log: Path) -> None:
        self.log = log
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PLYMILL_")}
        with log.open("wb") as file:
            super().__init__(
                list(map(str, command)), stdin=subprocess.DEVNULL, stdout=file, stderr=file, env=environment
            )

    def said(self) -> str:
        return self.log.read_text()

    def ends(self, status: int = 0) -> str:
        require(self.wait(PATIENCE) == status, f"{self.args!r} ended with {self.returncode}:\n{self.said()[-2000:]}")
        return self.said()

    def destroy(self) -> None:
        self.kill()
        self.wait()


class Plymill:
    """Starts processes, keeps their logs in `folder`, and kills them when `cleanup` closes."""

    def __init__(self, program: Path, folder: Path, cleanup: ExitStack) -> None:
        self.program, self.folder, self.cleanup = program.resolve(), folder, cleanup
        self.started = 0

    def start(self, *arguments: object, prefix: Arguments = ()) -> Process:
        self.started += 1
        process = Process([*prefix, self.program, *arguments], self.folder / f"{self.started}-{arguments[0]}.log")
        self.cleanup.callback(process.destroy)
        return process

    def run(self, *arguments: object, status: int = 0) -> str:
        process = self.start(*arguments)
        said = process.ends(status)
        process.log.unlink()
        return said

    def ask(self, *arguments: object) -> Any:  # noqa: ANN401
        return json.loads(self.run(*arguments, "--json"))

    def coordinator(self, store: Path, port: int = 0) -> tuple[Process, int]:
        process = self.start("coordinator", "--data", store, "--listen", f"127.0.0.1:{port}", "--lease", "1s")

        def line() -> str:
            require(process.poll() is None, f"the coordinator did not start:\n{process.said()}")
            rest, ended, _ = process.said().partition("listening on ")[2].partition("\n")
            return rest if ended else ""

        wait_until("the coordinator to listen", line)
        return process, int(line().rpartition(":")[2])

    def worker(self, server: str, prefix: Arguments = ()) -> Process:
        return self.start("worker", "--server", server, "--threads", 1, "--memory", "16MB", prefix=prefix)

    def check(self, store: Path) -> dict[str, Any]:
        findings: dict[str, Any] = self.ask("store", "check", "--data", store)
        return findings


def puzzles() -> str:
    """The bench's mates in their four symmetries, each with a claim that is too short, right and too long."""
    lines = []
    for record in POSITIONS.read_text().splitlines():
        if record.startswith("#"):
            continue
        board, turn, _, _, _, claim = record.rstrip(";").split()
        ranks = board.split("/")
        for rows in ranks, [rank[::-1] for rank in ranks]:
            swapped = "/".join(reversed(rows)).swapcase()
            for position in f"{'/'.join(rows)} {turn}", f"{swapped} {'b' if turn == 'w' else 'w'}":
                lines += [f"{position} - - dm {min(int(claim) + more, 5)};\n" for more in (-1, 0, 1)]
    return "".join(lines)


class Workload:
    """Puzzles with their trees, and games by a flat network. Making it runs it once, undisturbed."""

    def __init__(self, plymill: Plymill, games: int, seed: int) -> None:
        self.plymill, self.games, self.seed = plymill, games, seed
        self.puzzles, self.network = plymill.folder / "puzzles.epd", plymill.folder / "flat.safetensors"
        self.puzzles.write_text(puzzles())
        plymill.run("net", "new", "--arch", "flat", "--hidden", 64, "--seed", seed, "--output", self.network)
        undisturbed = plymill.folder / "undisturbed"
        plymill.run(*self.solve(undisturbed), "--threads", 1)
        plymill.run(*self.selfplay(undisturbed), "--threads", 1)
        self.expected = self.results(undisturbed)
        self.rows = len(self.puzzles.read_text().splitlines())
        self.trees = len(self.expected) - self.rows - games
        require(self.trees > 0, "the undisturbed run lacks rows, games or trees")

    def solve(self, out: Path) -> Arguments:
        out.mkdir(exist_ok=True)
        return ["solve", self.puzzles, "--time", 0, "--trees", out / "trees", "--output", out / "rows.jsonl"]

    def selfplay(self, out: Path) -> Arguments:
        settings = ["--net", self.network, "--seed", self.seed, "--random-plies", "2-8", "--simulations", 128]
        return ["selfplay", "--games", self.games, "--out", out / "run", *settings]

    def results(self, out: Path, *where: object) -> list[tuple[str, object]]:
        """Each row, tree and game in order, without the fields that may differ from run to run."""
        self.plymill.run("export", out / "run", "--output", out / "games.jsonl", *where)
        rows = [json.loads(line) for line in (out / "rows.jsonl").read_text().splitlines()]
        found: list[tuple[str, object]] = [(f"row {row['index']}", row | {"nodes": 0, "seconds": 0}) for row in rows]
        found += [(f"tree {path.name}", digest(path.read_bytes())) for path in sorted((out / "trees").iterdir())]
        games = (out / "games.jsonl").read_bytes().splitlines()
        return found + [(f"game {number}", digest(game)) for number, game in enumerate(games, 1)]

    def compare(self, out: Path, *where: object) -> None:
        found = self.results(out, *where)
        for got, expected in zip(found, self.expected, strict=False):
            require(got == expected, f"in {out}, {got}\ndiffers from the undisturbed {expected}")
        require(len(found) == len(self.expected), f"{out} has {len(found)} results, not {len(self.expected)}")

    def check(self, store: Path, rounds: int) -> None:
        """The store is sound, and holds each result once."""
        findings = self.plymill.check(store)
        counts = [findings[name] for name in ("jobs", "results", "trees", "networks")]
        expected = [rounds * count for count in (2, self.rows + self.games, self.trees, 1)]
        require(counts == expected, f"the store has {counts} jobs, results, trees and networks, not {expected}")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
