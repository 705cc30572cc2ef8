"""A workload of both kinds of job, whose results can be compared with an undisturbed run's."""

import hashlib
import json
from pathlib import Path

from processes import Arguments, Plymill, require

POSITIONS = Path(__file__).resolve().parent.parent / "cli/src/commands/bench.epd"


def puzzles() -> str:
    """The bench's mates in their four symmetries, each with a claim that is too short, right and too long."""
    lines = []
    for record in POSITIONS.read_text().splitlines():
        if record.startswith("#"):
            continue
        board, turn, _, _, _, claim = record.rstrip(";").split()
        ranks = board.split("/")
        for rows in ranks, [rank[::-1] for rank in ranks]:
            swapped = "/".join(reversed(rows)).swapcase()
            for position in f"{'/'.join(rows)} {turn}", f"{swapped} {'b' if turn == 'w' else 'w'}":
                lines += [f"{position} - - dm {min(int(claim) + more, 5)};\n" for more in (-1, 0, 1)]
    return "".join(lines)


class Workload:
    """Puzzles with their trees, and games by a flat network. Making it runs it once, undisturbed."""

    def __init__(self, plymill: Plymill, games: int, seed: int) -> None:
        self.plymill, self.games, self.seed = plymill, games, seed
        self.puzzles, self.network = plymill.folder / "puzzles.epd", plymill.folder / "flat.safetensors"
        self.puzzles.write_text(puzzles())
        plymill.run("net", "new", "--arch", "flat", "--hidden", 64, "--seed", seed, "--output", self.network)
        undisturbed = plymill.folder / "undisturbed"
        plymill.run(*self.solve(undisturbed), "--threads", 1)
        plymill.run(*self.selfplay(undisturbed), "--threads", 1)
        self.expected = self.results(undisturbed)
        self.rows = len(self.puzzles.read_text().splitlines())
        self.trees = len(self.expected) - self.rows - games
        require(self.trees > 0, "the undisturbed run lacks rows, games or trees")

    def solve(self, out: Path) -> Arguments:
        out.mkdir(exist_ok=True)
        return ["solve", self.puzzles, "--time", 0, "--trees", out / "trees", "--output", out / "rows.jsonl"]

    def selfplay(self, out: Path) -> Arguments:
        settings = ["--net", self.network, "--seed", self.seed, "--random-plies", "2-8", "--simulations", 128]
        return ["selfplay", "--games", self.games, "--out", out / "run", *settings]

    def results(self, out: Path, *where: object) -> list[tuple[str, object]]:
        """Each row, tree and game in order, without the fields that may differ from run to run."""
        self.plymill.run("export", out / "run", "--output", out / "games.jsonl", *where)
        rows = [json.loads(line) for line in (out / "rows.jsonl").read_text().splitlines()]
        found: list[tuple[str, object]] = [(f"row {row['index']}", row | {"nodes": 0, "seconds": 0}) for row in rows]
        found += [(f"tree {path.name}", digest(path.read_bytes())) for path in sorted((out / "trees").iterdir())]
        games = (out / "games.jsonl").read_bytes().splitlines()
        return found + [(f"game {number}", digest(game)) for number, game in enumerate(games, 1)]

    def compare(self, out: Path, *where: object) -> None:
        found = self.results(out, *where)
        for got, expected in zip(found, self.expected, strict=False):
            require(got == expected, f"in {out}, {got}\ndiffers from the undisturbed {expected}")
        require(len(found) == len(self.expected), f"{out} has {len(found)} results, not {len(self.expected)}")

    def check(self, store: Path, rounds: int) -> None:
        """The store is sound, and holds each result once."""
        findings = self.plymill.check(store)
        counts = [findings[name] for name in ("jobs", "results", "trees", "networks")]
        expected = [rounds * count for count in (2, self.rows + self.games, self.trees, 1)]
        require(counts == expected, f"the store has {counts} jobs, results, trees and networks, not {expected}")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
