"""Makes calls that give rows. A bridge that has served one is kept for a moment, in case another follows."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from ._program import Program, StrPath, flags, running

# A temporary store only grows, so a bridge is replaced once it has given so much.
BYTES_PER_BRIDGE = 4 << 20
RECORDS_AHEAD = 16_384
CHUNK_RECORDS = 1024
# A slow source's records are sent as they come.
CHUNK_SECONDS = 0.005
VARIABLES = ("PLYMILL_SERVER", "PLYMILL_TOKEN", "PLYMILL_CA")

# Each bridge that waits, with all that it was started from. Whoever pops one has it, so there is no lock.
idle: dict[Program, object] = {}


class Cluster(NamedTuple):
    flags: list[str]
    token: str | None


def cluster_of(
    server: str | None,
    token: str | None,
    ca: StrPath | None,
    insecure_token: bool,
    threads: int | None,
    memory: str | None,
) -> Cluster:
    """The keywords that every job takes, in the order of its signature."""
    return Cluster(flags(server=server, ca=ca, insecure_token=insecure_token, threads=threads, memory=memory), token)


def rows(call: Sequence[str], cluster: Cluster, records: Iterator[str] | None = None) -> Generator[Any, None, None]:
    """The caller's own thread reads `records`, since a database's cursor may belong to it."""
    with bridge_for(cluster) as bridge:
        bridge.send({"call": call})
        ahead = 0
        while True:
            while records is not None and ahead <= RECORDS_AHEAD - CHUNK_RECORDS and not bridge.has_frame():
                if chunk := next_chunk(records):
                    bridge.send({"records": chunk})
                    ahead += len(chunk)
                else:
                    bridge.send("end")
                    records = None
            data = bridge.receive()
            if data is None:
                return
            batch = json.loads(data)
            ahead -= len(batch)
            yield from batch


def next_chunk(records: Iterator[str]) -> list[str]:
    chunk = []
    deadline = time.monotonic() + CHUNK_SECONDS
    for record in records:
        chunk.append(record)
        if len(chunk) == CHUNK_RECORDS or time.monotonic() > deadline:
            break
    return chunk


@contextmanager
def bridge_for(cluster: Cluster) -> Iterator[Program]:
    """A call that is left in any way before its end stops the bridge, and with it the job."""
    origin = (cluster, os.getcwd(), [os.environ.get(name) for name in VARIABLES])
    bridge = take_idle(origin) or Program(["rows", *cluster.flags], cluster.token, stop_if_idle)
    try:
        yield bridge
    except BaseException:
        bridge.close()
        raise
    if bridge.bytes_received < BYTES_PER_BRIDGE:
        idle[bridge] = origin
    else:
        bridge.close()


def take_idle(origin: object) -> Program | None:
    for bridge, its_origin in idle.copy().items():
        if its_origin == origin and idle.pop(bridge, None) and bridge in running:
            return bridge
    return None


def stop_if_idle(bridge: Program) -> None:
    if idle.pop(bridge, None):
        bridge.stop()
