"""The AND/OR tree that proves a mate."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from ._board import Move
from ._program import StrPath

if TYPE_CHECKING:
    import chess


@dataclass
class Edge:
    """A move, and the index in `Tree.nodes` of the node that it leads to."""

    uci: Move
    to: int

    def to_chess(self) -> chess.Move:
        return self.uci.to_chess()


@dataclass
class Node:
    """A position. The attacker moves in an "or" node, and the defender in an "and" node."""

    type: Literal["or", "and"]
    left: int
    mate_in: int | None
    moves: list[Edge]


@dataclass
class Tree:
    """It has the fields of a tree's file. The root is `nodes[0]`."""

    format: str
    version: int
    id: str | None
    fen: str
    within: int
    extent: str
    nodes: list[Node] = field(repr=False)

    def save(self, path: StrPath) -> None:
        """Writes the file that `plymill verify`, `show` and `graph` read."""
        with open(path, "w", encoding="utf-8") as file:
            json.dump({name: value for name, value in asdict(self).items() if value is not None}, file)


def read_tree(fields: dict[str, Any]) -> Tree:
    nodes = [
        Node(node["type"], node["left"], node["mate_in"], [Edge(Move(to["uci"]), to["to"]) for to in node["moves"]])
        for node in fields["nodes"]
    ]
    fields.update(id=fields.get("id"), nodes=nodes)
    return Tree(**fields)
