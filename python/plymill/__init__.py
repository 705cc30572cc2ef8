"""Proves forced chess mates, mines them from games, solves composed problems, and plays Pawn Wars in bulk.

>>> import plymill
>>> plymill.solve("kbK5/pp6/1P6/8/8/8/8/R7 w - -", mate=2).keys[0].san
'Ra6'

The names in `__all__` keep working in every later release, and so do the fields of what they give.
"""

from pkgutil import extend_path

from ._board import Board, Move
from ._errors import Error, InputError
from ._jobs import mine, problem, solve, solve_many
from ._rows import MinedRow, ProblemRow, Row
from ._selfplay import Run, selfplay
from ._tree import Tree

# The code that protoc makes for gRPC is `plymill.v1`, and this package must not hide it.
__path__ = extend_path(__path__, __name__)

__all__ = [
    "Board",
    "Error",
    "InputError",
    "MinedRow",
    "Move",
    "ProblemRow",
    "Row",
    "Run",
    "Tree",
    "mine",
    "problem",
    "selfplay",
    "solve",
    "solve_many",
]
