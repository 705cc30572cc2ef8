// Controls and layouts that several pages use.

import { el } from "./dom.js";

/**
 * @typedef {import("./dom.js").Attributes} Attributes
 * @typedef {import("./dom.js").Child} Child
 */

/** Longer than the gap in a double click. */
const REST_MILLISECONDS = 600;

/**
 * Changes something on the coordinator. Until a moment after that, no other order is taken, so that the second half
 * of a double click does nothing, whichever button it lands on.
 * @param {() => unknown} action
 */
export async function order(action) {
  const { classList } = document.body;
  if (classList.contains("ordering")) return;
  classList.add("ordering");
  try {
    await action();
  } finally {
    setTimeout(() => classList.remove("ordering"), REST_MILLISECONDS);
  }
}

/** @type {(label: string, action: () => unknown, attributes?: Attributes) => HTMLElement} */
export const button = (label, action, attributes = {}) =>
  el("button", { type: "button", click: action, ...attributes }, label);

/** @type {(label: string, control: Node) => HTMLElement} */
export const field = (label, control) => el("label", {}, el("span", {}, label), control);

/** @type {(options: [string, string][], chosen: string | undefined, attributes: Attributes) => HTMLSelectElement} */
export const select = (options, chosen, attributes) =>
  el(
    "select",
    attributes,
    ...options.map(([value, label]) => el("option", { value, selected: value === chosen }, label)),
  );

/**
 * @template T
 * @param {T[]} items
 * @param {[string, (item: T) => Child, string?][]} columns Each has a heading, its cells, and a class.
 */
export function table(items, columns) {
  const head = el("tr", {}, ...columns.map(([heading, , kind]) => el("th", { class: kind }, heading)));
  const rows = items.map((item) =>
    el("tr", {}, ...columns.map(([, cell, kind]) => el("td", { class: kind }, cell(item)))),
  );
  return el("div", { class: "table" }, el("table", {}, el("thead", {}, head), el("tbody", {}, ...rows)));
}

/** @param {[string, Child][]} figures */
export const tiles = (figures) =>
  el("div", { class: "tiles" }, ...figures.map(([name, value]) => el("div", {}, el("b", {}, value), name)));

/** @param {[string, Child][]} entries */
export const definitions = (entries) =>
  el("dl", {}, ...entries.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]));

/** @type {(label: string, href: string | false) => HTMLElement} */
export const pageLink = (label, href) =>
  el("a", { class: "button", href, "aria-disabled": !href, tabindex: href ? 0 : -1, "data-focus": label }, label);

/** @type {(label: string, action: () => unknown, attributes?: Attributes) => HTMLElement} */
export const orderButton = (label, action, attributes = {}) =>
  button(label, () => order(action), { class: "order", ...attributes });

/** @type {(...children: Child[]) => HTMLElement} */
export const controls = (...children) => el("div", { class: "controls" }, ...children);

/** @type {(label: string, ...children: Child[]) => HTMLElement} */
export const labelled = (label, ...children) => controls(el("span", { class: "label" }, label), ...children);

/** @type {(...children: Child[]) => HTMLElement} */
export const steps = (...children) => el("div", { class: "controls steps" }, ...children);

/**
 * The buttons for the arrow keys.
 * @param {Record<string, () => unknown>} keys
 */
export function arrowButtons(keys) {
  const all = [
    ["ArrowLeft", "←", "Back"],
    ["ArrowRight", "→", "Forward"],
    ["ArrowUp", "↑", "Previous variation"],
    ["ArrowDown", "↓", "Next variation"],
  ];
  return all.map(([key = "", sign = "", name]) => keys[key] && button(sign, keys[key], { "aria-label": name }));
}

/** @type {(left: Child[], right: Child[]) => HTMLElement} */
export const beside = (left, right) => el("div", { class: "beside" }, el("div", {}, ...left), el("div", {}, ...right));

/** @type {(summary: string, ...children: Child[]) => HTMLElement} */
export const details = (summary, ...children) => el("details", {}, el("summary", {}, summary), ...children);

/** @type {(...children: Child[]) => HTMLElement} */
export const empty = (...children) => el("p", { class: "empty" }, ...children);

/** @type {(message: string) => HTMLElement} */
export const fault = (message) => el("p", { class: "fault" }, message);
