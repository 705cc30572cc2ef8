"""Runs `plymill bridge`, which does all the work. It stops and cleans up when its standard input ends."""

from __future__ import annotations

import atexit
import csv
import json
import logging
import os
import struct
import subprocess
import sys
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from enum import IntEnum
from functools import cache
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO, Union, cast

from ._errors import Error, error_of

StrPath = Union[str, "os.PathLike[str]"]

HEADER = struct.Struct("<BQ")
FRAMES_AHEAD = 2
# On Windows, Ctrl-C does not end a wait.
POLL_SECONDS = 0.1
STOP_SECONDS = 10
LEVELS = {"TRACE": logging.DEBUG, "DEBUG": logging.DEBUG, "INFO": logging.INFO}

log = logging.getLogger("plymill")
running: set[Program] = set()


class Frame(IntEnum):
    """`cli/src/commands/bridge/answers.rs` has the same."""

    DATA = 0
    DONE = 1
    IDLE = 2


def flags(**options: object) -> list[str]:
    """An option that is None or False is left to the program's default."""
    return [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in options.items()
        if value is not None and value is not False
    ]


def operands(paths: Sequence[StrPath]) -> list[str]:
    """No name is taken for a flag, or for standard input."""
    return ["--", *("./-" if os.fspath(path) == "-" else os.fspath(path) for path in paths)]


@cache
def executable() -> Path:
    """The program that was installed with this package, whatever is on the path."""
    name = "plymill.exe" if sys.platform == "win32" else "plymill"
    site = Path(__file__).parents[1]
    # `pip install --target` puts it there, and records another place.
    places = [site / "bin" / name]
    # importlib.metadata would give the same, but takes as long to import as thirty calls do.
    for record in site.glob("plymill-*.dist-info/RECORD"):
        files = [Path(row[0]) for row in csv.reader(record.read_text("utf-8").splitlines()) if row]
        places += [(site / file).resolve() for file in files if file.name == name]
    for place in places:
        if place.is_file():
            return place
    raise Error("the plymill program is missing; install the package again with pip")


class Program:
    """One bridge. Its frames are read ahead by a thread, and its log goes to the logger `plymill`."""

    def __init__(
        self, arguments: Sequence[str], token: str | None = None, on_idle: Callable[[Program], None] | None = None
    ) -> None:
        # The terminal's Ctrl-C is for Python alone, which decides whether the work stops.
        creationflags = 0
        if sys.platform == "win32":
            creationflags = subprocess.CREATE_NO_WINDOW
        self._process = subprocess.Popen(
            [executable(), "--log-format=json", "bridge", *arguments],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # Any user can see a command's arguments.
            env=None if token is None else {**os.environ, "PLYMILL_TOKEN": token},
            start_new_session=True,
            creationflags=creationflags,
        )
        self._input = cast("IO[bytes]", self._process.stdin)
        self._parent = os.getpid()
        self._on_idle = on_idle
        # Unlike other queues and locks, these stay whole if KeyboardInterrupt strikes in one of their calls.
        self._frames: SimpleQueue[tuple[Frame, bytes] | None] = SimpleQueue()
        self._room: SimpleQueue[None] = SimpleQueue()
        for _ in range(FRAMES_AHEAD):
            self._room.put(None)
        self._cause = ""
        self.bytes_received = 0
        self._logger = Thread(target=self._read_log, name="plymill log", daemon=True)
        try:
            running.add(self)
            self._logger.start()
            Thread(target=self._read_frames, name="plymill results", daemon=True).start()
        except BaseException:
            self.close()
            raise

    def send(self, message: object) -> None:
        unsent = memoryview(json.dumps(message, ensure_ascii=False).encode(errors="replace") + b"\n")
        # If the program has ended, `receive` says why.
        with suppress(OSError, ValueError):
            while unsent:
                unsent = unsent[self._input.write(unsent) :]

    def has_frame(self) -> bool:
        return not self._frames.empty()

    def receive(self) -> bytes | None:
        """Waits for the next data, and gives None once the call is done."""
        while True:
            if self._parent != os.getpid():
                raise Error("these results belong to the process that asked for them, and not to its fork")
            try:
                frame = self._frames.get(timeout=POLL_SECONDS)
            except Empty:
                continue
            if frame is None:
                raise error_of(self._process.returncode, self._cause)
            self._room.put(None)
            self.bytes_received += len(frame[1])
            return frame[1] if frame[0] == Frame.DATA else None

    def stop(self) -> None:
        """Has the program end, and does not wait for that."""
        self._input.close()
        self._room.put(None)

    def close(self) -> None:
        self.stop()
        if self._parent == os.getpid():
            try:
                self._process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                self._process.kill()
                self._process.wait()

    def _read_frames(self) -> None:
        with cast("IO[bytes]", self._process.stdout) as output, suppress(EOFError):
            while True:
                kind, length = HEADER.unpack(read_exactly(output, HEADER.size))
                data = read_exactly(output, length)
                if kind == Frame.IDLE and self._on_idle:
                    self._on_idle(self)
                elif not self._input.closed:
                    self._room.get()
                    self._frames.put((Frame(kind), data))
        self._logger.join()
        self._process.wait()
        self._input.close()
        running.discard(self)
        self._frames.put(None)

    def _read_log(self) -> None:
        with cast("IO[bytes]", self._process.stderr) as lines:
            for line in lines:
                try:
                    entry = json.loads(line)
                    level, message = entry["level"], entry["message"]
                except (ValueError, KeyError, TypeError):
                    level, message = "ERROR", line.decode(errors="replace").strip()
                if level == "ERROR":
                    self._cause = message
                else:
                    log.log(LEVELS.get(level, logging.WARNING), "%s", message)


def read_exactly(source: IO[bytes], length: int) -> bytes:
    pieces = []
    while length:
        # A read sets aside all that it asks for, and a pipe holds little.
        piece = source.read(min(length, 1 << 16))
        if not piece:
            raise EOFError
        pieces.append(piece)
        length -= len(piece)
    return b"".join(pieces)


def run(arguments: Sequence[str], token: str | None = None) -> Generator[bytes, None, None]:
    """The data of a bridge that does one thing and ends."""
    with closing(Program(arguments, token)) as program:
        yield from iter(program.receive, None)


@atexit.register
def close_all() -> None:
    """In a fork, this only lets go of the pipes, which would keep the parent's programs alive."""
    for program in list(running):
        program.close()
    running.clear()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=close_all)
