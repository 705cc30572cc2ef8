"""Mining games, trying the finds, and printing them."""

import math
import re

from playwright.sync_api import Page, expect

from browsing.person import EXAMPLES, HOSTILE, Person
from processes import require

# White has two mates in 2 here, and plays neither.
TWO_KEYS = f'[White "{HOSTILE}"]\n[Black "B"]\n[FEN "7k/8/5K2/8/8/8/8/R7 w - - 0 1"]\n\n1. Ke5 *\n'


def count_pages(page: Page) -> int:
    return len(re.findall(rb"/Type\s*/Page\b", page.pdf(prefer_css_page_size=True)))


def mine_filter_and_print(person: Person) -> None:
    page, rows = person.page, person.rows
    person.form("mine")
    person.looks("mine-form")
    person.choose_file("games.pgn", (EXAMPLES / "games.pgn").read_text())
    person.press("Mine")
    expect(person.badge).to_have_text("done")
    expect(rows.filter(has_text="found").first).to_be_visible()
    person.looks("finds")
    page.get_by_label("Player").fill("hasty")
    page.get_by_label("In the game").select_option("missed")
    page.get_by_label("Theme").select_option("mate in 2")
    page.get_by_label("Difficulty from").fill("1300")
    person.press("Filter")
    flags = ["--player", "hasty", "--missed", "--theme", "mateIn2", "--difficulty", "1300-", "--format", "epd"]
    kept = person.desk.plymill.run("mine", EXAMPLES / "games.pgn", *flags).count(" dm 2;")
    require(kept > 1, "the filter is too narrow to test")
    expect(rows).to_have_count(kept)
    page.get_by_text("Make a worksheet").click()
    person.looks("finds-filtered")
    person.follow("Show all")
    expect(rows).not_to_have_count(kept)
    page.get_by_text("Make a worksheet").click()
    page.context.add_init_script("print = () => document.body.classList.add('printed')")
    # Twelve tasks must fill their pages exactly, and their solutions take one more.
    for diagrams, paper in [(4, "Letter"), (6, "A4"), (9, "A4"), (12, "Letter")]:
        page.get_by_label("Diagrams on a page").select_option(str(diagrams))
        page.get_by_label("Paper").select_option(paper)
        with page.expect_popup() as popup:
            person.press("Print the worksheet")
        expect(popup.value.locator("body")).to_contain_class("printed")
        pages = count_pages(popup.value)
        require(pages == math.ceil(12 / diagrams) + 1, f"{pages} pages with {diagrams} diagrams on {paper}")
        popup.value.close()


def try_a_find(person: Person) -> None:
    page = person.page
    person.form("mine")
    page.get_by_label("Games").fill(TWO_KEYS)
    page.get_by_label("Keep").select_option("every chance to mate")
    person.press("Mine")
    person.follow("White mates in 2")
    expect(person.status).to_have_text("White mates in 2. Your move.")
    expect(page.locator("main")).not_to_contain_text("Kf7")
    expect(page.locator("main img, main script")).to_have_count(0)
    person.looks("find")
    person.move("a1", "b1")
    expect(person.status).to_have_text("1. Rb1 does not mate in 2. Try again.")
    for key, mate in [("f7", "h1"), ("g6", "a8")]:
        person.press("Start again")
        person.move("f6", key)
        expect(person.status).to_have_text(f"1. K{key} is right. Go on.")
        person.move("a1", "b1")
        expect(person.status).to_have_text("2. Rb1 does not mate in 1. Try again.")
        person.move("a1", mate)
        expect(person.status).to_have_text("Checkmate. You have solved it.")
    person.looks("find-solved")
    person.press("Show the answer")
    person.press("2. Rh1#")
    expect(person.status).to_have_text("Checkmate.")
    person.sees("played 1. Ke5, and missed the mate")
    person.looks("find-answer")


def mine_the_example(person: Person) -> None:
    person.form("mine")
    person.press("Fill in an example")
    person.press("Mine")
    person.follow("White mates in 2")
    person.follow(person.page.locator(".crumbs a").first.inner_text())
    person.page.get_by_label("Player").fill("nobody")
    person.press("Filter")
    person.sees("No find to show.")
    person.looks("finds-empty")


USES = [mine_filter_and_print, try_a_find, mine_the_example]
