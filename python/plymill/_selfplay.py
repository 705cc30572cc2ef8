"""Pawn Wars self-play, and its positions as training data."""

from __future__ import annotations

import io
import os
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ._calls import cluster_of
from ._program import StrPath, flags, operands, run

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Run:
    """The folder of a run of self-play or training. One whose games are on a server may need `token` and `ca`."""

    def __init__(
        self, path: StrPath, *, token: str | None = None, ca: StrPath | None = None, insecure_token: bool = False
    ) -> None:
        self.path = Path(path).absolute()
        self._token = token
        self._access = flags(ca=ca and Path(ca).absolute(), insecure_token=insecure_token)

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    def batches(
        self,
        size: int = 2048,
        *,
        shuffle: bool = False,
        seed: int | None = None,
        view: Literal["mover", "absolute"] = "mover",
    ) -> Generator[dict[str, NDArray[Any]], None, None]:
        """Gives each position once, in batches with the arrays of `plymill export --format npz`. It needs NumPy.

        Only the last batch may be smaller than `size`. With `shuffle`, the order differs on each pass unless `seed`
        is given. A run that keeps its own games can be read by one iterator at a time.
        """
        import numpy

        order = None if not shuffle else int.from_bytes(os.urandom(8), "little") if seed is None else seed
        call = ["batches", *flags(size=size, seed=order, view=view), *self._access, *operands([self.path])]
        with closing(run(call, self._token)) as files:
            for file in files:
                with numpy.load(io.BytesIO(file)) as arrays:
                    batch = dict(arrays)
                yield batch


def selfplay(
    games: int | None = None,
    *,
    out: StrPath,
    net: StrPath | None = None,
    seed: int | None = None,
    simulations: int | None = None,
    preset: str | None = None,
    config: StrPath | None = None,
    openings: StrPath | None = None,
    server: str | None = None,
    token: str | None = None,
    ca: StrPath | None = None,
    insecure_token: bool = False,
    threads: int | None = None,
    memory: str | None = None,
) -> Run:
    """Plays until the run in the folder `out` has so many games, as `plymill selfplay` does.

    The same call continues a run that was interrupted, and one with more games extends it.
    """
    call = ["selfplay", *flags(games=games, out=out, net=net, seed=seed, simulations=simulations)]
    call += flags(preset=preset, config=config, openings=openings)
    call += cluster_of(server, token, ca, insecure_token, threads, memory).flags
    list(run(call, token))
    return Run(out, token=token, ca=ca, insecure_token=insecure_token)
