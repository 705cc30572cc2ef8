"""The trainings and matches, as Plymill commands. What is on disk already is not played again."""

import csv
import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import chess

from fox import Raid, raids_by

START = "4k3/pppppppp/8/8/8/8/PPPPPPPP/4K3 w - - 0 1"
HERE = Path(__file__).resolve().parent
# Each run's name, and its side in a comparison.
RUNS = {"incentivised": "a", "pure": "b"}
FLAT = ["--config", str(HERE / "flat.toml")]
RESIDUAL = ["--preset", "alphapawnwars", "--blocks", "2", "--channels", "16", "--simulations", "64"]
MATCH_SIMULATIONS = "250"


@dataclass
class Game:
    """Seen from side A of its match."""

    number: int
    colour: chess.Color
    points: float
    plies: int
    raids: list[Raid]
    enemy_raids: list[Raid]

    @staticmethod
    def parse(line: str) -> "Game":
        game = json.loads(line)
        colour = game["game"] % 2 == 1
        for_white = {"1-0": 1.0, "0-1": 0.0, "1/2-1/2": 0.5}[game["result"]]
        ours, theirs = (raids_by(side, game["fen"], game["moves"]) for side in (colour, not colour))
        return Game(game["game"], colour, for_white if colour else 1 - for_white, len(game["moves"]), ours, theirs)


def run(plymill: str, folder: Path, *arguments: object) -> str:
    folder.mkdir(parents=True, exist_ok=True)
    command = [plymill, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{' '.join(command)} exited with {done.returncode}:\n{done.stderr}")
    return done.stdout


def networks(games: tuple[int, int]) -> tuple[str, str]:
    a, b = (f"{name}-{count}.safetensors" for name, count in zip(RUNS, games, strict=True))
    return a, b


def compare(trials: list["Trial"], games: tuple[int, int]) -> None:
    """Takes `plymill compare` on to so many games a side, and gives each trial its networks and their match."""
    work, (a, b) = trials[0].folder.parent, networks(games)
    if trials[-1].match_file(a, b).exists():
        return
    sides = [HERE / f"{name}.toml" for name in RUNS]
    lengths = ["--seeds", len(trials), "--games", games[0], "--games-b", games[1]]
    matches = ["--match-games", trials[0].match_games, "--match-simulations", MATCH_SIMULATIONS]
    run(trials[0].plymill, work, "compare", *sides, "--out", "comparison", *lengths, *matches, *FLAT)
    for trial in trials:
        trial.folder.mkdir(exist_ok=True)
        for name, network in zip(RUNS, (a, b), strict=True):
            shutil.copy(trial.run_folder(name) / "latest.safetensors", trial.folder / network)
        (work / "comparison" / f"seed-{trial.seed}.jsonl").replace(trial.match_file(a, b))


@dataclass
class Trial:
    """One seed's."""

    plymill: str
    folder: Path
    seed: int
    match_games: int

    def run(self, *arguments: object) -> None:
        run(self.plymill, self.folder, *arguments)

    def train(self, name: str, games: int, recipe: list[str]) -> str:
        """A single run, which gives the file of its network."""
        incentives = "both" if RUNS[name] == "a" else "none"
        self.run("train", "--out", name, "--games", games, "--seed", self.seed, "--incentives", incentives, *recipe)
        return f"{name}/latest.safetensors"

    def match_command(self, a: str, b: str, from_start: bool = False) -> list[str]:
        """Without random plies the players never vary, so there is only one game for each colour."""
        games = ["--games", "2", "--fen", START] if from_start else ["--games", str(self.match_games)]
        return ["match", a, b, *games, "--seed", str(self.seed), "--simulations", MATCH_SIMULATIONS]

    def run_folder(self, name: str) -> Path:
        return self.folder.parent / "comparison" / f"{RUNS[name]}-seed-{self.seed}"

    def match_file(self, a: str, b: str, from_start: bool = False) -> Path:
        return self.folder / f"{Path(a).stem} v {Path(b).stem}{' from the start' * from_start}.jsonl"

    def match(self, a: str, b: str, from_start: bool = False) -> list[Game]:
        output = self.match_file(a, b, from_start)
        if not output.exists():
            self.run(*self.match_command(a, b, from_start), "--output", output.name)
        return [Game.parse(line) for line in output.read_text().splitlines()]

    def history(self, name: str) -> list[dict[str, float]]:
        with (self.run_folder(name) / "generations.csv").open() as table:
            return [{column: float(cell) for column, cell in row.items()} for row in csv.DictReader(table)]

    def animate(self, a: str, b: str, number: int, output: Path) -> None:
        """A match at fixed simulations repeats exactly, so it is played again into a store."""
        shutil.rmtree(self.folder / "animated", ignore_errors=True)
        self.run(*self.match_command(a, b), "--data", "animated")
        self.run("export", "last", "--data", "animated", "--game", number, "--output", output.resolve())
