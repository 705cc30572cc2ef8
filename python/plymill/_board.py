"""Positions and moves, as far as results need them. python-chess is imported only to convert to it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from . import _program

if TYPE_CHECKING:
    import chess


class Move(str):
    """A move as UCI text, such as "e2e4"."""

    __slots__ = ()

    def to_chess(self) -> chess.Move:
        import chess

        return chess.Move.from_uci(self)


class Board:
    """A position, which shows as a diagram in a notebook."""

    def __init__(self, fen: str) -> None:
        self._fen = fen

    def fen(self) -> str:
        return self._fen

    def to_chess(self) -> chess.Board:
        import chess

        return chess.Board(self._fen)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Board) and self._fen == other._fen

    def __hash__(self) -> int:
        return hash(self._fen)

    def __repr__(self) -> str:
        return f"Board({self._fen!r})"

    def _repr_svg_(self) -> str:
        return diagram(self._fen, f"{side_to_move(self._fen)} to move")


def side_to_move(fen: str) -> str:
    return "Black" if fen.split()[1:2] == ["b"] else "White"


def diagram(fen: str, caption: str, marked: Iterable[Move] = ()) -> str:
    marks = [f"--mark={square}" for move in marked for square in (move[:2], move[2:4])]
    return b"".join(_program.run(["diagram", *_program.flags(fen=fen, caption=caption), *marks])).decode()
