"""The rows of `solve`, `mine` and `problem`, with the names of their JSON fields."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from ._board import Board, Move, diagram, side_to_move
from ._play import NamedMove, Play, read_move, read_play
from ._tree import Tree, read_tree

KEYS_IN_CAPTION = 3


@dataclass
class Key(NamedMove):
    """A first move that forces mate in so many moves."""

    mate_in: int


@dataclass
class Finding:
    """Something to know about a row, such as that it is cooked."""

    kind: str
    message: str
    moves: list[Move]
    ply: int | None


@dataclass
class Row:
    """What is proved about one puzzle. `themes` and `difficulty` need `grade`, and `tree` needs `tree`."""

    index: int
    id: str | None
    source: str
    tags: dict[str, str]
    fen: str | None
    claimed: int | None
    status: Literal["mate", "no_mate", "unknown", "invalid", "skipped"]
    mate_in: int | None
    no_mate_within: int | None
    shortest: bool
    all_keys: bool
    keys: list[Key]
    line: list[Move]
    findings: list[Finding]
    limit: Literal["time", "nodes"] | None
    message: str | None
    nodes: int
    seconds: float
    claim_inferred: bool
    themes: list[str]
    difficulty: int | None
    tree: Tree | None

    @property
    def board(self) -> Board | None:
        return Board(self.fen) if self.fen else None

    def _repr_svg_(self) -> str | None:
        if not self.fen:
            return None
        side = side_to_move(self.fen)
        if self.mate_in is None:
            result = f"no mate in {self.no_mate_within}" if self.status == "no_mate" else self.status
            return diagram(self.fen, f"{side} to move: {result}")
        distance = f"{abs(self.mate_in)}{'' if self.shortest else ' or less'}"
        if self.mate_in < 0:
            return diagram(self.fen, f"{side} to move is mated in {distance}")
        keys = [key for key in self.keys if key.mate_in == self.mate_in]
        return diagram(self.fen, f"{side} mates in {distance}: {listed(keys)}", [key.uci for key in keys[:1]])


@dataclass
class MinedRow(Row):
    """A forced mate that stood on the board in a game."""

    game: int | None
    ply: int | None
    played: Move | None
    missed: bool | None


@dataclass
class ProblemRow:
    """The answer to a composed problem: `keys` in forced play, and `solutions` in help and series play."""

    index: int
    id: str | None
    source: str
    tags: dict[str, str]
    twin: str | None
    fen: str | None
    stipulation: str
    status: Literal["solved", "no_solution", "unknown", "invalid", "skipped"]
    keys: list[NamedMove]
    solutions: list[list[Move]]
    play: Play | None
    findings: list[Finding]
    limit: Literal["time", "solutions"] | None
    message: str | None
    nodes: int
    seconds: float

    @property
    def board(self) -> Board | None:
        return Board(self.fen) if self.fen else None

    def _repr_svg_(self) -> str | None:
        if not self.fen:
            return None
        result = listed(self.keys) or self.status.replace("_", " ")
        if count := len(self.solutions):
            result = f"{'at least ' if self.limit else ''}{count} solution{'s' if count > 1 else ''}"
        return diagram(self.fen, f"{self.stipulation}: {result}", [key.uci for key in self.keys[:1]])


def listed(keys: Sequence[NamedMove]) -> str:
    return ", ".join([key.san for key in keys[:KEYS_IN_CAPTION]] + ["…"] * (len(keys) > KEYS_IN_CAPTION))


AnyRow = TypeVar("AnyRow", bound=Row)


def read_row(kind: type[AnyRow], fields: dict[str, Any], tree: dict[str, Any] | None) -> AnyRow:
    fields["keys"] = [Key(Move(key["uci"]), key["san"], key["mate_in"]) for key in fields["keys"]]
    fields["line"] = list(map(Move, fields["line"]))
    fields["findings"] = list(map(read_finding, fields["findings"]))
    fields["tree"] = tree and read_tree(tree)
    if "themes" not in fields:
        fields["themes"], fields["difficulty"] = [], None
    if fields.get("played"):
        fields["played"] = Move(fields["played"])
    return kind(**fields)


def read_problem_row(fields: dict[str, Any]) -> ProblemRow:
    fields["keys"] = list(map(read_move, fields["keys"]))
    fields["solutions"] = [list(map(Move, line)) for line in fields["solutions"]]
    fields["play"] = fields["play"] and read_play(fields["play"])
    fields["findings"] = list(map(read_finding, fields["findings"]))
    return ProblemRow(**fields)


def read_finding(fields: dict[str, Any]) -> Finding:
    return Finding(fields["kind"], fields["message"], list(map(Move, fields.get("moves", []))), fields.get("ply"))
