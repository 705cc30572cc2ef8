#!/usr/bin/env python3
"""Time `plymill mine` on a PGN file, beside a UCI engine that searches every position if its path is given."""

import json
import time
from collections import Counter
from collections.abc import Iterator

import chess
import chess.engine
import chess.pgn

import timing

SETTINGS = ["--mate 2 --hunt 0", "--mate 3 --hunt 0", ""]
ENGINE_NODES = 10_000
GAMES_IN_A_MONTH = 90_000_000


def positions(path: str) -> Iterator[tuple[int, chess.Board]]:
    """Each before a move, with its game's number."""
    with open(path, encoding="utf-8", errors="replace") as file:
        for number, game in enumerate(iter(lambda: chess.pgn.read_game(file), None), start=1):
            board = game.board()
            for move in game.mainline_moves():
                yield number, board
                board.push(move)


def search_all(binary: str, path: str) -> tuple[float, set[str]]:
    """The time that the engine itself reports, and the ids of the positions where it announces mate."""
    seconds, mates = 0.0, set()
    with chess.engine.SimpleEngine.popen_uci(binary) as engine:
        for number, board in positions(path):
            info = engine.analyse(board, chess.engine.Limit(nodes=ENGINE_NODES), game=number)
            seconds += info["time"]
            if (info["score"].relative.mate() or 0) > 0:
                mates.add(f"{number}-{len(board.move_stack)}")
    return seconds, mates


def main() -> None:
    parser = timing.parser(__doc__)
    parser.add_argument("file")
    parser.add_argument("--engine", metavar="PATH")
    args = parser.parse_args()
    mine = [args.plymill, "mine", args.file, "--format", "jsonl"]
    games = max(number for number, _ in positions(args.file))

    runs: dict[tuple[str, str], list[timing.Run]] = {(flags, threads): [] for flags in SETTINGS for threads in "12"}

    def time_all() -> None:
        for _ in range(args.repeat):
            for (flags, threads), earlier in runs.items():
                # Or the client and the coordinator would have a core of their own.
                earlier.append(timing.run([*mine, *flags.split(), "--threads", threads], one_core=threads == "1"))

    # Before and after the engine, as a machine's speed drifts.
    time_all()
    start = time.perf_counter()
    engine_seconds, engine_mates = search_all(args.engine, args.file) if args.engine else (None, set())
    if engine_seconds:
        print(f"engine: {engine_seconds:.1f} s of search, {time.perf_counter() - start:.1f} s in all")
        time_all()
    for flags in SETTINGS:
        one, two = (timing.median(runs[flags, threads]) for threads in "12")
        ratio = f", {engine_seconds / one:.0f} times the engine" if engine_seconds else ""
        print(
            f"{flags or 'defaults':18} {one:.3f} s, {games / one:.0f} games/s{ratio}; two threads {one / two:.2f} times one; "
            f"{one / games * GAMES_IN_A_MONTH / 86_400:.1f} core-days for 90 million games"
        )
    if engine_seconds:
        chances = [json.loads(line) for line in timing.run([*mine, "--all"]).output.splitlines()]
        found = Counter(row["mate_in"] for row in chances if row["id"] in engine_mates)
        for moves, count in sorted(Counter(row["mate_in"] for row in chances).items()):
            print(f"mates in {moves}: the engine announces {found[moves]} of {count}")
        print(f"it announces {len(engine_mates - {row['id'] for row in chances})} more")


if __name__ == "__main__":
    main()
