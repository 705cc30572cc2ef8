#!/usr/bin/env python3
"""Submit positions to a Plymill coordinator, and print the rows as JSON Lines.

PLYMILL_SERVER names the coordinator, PLYMILL_CA its certificate authority's file, and PLYMILL_TOKEN holds the token.
"""

import argparse
import json
import os
import sys
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

import grpc
from plymill.v1 import jobs_pb2, jobs_pb2_grpc, solve_pb2

Reply = TypeVar("Reply")

DEFAULT_PORT = 7450
PUZZLES_PER_CHUNK = 1000
PATIENCE_SECONDS = 300


class JobError(Exception):
    """The job ended without all of its rows."""


class Client:
    """Every call is safe to repeat, so a coordinator that has once answered is waited for while it is away."""

    def __init__(self, server: str, ca: Path | None = None, token: str | None = None) -> None:
        url = urlsplit(server if "://" in server else f"http://{server}")
        target = url.netloc if url.port else f"{url.netloc}:{DEFAULT_PORT}"
        if url.scheme == "https":
            channel = grpc.secure_channel(target, grpc.ssl_channel_credentials(ca.read_bytes() if ca else None))
        else:
            channel = grpc.insecure_channel(target)
        self._jobs = jobs_pb2_grpc.JobsStub(channel)
        self._metadata = (("authorization", f"Bearer {token.strip()}"),) if token else ()
        self._has_answered = False
        self._away_since: float | None = None

    def submit(self, title: str, puzzles: Sequence[solve_pb2.Puzzle], spec: solve_pb2.SolveSpec) -> int:
        """Returns the job's id once all of it is on the coordinator's disk."""
        create = jobs_pb2.CreateJobRequest(key=str(uuid.uuid4()), title=title, spec=jobs_pb2.JobSpec(solve=spec))
        job = self._call(partial(self._jobs.CreateJob, create, metadata=self._metadata)).id
        for chunk, at in enumerate(range(0, len(puzzles), PUZZLES_PER_CHUNK)):
            append = jobs_pb2.AppendPuzzlesRequest(job=job, chunk=chunk, puzzles=puzzles[at : at + PUZZLES_PER_CHUNK])
            self._call(partial(self._jobs.AppendPuzzles, append, metadata=self._metadata))
        self._call(partial(self._jobs.SealJob, jobs_pb2.SealJobRequest(job=job), metadata=self._metadata))
        return job

    def rows(self, job: int, after: int = 0) -> Iterator[solve_pb2.Row]:
        """The rows past the index `after`, each once and in order, until the job ends."""
        get_job = partial(self._jobs.GetJob, jobs_pb2.JobSelector(id=job), metadata=self._metadata)
        while True:
            self._call(get_job)
            try:
                request = jobs_pb2.StreamRowsRequest(job=job, after=after)
                for batch in self._jobs.StreamRows(request, metadata=self._metadata):
                    for row in batch.rows:
                        yield row
                        after = row.index
                break
            except grpc.RpcError as error:
                self._bear_with(error)
        ended = self._call(get_job)
        if ended.state != jobs_pb2.JOB_STATE_DONE:
            raise JobError(f"job {job} did not finish: {ended.failure or 'it was cancelled'}")

    def _call(self, call: Callable[[], Reply]) -> Reply:
        while True:
            try:
                reply = call()
            except grpc.RpcError as error:
                self._bear_with(error)
            else:
                self._has_answered, self._away_since = True, None
                return reply

    def _bear_with(self, error: grpc.RpcError) -> None:
        self._away_since = self._away_since or time.monotonic()
        patient = self._has_answered and time.monotonic() - self._away_since < PATIENCE_SECONDS
        if error.code() != grpc.StatusCode.UNAVAILABLE or not patient:
            raise error
        time.sleep(0.5)


def read_puzzles(file: Path) -> list[solve_pb2.Puzzle]:
    lines = enumerate(file.read_text().splitlines(), 1)
    return [solve_pb2.Puzzle(source=f"{file.name}:{number}", fen=fen) for number, fen in lines if fen.strip()]


def as_json(row: solve_pb2.Row) -> str:
    verdict = row.verdict
    return json.dumps(
        {
            "index": row.index,
            "source": row.puzzle.source,
            "status": solve_pb2.Status.Name(verdict.status).removeprefix("STATUS_").lower(),
            "mate_in": verdict.mate_in if verdict.HasField("mate_in") else None,
            "keys": [key.san for key in verdict.keys],
            "message": verdict.message if verdict.HasField("message") else None,
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("file", nargs="?", type=Path, help="one FEN on each line")
    source.add_argument("--job", type=int, help="read the rows of this job, in place of starting one")
    parser.add_argument("--after", type=int, default=0, metavar="INDEX", help="skip the rows up to this one")
    parser.add_argument("--mate", type=int, metavar="N", help="the distance to search")
    parser.add_argument("--time", type=float, metavar="SECONDS", help="search time for each position")
    args = parser.parse_args()

    ca = os.environ.get("PLYMILL_CA")
    server = os.environ.get("PLYMILL_SERVER", "127.0.0.1")
    try:
        client = Client(server, Path(ca) if ca else None, os.environ.get("PLYMILL_TOKEN"))
        job = args.job
        if job is None:
            spec = solve_pb2.SolveSpec(mate=args.mate, seconds=args.time)
            job = client.submit(args.file.name, read_puzzles(args.file), spec)
            print(f"job {job}", file=sys.stderr)
        for row in client.rows(job, args.after):
            print(as_json(row), flush=True)
    except grpc.RpcError as error:
        sys.exit(f"{server}: {error.code().name}: {error.details()}")
    except (JobError, OSError, ValueError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
