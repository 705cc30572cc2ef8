"""The jobs that give rows. A keyword is the command's flag of the same name, and None is that flag's default."""

from __future__ import annotations

import os
from collections.abc import Generator, Iterable, Mapping
from contextlib import closing
from itertools import chain, islice
from typing import Any, Literal, TypeVar

from ._calls import cluster_of, rows
from ._errors import USAGE_STATUS, InputError, error_of
from ._program import StrPath, flags, operands
from ._records import HasFen, position_text, record_text
from ._rows import MinedRow, ProblemRow, Row, read_problem_row, read_row

Goal = Literal["keys", "shortest", "any"]
Extent = Literal["proof", "fastest", "wins", "full"]
Answer = TypeVar("Answer", Row, ProblemRow)


def solve(
    position: str | HasFen,
    *,
    mate: int | None = None,
    slack: int | None = None,
    goal: Goal | None = None,
    time: float | None = None,
    nodes: int | None = None,
    tree: bool | Extent = False,
    tree_time: float | None = None,
    grade: bool = False,
    server: str | None = None,
    token: str | None = None,
    ca: StrPath | None = None,
    insecure_token: bool = False,
    threads: int | None = None,
    memory: str | None = None,
) -> Row:
    """Finds the shortest mate and every key of a FEN, an EPD line or a board.

    `mate` is the most moves to search, and `time` the most seconds: 60 by default, and 0 for no limit. `tree` adds
    the proof, and `grade` the themes and the difficulty. A position that cannot be read raises `InputError`.
    """
    call = flags(fen=position_text(position), mate=mate, slack=slack, goal=goal, time=time, nodes=nodes)
    call += flags(extent="proof" if tree is True else tree, tree_time=tree_time, grade=grade)
    cluster = cluster_of(server, token, ca, insecure_token, threads, memory)
    return only([read_row(Row, *pair) for pair in rows(["solve", *call], cluster)], refused=["invalid"])


def solve_many(
    puzzles: StrPath | Iterable[str | HasFen | Mapping[Any, object] | None] | Iterable[os.PathLike[str]],
    *,
    mate: int | None = None,
    slack: int | None = None,
    goal: Goal | None = None,
    time: float | None = None,
    nodes: int | None = None,
    tree: bool | Extent = False,
    tree_time: float | None = None,
    grade: bool = False,
    input_format: str | None = None,
    encoding: str | None = None,
    opponent_first: bool = False,
    fen_column: str | None = None,
    id_column: str | None = None,
    claim_column: str | None = None,
    solution_column: str | None = None,
    server: str | None = None,
    token: str | None = None,
    ca: StrPath | None = None,
    insecure_token: bool = False,
    threads: int | None = None,
    memory: str | None = None,
) -> Generator[Row, None, None]:
    """Gives one row for each puzzle, in order, with the options of `solve`.

    `puzzles` is a file or a folder, or an iterable of FENs, boards, mappings such as a table's rows, or `Path`s.
    A faulty puzzle gets a row with the status "invalid". Closing or dropping the iterator stops the work.
    """
    call = ["solve", *flags(mate=mate, slack=slack, goal=goal, time=time, nodes=nodes)]
    call += flags(extent="proof" if tree is True else tree, tree_time=tree_time, grade=grade)
    call += flags(input_format=input_format, encoding=encoding, opponent_first=opponent_first, fen_column=fen_column)
    call += flags(id_column=id_column, claim_column=claim_column, solution_column=solution_column)
    cluster = cluster_of(server, token, ca, insecure_token, threads, memory)
    if isinstance(puzzles, (str, os.PathLike)):
        results = rows(call + operands([puzzles]), cluster)
    elif isinstance(puzzles, Mapping) or hasattr(type(puzzles), "columns"):
        raise TypeError("a table cannot be solved as it is; give one of its columns, or its rows as dictionaries")
    else:
        rest: Iterable[Any] = iter(puzzles)
        first = list(islice(rest, 1))
        if first and isinstance(first[0], os.PathLike):
            results = rows(call + operands([*first, *rest]), cluster)
        else:
            results = rows(call, cluster, map(record_text, chain(first, rest)))
    with closing(results):
        for fields, proof in results:
            yield read_row(Row, fields, proof)


def mine(
    games: StrPath | Iterable[StrPath],
    *,
    mate: int | None = None,
    hunt: int | None = None,
    all: bool = False,
    missed: bool = False,
    player: str | None = None,
    encoding: str | None = None,
    server: str | None = None,
    token: str | None = None,
    ca: StrPath | None = None,
    insecure_token: bool = False,
    threads: int | None = None,
    memory: str | None = None,
) -> Generator[MinedRow, None, None]:
    """Gives the graded puzzles in one or more PGN files or folders, in the order of game and ply.

    Every mate within `mate` moves is found, and some within `hunt`. `all` gives every position with a forced mate,
    and `missed` only those that the player missed. Closing or dropping the iterator stops the work.
    """
    paths = [games] if isinstance(games, (str, os.PathLike)) else list(games)
    if not paths:
        return
    call = ["mine", *flags(mate=mate, hunt=hunt, all=all, missed=missed, player=player, encoding=encoding)]
    cluster = cluster_of(server, token, ca, insecure_token, threads, memory)
    with closing(rows(call + operands(paths), cluster)) as results:
        for fields, proof in results:
            yield read_row(MinedRow, fields, proof)


def problem(
    position: str | HasFen,
    stipulation: str,
    *,
    play: bool = False,
    time: float | None = None,
    max_solutions: int | None = None,
    server: str | None = None,
    token: str | None = None,
    ca: StrPath | None = None,
    insecure_token: bool = False,
    threads: int | None = None,
    memory: str | None = None,
) -> ProblemRow:
    """Solves a FEN, a list of pieces or a board under a stipulation such as "h#2" or "s#3".

    In a FEN or a board, the side to move begins. `play` adds the set play, tries, threats and variations.
    What cannot be read, or is of a kind that Plymill does not solve, raises `InputError`.
    """
    call = flags(fen=position_text(position), stipulation=stipulation)
    call += flags(play=play, time=time, max_solutions=max_solutions)
    cluster = cluster_of(server, token, ca, insecure_token, threads, memory)
    return only(list(map(read_problem_row, rows(["problem", *call], cluster))), refused=["invalid", "skipped"])


def only(answers: list[Answer], refused: list[str]) -> Answer:
    if len(answers) != 1:
        raise InputError(f"that asks for {len(answers)} positions, as twins or a duplex do; make one call for each")
    if answers[0].status in refused:
        raise error_of(USAGE_STATUS, answers[0].message or "")
    return answers[0]
