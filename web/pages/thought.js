// What a search made of a Pawn Wars position.

import { el } from "./dom.js";
import { isWhiteToMove, numbered, percent } from "./format.js";

const MOST_SHOWN = 6;
const LIGHTEST_ARROW = 0.02;

/** @type {(fen: string, thought: import("./api.js").Thought) => number} */
export const valueForWhite = (fen, { value }) => (isWhiteToMove(fen) ? value : -value);

/** @param {import("./api.js").Thought} thought */
export const arrowsOf = ({ policy }) => policy.filter(({ weight }) => weight >= LIGHTEST_ARROW);

/** @type {(fen: string, thought: import("./api.js").Thought) => HTMLElement} */
export function weights(fen, thought) {
  const value = valueForWhite(fen, thought);
  const shown = thought.policy.filter(({ uci }, place) => place < MOST_SHOWN || uci === thought.played.uci);
  const rows = shown.flatMap(({ uci, san, weight }) => [
    el(uci === thought.played.uci ? "b" : "span", {}, san),
    el("progress", { value: weight }),
    el("span", { class: "number" }, percent(weight)),
  ]);
  return el(
    "div",
    {},
    el("h2", {}, `The search before ${numbered(fen, thought.played.san)}`),
    el(
      "p",
      {},
      `Value ${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}: White expects ${percent((1 + value) / 2)} of the points.`,
    ),
    el("div", { class: "bars" }, ...rows),
  );
}
