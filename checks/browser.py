#!/usr/bin/env python3
"""Use the web pages in headless Chromium as a person would, at a desktop and on a phone.

An error on the console fails the check.
"""

import argparse
import shutil
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from browsing import cluster, composing, mining, outages, playing, solving
from browsing.person import WIDTHS, Desk
from processes import Plymill, require

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def check(args: argparse.Namespace, device: str) -> None:
    def is_wanted(use: Callable[..., None]) -> bool:
        return args.only in use.__name__

    def passed(use: Callable[..., None]) -> None:
        print(f"ok on a {device}:", use.__name__.replace("_", " "), flush=True)

    expect.set_options(timeout=60_000)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright, ExitStack() as cleanup:
        browser = playwright.chromium.launch(executable_path=args.chromium, args=QUIET)
        desk = Desk(browser, device, Plymill(args.plymill, Path(folder), cleanup), args.pictures)
        url = "http://" + desk.plymill.start("ui", "--threads", 1).announced("http://")
        for use in filter(is_wanted, [*solving.USES, *composing.USES, *mining.USES, *playing.USES]):
            with desk.visiting(url) as person:
                use(person)
            passed(use)
        for with_own_coordinator in filter(is_wanted, [*outages.USES, cluster.watch_a_cluster_with_tokens]):
            with_own_coordinator(desk)
            passed(with_own_coordinator)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plymill", type=Path, help="the binary to check")
    parser.add_argument("--chromium", default=shutil.which("chromium"), help="[default: chromium on the PATH]")
    parser.add_argument("--pictures", type=Path, metavar="DIR", help="save each page here, light and dark")
    parser.add_argument("--only", default="", metavar="WORD", help="run only the uses that have this in their name")
    args = parser.parse_args()
    require(args.chromium, "there is no chromium on the PATH; name it with --chromium")
    with ProcessPoolExecutor(len(WIDTHS)) as pool:
        list(pool.map(partial(check, args), WIDTHS))


if __name__ == "__main__":
    main()
