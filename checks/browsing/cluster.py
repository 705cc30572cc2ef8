"""A cluster with tokens: who may do what, why work waits, games, and a training run."""

from playwright.sync_api import expect

from browsing.person import EXAMPLES, Desk, Person
from processes import require

SEED = 2**53 + 1


def replay_a_game(person: Person, job: int) -> None:
    person.open(f"jobs/{job}", "plies a game")
    person.page.get_by_text("Settings").click()
    person.sees(str(SEED))
    person.looks("selfplay")
    person.follow("Game 2")
    person.sees("The search before 1.")
    for _ in range(12):
        person.page.keyboard.press("ArrowRight")
    person.sees("The search before 7.")
    person.sees("White expects")
    require(person.page.locator(".arrow").count() > 0, "the board shows no weights")
    person.looks("game")
    person.page.locator(".moves button").nth(2).press("Enter")
    person.sees("The search before 2…")
    expect(person.current).to_be_focused()
    person.press("End")
    person.sees("The game is over")
    require(person.download("GIF")[1].startswith(b"GIF"), "the game did not download")


def see_the_newest_games(person: Person, job: int) -> None:
    person.open(f"jobs/{job}", "Only other or an admin")
    expect(person.page.locator("main button")).to_have_count(0)
    person.follow("Last")
    expect(person.rows.first).not_to_contain_text("Game 1 ")
    expect(person.rows).to_have_count(50)
    expect(person.rows.last).not_to_have_text(person.rows.last.text_content() or "")
    expect(person.page.get_by_text("Play against its network")).to_have_count(0)


def watch_a_training_run(person: Person) -> None:
    person.open("", "Training runs")
    expect(person.page.locator(".run")).to_have_count(1)
    expect(person.page.locator(".run .badge")).to_have_text("done")
    expect(person.page.locator(".run svg")).to_have_count(2)
    person.looks("cluster-run")
    person.page.locator(".run a").click()
    person.sees("Its jobs")
    person.looks("run")


def watch_a_cluster_with_tokens(desk: Desk) -> None:
    plymill = desk.plymill
    secrets = plymill.folder / "secrets"
    plymill.run("credentials", "init", secrets, "--host", "127.0.0.1")
    for name, role in [("own", "user"), ("other", "user"), ("farm", "worker")]:
        said = plymill.run("credentials", "add", secrets, name, "--role", role)
        (secrets / name).write_text(next(word for word in said.split() if word.startswith("plymill_")))
    ports = ["--listen", "127.0.0.1:0", "--web", "127.0.0.1:0"]
    coordinator = plymill.start("coordinator", "--data", plymill.folder / "store", "--credentials", secrets, *ports)
    server = ["--server", coordinator.announced("listening on "), "--ca", secrets / "ca.pem", "--token-file"]

    def start(*command: object, by: str = "own") -> int:
        plymill.run(*command, *server, secrets / by)
        return int(plymill.ask("job", "show", "last", *server, secrets / by)["id"])

    with desk.visiting(coordinator.announced("web pages on "), (secrets / "own").read_text()) as person:
        person.open("", "No worker is connected")
        expect(person.page.locator("nav")).to_contain_text("Signed in as own (user)")
        coach = Person(person.page.context.new_page(), person.url, desk)
        coach.form("mine")
        coach.choose_file("games.pgn", (EXAMPLES / "games.pgn").read_text())
        coach.press("Mine")
        coach.sees("No find to show yet.")
        person.open("play?simulations=1&color=black", "Waiting, because no worker is connected.")
        person.looks("play-waiting")
        worker = plymill.start("worker", "--threads", 1, *server, secrets / "farm")
        expect(person.status).to_have_text("Your move.")
        coach.sees("White mates in 4")
        coach.page.close()

        stuck = start("match", "engine:rival", "none", "--detach")
        plymill.run("job", "pause", stuck, *server, secrets / "own")
        person.open(f"jobs/{stuck}", "paused")
        person.press("Resume")
        person.sees("Waiting, because no connected worker has the engine rival.")
        person.looks("match-waiting")

        replay_a_game(person, start("selfplay", "--games", 4, "--seed", SEED, "--out", plymill.folder / "short"))
        person.open(f"jobs/{start('match', 'builtin', 'none', '--games', 4, '--simulations', 20)}", "for side A")
        person.looks("match")
        start("train", "--games", 100, "--hidden", 16, "--simulations", 4, "--out", plymill.folder / "trained")
        watch_a_training_run(person)
        endless = ["--games", 10_000_000, "--net", "none", "--simulations", 50, "--out", plymill.folder / "long"]
        see_the_newest_games(person, start("selfplay", *endless, "--detach", by="other"))
        person.open("", " left")
        person.sees("Nodes/s")
        person.sees("has the engine rival")
        person.looks("cluster")
        worker.destroy()
