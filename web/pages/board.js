// A board on which moves are made, with a caption under it.

import { figure } from "./diagram.js";
import { el, fill } from "./dom.js";
import { isWhiteToMove, listed, manName } from "./format.js";
import { surface } from "./surface.js";

/** @typedef {import("./diagram.js").Diagram & {moves?: {uci: string}[]}} View The moves are those that can be made. */

/** @param {import("./api.js").Position["history"]} history */
export const movesMade = (history) =>
  history.map(({ fen, played }, ply) => el("span", { class: "move" }, listed(fen, played.san, ply)));

/** @param {(uci: string) => unknown} onMove */
export function board(onMove = () => {}) {
  /** @type {View} */
  let view = { fen: "", isFlipped: false };
  let chosen = "";
  const [caption, promotions] = [el("p", { class: "caption", role: "status" }), el("div", { class: "promotions" })];
  const startingWith = (/** @type {string} */ start) => [
    ...new Set(view.moves?.map(({ uci }) => uci).filter((uci) => uci.startsWith(start))),
  ];

  const choose = (square = "") => {
    chosen = square && startingWith(square).length > 0 ? square : "";
    const targets = chosen ? startingWith(chosen).map((uci) => uci.slice(2, 4)) : [];
    draw(view, { movable: startingWith("").map((uci) => uci.slice(0, 2)), chosen, targets });
    if (promotions.contains(document.activeElement)) element.focus();
    fill(promotions);
  };
  const play = (/** @type {string} */ uci) => {
    choose();
    return onMove(uci);
  };
  const offer = (/** @type {string} */ uci) => {
    const letter = isWhiteToMove(view.fen) ? uci.charAt(4).toUpperCase() : uci.charAt(4);
    return el("button", { type: "button", "aria-label": manName(letter), click: () => play(uci) }, figure(letter));
  };
  /** @type {(square: string | undefined, otherwise: string) => unknown} */
  const goTo = (square, otherwise) => {
    const [first, ...others] = chosen && square ? startingWith(chosen + square) : [];
    if (!first) return choose(otherwise);
    if (others.length === 0) return play(first);
    const offers = [first, ...others].map(offer);
    fill(promotions, ...offers);
    return document.activeElement === element && offers[0]?.focus();
  };
  const { element, draw } = surface({
    touch: (square) => goTo(square, square === chosen ? "" : square),
    lift: choose,
    drop: (square) => goTo(square, square === chosen ? chosen : ""),
    keys: { Escape: () => choose() },
  });
  element.append(promotions);

  return {
    element: el("div", {}, element, caption),
    /** @param {string} words */
    say: (words) => caption.textContent !== words && fill(caption, words),
    /** @param {View} next */
    show(next) {
      view = next;
      choose();
    },
  };
}
