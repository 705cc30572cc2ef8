#!/usr/bin/env python3
"""Take the main path through the web pages in headless Firefox. An error on the console fails the check.

It uses Selenium, since Playwright needs a Firefox of its own making.
"""

import argparse
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains, Firefox, FirefoxOptions, FirefoxService
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait

from browsing.person import EXAMPLES
from processes import Plymill, require

PATIENCE = 60


class Window:
    def __init__(self, driver: Firefox, url: str) -> None:
        self.driver, self.url = driver, url
        self.waiting = WebDriverWait(driver, PATIENCE, 0.05, [StaleElementReferenceException])

    def open(self, address: str, words: str) -> None:
        self.driver.get(f"{self.url}#/{address}")
        self.sees(words)

    def find(self, selector: str) -> WebElement:
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def sees(self, words: str) -> None:
        self.waiting.until(lambda _: words in self.find("main").text, f"the page never showed {words!r}")

    def press(self, name: str) -> None:
        def pressed(_: object) -> bool:
            self.driver.find_element(By.XPATH, f'//main//*[self::a or self::button][.="{name}"]').click()
            return True

        self.waiting.until(lambda _: not self.driver.find_elements(By.CLASS_NAME, "ordering"))
        self.waiting.until(pressed, f"the page never offered {name!r}")

    def drag(self, source: str, square: str) -> None:
        target = self.find(f"[data-square={square}]")
        ActionChains(self.driver, duration=20).drag_and_drop(self.find(source), target).perform()


def take_the_main_path(window: Window) -> None:
    window.open("setup", "Not ready")
    for man, square in [("White king", "f6"), ("White rook", "g1"), ("Black king", "h8")]:
        window.drag(f"[aria-label='{man}']", square)
    window.sees("ready to solve")
    window.press("Solve")
    window.sees("White mates in 2.")
    window.drag("[data-square=f6]", "f7")
    window.sees("the tree has 1 defence")
    window.find(".surface").send_keys("h8h7")
    window.sees("White mates in 1.")

    window.open("solve", "Positions")
    window.find("[type=file]").send_keys(str(EXAMPLES / "puzzles.epd"))
    window.press("Solve")
    window.sees("13 of 13")

    window.open("mine", "Games")
    window.press("Fill in an example")
    window.press("Mine")
    window.press("White mates in 2")
    window.sees("Your move.")
    window.drag("[data-square=c4]", "f7")
    window.sees("is right")

    window.open("problems", "Stipulation")
    window.press("Fill in an example")
    window.press("Solve")
    window.press("Paul Morphy a)")
    window.press("2.b7#")
    window.sees("Checkmate.")

    window.open("play?simulations=100", "Your move.")
    window.drag("[data-square=e2]", "e4")
    window.sees("The search before 1…")
    window.open("", "Nodes/s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plymill", type=Path, help="the binary to check")
    parser.add_argument("--firefox", default=shutil.which("firefox-esr"), help="[default: firefox-esr on the PATH]")
    parser.add_argument("--geckodriver", default=shutil.which("geckodriver"), help="[default: the one on the PATH]")
    args = parser.parse_args()
    require(args.firefox and args.geckodriver, "name Firefox and its driver with --firefox and --geckodriver")
    options = FirefoxOptions()
    options.binary_location, options.enable_bidi = args.firefox, True
    options.add_argument("-headless")
    faults: list[str] = []
    with tempfile.TemporaryDirectory() as folder, ExitStack() as cleanup:
        ui = Plymill(args.plymill, Path(folder), cleanup).start("ui", "--threads", 1)
        driver = cleanup.enter_context(Firefox(options, FirefoxService(args.geckodriver)))
        driver.script.add_javascript_error_handler(lambda error: faults.append(str(error)))
        take_the_main_path(Window(driver, "http://" + ui.announced("http://")))
    require(not faults, f"the pages gave errors: {faults}")
    print("ok: the main path in Firefox")


if __name__ == "__main__":
    main()
