"""Real Plymill processes, for the checks that drive them."""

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

    def announced(self, words: str) -> str:
        """Waits for a line with these words, and gives its rest."""

        def line() -> str:
            require(self.poll() is None, f"{self.args!r} did not start:\n{self.said()}")
            rest, ended, _ = self.said().partition(words)[2].partition("\n")
            return rest if ended else ""

        wait_until(words, line)
        return line()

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
        return process, int(process.announced("listening on ").rpartition(":")[2])

    def worker(self, server: str, prefix: Arguments = ()) -> Process:
        return self.start("worker", "--server", server, "--threads", 1, "--memory", "16MB", prefix=prefix)

    def check(self, store: Path) -> dict[str, Any]:
        findings: dict[str, Any] = self.ask("store", "check", "--data", store)
        return findings
