"""What the cluster benchmarks share: a coordinator process, and any number of puzzles with known keys."""

import argparse
import json
import re
import resource
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import timing

ROOK_FILES = "abcde"


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = timing.parser(description)
    arguments.add_argument(
        "--scratch", default=timing.RELEASE_BUILD.parents[1], help="a folder on a real disk, to put the stores in"
    )
    return arguments


def key(number: int) -> str:
    file = ROOK_FILES[number % len(ROOK_FILES)]
    return f"{file}1{file}8"


def fen(number: int) -> str:
    """A back-rank mate in one. The number's digits place the pawns, so the first 20 million all differ."""
    digits, rook = divmod(number, len(ROOK_FILES))
    ranks = [list(rank) for rank in ("......k.", ".....ppp", *["........"] * 5, "......K.")]
    ranks[7][rook] = "R"
    for file in range(8):
        if file == rook:
            continue
        digits, white = divmod(digits, 4)
        if white:
            ranks[7 - white][file] = "P"
        if file < len(ROOK_FILES):
            digits, black = divmod(digits, 4)
            if black:
                ranks[black][file] = "p"
    board = "/".join(map("".join, ranks))
    for gap in range(8, 0, -1):
        board = board.replace("." * gap, str(gap))
    return f"{board} w - -"


def write_puzzles(path: Path, count: int) -> None:
    with path.open("w") as file:
        file.writelines(f'{fen(number)} dm 1; id "{number}";\n' for number in range(1, count + 1))


def check_rows(path: Path, count: int) -> None:
    """Every puzzle must have one row, in order, with its only key."""
    number = 0
    with path.open() as file:
        for number, line in enumerate(file, 1):
            row = json.loads(line)
            found = (row["index"], row["id"], row["mate_in"], [each["uci"] for each in row["keys"]])
            if found != (number, str(number), 1, [key(number)]):
                raise SystemExit(f"row {number} is wrong: {line}")
    if number != count:
        raise SystemExit(f"{number} rows for {count} puzzles")


@contextmanager
def background(commands: list[list[str]]) -> Iterator[list[subprocess.Popen[bytes]]]:
    processes = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for command in commands]
    try:
        yield processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def peak_megabytes(process: subprocess.Popen[bytes]) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


class Coordinator:
    def __init__(self, plymill: str, folder: Path) -> None:
        self.plymill = plymill
        self.folder = folder
        self.address = "127.0.0.1:0"
        self.start()

    @property
    def url(self) -> str:
        return f"http://{self.address}"

    def start(self) -> None:
        """Returns once it listens. A restart keeps the address."""
        log = self.folder / "coordinator.log"
        command = [self.plymill, "coordinator", "--data", str(self.folder / "store"), "--listen", self.address]
        command += ["--max-jobs", "100000", "--max-connections", "12000"]
        with log.open("w") as stderr:
            self.process = subprocess.Popen(command, stderr=stderr)
        while not (listening := re.search(r"listening on http://([\d.:]+)\s", log.read_text())):
            if self.process.poll() is not None:
                raise SystemExit(f"the coordinator did not start:\n{log.read_text()}")
            time.sleep(0.005)
        self.address = listening[1]

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def command(self, *arguments: str | Path) -> list[str]:
        return [self.plymill, *map(str, arguments), "--server", self.url]

    def jobs(self) -> list[dict[str, Any]]:
        return list(json.loads(timing.run(self.command("job", "list", "--json")).output))

    def done(self) -> int:
        """The puzzles that are finished."""
        return sum(job["done"] for job in self.jobs())

    def peak_megabytes(self) -> float:
        return peak_megabytes(self.process)


@contextmanager
def coordinator(args: argparse.Namespace) -> Iterator[Coordinator]:
    """A coordinator with a new store."""
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with tempfile.TemporaryDirectory(dir=args.scratch) as folder:
        started = Coordinator(args.plymill, Path(folder))
        try:
            yield started
        finally:
            started.kill()
