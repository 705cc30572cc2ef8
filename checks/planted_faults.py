#!/usr/bin/env python3
"""Plant faults in a copy of the scheduler, one at a time, and require the simulation to catch each."""

import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# A build folder of its own, or Cargo could take a faulty build for the real one.
BUILD = ROOT / "target/planted-faults"
COPY = BUILD / "source"
TEST = ["cargo", "test", "--package", "plymill-simulation", "--lib"]

# What goes wrong, the file under scheduler/src, the sound code, and the faulty code.
FAULTS = [
    ("an ended lease keeps its units", "scheduler/mod.rs", "job.queue.release(unit);", "let _ = unit;"),
    ("a paused job runs on", "scheduler/mod.rs", "if paused {", "if false {"),
    ("a dead worker stays preferred", "scheduler/mod.rs", "job.queue.forget_preference(id);", "let _ = job;"),
    ("heartbeats renew nothing", "scheduler/health.rs", "lease.heard = now;", ""),
    ("a hung lease is renewed", "scheduler/health.rs", "stage != lease.stage ||", "true ||"),
    ("progress is not noticed", "scheduler/health.rs", "lease.advanced = now;", ""),
    ("a lost delivery never expires", "scheduler/health.rs", "self.is_unlisted(lease) ||", ""),
    ("a suspect shares its worker", "scheduler/dispatch.rs", "worker.exclusive = lane.alone;", ""),
    (
        "a suspect is condemned early",
        "scheduler/queue.rs",
        "LOSSES_UNTIL_ALONE + MOST_LOSSES_ALONE",
        "MOST_LOSSES_ALONE",
    ),
    ("a freed worker is not served", "scheduler/mod.rs", "self.takers.insert(lease.worker);", ""),
    ("a needless answer counts", "tracker/reports.rs", "|| !scheduler.is_waiting(self.id, unit)", ""),
    ("a worker rechecks itself", "tracker/recheck.rs", "[first] if is_new", "[first]"),
    ("the wrong worker is outvoted", "tracker/recheck.rs", "outvoted: first_id", "outvoted: second_id"),
]


def passes(*flags: str) -> bool:
    environment = {**os.environ, "CARGO_TARGET_DIR": str(BUILD)}
    return subprocess.run([*TEST, *flags], cwd=COPY, env=environment, capture_output=True, check=False).returncode == 0


def main() -> None:
    shutil.rmtree(COPY, ignore_errors=True)
    shutil.copytree(
        ROOT, COPY, ignore=shutil.ignore_patterns("target", ".git", "node_modules"), copy_function=shutil.copy
    )
    if not passes("toy"):
        raise SystemExit("the simulation fails without any planted fault")
    missed = 0
    for name, file, sound, faulty in FAULTS:
        path = COPY / "scheduler/src" / file
        source = path.read_text()
        path.write_text(source.replace(sound, faulty, 1))
        if sound not in source or not passes("--no-run"):
            raise SystemExit(f"cannot plant this fault any more: {name}")
        survived = passes("toy")
        print(f"{'MISSED' if survived else 'caught'}: {name}", flush=True)
        missed += survived
        path.write_text(source)
    raise SystemExit(1 if missed else 0)


if __name__ == "__main__":
    main()
