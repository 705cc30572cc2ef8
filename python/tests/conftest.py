"""The tests run on an installed wheel. `checks/installed.py` sets that up."""

import _thread
import json
import os
import re
import signal
import subprocess
import threading
import time
from pathlib import Path

import psutil
import pytest

from plymill import _program

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
MORPHY = "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1"
BACK_RANK = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1"
ENDLESS = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - dm 40;"


def command(*arguments):
    done = subprocess.run(
        [_program.executable(), *map(str, arguments)], capture_output=True, encoding="utf-8", check=False
    )
    assert done.returncode in (0, 1), done.stderr
    return done


def command_rows(*arguments):
    return [json.loads(line) for line in command(*arguments, "--format", "jsonl").stdout.splitlines()]


def wait_for(look):
    deadline = time.monotonic() + 60
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return found


def press_ctrl_c_once(holds):
    def press():
        try:
            wait_for(holds)
        finally:
            _thread.interrupt_main()

    # A shell starts its background jobs with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=press).start()


def bridges(parent=None):
    found = []
    for child in psutil.Process(parent).children(recursive=True):
        try:
            found += [child] * ("bridge" in child.cmdline())
        except (psutil.Error, OSError):  # It is starting or ending.
            continue
    return found


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """The folder for temporary stores. Each test has its own, and no bridge of an earlier test."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    for name in ("TMPDIR", "TMP"):
        monkeypatch.setenv(name, str(folder))
    for name in [name for name in os.environ if name.startswith("PLYMILL_")]:
        monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    yield folder
    _program.close_all()


class Server:
    """A coordinator with TLS and tokens."""

    def __init__(self):
        self.processes = []
        command("credentials", "init", "secrets", "--host", "127.0.0.1")
        for role in ("user", "worker"):
            command("credentials", "add", "secrets", role, "--role", role, "--output", f"{role}.token")
        log = self.start("coordinator", "--data", "store", "--credentials", "secrets", "--listen", "127.0.0.1:0")
        self.url = wait_for(lambda: re.search(r"listening on (\S+)\n", log.read_text()))[1]
        self.access = {"server": self.url, "ca": "secrets/ca.pem", "token": Path("user.token").read_text()}

    def flags(self, role):
        return ["--server", self.url, "--ca", "secrets/ca.pem", "--token-file", f"{role}.token"]

    def start(self, *arguments):
        path = Path(f"{arguments[0]}.log")
        with path.open("w") as log:
            self.processes.append(subprocess.Popen([_program.executable(), *arguments], stderr=log))
        return path

    def add_worker(self):
        log = self.start("worker", "--threads", "1", *self.flags("worker"))
        wait_for(lambda: "registered" in log.read_text())

    def jobs(self):
        return json.loads(command("job", "list", "--json", *self.flags("user")).stdout)


@pytest.fixture
def server(scratch):
    server = Server()
    yield server
    for process in server.processes:
        process.kill()
        process.wait()
