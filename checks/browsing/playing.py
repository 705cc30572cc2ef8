"""A game of Pawn Wars against the network."""

from playwright.sync_api import expect

from browsing.person import Person


def play_a_game(person: Person) -> None:
    page, moves = person.page, person.page.locator(".moves .move")
    person.open("play?simulations=100", "Your move.")
    person.looks("play-empty")
    person.move("e2", "e5", "e2", "e4")
    expect(moves).to_have_count(2)
    expect(moves.first).to_have_text("1. e4")
    person.sees("The search before 1…")
    person.looks("play")
    person.press("Take back")
    expect(moves).to_have_count(0)
    page.locator(".surface").focus()
    for key in ["ArrowLeft", "Enter", "ArrowUp", "Enter"]:
        page.keyboard.press(key)
    expect(moves).to_have_count(2)
    expect(moves.first).to_have_text("1. d3")
    expect(page.locator(".surface")).to_be_focused()
    person.press("New as Black")
    expect(moves).to_have_count(1)
    person.open("play?fen=7k/P7/8/8/8/8/8/7K+w+-+-", "Your move.")
    person.sees_position("7k/P7/8/8/8/8/8/7K w - - 0 1")
    person.drag(person.square("a7"), person.square("a8"))
    expect(person.status).to_have_text("White wins by promotion.")


USES = [play_a_game]
