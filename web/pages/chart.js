// A chart of lines.

import { el, svg } from "./dom.js";

/** @typedef {{name: string, x_label: string, lines: {name: string, points: [number, number][]}[]}} Curve */

const [WIDTH, HEIGHT] = [400, 170];
const PLOT = { left: 46, right: WIDTH - 18, top: 8, bottom: HEIGHT - 32 };
const NUMBERS = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/**
 * Round values that span these, and where each value lies between `from` and `to`.
 * @param {number[]} values
 * @param {{from: number, to: number, isWhole: boolean}} axis
 */
function scale(values, { from, to, isWhole }) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const rough = Math.max((most - least || Math.abs(most) || 1) / 4, isWhole ? 1 : 0);
  const step = [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(rough))).find((it) => it >= rough) ?? 1;
  const first = Math.floor(least / step);
  const steps = Math.max(1, Math.ceil(most / step) - first);
  return {
    ticks: Array.from({ length: steps + 1 }, (_, at) => (first + at) * step),
    place: (/** @type {number} */ value) => from + ((value / step - first) / steps) * (to - from),
  };
}

/** @param {Curve} curve */
function plot({ name, x_label, lines }) {
  const [xs = [], ys = []] = [0, 1].map((at) => lines.flatMap((line) => line.points.map((point) => point[at] ?? 0)));
  if (xs.length === 0) return el("p", { class: "quiet" }, "Nothing has been measured yet.");
  const x = scale(xs, { from: PLOT.left, to: PLOT.right, isWhole: xs.every(Number.isInteger) });
  const y = scale(ys, { from: PLOT.bottom, to: PLOT.top, isWhole: false });
  const grid = y.ticks.flatMap((tick) => [
    svg("path", { class: "grid", d: `M${PLOT.left} ${y.place(tick)}H${PLOT.right}` }),
    svg("text", { x: PLOT.left - 6, y: y.place(tick) + 4, "text-anchor": "end" }, NUMBERS.format(tick)),
  ]);
  /** @type {(x: number, y: number, words: string) => SVGElement} */
  const label = (x, y, words) => svg("text", { x, y, "text-anchor": "middle" }, words);
  const drawn = lines.map(({ points }, at) => {
    const placed = points.map((point) => [x.place(point[0]), y.place(point[1])]);
    const [cx, cy] = placed.at(-1) ?? [];
    const latest = placed.length > 0 && svg("circle", { cx, cy, r: 3.5, fill: "currentColor" });
    return svg("g", { class: `line-${at % 4}` }, svg("polyline", { points: placed.join(" ") }), latest);
  });
  return svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `${name}, by ${x_label}` },
    ...grid,
    ...x.ticks.map((tick) => label(x.place(tick), PLOT.bottom + 15, NUMBERS.format(tick))),
    label((PLOT.left + PLOT.right) / 2, HEIGHT - 3, x_label),
    ...drawn,
  );
}

/** @param {Curve} curve */
export function chart(curve) {
  const legend = curve.lines.map(({ name }, at) => el("span", { class: `line-${at % 4}` }, `● ${name}`));
  const caption = el("figcaption", {}, el("b", {}, curve.name), ...(legend.length > 1 ? legend : []));
  return el("figure", { class: "chart" }, caption, plot(curve));
}
