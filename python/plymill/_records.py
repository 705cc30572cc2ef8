"""Turns a caller's positions and records into the text that the program reads."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from typing import Any, Protocol

from ._errors import InputError


class HasFen(Protocol):
    """A board of python-chess, or one of Plymill's."""

    def fen(self) -> str: ...


def position_text(position: str | HasFen) -> str:
    if isinstance(position, str):
        return position
    if not callable(getattr(position, "fen", None)):
        raise TypeError(f"expected a FEN or a board, not {type(position).__name__}")
    # Their FENs look like standard chess, and would be solved as that.
    variant = getattr(position, "uci_variant", "chess")
    if variant != "chess":
        raise InputError(f"only standard chess is solved, and this board is of the variant {variant}")
    if getattr(position, "chess960", False) and getattr(position, "castling_rights", 0):
        raise InputError("only standard chess is solved, and this board has castling rights in Chess960")
    return position.fen()


def record_text(item: object) -> str:
    """What is no position, such as a missing value, gets an invalid row, so that rows stay in step with items."""
    if isinstance(item, str):
        return item
    if isinstance(item, Mapping):
        return json.dumps({str(name): plain(value) for name, value in item.items()}, default=str, ensure_ascii=False)
    value = plain(item)
    if value is None:
        return ""
    return record_text(value) if isinstance(value, Mapping) else str(value)


def plain(value: Any) -> object:  # noqa: ANN401
    """The built-in value for a board, or for a cell of NumPy, pandas or Arrow."""
    if callable(getattr(value, "fen", None)):
        return position_text(value)
    for method in ("tolist", "as_py"):
        if hasattr(value, method):
            value = getattr(value, method)()
    if isinstance(value, float):
        # pandas makes floats of a column of whole numbers that has a gap.
        return int(value) if value.is_integer() else value if math.isfinite(value) else None
    return None if type(value).__name__ == "NAType" else value
