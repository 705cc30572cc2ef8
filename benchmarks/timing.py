"""What the benchmarks share: the binary under test, and timing whole commands."""

import argparse
import os
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
RELEASE_BUILD = ROOT / "target/release/plymill"


@dataclass
class Run:
    seconds: float
    output: str


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("--plymill", default=str(RELEASE_BUILD), help="the binary to time")
    arguments.add_argument("--repeat", type=int, default=5, help="runs of Plymill to take the median of")
    return arguments


def run(command: Sequence[str], text: str = "", one_core: bool = False) -> Run:
    """With `one_core`, every thread of the command shares a single core."""
    pinned = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))] if one_core else []
    start = time.perf_counter()
    done = subprocess.run([*pinned, *command], input=text, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    if done.returncode:
        raise SystemExit(f"{' '.join(command)} exited with {done.returncode}:\n{done.stderr}")
    return Run(seconds, done.stdout)


def median(runs: Sequence[Run]) -> float:
    return statistics.median(each.seconds for each in runs)


def describe_score(score: dict[str, Any]) -> str:
    """For what `match --json` prints."""
    low, high = (1 / (1 + 10 ** (-score[end] / 400)) for end in ("elo_low", "elo_high"))
    results = "+{wins} ={draws} -{losses}, Elo {elo:+.0f} ({elo_low:+.0f} to {elo_high:+.0f})".format(**score)
    return f"{score['share']:.1%} ({low:.1%} to {high:.1%}), {results}"
