"""One seed's trainings and matches, as Plymill commands. What is on disk already is not played again."""

import csv
import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import chess

from fox import Raid, raids_by

START = "4k3/pppppppp/8/8/8/8/PPPPPPPP/4K3 w - - 0 1"
FLAT = ["--config", str(Path(__file__).resolve().with_name("flat.toml"))]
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


@dataclass
class Trial:
    plymill: str
    folder: Path
    seed: int
    match_games: int

    def run(self, *arguments: object) -> None:
        command = [self.plymill, *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        if done.returncode:
            raise SystemExit(f"{' '.join(command)} exited with {done.returncode}:\n{done.stderr}")

    def train(self, name: str, incentives: str, games: int, recipe: list[str]) -> str:
        """Takes the run `name` on to so many games, and gives the file of its network then."""
        self.folder.mkdir(parents=True, exist_ok=True)
        network = f"{name}-{games}.safetensors"
        if not (self.folder / network).exists():
            flags = ["--games", str(games), "--seed", str(self.seed), "--incentives", incentives, *recipe]
            self.run("train", "--out", name, *flags)
            shutil.copy(self.folder / name / "latest.safetensors", self.folder / f"{network}.part")
            (self.folder / f"{network}.part").rename(self.folder / network)
        return network

    def match_command(self, a: str, b: str, from_start: bool = False) -> list[str]:
        """Without random plies the players never vary, so there is only one game for each colour."""
        games = ["--games", "2", "--fen", START] if from_start else ["--games", str(self.match_games)]
        return ["match", a, b, *games, "--seed", str(self.seed), "--simulations", MATCH_SIMULATIONS]

    def match(self, a: str, b: str, from_start: bool = False) -> list[Game]:
        self.folder.mkdir(parents=True, exist_ok=True)
        output = self.folder / f"{Path(a).stem} v {Path(b).stem}{' from the start' * from_start}.jsonl"
        if not output.exists():
            self.run(*self.match_command(a, b, from_start), "--output", output.name)
        return [Game.parse(line) for line in output.read_text().splitlines()]

    def history(self, name: str) -> list[dict[str, float]]:
        with (self.folder / name / "generations.csv").open() as table:
            return [{column: float(cell) for column, cell in row.items()} for row in csv.DictReader(table)]

    def animate(self, a: str, b: str, number: int, output: Path) -> None:
        """A match at fixed simulations repeats exactly, so it is played again into a store."""
        shutil.rmtree(self.folder / "animated", ignore_errors=True)
        self.run(*self.match_command(a, b), "--data", "animated")
        self.run("export", "last", "--data", "animated", "--game", number, "--output", output.resolve())
