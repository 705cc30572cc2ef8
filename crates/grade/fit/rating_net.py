"""The network that src/model.rs runs, and its training."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

TURN_UNITS = 32
LINE_UNITS = 16
EPOCHS = 60
BATCH = 128
LEARNING_RATE = 0.004
WARM_UP_STEPS = 100
WEIGHT_DECAY = 0.2
# Training sees a rating as a distance from the centre, in spreads.
CENTRE = 1400
SPREAD = 400


@dataclass
class Mates:
    """A row of `lines` for each mate, and `lengths` rows of `turns`."""

    lines: Floats
    turns: Floats
    lengths: Integers

    def starts(self) -> Integers:
        return np.cumsum(self.lengths) - self.lengths

    def select(self, chosen: Integers) -> "Mates":
        lengths = self.lengths[chosen]
        shifts = self.starts()[chosen] - (np.cumsum(lengths) - lengths)
        return Mates(self.lines[chosen], self.turns[np.repeat(shifts, lengths) + np.arange(lengths.sum())], lengths)


@dataclass
class Examples:
    mates: Mates
    ratings: Floats
    files: Integers

    def select(self, chosen: Integers) -> "Examples":
        return Examples(self.mates.select(chosen), self.ratings[chosen], self.files[chosen])

    def batches(self, random: np.random.Generator) -> Iterator["Examples"]:
        order = random.permutation(len(self.ratings))
        shuffled = self.select(order)
        mates, ends = shuffled.mates, np.append(shuffled.mates.starts(), len(shuffled.mates.turns))
        for first in range(0, len(order) - BATCH + 1, BATCH):
            rows, turns = slice(first, first + BATCH), slice(ends[first], ends[first + BATCH])
            batch = Mates(mates.lines[rows], mates.turns[turns], mates.lengths[rows])
            yield Examples(batch, shuffled.ratings[rows], shuffled.files[rows])


@dataclass
class Network:
    """Each layer has a row for each input, then one of biases."""

    turn: Floats
    line: Floats
    output: Floats

    def activations(self, mates: Mates) -> tuple[Floats, Floats, Floats]:
        """The units of each turn, the line layer's input, and its units."""
        turn_units = np.maximum(apply(self.turn, mates.turns), 0)
        summary = np.hstack([mates.lines, np.add.reduceat(turn_units, mates.starts())])
        return turn_units, summary, np.maximum(apply(self.line, summary), 0)

    def predict(self, mates: Mates) -> Floats:
        return apply(self.output, self.activations(mates)[2])[:, 0]


def apply(layer: Floats, inputs: Floats) -> Floats:
    outputs: Floats = inputs @ layer[:-1] + layer[-1]
    return outputs


def gradients(network: Network, drift: Floats, batch: Examples) -> list[Floats]:
    """Of the Huber loss, for the three layers and the drift."""
    mates = batch.mates
    turn_units, summary, line_units = network.activations(mates)
    output = apply(network.output, line_units)[:, 0]
    stretch, shift = 1 + drift[0, batch.files], drift[1, batch.files]
    # Short mates far outnumber the rest.
    importance = np.where(mates.lengths >= 3, 2, 1)
    error = np.clip(output * stretch + shift - batch.ratings, -1, 1) * importance / BATCH

    at_output = (error * stretch)[:, None]
    at_line = at_output @ network.output[:-1].T * (line_units > 0)
    at_sum = at_line @ network.line[-1 - TURN_UNITS : -1].T
    at_turn = np.repeat(at_sum, mates.lengths, axis=0) * (turn_units > 0)
    of_drift = np.array([np.bincount(batch.files, each, drift.shape[1]) for each in (error * output, error)], float)
    of_drift[:, 0] = 0
    pairs = [(mates.turns, at_turn), (summary, at_line), (line_units, at_output)]
    return [*(np.vstack([inputs.T @ slope, slope.sum(0)]) for inputs, slope in pairs), of_drift]


def descend(examples: Examples) -> Network:
    """AdamW, on standardised features and ratings."""
    random = np.random.default_rng(0)

    def layer(inputs: int, outputs: int) -> Floats:
        return np.vstack([random.normal(0, 0.5 / inputs**0.5, (inputs, outputs)), np.zeros(outputs)])

    network = Network(
        layer(examples.mates.turns.shape[1], TURN_UNITS),
        layer(examples.mates.lines.shape[1] + TURN_UNITS, LINE_UNITS),
        layer(LINE_UNITS, 1),
    )
    # Lichess's ratings drift over the years, so each file is stretched and shifted to match the first.
    drift = np.zeros((2, examples.files.max() + 1))
    layers = [network.turn, network.line, network.output]
    moments = [np.zeros((2, *values.shape)) for values in [*layers, drift]]
    steps = EPOCHS * (len(examples.ratings) // BATCH)
    for step, batch in enumerate(batch for _ in range(EPOCHS) for batch in examples.batches(random)):
        rate = LEARNING_RATE * min((step + 1) / WARM_UP_STEPS, 1 - step / steps)
        slopes = gradients(network, drift, batch)
        for values, (mean, square), slope in zip([*layers, drift], moments, slopes, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            values -= rate * mean / (np.sqrt(square) + 1e-6)
        for values in layers:
            values[:-1] *= 1 - rate * WEIGHT_DECAY
    return network


def train(examples: Examples) -> Network:
    """The result takes features as they are, and gives a rating."""
    mates = examples.mates
    # The margin keeps a rare feature from being magnified.
    scales = [(values.mean(0), values.std(0) + 0.25) for values in (mates.lines, mates.turns)]
    lines, turns = ((values - m) / s for values, (m, s) in zip((mates.lines, mates.turns), scales, strict=True))
    standard = Examples(Mates(lines, turns, mates.lengths), (examples.ratings - CENTRE) / SPREAD, examples.files)
    network = descend(standard)
    for layer, (mean, deviation) in zip((network.line, network.turn), scales, strict=True):
        layer[: len(mean)] /= deviation[:, None]
        layer[-1] -= mean @ layer[: len(mean)]
    network.output *= SPREAD
    network.output[-1] += CENTRE
    return network
