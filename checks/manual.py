#!/usr/bin/env python3
"""Run the commands that the README and the guides print, and compare their output with what the pages show.

The `sh` blocks of a page run in order, in a new folder with a copy of examples/. A `text` block directly after one is
what its last command prints. There, a line of `...` stands for any lines, and times are not compared. In a block that
is marked `text varies`, no number is compared.
"""

import argparse
import contextlib
import fnmatch
import http.client
import itertools
import os
import re
import shlex
import shutil
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from processes import PATIENCE, Process, require, wait_until

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"^```(?P<kind>.*)\n(?P<body>(?s:.*?))^```$", re.MULTILINE)
TIME = re.compile(r"\b\d+(\.\d+)? s\b")
NUMBER = re.compile(r"[-+]?\d+([.,]\d+)*")
CARGO_RUN = ["cargo", "run", "--no-default-features", "--"]


@dataclass
class Command:
    line: str
    shown: str | None = None
    varies: bool = False

    @property
    def words(self) -> list[str]:
        return shlex.split(self.line, comments=True)


def commands_of(page: Path) -> Iterator[Command]:
    text = page.read_text("utf-8")
    blocks = list(BLOCK.finditer(text))
    require(len(blocks) * 2 == text.count("```"), f"{page} has a block that is indented or not closed")
    while blocks:
        block = blocks.pop(0)
        # python/tests/test_manual.py runs these.
        if block["kind"] == "python" and page == ROOT / "README.md":
            continue
        require(block["kind"] == "sh", f"nothing checks this block of {page}:\n{block[0]}")
        commands = [Command(line) for line in block["body"].replace("\\\n", "").splitlines()]
        commands = [command for command in commands if command.words]
        if blocks and blocks[0]["kind"] in ("text", "text varies") and text[block.end() : blocks[0].start()].isspace():
            output = blocks.pop(0)
            commands[-1].shown, commands[-1].varies = output["body"], output["kind"] == "text varies"
        yield from commands


def agrees(shown: str, said: str, varies: bool) -> bool:
    def lines(text: str) -> list[str]:
        return [(NUMBER if varies else TIME).sub("0", line).rstrip() for line in text.splitlines()]

    pattern = "".join(r"(?:.*\n)*" if line == "..." else re.escape(line) + "\n" for line in lines(shown))
    return re.fullmatch(pattern, "".join(line + "\n" for line in lines(said))) is not None


def step_of_ci(pattern: str) -> str:
    """The line of .ci/run that matches, apart from its `--locked`."""
    for line in (ROOT / ".ci/run").read_text().splitlines():
        if fnmatch.fnmatchcase(line.replace(" --locked", ""), pattern):
            return line.removesuffix(" &")
    raise SystemExit(f"FAILED: the manual counts on `{pattern}`, which .ci/run does not run")


def covered_by(words: list[str]) -> list[str]:
    """The steps of CI that stand for a command which tests or installs Plymill. No other command has any."""
    if words[:2] == ["cargo", "test"]:
        return [step_of_ci(shlex.join(words))]
    if words == ["pip", "install", "."]:
        return [step_of_ci("maturin build *"), step_of_ci("*checks/installed.py *")]
    return []


class Reader:
    """Types the commands of one page. Its PATH has only the program and a stand-in for the browser."""

    def __init__(self, program: Path, folder: Path, cleanup: contextlib.ExitStack) -> None:
        self.folder, self.cleanup = folder, cleanup
        self.started = 0
        self.services: list[Process] = []
        self.coordinators: list[str] = []
        self.opened = folder / "opened"
        self.programs = folder / "bin"
        self.programs.mkdir()
        (self.programs / "plymill").symlink_to(program)
        browser = self.programs / "xdg-open"
        browser.write_text(f'#!/bin/sh\necho "$1" >{shlex.quote(str(self.opened))}\n')
        browser.chmod(0o755)
        shutil.copytree(ROOT / "examples", folder / "work/examples")
        cleanup.enter_context(contextlib.chdir(folder / "work"))

    def start(self, line: str) -> Process:
        self.started += 1
        shell = ["env", f"PATH={self.programs}", shutil.which("bash"), "-o", "pipefail", "-c", line]
        process = Process(shell, self.folder / f"{self.started}.log")
        self.cleanup.callback(process.destroy)
        return process

    def follow(self, command: Command) -> None:
        words, line = command.words, command.line
        if steps := covered_by(words):
            print(f"  COVERED ELSEWHERE: `{shlex.join(words)}`, by .ci/run's `{'` and `'.join(steps)}`")
            return
        if words[: len(CARGO_RUN)] == CARGO_RUN:
            line = shlex.join(["plymill", *words[len(CARGO_RUN) :]])
            print(f"  COVERED ELSEWHERE: the build of `cargo run`, by .ci/run's `cargo test`. Running `{line}`")
        self.require_own_addresses(words)
        if words[-1] == "&":
            said = self.leave_running(words[:-1])
        elif words[:2] == ["plymill", "ui"]:
            said = self.visit(words)
        else:
            said = self.start(line).ends()
        if command.shown is not None:
            complaint = f"`{line}` printed\n{said}\nbut the page shows\n{command.shown}"
            require(agrees(command.shown, said, command.varies), complaint)

    def require_own_addresses(self, words: list[str]) -> None:
        parts = [part for word in words for part in word.split("=", 1)]
        for flag, address in itertools.pairwise(parts):
            if flag == "--server":
                require(address in self.coordinators, f"the page has started no coordinator on {address}")
            elif flag in ("--listen", "--web"):
                require(address.startswith("127.0.0.1:"), f"{address} is not on loopback")

    def leave_running(self, words: list[str]) -> str:
        require(words[1] in ("coordinator", "worker"), f"cannot tell when `{shlex.join(words)}` has come up")
        process = self.start(f"exec {shlex.join(words)}")
        if words[1] == "coordinator":
            self.coordinators.append(process.announced("listening on http://"))
        else:
            process.announced("registered ")
        self.services.append(process)
        return process.said()

    def visit(self, words: list[str]) -> str:
        process = self.start(f"exec {shlex.join(words)}")
        url = "http://" + process.announced("http://")
        with contextlib.closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=PATIENCE)) as connection:
            connection.request("GET", "/")
            require(b"<title>" in connection.getresponse().read(), f"{url} serves no page")
        if "--open" in words:
            wait_until(f"a browser to open {url}", lambda: self.opened.exists() and url in self.opened.read_text())
        process.terminate()
        return process.ends()

    def stop_services(self) -> None:
        for process in reversed(self.services):
            require(process.poll() is None, f"{process.args!r} did not stay up:\n{process.said()}")
            process.terminate()
            process.ends()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("plymill", type=Path)
    program = parser.parse_args().plymill.resolve()
    require(os.access(program, os.X_OK), f"{program} is no program")

    readme, guides = ROOT / "README.md", sorted((ROOT / "docs/guides").glob("*.md"))
    require(guides, "there are no guides")
    tests = [command for command in commands_of(readme) if command.words[:2] == ["cargo", "test"]]
    require(tests, "the README has no command that runs the tests")
    for page in [readme, *guides]:
        print(page.relative_to(ROOT), flush=True)
        start = time.monotonic()
        commands = list(commands_of(page))
        require(commands, f"{page} has no commands")
        with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as cleanup:
            reader = Reader(program, Path(folder), cleanup)
            for command in commands:
                reader.follow(command)
            reader.stop_services()
        compared = sum(command.shown is not None for command in commands)
        print(f"  commands run: {reader.started}, outputs compared: {compared}, in {time.monotonic() - start:.1f} s")
    print("ok: the commands of the README and the guides do what the pages show")


if __name__ == "__main__":
    main()
