#!/usr/bin/env python3
"""Time the README's first two commands in clean checkouts, each beside that of an earlier commit."""

import argparse
import contextlib
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import timing


@contextlib.contextmanager
def clean_checkout(commit: str) -> Iterator[None]:
    """The crates are downloaded beforehand, so that the network is not timed."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", str(timing.ROOT), "."], check=True)
        subprocess.run(["git", "checkout", "--quiet", commit], check=True)
        subprocess.run(["cargo", "fetch", "--quiet", "--locked"], check=True)
        yield


def time_readme_command(start: str) -> float:
    line = next(line for line in Path("README.md").read_text().splitlines() if line.startswith(start))
    command = shlex.split(line, comments=True)
    seconds = timing.run(command).seconds
    print(f"{seconds:6.0f} s  {shlex.join(command)}", flush=True)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", help="the commit to compare with")
    args = parser.parse_args()

    for start in ("cargo run", "cargo test"):
        with clean_checkout(args.commit):
            earlier = time_readme_command(start)
        with clean_checkout("HEAD"):
            present = time_readme_command(start)
        print(f"{present / earlier:.2f} of the time at {args.commit}", flush=True)


if __name__ == "__main__":
    main()
