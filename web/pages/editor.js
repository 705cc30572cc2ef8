// A board on which men are put, moved and taken off, with a tray of spare men.

import { figure, menOf } from "./diagram.js";
import { el } from "./dom.js";
import { manName } from "./format.js";
import { drag, surface } from "./surface.js";

/** The tool that empties a square. */
const ERASER = "x";

/** @param {(men: Map<string, string>) => unknown} onChange */
export function editor(onChange) {
  /** @type {import("./diagram.js").Diagram} */
  let view = { fen: "", isFlipped: false };
  // At most one is set: a square whose man is to be moved, or what each click is to put down.
  let [chosen, tool] = ["", ""];

  const choose = (square = "", letter = "") => {
    [chosen, tool] = [square, letter];
    draw(view, { movable: [...menOf(view.fen).keys()], chosen });
    tools.forEach((button, letter) => button.setAttribute("aria-pressed", String(letter === tool)));
  };
  /** @type {(square: string | undefined, letter: string | undefined) => unknown} */
  const put = (square, letter = ERASER) => {
    const men = menOf(view.fen);
    men.delete(chosen);
    if (square && letter === ERASER) men.delete(square);
    else if (square) men.set(square, letter);
    chosen = "";
    return onChange(men);
  };
  const moveTo = (/** @type {string | undefined} */ square) => put(square, menOf(view.fen).get(chosen));
  const touch = (/** @type {string} */ square) => {
    const man = menOf(view.fen).get(square);
    if (tool) return put(square, man === tool ? ERASER : tool);
    return chosen ? moveTo(square) : choose(man && square);
  };
  const erase = (/** @type {string} */ square) => put(chosen || square, ERASER);
  const { element, draw } = surface({
    touch,
    lift: choose,
    drop: moveTo,
    keys: { Escape: () => choose(), Delete: erase, Backspace: erase },
  });

  const toolButton = (/** @type {string} */ letter) => {
    const isMan = letter !== ERASER;
    const pointerdown = (/** @type {Event} */ event) =>
      drag(/** @type {PointerEvent} */ (event), isMan ? letter : undefined, {
        lift: () => choose(),
        drop: (square) => put(square, letter),
      });
    const click = () => choose("", tool === letter ? "" : letter);
    const name = isMan ? manName(letter) : "Take men off";
    return el(
      "button",
      { type: "button", "aria-label": name, title: name, click, pointerdown },
      isMan ? figure(letter) : "✕",
    );
  };
  const tools = new Map([..."KQRBNPkqrbnp", ERASER].map((letter) => [letter, toolButton(letter)]));

  return {
    element,
    tray: el("div", { class: "tray" }, ...tools.values()),
    /** @param {import("./diagram.js").Diagram} next */
    show(next) {
      view = next;
      choose("", tool);
    },
  };
}
