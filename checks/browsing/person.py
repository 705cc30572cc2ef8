"""A person at a browser, and the positions that they bring."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from playwright.sync_api import Browser, HttpCredentials, Locator, Page, expect

from processes import Plymill, require

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
MORPHY = "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1"
ENDLESS = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - dm 40;"
HOSTILE = "<img src=x onerror=alert(1)><script>alert(2)<script>"
WIDTHS = {"desktop": 1200, "phone": 375}
SCHEMES: list[Literal["dark", "light"]] = ["dark", "light"]
# The browser itself logs each call that is refused or gets no answer.
FAILED_CALL = "Failed to load resource"


@dataclass
class Desk:
    browser: Browser
    device: str
    plymill: Plymill
    pictures: Path | None

    @contextmanager
    def visiting(self, url: str, token: str = "") -> Iterator["Person"]:
        login: HttpCredentials | None = {"username": "", "password": token} if token else None
        context = self.browser.new_context(
            viewport={"width": WIDTHS[self.device], "height": 800},
            has_touch=self.device == "phone",
            http_credentials=login,
            # The coordinator's own authority is unknown to this browser.
            ignore_https_errors=bool(token),
        )
        person = Person(context.new_page(), url.rstrip("/"), self)
        page, faults = person.page, person.faults
        context.on("console", lambda said: faults.append(said.text) if said.type in ("error", "warning") else None)
        context.on("request", lambda sent: None if sent.url.startswith(url) else faults.append(f"loaded {sent.url}"))
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("dialog", lambda asked: asked.accept() if asked.type == "confirm" else faults.append("a script ran"))
        try:
            yield person
            expect(person.banner).to_be_hidden()
        finally:
            context.close()
            faults = [fault for fault in faults if not (person.expects_failed_calls and FAILED_CALL in fault)]
            require(not faults, f"the pages gave errors: {faults}")


class Person:
    def __init__(self, page: Page, url: str, desk: Desk) -> None:
        self.page, self.url, self.desk = page, url, desk
        self.faults: list[str] = []
        self.expects_failed_calls = False
        self.status, self.current = page.get_by_role("status"), page.locator(".pane [aria-current=true]")
        self.banner, self.cause = page.locator("#alert"), page.locator("form [role=alert]")
        self.badge, self.rows = page.locator(".badge").first, page.locator("tbody tr")

    def open(self, address: str, words: str) -> None:
        self.page.goto(f"{self.url}/#/{address}")
        self.sees(words)

    def sees(self, words: str) -> None:
        expect(self.page.locator("main")).to_contain_text(words)

    def sees_position(self, fen: str) -> None:
        expect(self.page.locator(".board")).to_have_attribute("aria-label", fen)

    def button(self, name: str) -> Locator:
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name: str) -> None:
        self.button(name).first.click()

    def follow(self, name: str) -> None:
        self.page.locator("main").get_by_role("link", name=name, exact=True).first.click()

    def square(self, name: str) -> Locator:
        return self.page.locator(f"[data-square={name}]")

    def move(self, *squares: str) -> None:
        for square in map(self.square, squares):
            (square.tap if self.desk.device == "phone" else square.click)()

    def drag(self, source: Locator, target: Locator) -> None:
        """With a finger on a phone, where a drag must not scroll the page."""
        if self.desk.device != "phone":
            return source.drag_to(target)
        source.scroll_into_view_if_needed()
        screen = self.page.context.new_cdp_session(self.page)
        for kind, place in [("touchStart", source), ("touchMove", target), ("touchEnd", None)]:
            box = place.bounding_box() if place else None
            points = [{"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}] if box else []
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        return screen.detach()

    def download(self, name: str) -> tuple[str, bytes]:
        with self.page.expect_download() as download:
            self.follow(name)
        return download.value.suggested_filename, download.value.path().read_bytes()

    def choose_file(self, name: str, text: str) -> None:
        self.page.locator("[type=file]").set_input_files({"name": name, "mimeType": "", "buffer": text.encode()})

    def form(self, page: str = "solve") -> None:
        self.open(page, "More settings")
        self.press("Clear")

    def submit(self, name: str, puzzles: str) -> None:
        self.form()
        self.choose_file(name, puzzles)
        self.press("Solve")

    def count_jobs(self) -> int:
        return int(self.page.request.get(f"{self.url}/api/jobs").json()["count"])

    def looks(self, name: str) -> None:
        """The page must fit its width."""
        device, pictures = self.desk.device, self.desk.pictures
        width = self.page.evaluate("document.documentElement.scrollWidth")
        require(width <= WIDTHS[device], f"{name} overflows a {device}")
        if pictures:
            for scheme in SCHEMES:
                self.page.emulate_media(color_scheme=scheme)
                self.page.screenshot(path=pictures / f"{name}-{device}-{scheme}.png", full_page=True)
