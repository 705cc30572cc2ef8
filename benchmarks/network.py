#!/usr/bin/env python3
"""Time `plymill net bench`, and self-play with an ONNX model, on one core beside bare ONNX Runtime."""

import json
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from safetensors.numpy import load_file

import timing
from selfplay import simulations_a_second

BLOCKS, CHANNELS = 4, 32
ONNX_BATCH = 64


def onnx_model(file: str) -> bytes:
    """The residual network of docs/networks.md, with the weights of this file."""
    nodes: list[Any] = []

    def node(operator: str, *inputs: str, **attributes: Any) -> str:  # noqa: ANN401
        output = f"node{len(nodes)}"
        nodes.append(onnx.helper.make_node(operator, inputs, [output], **attributes))
        return output

    def layer(name: str, x: str, padding: int = 1) -> str:
        norm = (f"{name}.norm.{part}" for part in ("weight", "bias", "running_mean", "running_var"))
        return node("BatchNormalization", node("Conv", x, f"{name}.conv.weight", pads=[padding] * 4), *norm)

    def linear(name: str, x: str) -> str:
        return node("Gemm", x, f"{name}.weight", f"{name}.bias", transB=1)

    def tensor(name: str, *shape: int) -> onnx.ValueInfoProto:
        return onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", *shape])

    trunk = node("Relu", layer("stem", "planes"))
    for block in range(BLOCKS):
        branch = layer(f"blocks.{block}.second", node("Relu", layer(f"blocks.{block}.first", trunk)))
        trunk = node("Relu", node("Add", trunk, branch))
    logits = node("Flatten", node("Conv", trunk, "policy.weight", "policy.bias", pads=[1] * 4))
    planes = node("Flatten", node("Relu", layer("value_planes", trunk, padding=0)))
    value = node("Tanh", linear("value", node("Relu", linear("value_hidden", planes))))

    weights = [onnx.numpy_helper.from_array(array, name) for name, array in load_file(file).items()]
    inputs, outputs = [tensor("planes", 10, 8, 8)], [tensor(logits, 576), tensor(value, 1)]
    graph = onnx.helper.make_graph(nodes, "residual", inputs, outputs, weights)
    model = onnx.helper.make_model(graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 17)])
    return bytes(model.SerializeToString())


def onnx_rate(file: str, answer: dict[str, Any], seconds: float) -> float:
    """It must first agree with Plymill's `answer`, so that both are known to run the same network."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    runtime = onnxruntime.InferenceSession(onnx_model(file), options, providers=["CPUExecutionProvider"])
    batch = {"planes": np.array([answer["planes"]] * ONNX_BATCH, dtype=np.float32)}
    logits, values = runtime.run(None, batch)
    errors = [logits[0, move["index"]] - move["logit"] for move in answer["moves"]]
    if not np.allclose([*errors, values[0, 0] - answer["value"]], 0, atol=1e-3):
        raise SystemExit("ONNX Runtime and Plymill disagree on the starting position")

    evaluations, start = 0, time.perf_counter()
    while time.perf_counter() - start < seconds:
        runtime.run(None, batch)
        evaluations += ONNX_BATCH
    return evaluations / (time.perf_counter() - start)


def main() -> None:
    parser = timing.parser(__doc__)
    parser.add_argument("--seconds", type=float, default=2, help="the length of each run")
    parser.add_argument("--games", type=int, default=100, help="games of self-play to time")
    args = parser.parse_args()

    def net(*arguments: str) -> str:
        return timing.run([args.plymill, "net", *arguments]).output

    def rate(file: str) -> float:
        return float(json.loads(net("bench", file, "--json", "--time", str(args.seconds)))["evaluations_per_second"])

    with tempfile.TemporaryDirectory() as folder:
        residual, flat = str(Path(folder) / "residual"), str(Path(folder) / "flat")
        net("new", "--arch", "residual", "--blocks", str(BLOCKS), "--channels", str(CHANNELS), "--output", residual)
        net("new", "--output", flat)
        answer = json.loads(net("eval", residual, "--json"))
        model = Path(folder) / "residual.onnx"
        model.write_bytes(onnx_model(residual))
        library = next((Path(onnxruntime.__file__).parent / "capi").glob("libonnxruntime.*"))
        os.environ["PLYMILL_ONNX_RUNTIME"] = str(library)
        shape = f"residual {BLOCKS}x{CHANNELS}"
        timings: dict[str, Callable[[], float]] = {
            f"ONNX Runtime, {shape}": lambda: onnx_rate(residual, answer, args.seconds),
            "Plymill, the same as ONNX": lambda: rate(str(model)),
            "self-play with it, simulations": lambda: simulations_a_second(
                args.plymill, str(model), args.games, 1, True
            ),
            f"Plymill, {shape}": lambda: rate(residual),
            "Plymill, flat 512": lambda: rate(flat),
            "Plymill, built-in": lambda: rate("builtin"),
        }
        # The runs take turns, so that a busy spell slows all alike.
        runs = [[measure() for measure in timings.values()] for _ in range(args.repeat)]

    rates = [statistics.median(column) for column in zip(*runs, strict=True)]
    print(f"ONNX Runtime {onnxruntime.__version__} in batches of {ONNX_BATCH}, and Plymill on {answer['kernel']}")
    for name, each in zip(timings, rates, strict=True):
        print(f"{name:30} {each:10,.0f} a second  {each / rates[0]:7.2f} times ONNX Runtime")


if __name__ == "__main__":
    main()
