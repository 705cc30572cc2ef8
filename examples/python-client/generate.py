#!/usr/bin/env python3
"""Generate the typed package `plymill.v1` from the .proto files, beside this script."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROTO = HERE.parents[1] / "proto"


def main() -> None:
    outputs = [f"--{kind}_out={HERE}" for kind in ("python", "grpc_python", "mypy", "mypy_grpc")]
    files = sorted(map(str, PROTO.glob("plymill/v1/*.proto")))
    # The plugins that write the types are programs, installed beside this Python.
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"--proto_path={PROTO}", *outputs, *files]
    subprocess.run(protoc, env={**os.environ, "PATH": path}, check=True)


if __name__ == "__main__":
    main()
