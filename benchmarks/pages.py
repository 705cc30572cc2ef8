#!/usr/bin/env python3
"""Time what the web pages ask of `plymill ui`, on a job with a million rows and on a large tree."""

import json
import re
import statistics
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cluster

# One row in so many, and the last, is this cooked mate in two.
COOKED_EVERY = 100_000
COOKED = "7k/8/5K2/8/8/8/8/R7 w - - dm 2;"
LARGE_TREE = b"8/8/8/3k4/8/8/R7/R6K w - - dm 7;"


class Site:
    def __init__(self, url: str, repeat: int) -> None:
        self.url, self.repeat = url, repeat

    def fetch(self, route: str, body: bytes | None = None) -> bytes:
        with urllib.request.urlopen(f"{self.url}/api/{route}", body) as answer:
            return bytes(answer.read())

    def call(self, route: str, body: bytes | None = None) -> dict[str, Any]:
        return dict(json.loads(self.fetch(route, body)))

    def solve(self, query: str, puzzles: bytes) -> str:
        """Gives the job's route, once it is done."""
        route = f"jobs/{self.call(f'jobs?{query}', puzzles)['id']}"
        while (state := self.call(route)["state"]) == "running":
            time.sleep(0.2)
        if state != "done":
            raise SystemExit(f"the job is {state}")
        return route

    def matching(self, job: str, query: str) -> int:
        rows, after = 0, 0
        while after is not None:
            page = self.call(f"{job}/rows?{query}&after={after}")
            rows, after = rows + len(page["rows"]), page["next"]
        return rows

    def report(self, name: str, action: Callable[[], object]) -> None:
        milliseconds = []
        for _ in range(self.repeat):
            start = time.perf_counter()
            action()
            milliseconds.append(1000 * (time.perf_counter() - start))
        print(f"{name}: {milliseconds[0]:,.1f} ms at first, median {statistics.median(milliseconds):,.1f}", flush=True)


def time_rows(site: Site, size: int) -> None:
    cooked = {*range(COOKED_EVERY, size, COOKED_EVERY), size}
    lines = (COOKED if number in cooked else f"{cluster.fen(number)} dm 1;" for number in range(1, size + 1))
    job = site.solve("name=rows.epd", "\n".join(lines).encode())
    for name, place in [("first", "after=0"), ("middle", f"after={size // 2}"), ("last", f"before={size + 1}")]:
        site.report(f"the {name} page of {size:,} rows", partial(site.fetch, f"{job}/rows?{place}"))
    site.report(f"all {len(cooked)} cooked rows", partial(site.matching, job, "finding=cooked"))
    if site.matching(job, "finding=cooked") != len(cooked):
        raise SystemExit("the filter lost rows")
    site.report("the cooked rows as CSV", partial(site.fetch, f"{job}/download/rows?format=csv&finding=cooked"))
    site.report("all rows as CSV", partial(site.fetch, f"{job}/download/rows?format=csv"))


def time_tree(site: Site) -> None:
    row = site.solve("extent=wins&time=0", LARGE_TREE) + "/rows/1"
    site.report("the root of a tree", partial(site.fetch, row))
    root = site.call(row)
    end = f"{row}?moves={','.join(root['row']['line'])}"
    site.report(f"the end of its main line, of {root['tree']['nodes']:,} nodes", partial(site.fetch, end))


def main() -> None:
    parser = cluster.parser(__doc__)
    parser.set_defaults(repeat=3)
    parser.add_argument("--rows", type=int, default=1_000_000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=args.scratch) as folder, (Path(folder) / "log").open("w+") as log:
        ui = subprocess.Popen([args.plymill, "ui", "--data", f"{folder}/store"], stdout=log, stderr=log)
        try:
            while not (url := re.search(r"(http://[\d.:]+)\S*\s", Path(log.name).read_text())):
                if ui.poll() is not None:
                    raise SystemExit(f"ui did not start:\n{Path(log.name).read_text()}")
                time.sleep(0.01)
            site = Site(url[1], args.repeat)
            time_rows(site, args.rows)
            time_tree(site)
        finally:
            ui.kill()
            ui.wait()


if __name__ == "__main__":
    main()
