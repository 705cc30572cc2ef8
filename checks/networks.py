#!/usr/bin/env python3
"""Write networks as docs/networks.md describes them, and hold `plymill net eval` to forward passes in NumPy."""

import argparse
import hashlib
import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file

Array = NDArray[Any]
Tensors = dict[str, Array]
Forward = Callable[[Tensors, Array], tuple[Array, float]]

FENS = [
    "4k3/pppppppp/8/8/8/8/PPPPPPPP/4K3 w - - 0 1",
    "4k3/pp3ppp/8/2pPp3/8/8/PPP2PPP/4K3 w - e6 0 5",
    "8/1P4k1/8/3p4/2P2p2/8/p5K1/8 b - - 0 40",
    "7k/ppp5/8/PPP5/8/8/8/7K b - - 0 1",
]
RANDOM = np.random.default_rng(1)


def uniform(low: float, high: float, *shape: int) -> Array:
    return RANDOM.uniform(low, high, shape).astype(np.float32)


def filters(*shape: int, gain: float = 1) -> Array:
    bound = float(np.sqrt(3 * gain / np.prod(shape[1:])))
    return uniform(-bound, bound, *shape)


def biased(name: str, *shape: int, gain: float = 1) -> Tensors:
    return {f"{name}.weight": filters(*shape, gain=gain), f"{name}.bias": uniform(-0.3, 0.3, shape[0])}


def normalised(name: str, *shape: int) -> Tensors:
    return {
        f"{name}.conv.weight": filters(*shape, gain=2),
        f"{name}.norm.weight": uniform(0.5, 1.5, shape[0]),
        f"{name}.norm.bias": uniform(-0.3, 0.3, shape[0]),
        f"{name}.norm.running_mean": uniform(-0.3, 0.3, shape[0]),
        f"{name}.norm.running_var": uniform(0.5, 2, shape[0]),
        f"{name}.norm.num_batches_tracked": np.array(100, dtype=np.int64),
    }


def flat_tensors(hidden: int, gain: float) -> Tensors:
    outputs = biased("policy", 576, hidden, gain=2 / gain) | biased("value", 1, hidden, gain=2 / gain)
    return biased("hidden", hidden, 416, gain=gain) | outputs


def residual_tensors(blocks: int, channels: int) -> Tensors:
    tensors = normalised("stem", channels, 10, 3, 3)
    for block in range(blocks):
        for name in ("first", "second"):
            tensors |= normalised(f"blocks.{block}.{name}", channels, channels, 3, 3)
    tensors |= biased("policy", 9, channels, 3, 3) | normalised("value_planes", 8, channels, 1, 1)
    return tensors | biased("value_hidden", 32, 512) | biased("value", 1, 32, gain=0.1)


def relu(sums: Array) -> Array:
    return sums.clip(min=0)


def linear(tensors: Tensors, name: str, inputs: Array) -> Array:
    return np.asarray(tensors[f"{name}.weight"] @ inputs + tensors[f"{name}.bias"])


def convolve(weight: Array, inputs: Array) -> Array:
    side = weight.shape[-1]
    padded = np.pad(inputs, [(0, 0), (side // 2, side // 2), (side // 2, side // 2)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (8, 8), axis=(1, 2))
    return np.tensordot(weight, windows, axes=3)


def layer(tensors: Tensors, name: str, inputs: Array) -> Array:
    parts = ("weight", "bias", "running_mean", "running_var")
    scale, shift, mean, variance = (tensors[f"{name}.norm.{part}"][:, None, None] for part in parts)
    sums = convolve(tensors[f"{name}.conv.weight"], inputs)
    return np.asarray((sums - mean) / np.sqrt(variance + 1e-5) * scale + shift)


def flat(tensors: Tensors, planes: Array) -> tuple[Array, float]:
    inputs = np.concatenate([planes[:6].ravel(), planes[6:, 0].ravel()])
    hidden = linear(tensors, "hidden", inputs).clip(0, 8)
    return linear(tensors, "policy", hidden), float(np.tanh(linear(tensors, "value", hidden)[0]))


def quantised(tensors: Tensors, planes: Array) -> tuple[Array, float]:
    """The flat pass on rounded weights. No sum of these networks saturates."""

    def rounded(weights: Array, step: Array | float) -> Array:
        return np.asarray(np.sign(weights) * np.floor(np.abs(weights.astype(np.float64)) / step + 0.5) * step)

    tensors = tensors | {name: rounded(tensors[name], 1 / 256) for name in ("hidden.weight", "hidden.bias")}
    for name in ("policy.weight", "value.weight"):
        sizes = np.abs(tensors[name].astype(np.float64))
        steps = np.maximum(sizes.max(axis=1) / 32767, sizes.sum(axis=1) / (1048575 - sizes.shape[1]))
        tensors[name] = rounded(tensors[name], steps[:, None])
    return flat(tensors, planes)


def residual(tensors: Tensors, planes: Array) -> tuple[Array, float]:
    trunk = relu(layer(tensors, "stem", planes))
    for block in range(sum(name.endswith(".first.conv.weight") for name in tensors)):
        branch = relu(layer(tensors, f"blocks.{block}.first", trunk))
        trunk = relu(trunk + layer(tensors, f"blocks.{block}.second", branch))
    logits = convolve(tensors["policy.weight"], trunk) + tensors["policy.bias"][:, None, None]
    hidden = relu(linear(tensors, "value_hidden", relu(layer(tensors, "value_planes", trunk)).ravel()))
    return logits.ravel(), float(np.tanh(linear(tensors, "value", hidden)[0]))


def net(plymill: str, *arguments: str) -> Any:  # noqa: ANN401
    return json.loads(subprocess.check_output([plymill, "net", *arguments, "--json"]))


def check(plymill: str, architecture: str, tensors: Tensors, tolerances: dict[Forward, float]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "network.safetensors"
        save_file(tensors, str(file), {"format": "plymill-network", "version": "1", "architecture": architecture})
        if net(plymill, "show", str(file))["hash"] != hashlib.sha256(file.read_bytes()).hexdigest():
            raise SystemExit(f"{architecture}: the hash is not the file's SHA-256")
        answers = [net(plymill, "eval", str(file), "--fen", fen) for fen in FENS]

    for forward, tolerance in tolerances.items():
        errors = []
        for answer in answers:
            logits, value = forward(tensors, np.array(answer["planes"], dtype=np.float64))
            legal = logits[[move["index"] for move in answer["moves"]]]
            errors.append(answer["value"] - value)
            errors.extend([move["logit"] for move in answer["moves"]] - legal)
            errors.extend([move["probability"] for move in answer["moves"]] - np.exp(legal) / np.exp(legal).sum())
        worst = np.abs(errors).max()
        print(f"{architecture}: within {worst:.1e} of the {forward.__name__} pass")
        if not worst <= tolerance:
            raise SystemExit(f"{architecture}: that is more than {tolerance}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plymill", help="the binary to check")
    plymill = parser.parse_args().plymill

    # The larger gain takes activations past their clipping.
    for hidden, gain in [(512, 8), (37, 800)]:
        check(plymill, f"flat {hidden}", flat_tensors(hidden, gain), {flat: 0.02, quantised: 1e-5})
    for blocks, channels in [(4, 32), (2, 13)]:
        check(plymill, f"residual {blocks}x{channels}", residual_tensors(blocks, channels), {residual: 5e-4})


if __name__ == "__main__":
    main()
