// Draws a position, with its marks and arrows.

import { svg } from "./dom.js";
import { isWhiteToMove } from "./format.js";

/**
 * @typedef {object} Diagram
 * @property {string} fen
 * @property {boolean} isFlipped
 * @property {boolean} [check]
 * @property {string} [last] The move that led here.
 * @property {{uci: string, weight: number}[]} [arrows] Weights run from 0 to 1.
 */

/** The size of the figures that the page defines. */
const SIZE = 40;
const SQUARES = [..."87654321"].flatMap((rank) => [..."abcdefgh"].map((file) => file + rank));

/**
 * From the top left corner.
 * @param {boolean} isFlipped
 */
export const squaresSeen = (isFlipped) => (isFlipped ? SQUARES.toReversed() : SQUARES);

/**
 * The letter of each man, by its square.
 * @param {string} fen
 */
export function menOf(fen) {
  const letters = (fen.split(" ")[0] ?? "").replaceAll("/", "").replace(/\d/g, (gap) => ".".repeat(Number(gap)));
  return new Map(
    SQUARES.flatMap((square, at) => (/\w/.test(letters.charAt(at)) ? [[square, letters.charAt(at)]] : [])),
  );
}

/**
 * The first field of a FEN.
 * @param {Map<string, string>} men
 */
export function placementOf(men) {
  const letters = SQUARES.map((square) => men.get(square) ?? ".").join("");
  return (letters.match(/.{8}/g) ?? []).join("/").replace(/\.+/g, (gap) => String(gap.length));
}

/** @type {(letter: string, place?: {x: number, y: number}) => SVGElement} */
const use = (letter, place) => svg("use", { href: `#${letter < "a" ? "w" : "b"}${letter.toUpperCase()}`, ...place });

/**
 * One man by itself.
 * @param {string} letter
 */
export const figure = (letter) =>
  svg("svg", { class: "figure", viewBox: `0 0 ${SIZE} ${SIZE}`, "aria-hidden": "true" }, use(letter));

/** @param {Diagram} view */
export function diagram({ fen, check, isFlipped, last = "", arrows = [] }) {
  const [men, seen] = [[...menOf(fen)], squaresSeen(isFlipped)];
  const corner = (/** @type {string} */ square) => {
    const at = seen.indexOf(square);
    return { x: SIZE * (at % 8), y: SIZE * Math.floor(at / 8) };
  };
  /** @type {(square: string, kind: string) => SVGElement} */
  const cover = (square, kind) => svg("rect", { ...corner(square), width: SIZE, height: SIZE, class: kind });

  const arrow = (/** @type {{uci: string, weight: number}} */ { uci, weight }) => {
    const [from, to] = [corner(uci.slice(0, 2)), corner(uci.slice(2, 4))];
    const [length, angle] = [Math.hypot(to.x - from.x, to.y - from.y), Math.atan2(to.y - from.y, to.x - from.x)];
    const [shaft, head, neck] = [1 + 2.5 * weight, 5 + 4 * weight, length - 9 - 5 * weight];
    return svg("path", {
      class: "arrow",
      d: `M10 ${-shaft}H${neck}V${-head}L${length} 0L${neck} ${head}V${shaft}H10z`,
      transform: `translate(${from.x + SIZE / 2} ${from.y + SIZE / 2}) rotate(${(angle * 180) / Math.PI})`,
      opacity: 0.35 + 0.5 * weight,
    });
  };

  const [king] = men.find(([, letter]) => letter === (isWhiteToMove(fen) ? "K" : "k")) ?? [];
  const files = [..."abcdefgh"].map((file) =>
    svg("text", { x: corner(`${file}1`).x + SIZE / 2, y: 8 * SIZE + 10 }, file),
  );
  const ranks = [..."12345678"].map((rank) => svg("text", { x: -7, y: corner(`a${rank}`).y + SIZE / 2 + 3 }, rank));
  return svg(
    "svg",
    { class: "board", viewBox: `-13 0 ${8 * SIZE + 13} ${8 * SIZE + 13}`, role: "img", "aria-label": fen },
    svg("use", { href: "#board" }),
    ...(last ? [last.slice(0, 2), last.slice(2, 4)] : []).map((square) => cover(square, "last")),
    check && king && cover(king, "check"),
    ...men.map(([square, letter]) => use(letter, corner(square))),
    ...arrows.map(arrow),
    ...files,
    ...ranks,
  );
}
