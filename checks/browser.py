#!/usr/bin/env python3
"""Use the web pages in headless Chromium as a person would. An error on the console fails the check."""

import argparse
import math
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from playwright.sync_api import Browser, HttpCredentials, Page, expect, sync_playwright

from processes import Plymill, Process, require

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
MORPHY = "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1"
ENDLESS = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - dm 40;"
HOSTILE = "<img src=x onerror=alert(1)><script>alert(2)<script>"
WIDTHS = {"desktop": 1200, "phone": 375}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


class Person:
    def __init__(self, page: Page, url: str, pictures: Path | None) -> None:
        self.page, self.url, self.pictures = page, url.rstrip("/"), pictures
        self.status, self.current = page.get_by_role("status"), page.locator(".pane [aria-current]")

    def open(self, address: str, words: str) -> None:
        self.page.goto(f"{self.url}/#/{address}")
        self.sees(words)

    def sees(self, words: str) -> None:
        expect(self.page.locator("main")).to_contain_text(words)

    def press(self, name: str) -> None:
        self.page.get_by_role("button", name=name, exact=True).click()

    def follow(self, name: str) -> None:
        self.page.locator("main").get_by_role("link", name=name, exact=True).click()

    def move(self, *squares: str) -> None:
        for square in squares:
            self.page.locator(f"[data-square={square}]").click()

    def download(self, name: str) -> bytes:
        with self.page.expect_download() as download:
            self.follow(name)
        return download.value.path().read_bytes()

    def submit(self, name: str, puzzles: str) -> None:
        self.open("solve", "Positions")
        self.page.locator("[type=file]").set_input_files({"name": name, "mimeType": "", "buffer": puzzles.encode()})
        self.press("Solve")

    def looks(self, name: str) -> None:
        """The page must fit each width."""
        for device, width in reversed(WIDTHS.items()):
            self.page.set_viewport_size({"width": width, "height": 800})
            if self.pictures:
                self.page.screenshot(path=self.pictures / f"{name}-{device}.png", full_page=True)
            require(self.page.evaluate("document.documentElement.scrollWidth") <= width, f"{name} overflows a {device}")


@contextmanager
def visiting(browser: Browser, url: str, pictures: Path | None, token: str = "") -> Iterator[Person]:
    login: HttpCredentials | None = {"username": "", "password": token} if token else None
    # The coordinator's own authority is unknown to this browser.
    page = browser.new_page(http_credentials=login, ignore_https_errors=bool(token))
    faults: list[str] = []
    page.on("console", lambda message: faults.append(message.text) if message.type in ("error", "warning") else None)
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("request", lambda request: None if request.url.startswith(url) else faults.append(f"loaded {request.url}"))
    page.on("dialog", lambda dialog: dialog.accept() if dialog.type == "confirm" else faults.append("a script ran"))
    try:
        yield Person(page, url, pictures)
        expect(page.get_by_role("alert")).to_be_hidden()
    finally:
        page.close()
        require(not faults, f"the pages gave errors: {faults}")


def solve_and_walk_a_proof(person: Person) -> None:
    page = person.page
    person.open("", "There are no jobs yet")
    person.looks("cluster-empty")
    person.open("solve", "Positions")
    page.get_by_label("Positions").fill(MORPHY)
    person.looks("solve")
    person.press("Solve")
    expect(person.status).to_have_text("White mates in 2.")
    person.move("a1", "a6")
    expect(person.status).to_contain_text("7 defences")
    person.follow("1… Bd6")
    expect(page.locator(".arrow")).to_have_count(1)
    person.looks("proof")
    for key, move in [("Right", "Rxa7#"), ("Up", "Rxa7#"), ("Left", "1… Bc7"), ("Up", "1… bxa6"), ("Right", "b7#")]:
        page.keyboard.press(f"Arrow{key}")
        expect(person.current).to_have_text(move)
    expect(page).to_have_url(f"{person.url}/#/jobs/1/rows/1?moves=a1a6,b7a6,b6b7")
    page.reload()
    expect(person.status).to_have_text("Checkmate.")
    expect(page.locator(".board")).to_have_attribute("aria-label", "kbK5/pP6/p7/8/8/8/8/8 b - - 0 2")
    require(b"plymill-tree" in person.download("Download it"), "the tree did not download")


def page_and_filter_rows(person: Person) -> None:
    rows = person.page.locator("tbody tr")
    person.submit("many.epd", (EXAMPLES / "puzzles.epd").read_text() * 10)
    expect(person.page.locator(".badge")).to_have_text("done")
    for link, count, first in [("Next", 50, "51"), ("Last", 50, "81"), ("Previous", 50, "31"), ("10 cooked", 10, "11")]:
        person.follow(link)
        expect(rows.locator("td").first).to_have_text(first)
        expect(rows).to_have_count(count)
    person.looks("rows")
    require(person.download("CSV").count(b"\n") == 11, "the download ignores the filter")
    person.follow("10 no mate")
    person.sees("No row to show.")


def control_a_job(person: Person) -> None:
    person.submit("endless.epd", ENDLESS)
    person.sees("Row 1 so far")
    person.looks("rows-empty")
    for action, state in [("Pause", "paused"), ("Resume", "running"), ("Cancel", "cancelled")]:
        person.press(action)
        expect(person.page.locator(".badge")).to_have_text(state)


def show_hostile_titles_as_text(person: Person) -> None:
    person.submit(HOSTILE, f'{MORPHY} id "{HOSTILE}"; c0 "{HOSTILE}";\n{HOSTILE}/8/8/8/8/8/8/8 w - - dm 1;\n{MORPHY}\n')
    expect(person.page.locator("h1")).to_contain_text(HOSTILE)
    person.follow(HOSTILE)
    expect(person.page.locator("h1")).to_have_text(f"{HOSTILE} · mate in 2")
    person.looks("hostile")
    expect(person.page.locator("main img, main script")).to_have_count(0)
    person.open("", HOSTILE)
    expect(person.page.locator("main img, main script")).to_have_count(0)


def play_a_move(person: Person) -> None:
    moves = person.page.locator(".moves .move")
    person.open("play?simulations=100", "Your move.")
    person.looks("play-empty")
    person.move("e2", "e5", "e2", "e4")
    expect(moves).to_have_count(2)
    expect(moves.first).to_have_text("1. e4")
    person.sees("The search before 1…")
    person.looks("play")
    person.press("Take back")
    expect(moves).to_have_count(0)
    person.press("New as Black")
    expect(moves).to_have_count(1)
    person.open("play?fen=7k/P7/8/8/8/8/8/7K+w+-+-", "Your move.")
    person.move("a7", "a8")
    expect(person.status).to_have_text("White wins by promotion.")


def replay_a_game(person: Person) -> None:
    person.open("jobs/1", "plies a game")
    person.looks("selfplay")
    person.follow("Game 2")
    person.sees("The search before 1.")
    for _ in range(12):
        person.page.keyboard.press("ArrowRight")
    person.sees("The search before 7.")
    person.sees("White expects")
    require(person.page.locator(".arrow").count() > 0, "the board shows no weights")
    person.looks("game")
    person.press("End")
    person.sees("The game is over")
    require(person.download("GIF").startswith(b"GIF"), "the game did not download")
    person.open("jobs/2", "for side A")
    person.looks("match")


def watch_a_cluster_with_a_token(browser: Browser, plymill: Plymill, pictures: Path | None) -> None:
    secrets = plymill.folder / "secrets"
    plymill.run("credentials", "init", secrets, "--host", "127.0.0.1")
    for role in ("user", "worker"):
        said = plymill.run("credentials", "add", secrets, role, "--role", role)
        (secrets / role).write_text(next(word for word in said.split() if word.startswith("plymill_")))
    ports = ["--listen", "127.0.0.1:0", "--web", "127.0.0.1:0"]
    coordinator = plymill.start("coordinator", "--data", plymill.folder / "store", "--credentials", secrets, *ports)
    server = ["--server", coordinator.announced("listening on "), "--ca", secrets / "ca.pem", "--token-file"]
    with visiting(browser, coordinator.announced("web pages on "), pictures, (secrets / "user").read_text()) as person:
        person.open("", "No worker is connected")
        plymill.start("worker", "--threads", 1, *server, secrets / "worker")
        for command in (
            ["selfplay", "--games", 12, "--out", plymill.folder / "short"],
            ["match", "builtin", "none", "--games", 4, "--simulations", 20],
            ["selfplay", "--games", 100_000, "--net", "none", "--out", plymill.folder / "long", "--detach"],
            ["mine", EXAMPLES / "games.pgn", "--priority", 1],
        ):
            plymill.run(*command, *server, secrets / "user")
        person.sees(" left")
        person.sees("Nodes/s")
        person.looks("cluster")
        replay_a_game(person)
        person.open("jobs/4", "plymill job results 4")
        person.sees("positions")
        person.looks("mine")


def print_worksheets(browser: Browser, plymill: Plymill) -> None:
    """Twelve tasks must fill their pages exactly, and their solutions take one more."""
    sheet = plymill.folder / "sheet.html"
    page = browser.new_page()
    for diagrams, paper in [(4, "letter"), (6, "a4"), (9, "a4"), (12, "letter")]:
        layout = ["--per-page", diagrams, "--paper", paper, "--output", sheet]
        plymill.run("mine", EXAMPLES / "games.pgn", "--missed", "--first", 12, *layout)
        page.goto(sheet.as_uri())
        pages = len(re.findall(rb"/Type\s*/Page\b", page.pdf(prefer_css_page_size=True)))
        require(pages == math.ceil(12 / diagrams) + 1, f"{pages} pages with {diagrams} diagrams on {paper}")
    page.close()


def stay_open_while_the_store_is_replaced(browser: Browser, plymill: Plymill) -> None:
    def serve(store: str, address: str) -> tuple[Process, str]:
        ports = ["--listen", "127.0.0.1:0", "--web", address]
        coordinator = plymill.start("coordinator", "--data", plymill.folder / store, *ports)
        plymill.run("solve", "--fen", MORPHY, "--detach", "--server", coordinator.announced("listening on "))
        return coordinator, coordinator.announced("web pages on ")

    first, url = serve("first", "127.0.0.1:0")
    # The calls that fail meanwhile are errors in its console, which `visiting` would not allow.
    person = Person(browser.new_page(), url, None)
    person.open("jobs/1", "Job 1")
    first.destroy()
    serve("second", url.removeprefix("http://"))
    expect(person.page.get_by_role("alert")).to_contain_text("job 1 is gone")
    person.page.reload()
    expect(person.page.locator(".badge")).to_have_text("running")
    person.page.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plymill", type=Path, help="the binary to check")
    parser.add_argument("--chromium", default=shutil.which("chromium"), help="[default: chromium on the PATH]")
    parser.add_argument("--pictures", type=Path, metavar="DIR", help="save each page here, at each width")
    args = parser.parse_args()
    require(args.chromium, "there is no chromium on the PATH; name it with --chromium")
    expect.set_options(timeout=60_000)

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright, ExitStack() as cleanup:
        plymill = Plymill(args.plymill, Path(folder), cleanup)
        browser = playwright.chromium.launch(executable_path=args.chromium, args=QUIET)
        url = "http://" + plymill.start("ui", "--threads", 1).announced("http://")
        for use in (
            solve_and_walk_a_proof,
            page_and_filter_rows,
            control_a_job,
            show_hostile_titles_as_text,
            play_a_move,
        ):
            with visiting(browser, url, args.pictures) as person:
                use(person)
            print("ok:", use.__name__.replace("_", " "))
        watch_a_cluster_with_a_token(browser, plymill, args.pictures)
        print("ok: watch a cluster with a token, and replay a game")
        stay_open_while_the_store_is_replaced(browser, plymill)
        print("ok: stay open while the store is replaced")
        print_worksheets(browser, plymill)
        print("ok: print worksheets")


if __name__ == "__main__":
    main()
