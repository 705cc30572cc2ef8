#!/usr/bin/env python3
"""Generate the example client's stubs, and run it against a real coordinator and worker."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parents[1] / "examples/python-client"
CLIENT = [sys.executable, str(EXAMPLE / "client.py")]
TIMEOUT_SECONDS = 120

Verdict = tuple[str, int | None, list[str]]

MORPHY = "kbK5/pp6/1P6/8/8/8/8/R7 w - -"
START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -"
WITHIN_TWO: dict[str, Verdict] = {
    MORPHY: ("mate", 2, ["Ra6"]),
    "6k1/5ppp/8/8/6n1/8/6PP/6RK b - -": ("mate", 1, ["Nf2#"]),
    START: ("no_mate", None, []),
    "not a position": ("invalid", None, []),
}


class Cluster:
    """A coordinator and a worker, which stop when `stack` closes."""

    def __init__(self, plymill: str, stack: ExitStack, secure: bool) -> None:
        self.plymill, self.stack = plymill, stack
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("PLYMILL_")}
        self.env["no_grpc_proxy"] = "127.0.0.1"
        self.flags = ["--data", str(self.folder / "store")]
        worker_token = {}
        if secure:
            credentials = str(self.folder / "credentials")
            self.output([plymill, "credentials", "init", credentials, "--host", "127.0.0.1"])
            add = [plymill, "credentials", "add", credentials]
            worker_token["PLYMILL_TOKEN"] = self.output([*add, "node", "--role", "worker"]).strip()
            self.env["PLYMILL_TOKEN"] = self.output([*add, "ann", "--role", "user"]).strip()
            self.env["PLYMILL_CA"] = f"{credentials}/ca.pem"
            self.flags += ["--credentials", credentials]
        self.address = "127.0.0.1:0"
        self.start_coordinator()
        self.spawn([plymill, "worker", "--threads", "1"], "worker.log", **worker_token)

    def start_coordinator(self) -> None:
        log = self.folder / "coordinator.log"
        self.coordinator = self.spawn([self.plymill, "coordinator", *self.flags, "--listen", self.address], log.name)
        while not (listening := re.search(r"listening on (https?://([\d.:]+))\s", log.read_text())):
            if self.coordinator.poll() is not None:
                raise SystemExit(f"the coordinator did not start:\n{log.read_text()}")
            time.sleep(0.02)
        self.env["PLYMILL_SERVER"], self.address = listening.groups()

    def spawn(self, command: list[str], log: str, **env: str) -> subprocess.Popen[str]:
        with (self.folder / log).open("w") as stderr:
            process = subprocess.Popen(command, env=self.env | env, stdout=subprocess.PIPE, stderr=stderr, text=True)
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        return process

    def run(self, command: list[str], **env: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command, env=self.env | env, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False
        )

    def output(self, command: list[str]) -> str:
        done = self.run(command)
        assert done.returncode == 0, f"{command}: {done.stderr}"
        return done.stdout

    def positions(self, fens: list[str]) -> str:
        file = self.folder / "positions.txt"
        file.write_text("\n".join(fens))
        return str(file)


def verdicts(lines: Iterable[str]) -> list[tuple[int, Verdict]]:
    return [(row["index"], (row["status"], row["mate_in"], row["keys"])) for row in map(json.loads, lines)]


def check_rows(cluster: Cluster) -> None:
    """More positions than one chunk holds."""
    fens = list(WITHIN_TWO) * 300
    expected = [(index, WITHIN_TWO[fen]) for index, fen in enumerate(fens, 1)]
    assert verdicts(cluster.output([*CLIENT, cluster.positions(fens), "--mate", "2"]).splitlines()) == expected
    assert verdicts(cluster.output([*CLIENT, "--job", "1", "--after", "1100"]).splitlines()) == expected[1100:]


def check_restart(cluster: Cluster) -> None:
    """The second position holds the stream open until its time is up."""
    client = cluster.spawn([*CLIENT, cluster.positions([MORPHY, START, MORPHY]), "--time", "2"], "client.log")
    assert client.stdout
    first = client.stdout.readline()
    cluster.coordinator.kill()
    cluster.coordinator.wait()
    cluster.start_coordinator()
    assert client.wait(TIMEOUT_SECONDS) == 0, (cluster.folder / "client.log").read_text()
    mate = WITHIN_TWO[MORPHY]
    assert verdicts([first, *client.stdout]) == [(1, mate), (2, ("unknown", None, [])), (3, mate)]


def check_refusal(cluster: Cluster) -> None:
    refused = cluster.run([*CLIENT, "--job", "1"], PLYMILL_TOKEN="wrong")
    assert (refused.returncode, refused.stdout) == (1, "") and "UNAUTHENTICATED" in refused.stderr, refused


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plymill")
    args = parser.parse_args()
    subprocess.run([sys.executable, EXAMPLE / "generate.py"], check=True)
    with ExitStack() as stack:
        plain = Cluster(args.plymill, stack, secure=False)
        check_rows(plain)
        check_restart(plain)
        print("The Python client reads every row, also from an index and across a restart.")
        secure = Cluster(args.plymill, stack, secure=True)
        check_rows(secure)
        check_refusal(secure)
        print("It does so over TLS with a token, and is refused with a wrong one.")


if __name__ == "__main__":
    main()
