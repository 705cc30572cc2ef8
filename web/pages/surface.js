// A diagram that takes clicks, drags and keys, and reports them as squares.

import { diagram, figure, menOf, squaresSeen } from "./diagram.js";
import { el, fill } from "./dom.js";
import { manName } from "./format.js";
import { act } from "./notice.js";

/**
 * @typedef {object} Hands
 * @property {(square: string) => unknown} touch By a click, by Enter, or by typing its name.
 * @property {(square: string) => unknown} lift A drag has begun.
 * @property {(square: string | undefined) => unknown} drop Undefined off the board.
 * @property {Record<string, (square: string) => unknown>} keys
 *
 * @typedef {{movable: string[], chosen?: string, targets?: string[]}} Marks
 */

const LEAST_DRAG_PIXELS = 5;
/** @type {Record<string, [number, number] | undefined>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const HELP = "Board. Type a square, such as e2, or reach it with the arrow keys and press Enter.";

/** @param {Element | EventTarget | null} target */
const squareOf = (target) => (target instanceof HTMLElement ? target.dataset.square : undefined);

/**
 * Follows a pointer until it is released. Once it has moved, the man goes with it.
 * @param {PointerEvent} down
 * @param {string | undefined} letter
 * @param {{lift?: () => unknown, click?: () => unknown, drop: Hands["drop"]}} hands
 */
export function drag(down, letter, { lift, click, drop }) {
  if (down.button !== 0) return;
  const [held, ghost] = [new AbortController(), el("div", { class: "ghost" }, letter && figure(letter))];
  held.signal.addEventListener("abort", () => ghost.remove());
  const move = (/** @type {PointerEvent} */ { clientX, clientY }) => {
    if (!ghost.isConnected) {
      if (!letter || Math.hypot(clientX - down.clientX, clientY - down.clientY) < LEAST_DRAG_PIXELS) return;
      ghost.style.width = `${document.querySelector("[data-square]")?.clientWidth}px`;
      document.body.append(ghost);
      lift?.();
    }
    Object.assign(ghost.style, { left: `${clientX}px`, top: `${clientY}px` });
  };
  const release = (/** @type {PointerEvent} */ { clientX, clientY }) => {
    const wasDragged = ghost.isConnected;
    held.abort();
    act(() => (wasDragged ? drop(squareOf(document.elementFromPoint(clientX, clientY))) : click?.()));
  };
  addEventListener("pointermove", move, { signal: held.signal });
  addEventListener("pointerup", release, { signal: held.signal });
  addEventListener("pointercancel", () => held.abort(), { signal: held.signal });
}

/** @param {Hands} hands */
export function surface(hands) {
  const cells = Array.from({ length: 64 }, () => el("div"));
  const [picture, spoken] = [el("div"), el("span", { class: "unseen", "aria-live": "polite" })];
  const grid = el("div", { class: "squares" }, ...cells);
  const element = el("div", { class: "surface", tabindex: 0, role: "application", "aria-label": HELP });
  element.append(picture, grid, spoken);
  let [men, seen, movable] = [menOf(""), squaresSeen(false), [""]];
  let [cursor, typed] = [52, ""];

  const point = (/** @type {number} */ at) => {
    cursor = at;
    cells.forEach((cell, place) => cell.classList.toggle("cursor", place === cursor));
    return seen[cursor] ?? "";
  };
  const actionOf = (/** @type {string} */ key) => {
    const [square, direction, file] = [seen[cursor] ?? "", DIRECTIONS[key], typed];
    typed = /^[a-h]$/i.test(key) ? key.toLowerCase() : "";
    if (seen.includes(file + key)) return () => hands.touch(point(seen.indexOf(file + key)));
    if (key === "Enter" || key === " ") return () => hands.touch(square);
    if (!direction) return hands.keys[key] && (() => hands.keys[key]?.(square));
    return () => {
      const within = (/** @type {number} */ line) => Math.max(0, Math.min(7, line));
      const next = point(8 * within(Math.floor(cursor / 8) + direction[1]) + within((cursor % 8) + direction[0]));
      spoken.textContent = `${next} ${manName(men.get(next))}`;
    };
  };
  element.addEventListener("keydown", (event) => {
    const isPlain = event.target === element && !event.altKey && !event.ctrlKey && !event.metaKey;
    const action = isPlain && actionOf(event.key);
    if (!action) return;
    event.preventDefault();
    act(action);
  });
  // A click must not give the board the focus, or it would take the arrow keys from the list of moves.
  grid.addEventListener("mousedown", (event) => event.preventDefault());
  grid.addEventListener("pointerdown", (event) => {
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    const square = squareOf(event.target);
    if (!square) return;
    const letter = movable.includes(square) ? men.get(square) : undefined;
    drag(event, letter, { lift: () => hands.lift(square), click: () => hands.touch(square), drop: hands.drop });
  });

  /** @type {(view: import("./diagram.js").Diagram, marks: Marks) => void} */
  const draw = (view, marks) => {
    [men, seen, movable] = [menOf(view.fen), squaresSeen(view.isFlipped), marks.movable];
    fill(picture, diagram(view));
    cells.forEach((cell, at) => {
      const square = (cell.dataset.square = seen[at] ?? "");
      cell.classList.toggle("movable", movable.includes(square));
      cell.classList.toggle("chosen", square === marks.chosen);
      cell.classList.toggle("target", marks.targets?.includes(square) ?? false);
    });
    point(cursor);
  };
  return { element, draw };
}
