"""Finds the "fox in the chicken coop" in a game of Pawn Wars.

A decoy is a passed pawn that has drawn the enemy king: since the pawn became passed, that king has come at least
one file nearer, and it now stands within a file of the pawn or captures it. A fox is a king that captures a pawn at
least three files from its own side's decoy, while the decoy holds the enemy king or within eight plies of that.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import chess

RAID_FILES = 3
RAID_PLIES = 8


@dataclass(frozen=True)
class Raid:
    side: chess.Color
    # Counted from 1.
    ply: int
    decoy: chess.Square
    victim: chess.Square


def files_apart(one: chess.Square, other: chess.Square) -> int:
    return abs(chess.square_file(one) - chess.square_file(other))


def is_passed(board: chess.Board, pawn: chess.Square, side: chess.Color) -> bool:
    ahead = 1 if side == chess.WHITE else -1
    return not any(
        files_apart(enemy, pawn) <= 1 and ahead * (chess.square_rank(enemy) - chess.square_rank(pawn)) > 0
        for enemy in board.pieces(chess.PAWN, not side)
    )


def raids_by(side: chess.Color, fen: str, moves: Iterable[str]) -> list[Raid]:
    board = chess.Board(fen)
    # For each passed pawn, the most files that the enemy king has been from it.
    farthest: dict[chess.Square, int] = {}
    # For each file with a decoy, its square and the last ply after which it held the king.
    decoys: dict[int, tuple[chess.Square, int]] = {}
    raids = []

    def follow_passed_pawns(ply: int) -> None:
        king = board.king(not side)
        assert king is not None
        # A pawn that the king has just captured is on the king's square.
        passed = [pawn for pawn in board.pieces(chess.PAWN, side) if is_passed(board, pawn, side)]
        now = {pawn: max(farthest.get(pawn, 0), files_apart(king, pawn)) for pawn in passed}
        for pawn, most in (now | ({king: farthest[king]} if king in farthest else {})).items():
            if files_apart(king, pawn) <= 1 and files_apart(king, pawn) < most:
                decoys[chess.square_file(pawn)] = (pawn, ply)
        farthest.clear()
        farthest.update(now)

    follow_passed_pawns(0)
    for ply, move in enumerate(map(chess.Move.from_uci, moves), 1):
        if board.turn == side and move.from_square == board.king(side) and board.is_capture(move):
            fresh = (decoy for decoy, held in decoys.values() if ply - held <= RAID_PLIES)
            far = [decoy for decoy in fresh if files_apart(decoy, move.to_square) >= RAID_FILES]
            raids += [Raid(side, ply, decoy, move.to_square) for decoy in far[:1]]
        if move.from_square in farthest:
            farthest[move.to_square] = farthest.pop(move.from_square)
        board.push(move)
        follow_passed_pawns(ply)
    return raids
