"""A coordinator that is down, stopped or replaced, and an upload that is cut."""

import signal
import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit

from playwright.sync_api import expect

from browsing.person import ENDLESS, MORPHY, Desk
from processes import Process, require

CUT_AFTER_BYTES = 20 << 20


def serve(desk: Desk, store: str, url: str = "127.0.0.1:0") -> tuple[Process, str]:
    flags = ["--threads", 1, "--data", desk.plymill.folder / store, "--web", url.removeprefix("http://")]
    process = desk.plymill.start("ui", *flags)
    return process, "http://" + process.announced("http://").rstrip("/")


def recover_from_outages(desk: Desk) -> None:
    coordinator, url = serve(desk, "restarted")
    with desk.visiting(url) as person:
        person.expects_failed_calls = True
        person.open("solve", "Positions")
        coordinator.destroy()
        person.page.get_by_role("link", name="Play").click()
        expect(person.banner).to_contain_text("not answering")
        coordinator, _ = serve(desk, "restarted", url)
        expect(person.status).to_have_text("Your move.")
        expect(person.banner).to_be_hidden()

        coordinator.destroy()
        person.move("e2", "e4")
        expect(person.banner).to_contain_text("not answering")
        coordinator, _ = serve(desk, "restarted", url)
        expect(person.page.locator(".moves .move")).to_have_count(2)
        expect(person.banner).to_be_hidden()

        person.submit("endless.epd", ENDLESS)
        person.sees("Row 1 so far")
        coordinator.send_signal(signal.SIGSTOP)
        expect(person.banner).to_contain_text("may be out of date")
        person.looks("outage")
        coordinator.send_signal(signal.SIGCONT)
        expect(person.banner).to_be_hidden()
        person.press("Cancel")
        expect(person.badge).to_have_text("cancelled")


def stay_open_while_the_store_is_replaced(desk: Desk) -> None:
    def serve_one_job(store: str, address: str) -> tuple[Process, str]:
        ports = ["--listen", "127.0.0.1:0", "--web", address]
        coordinator = desk.plymill.start("coordinator", "--data", desk.plymill.folder / store, *ports)
        desk.plymill.run("solve", "--fen", MORPHY, "--detach", "--server", coordinator.announced("listening on "))
        return coordinator, coordinator.announced("web pages on ")

    first, url = serve_one_job("first", "127.0.0.1:0")
    with desk.visiting(url) as person:
        person.expects_failed_calls = True
        person.open("jobs/1", "Job 1")
        person.looks("rows-empty")
        first.destroy()
        serve_one_job("second", url.removeprefix("http://"))
        expect(person.banner).to_contain_text("job 1 is gone")
        person.page.reload()
        expect(person.badge).to_have_text("running")


def relay(source: socket.socket, target: socket.socket) -> None:
    passed = 0
    with suppress(OSError):
        while passed < CUT_AFTER_BYTES and (data := source.recv(1 << 16)):
            target.sendall(data)
            passed += len(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)
    source.close()


def cut_long_requests(listener: socket.socket, port: int) -> None:
    with suppress(OSError):
        while True:
            ends = [listener.accept()[0], socket.create_connection(("127.0.0.1", port))]
            for pair in (ends, ends[::-1]):
                threading.Thread(target=relay, args=pair, daemon=True).start()


def have_an_upload_cut_half_way(desk: Desk) -> None:
    _, url = serve(desk, "cut")
    big = desk.plymill.folder / "big.epd"
    big.write_text(f"{MORPHY}\n" * (2 * CUT_AFTER_BYTES // len(MORPHY)))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=cut_long_requests, args=(listener, urlsplit(url).port), daemon=True).start()
        with desk.visiting(f"http://127.0.0.1:{listener.getsockname()[1]}") as person:
            person.expects_failed_calls = True
            person.form()
            person.page.locator("[type=file]").set_input_files(big)
            person.press("Solve")
            expect(person.cause).to_contain_text("The upload was cut off")
            require(person.page.locator("[type=file]").input_value().endswith(big.name), "the form lost its file")
            require(person.count_jobs() == 0, "half an upload started a job")


USES = [recover_from_outages, stay_open_while_the_store_is_replaced, have_an_upload_cut_half_way]
