// A board, with marks and arrows, on which a move is made by clicking its two squares.

import { fill, svg } from "./dom.js";
import { isWhiteToMove } from "./format.js";

/**
 * @typedef {object} View
 * @property {string} fen
 * @property {boolean} check
 * @property {boolean} isFlipped
 * @property {string} [last] The move that led here.
 * @property {{uci: string, weight: number}[]} [arrows] Weights run from 0 to 1.
 * @property {{uci: string}[]} [moves] Those that can be clicked. Of several promotions, the first is.
 * @property {(uci: string) => unknown} [onMove]
 */

/** The size of the figures that the page defines. */
const SIZE = 40;
const SQUARES = [..."87654321"].flatMap((rank) => [..."abcdefgh"].map((file) => file + rank));

/**
 * The letter of each square's man, or a dot.
 * @param {string} fen
 */
const men = (fen) => (fen.split(" ")[0] ?? "").replaceAll("/", "").replace(/\d/g, (gap) => ".".repeat(Number(gap)));

/** @param {View} view */
export function board({ fen, check, isFlipped, last = "", arrows = [], moves = [], onMove }) {
  const letters = men(fen);
  const corner = (/** @type {string} */ square) => {
    const at = isFlipped ? 63 - SQUARES.indexOf(square) : SQUARES.indexOf(square);
    return { x: SIZE * (at % 8), y: SIZE * Math.floor(at / 8) };
  };
  /** @type {(square: string, attributes: import("./dom.js").Attributes) => SVGElement} */
  const cover = (square, attributes) => svg("rect", { ...corner(square), width: SIZE, height: SIZE, ...attributes });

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

  const choice = svg("g");
  let chosen = "";
  const click = (/** @type {string} */ square) => {
    const played = chosen && moves.find(({ uci }) => uci.startsWith(chosen + square));
    if (played) return onMove?.(played.uci);
    const onward = moves.filter(({ uci }) => square !== chosen && uci.startsWith(square));
    chosen = onward.length > 0 ? square : "";
    const dots = onward
      .map(({ uci }) => corner(uci.slice(2, 4)))
      .map(({ x, y }) => svg("circle", { class: "chosen", cx: x + SIZE / 2, cy: y + SIZE / 2, r: 6 }));
    return fill(choice, chosen && cover(chosen, { class: "chosen" }), ...dots);
  };

  const king = SQUARES[letters.indexOf(isWhiteToMove(fen) ? "K" : "k")] ?? "";
  const figures = SQUARES.map((square, at) => {
    const letter = letters.charAt(at);
    return (
      letter !== "." && svg("use", { href: `#${letter < "a" ? "w" : "b"}${letter.toUpperCase()}`, ...corner(square) })
    );
  });
  const files = [..."abcdefgh"].map((file) =>
    svg("text", { x: corner(`${file}1`).x + SIZE / 2, y: 8 * SIZE + 10 }, file),
  );
  const ranks = [..."12345678"].map((rank) => svg("text", { x: -7, y: corner(`a${rank}`).y + SIZE / 2 + 3 }, rank));
  const squares = SQUARES.map((square) => {
    const kind = moves.some(({ uci }) => uci.startsWith(square)) ? "square movable" : "square";
    return cover(square, { class: kind, "data-square": square, click: () => click(square) });
  });
  return svg(
    "svg",
    { class: "board", viewBox: `-13 0 ${8 * SIZE + 13} ${8 * SIZE + 13}`, role: "img", "aria-label": fen },
    svg("use", { href: "#board" }),
    ...(last ? [last.slice(0, 2), last.slice(2, 4)] : []).map((square) => cover(square, { class: "last" })),
    check && cover(king, { class: "check" }),
    ...figures,
    choice,
    ...arrows.map(arrow),
    ...files,
    ...ranks,
    ...squares,
  );
}
