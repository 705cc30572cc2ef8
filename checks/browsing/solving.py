"""The Solve form, a job's rows, and the proof explorer."""

from playwright.sync_api import expect

from browsing.person import ENDLESS, EXAMPLES, HOSTILE, MORPHY, Person
from processes import require

LACKS_A_RANK = "kbK5/pp6/1P6/8/8/8/R7 w - -"


def solve_and_walk_a_proof(person: Person) -> None:
    page = person.page
    person.open("", "There are no jobs yet")
    person.looks("cluster-empty")
    person.form()
    page.get_by_label("Positions").fill(MORPHY)
    person.looks("solve")
    person.press("Solve")
    expect(person.status).to_have_text("White mates in 2.")
    person.drag(person.square("a1"), person.square("a6"))
    expect(person.status).to_contain_text("7 defences")
    page.get_by_role("link", name="1… Bd6").press("Enter")
    expect(person.current).to_have_text("1… Bd6")
    expect(person.current).to_be_focused()
    expect(page.locator(".arrow")).to_have_count(1)
    person.looks("proof")
    for key, move in [("Right", "Rxa7#"), ("Up", "Rxa7#"), ("Left", "1… Bc7"), ("Up", "1… bxa6"), ("Right", "b7#")]:
        page.keyboard.press(f"Arrow{key}")
        expect(person.current).to_have_text(move)
    expect(page).to_have_url(f"{person.url}/#/jobs/1/rows/1?moves=a1a6,b7a6,b6b7")
    page.reload()
    expect(person.status).to_have_text("Checkmate.")
    person.sees_position("kbK5/pP6/p7/8/8/8/8/8 b - - 0 2")
    require(b"plymill-tree" in person.download("Download it")[1], "the tree did not download")


def learn_in_the_form_why_nothing_can_be_solved(person: Person) -> None:
    page, jobs = person.page, person.count_jobs()
    text, mate = page.get_by_label("Positions"), page.get_by_label("Mate in", exact=True)
    person.expects_failed_calls = True
    person.submit("empty.epd", "")
    expect(person.cause).to_have_text("empty.epd is empty")
    person.submit("two.csv", f"a,b\n{MORPHY},{MORPHY}\n")
    expect(person.cause).to_contain_text("choose one with “FEN column”")
    person.press("Clear")
    text.fill(LACKS_A_RANK)
    mate.fill("-2")
    person.press("Solve")
    expect(person.cause).to_contain_text("rank")
    person.looks("solve-refused")
    require(person.count_jobs() == jobs, "a refused input started a job")
    text.fill(MORPHY)
    person.press("Solve")
    person.sees("not mated in 2")
    page.go_back()
    expect(text).to_have_value(MORPHY)
    expect(mate).to_have_value("-2")
    expect(person.cause).to_be_hidden()
    text.fill("6k1/5ppp/8/8/8/8/8/R3K3 w - - dm -2;")
    mate.fill("2")
    person.press("Solve")
    person.sees("not mated in 2")
    page.goto(f"{person.url}/#/?skip=many")
    expect(person.banner).to_contain_text("skip must be a whole number")
    person.form()


def build_a_proof_of_every_key(person: Person) -> None:
    person.form()
    person.page.get_by_label("Positions").fill("7k/8/5K2/8/8/8/8/R7 w - - dm 3")
    person.page.get_by_label("Proof tree").select_option("none")
    person.press("Solve")
    person.sees("12 keys: Kf7, Kg6, ")
    person.sees("Rb1 (#3)")
    person.looks("keys")
    jobs = person.count_jobs()
    person.button("Build the whole proof").dblclick()
    person.sees("The tree has")
    expect(person.page.locator(".tree > ul > li")).to_have_count(12)
    require(person.count_jobs() == jobs + 1, "a double click built the proof twice")


def page_and_filter_rows(person: Person) -> None:
    page, rows = person.page, person.rows
    person.submit("many.epd", (EXAMPLES / "puzzles.epd").read_text() * 10)
    expect(person.badge).to_have_text("done")
    for link, count, first in [("Next", 50, "51"), ("Last", 50, "81"), ("Previous", 50, "31"), ("10 cooked", 10, "11")]:
        person.follow(link)
        expect(rows.locator("td").first).to_have_text(first)
        expect(rows).to_have_count(count)
    person.looks("rows")
    require(person.download("CSV")[1].count(b"\n") == 11, "the download ignores the filter")
    rows.get_by_role("link").first.click()
    for link, row in [("Next row", 24), ("Next row", 37), ("Previous row", 24)]:
        person.follow(link)
        person.sees(f"› row {row}")
        expect(page.get_by_role("link", name=link)).to_be_focused()
    page.locator(".crumbs a").first.click()
    person.follow("10 no mate")
    person.sees("No row to show.")


def come_back_to_the_same_place_in_a_list(person: Person) -> None:
    page, rows = person.page, person.rows
    person.submit("many.epd", (EXAMPLES / "puzzles.epd").read_text() * 10)
    expect(person.badge).to_have_text("done")
    page.locator(".chip").first.click()
    expect(page.locator(".chip[aria-current=true]")).to_have_count(1)
    person.follow("Next")
    expect(rows.locator("td").first).not_to_have_text("1")
    address, link = page.url, rows.get_by_role("link").nth(40)
    for go_back in (page.go_back, page.locator(".crumbs a").first.click):
        link.click()
        person.sees("Next row")
        go_back()
        expect(page).to_have_url(address)
        expect(link).to_be_in_viewport()


def read_a_book(person: Person) -> None:
    person.submit("lesson.pgn", (EXAMPLES / "lesson.pgn").read_text())
    expect(person.badge).to_have_text("done")
    expect(person.rows.nth(1)).to_contain_text("The solution goes wrong")
    name, pgn = person.download("PGN")
    require(b"Bd6" in pgn and "partial" not in name, f"{name} lacks its variations")


def control_a_job(person: Person) -> None:
    person.submit("endless.epd", f"{ENDLESS}\n{MORPHY} dm 2;\n{MORPHY} dm 2;")
    person.sees("Row 1 so far")
    expect(person.rows).to_have_count(2)
    # The second click comes after the page has changed.
    person.button("Pause").click(click_count=2, delay=100)
    expect(person.badge).to_have_text("paused")
    person.sees("Partial")
    person.looks("rows-partial")
    name, table = person.download("CSV")
    require("partial" in name and table.count(b"\n") == 3, f"{name} is not what the page lists")
    for action, state in [("Resume", "running"), ("Cancel", "cancelled")]:
        person.press(action)
        expect(person.badge).to_have_text(state)


def show_hostile_titles_as_text(person: Person) -> None:
    person.submit(HOSTILE, f'{MORPHY} id "{HOSTILE}"; c0 "{HOSTILE}";\n{HOSTILE}/8/8/8/8/8/8/8 w - - dm 1;\n{MORPHY}\n')
    expect(person.page.locator("h1")).to_contain_text(HOSTILE)
    person.follow(HOSTILE)
    expect(person.page.locator("h1")).to_have_text(f"{HOSTILE} · mate in 2")
    person.looks("hostile")
    expect(person.page.locator("main img, main script")).to_have_count(0)
    person.open("", "Workers")
    person.sees(HOSTILE)
    expect(person.page.locator("main img, main script")).to_have_count(0)


USES = [
    solve_and_walk_a_proof,
    learn_in_the_form_why_nothing_can_be_solved,
    build_a_proof_of_every_key,
    page_and_filter_rows,
    come_back_to_the_same_place_in_a_list,
    read_a_book,
    control_a_job,
    show_hostile_titles_as_text,
]
