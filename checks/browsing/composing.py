"""Setting up a position, and composed problems."""

from playwright.sync_api import expect

from browsing.person import EXAMPLES, Person


def set_up_a_helpmate(person: Person) -> None:
    page, fen = person.page, person.page.get_by_label("FEN")
    person.open("setup", "Not ready")
    person.looks("setup-empty")
    person.drag(person.button("White king"), person.square("f6"))
    person.drag(person.button("Black king"), person.square("h7"))
    person.press("White rook")
    person.move("g1", "a1", "b2", "b2")
    person.drag(person.square("h7"), person.square("h8"))
    person.drag(person.square("a1"), person.button("Flip"))
    expect(fen).to_have_value("7k/8/5K2/8/8/8/8/6R1 w - - 0 1")
    page.get_by_label("Stipulation").fill("h#2")
    expect(fen).to_have_value("7k/8/5K2/8/8/8/8/6R1 b - - 0 1")
    page.reload()
    expect(person.status).to_have_text("The position is ready to solve.")
    person.looks("setup")
    person.press("Solve")
    person.sees("11 solutions")
    for squares, written in [(("h8", "h7"), "1.Kh7"), (("f6", "f7"), "Kf7")]:
        person.move(*squares)
        expect(person.status).to_have_text(written)
    person.press("2.Kh8")
    person.sees_position("7k/5K2/8/8/8/8/8/6R1 w - - 3 3")
    person.move("g1", "h1")
    expect(person.status).to_have_text("Checkmate.")
    person.looks("helpmate")


def set_up_with_the_keyboard_and_promote(person: Person) -> None:
    page, fen = person.page, person.page.get_by_label("FEN")
    person.open("setup", "Not ready")
    fen.fill("7k/5P2/6K1/8/8/8/8/R6R w - - 0 1")
    page.locator(".surface").focus()
    page.keyboard.type("g6e1")
    page.get_by_label("White O-O-O").uncheck()
    expect(fen).to_have_value("7k/5P2/8/8/8/8/8/R3K2R w K - 0 1")
    page.locator(".surface").focus()
    page.keyboard.type("e1g6a1")
    for key in ["Delete", *["ArrowRight"] * 7, "Delete"]:
        page.keyboard.press(key)
    expect(fen).to_have_value("7k/5P2/6K1/8/8/8/8/8 w - - 0 1")
    person.press("Solve")
    expect(person.status).to_have_text("White mates in 1.")
    person.move("f7", "f8")
    person.looks("promotion")
    person.press("White rook")
    person.sees_position("5R1k/8/6K1/8/8/8/8/8 b - - 0 1")


def play_through_problems(person: Person) -> None:
    person.form("problems")
    person.looks("problems-form")
    person.choose_file("problems.olv", (EXAMPLES / "problems.olv").read_text())
    person.press("Solve")
    expect(person.rows).to_have_count(4)
    person.looks("problems")
    person.rows.get_by_role("link").first.click()
    for phase in ("Set play", "Tries", "Solution"):
        person.sees(phase)
    person.press("1...Bc7")
    person.sees_position("k1K5/ppb5/1P6/8/8/8/8/R7 w - - 1 2")
    person.press("1...a6!")
    person.sees_position("kbK5/1p6/pP6/R7/8/8/8/8 w - - 0 2")
    person.looks("problem")
    person.press("Start")
    expect(person.current).to_have_text("Start")
    person.move("a1", "a6")
    expect(person.current).to_have_text("1.Ra6!")
    person.follow("Next problem")
    person.sees_position("7k/8/5K2/8/8/8/8/6R1 w - - 0 1")
    person.page.locator(".chip").last.click()
    person.sees_position("7k/8/5K2/8/8/8/8/R7 w - - 0 1")
    person.looks("twin")
    person.follow("Change the position")
    expect(person.page.get_by_label("Stipulation")).to_have_value("#2")
    person.form("problems")
    person.press("Fill in an example")
    person.press("Solve")
    person.sees("2 solved")


USES = [set_up_a_helpmate, set_up_with_the_keyboard_and_promote, play_through_problems]
