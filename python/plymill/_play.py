"""The set play, tries, threats and variations of a composed problem."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ._board import Move

if TYPE_CHECKING:
    import chess


@dataclass
class NamedMove:
    """A move in both notations."""

    uci: Move
    san: str

    def to_chess(self) -> chess.Move:
        return self.uci.to_chess()


@dataclass
class Attack(NamedMove):
    threats: list[Attack]
    variations: list[Defence]
    refutations: list[NamedMove]
    zugzwang: bool


@dataclass
class Defence(NamedMove):
    continuations: list[Attack]


@dataclass
class Play:
    set_play: list[Defence]
    tries: list[Attack]
    keys: list[Attack]
    set_lines: list[list[NamedMove]]
    cut: bool


def read_play(fields: dict[str, Any]) -> Play:
    return Play(
        set_play=list(map(read_defence, fields["set_play"])),
        tries=list(map(read_attack, fields["tries"])),
        keys=list(map(read_attack, fields["keys"])),
        set_lines=[list(map(read_move, line)) for line in fields["set_lines"]],
        cut=fields["cut"],
    )


def read_move(fields: dict[str, Any]) -> NamedMove:
    return NamedMove(Move(fields["uci"]), fields["san"])


def read_attack(fields: dict[str, Any]) -> Attack:
    return Attack(
        Move(fields["uci"]),
        fields["san"],
        threats=list(map(read_attack, fields["threats"])),
        variations=list(map(read_defence, fields["variations"])),
        refutations=list(map(read_move, fields["refutations"])),
        zugzwang=fields["zugzwang"],
    )


def read_defence(fields: dict[str, Any]) -> Defence:
    return Defence(Move(fields["uci"]), fields["san"], list(map(read_attack, fields["continuations"])))
