#!/usr/bin/env python3
"""Repeat AlphaPawnwars' experiments on king incentives, and write the tables, the charts and a GIF."""

import argparse
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import chess

import charts
from charts import Estimate
from trial import RESIDUAL, RUNS, Game, Trial, compare, networks

RELEASE_BUILD = Path(__file__).resolve().parents[1] / "target/release/plymill"

CURVE_POINTS = 20


@dataclass
class Comparison:
    """An incentivised network against a pure one. Each list has an entry for each seed."""

    networks: tuple[str, str]
    matches: list[list[Game]]
    from_start: list[list[Game]]

    def share(self, count: Callable[[Game], float], colour: chess.Color | None = None) -> Estimate:
        kept = ([game for game in games if colour in (None, game.colour)] for games in self.matches)
        return Estimate([statistics.fmean(map(count, games)) for games in kept])


def points(game: Game) -> float:
    return game.points


def tally(games: list[Game], colour: chess.Color) -> str:
    results = [game.points for game in games if game.colour == colour]
    return f"+{results.count(1)} ={results.count(0.5)} −{results.count(0)}"


def table(header: list[str], rows: list[list[object]]) -> None:
    cells = [header, ["---"] * len(header), *(list(map(str, row)) for row in rows)]
    print(*(f"| {' | '.join(row)} |" for row in cells), "", sep="\n")


def compared(trials: list[Trial], games: tuple[int, int]) -> Comparison:
    print(f"training to {games[0]:,} and {games[1]:,} games", file=sys.stderr)
    compare(trials, games)
    a, b = networks(games)
    return Comparison((a, b), [each.match(a, b) for each in trials], [each.match(a, b, True) for each in trials])


def report_scores(comparisons: dict[str, Comparison], out: Path) -> None:
    rows: list[list[object]] = []
    for name, each in comparisons.items():
        scores = [each.share(points, colour) for colour in (chess.WHITE, chess.BLACK, None)]
        ahead = sum(score > 0.5 for score in scores[2].values)
        single = [tally(list(chain(*each.from_start)), colour) for colour in chess.COLORS]
        rows.append([name, *scores, f"{ahead} of {len(each.matches)}", *single])
    table(
        ["Games of training", "As White, %", "As Black, %", "Both, %", "Seeds ahead", "Start, White", "Start, Black"],
        rows,
    )
    sides = {"incentivised as White": chess.WHITE, "incentivised as Black": chess.BLACK}
    chart = {
        name: {side: each.share(points, colour) for side, colour in sides.items()} for name, each in comparisons.items()
    }
    charts.by_seed(chart, "score of the incentivised network", out / "scores.svg", even=0.5)


def report_foxes(comparisons: dict[str, Comparison], out: Path) -> None:
    rows: list[list[object]] = []
    chart = {}
    for name, each in comparisons.items():
        ours, theirs = each.share(lambda game: bool(game.raids)), each.share(lambda game: bool(game.enemy_raids))
        difference = each.share(lambda game: bool(game.raids) - bool(game.enemy_raids))
        games = list(chain(*each.matches))
        outcomes = (
            [game.points for game in games if game.raids],
            [1 - game.points for game in games if game.enemy_raids],
        )
        won = [f"{scores.count(1)} of {len(scores)}" for scores in outcomes]
        rows.append([name, ours, theirs, difference, *won])
        chart[name] = dict(zip(RUNS, (ours, theirs), strict=True))
    table(
        ["Games of training", "Incentivised, %", "Pure, %", "Difference", "Incentivised fox won", "Pure fox won"], rows
    )
    charts.by_seed(chart, "games in which the side plays a fox", out / "foxes.svg")


def report_king_moves(trials: list[Trial], games: int, out: Path) -> None:
    def share_at(history: list[dict[str, float]], played: int) -> float:
        return next(row for row in history if row["games"] >= played)["king_move_share"]

    marks = [games * point // CURVE_POINTS for point in range(1, CURVE_POINTS + 1)]
    histories = {name: [trial.history(name) for trial in trials] for name in RUNS}
    curves = {
        name: {mark: Estimate([share_at(each, mark) for each in runs]) for mark in marks}
        for name, runs in histories.items()
    }
    shown = marks[::5] + marks[-1:]
    table(
        ["King moves after", *map(str, shown)],
        [[name, *(curve[mark] for mark in shown)] for name, curve in curves.items()],
    )
    charts.over_training(curves, "king moves in self-play", out / "king-moves.svg")


def animate_a_fox(trials: list[Trial], comparison: Comparison, out: Path) -> None:
    """The shortest game that the incentivised network wins as White with a fox that takes two pawns."""
    played = [(game, trial) for trial, games in zip(trials, comparison.matches, strict=True) for game in games]
    game, trial = min(
        played, key=lambda each: (-min(len(each[0].raids), 2), -each[0].points, -each[0].colour, each[0].plies)
    )
    trial.animate(*comparison.networks, game.number, out / "fox.gif")
    raids = [
        f"{chess.square_name(raid.victim)} at ply {raid.ply}, with a decoy on {chess.square_name(raid.decoy)}"
        for raid in game.raids
    ]
    print(f"fox.gif is game {game.number} of seed {trial.seed}. Raids: {'; '.join(raids) or 'none'}.\n")


def pairs(games: list[Game], count: Callable[[Game], float]) -> Estimate:
    return Estimate([statistics.fmean(map(count, games[at : at + 2])) for at in range(0, len(games), 2)])


def report_single(name: str, games: list[Game]) -> None:
    """With one run, a pair of games is the observation."""
    counts: list[Callable[[Game], float]] = [points, lambda game: bool(game.raids), lambda game: bool(game.enemy_raids)]
    row: list[object] = [
        name,
        *(tally(games, colour) for colour in chess.COLORS),
        *(pairs(games, count) for count in counts),
    ]
    table(["Match", "A as White", "A as Black", "A's score, %", "A's foxes, %", "B's foxes, %"], [row])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plymill", default=RELEASE_BUILD, type=Path)
    parser.add_argument(
        "--work", required=True, type=Path, help="for runs and games; the same command goes on from them"
    )
    parser.add_argument("--out", required=True, type=Path, help="for the charts and the GIF")
    parser.add_argument("--seeds", type=int, default=20, choices=range(2, 1001), metavar="N")
    parser.add_argument("--games", type=int, nargs=2, default=[2000, 10_000], metavar=("FIRST", "LATER"))
    parser.add_argument("--match-games", type=int, default=100, help="an even number, at least 4")
    args = parser.parse_args()
    first, later = args.games
    args.out.mkdir(parents=True, exist_ok=True)

    def trial(name: str, seed: int, match_games: int) -> Trial:
        return Trial(str(args.plymill.resolve()), args.work / name, seed, match_games)

    trials = [trial(f"seed-{seed}", seed, args.match_games) for seed in range(1, args.seeds + 1)]
    lengths = [(first, first), (later, first), (later, later)]
    comparisons = {f"{a:,} against {b:,}": compared(trials, (a, b)) for a, b in lengths}
    report_scores(comparisons, args.out)
    report_foxes(comparisons, args.out)
    report_king_moves(trials, later, args.out)
    animate_a_fox(trials, list(comparisons.values())[-1], args.out)

    report_single("builtin against itself", trial("builtin", 1, 10 * args.match_games).match("builtin", "builtin"))
    print("training the residual networks", file=sys.stderr)
    residual = trial("residual", 1, 2 * args.match_games)
    a, b = (residual.train(name, first, RESIDUAL) for name in RUNS)
    report_single("residual, incentivised against pure", residual.match(a, b))


if __name__ == "__main__":
    main()
