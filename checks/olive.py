"""Olive's own code, taken from its source: how it reads a record, what it sends Popeye, and how it parses the answer."""

import copy
import importlib
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

STIPULATION = re.compile(r"(ser-h?|[hsr])?[#=](\d+)(\.5)?", re.IGNORECASE)
MAN = re.compile(r"[KQRBSP][a-h][1-8]", re.IGNORECASE)


@dataclass(frozen=True)
class Record:
    file: Path
    lines: range
    entry: dict[str, Any]
    popeye_input: str
    is_yaml: bool

    @property
    def place(self) -> str:
        return f"{self.file.name}:{self.lines.start}"

    @property
    def size(self) -> tuple[int, int]:
        """Its moves and its men, which say roughly how hard it is."""
        moves = re.findall(r"\d+", self.entry["stipulation"])[0]
        return int(moves), sum(len(men) for men in self.entry["algebraic"].values())


class Olive:
    def __init__(self, source: Path, scratch: Path) -> None:
        # Its modules change the working folder, and write a log and parser tables beside themselves.
        home = shutil.copytree(source, scratch / "olive", ignore=shutil.ignore_patterns(".git"))
        here = Path.cwd()
        sys.path.insert(0, str(home))
        self.model = importlib.import_module("model")
        self.legacy = importlib.import_module("legacy.popeye")
        self.chess = importlib.import_module("legacy.chess")
        self.parser = importlib.import_module("p2w.parser").parser
        self.yaml = importlib.import_module("yaml")
        self.sticky_options = self.yaml.safe_load((home / "conf/dist/popeye.yaml").read_text())["sticky-options"]
        os.chdir(here)

    def orthodox_records(self, file: Path) -> Iterator[Record]:
        lines = file.read_text(encoding="utf-8").split("\n")
        starts = [at for at, line in enumerate(lines) if line.rstrip() == "---"]
        loader = getattr(self.yaml, "CSafeLoader", self.yaml.SafeLoader)
        for start, end in zip([0, *starts], [*starts, len(lines)], strict=True):
            is_yaml = True
            try:
                entry = self.model.makeSafe(self.yaml.load("\n".join(lines[start:end]), loader))
            except (self.yaml.YAMLError, ValueError, TypeError) as error:
                is_yaml = not isinstance(error, self.yaml.scanner.ScannerError)
                entry = self.without_credits(lines[start:end], loader)
            if self.is_orthodox(entry):
                yield Record(file, range(start + 1, end + 1), entry, self.popeye_input(entry), is_yaml)

    def without_credits(self, lines: list[str], loader: object) -> dict[str, Any]:
        """A record that Olive cannot load as it stands, from the fields that Popeye is told."""
        fields = re.split(r"\n(?=\S)", "\n".join(lines))
        kept = [field for field in fields if field.startswith(("algebraic", "stipulation", "options", "twins"))]
        try:
            return dict(self.model.makeSafe(self.yaml.load("\n".join(kept), loader)))
        except self.yaml.YAMLError:
            return {}

    def is_orthodox(self, entry: dict[str, Any]) -> bool:
        sides = entry.get("algebraic", {})
        return (
            STIPULATION.fullmatch(str(entry.get("stipulation", "")).strip()) is not None
            and set(sides) == {"white", "black"}
            and all(MAN.fullmatch(str(man)) for men in sides.values() for man in men)
            and all(map(self.model.FairyHelper.instance.is_popeye_option, entry.get("options", [])))
            and not any("cond" in str(twin).lower() for twin in entry.get("twins", {}).values())
        )

    def popeye_input(self, entry: dict[str, Any]) -> str:
        board = self.model.Board()
        board.fromAlgebraic(entry["algebraic"])
        helper = self.model.FairyHelper.instance
        return str(self.legacy.create_input(entry, False, [*self.sticky_options], board.toPopeyePiecesClause(), helper))

    def parsers(self, entry: dict[str, Any]) -> dict[str, Callable[[str], object]]:
        """Each takes a whole output, and raises an exception unless it accepts it."""

        def solution(output: str) -> object:
            board = self.model.Board()
            board.fromAlgebraic(entry["algebraic"])
            board.stm = board.getStmByStipulation(entry["stipulation"])
            tree = self.parser.parse("\n".join(output.strip().split("\n")[1:-2]), debug=0)
            return tree.traverse(board, SimpleNamespace(visit=lambda node, board: None))

        def compact(output: str) -> object:
            board = self.chess.Board()
            board.from_algebraic(entry["algebraic"])
            tree = self.legacy.parse_output(copy.deepcopy(entry), output)
            return self.chess.SolutionOutput(False).create_output(tree, board)

        return {"solution parser": solution, "compact view": compact}
