// Builds and updates elements. Strings only ever become text nodes or attribute values, never markup.

import { route } from "./api.js";

/**
 * @typedef {Node | string | number | false | null | undefined} Child
 * @typedef {Record<string, string | number | boolean | null | undefined | ((event: Event) => unknown)>} Attributes
 *
 * @typedef {object} Visit One stay on a page.
 * @property {number[]} ids The numbers in its path.
 * @property {Record<string, string | undefined>} query
 * @property {AbortSignal} signal It ends with the stay.
 * @property {(title: string, ...children: Child[]) => void} show
 */

const POLL_MILLISECONDS = 1000;

/** @param {Child[]} children */
export function nodes(children) {
  const shown = children.filter((child) => child !== false && child !== null && child !== undefined);
  return shown.map((child) => (child instanceof Node ? child : document.createTextNode(String(child))));
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function listens for the event of its name.
 * @param {Child[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, (event) => attempt(() => value(event)));
    else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, String(value));
  }
  element.append(...nodes(children));
  return element;
}

/** @type {<K extends keyof HTMLElementTagNameMap>(tag: K, attributes?: Attributes, ...children: Child[]) => HTMLElementTagNameMap[K]} */
export const el = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(parent: Element, ...children: Child[]) => void} */
export const fill = (parent, ...children) => parent.replaceChildren(...nodes(children));

/**
 * Like `fill`, but keeps what has not changed, so that a refresh takes away no click, focus or selection.
 * @param {Node} parent
 * @param {Child[]} children
 */
export function refresh(parent, ...children) {
  const [olds, news] = [[...parent.childNodes], nodes(children)];
  olds.slice(news.length).forEach((old) => old.remove());
  news.forEach((node, at) => {
    const old = olds[at];
    if (!old) parent.appendChild(node);
    else if (old.isEqualNode(node)) return;
    else if (old.nodeName !== "BUTTON" && old.cloneNode().isEqualNode(node.cloneNode()))
      refresh(old, ...node.childNodes);
    else old.replaceWith(node);
  });
}

/** @param {string} message Empty to hide it. */
export function warn(message) {
  const alert = document.getElementById("alert");
  if (alert) Object.assign(alert, { textContent: message, hidden: !message });
}

/**
 * Shows a failure to the user, and gives whether there was none.
 * @param {() => unknown} action
 */
export async function attempt(action) {
  try {
    await action();
    return true;
  } catch (error) {
    if (!(error instanceof Error && error.name === "AbortError"))
      warn(error instanceof Error ? error.message : String(error));
    return false;
  }
}

/**
 * Repeats `look` for as long as the page is open and `isNeeded`, through any outage.
 * @param {AbortSignal} signal
 * @param {() => Promise<unknown>} look
 * @param {() => boolean} isNeeded
 */
export async function poll(signal, look, isNeeded = () => true) {
  for (let hasFailed = false; ;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    if (signal.aborted || !isNeeded()) return;
    if (document.hidden) continue;
    const worked = await attempt(look);
    if (worked && hasFailed) warn("");
    hasFailed = !worked;
  }
}

/**
 * @param {AbortSignal} signal
 * @param {Record<string, () => unknown>} actions By the name of a key.
 */
export function onKeys(signal, actions) {
  /** @param {KeyboardEvent} event */
  const listen = (event) => {
    const action = actions[event.key];
    const isTyping = event.target instanceof Element && event.target.matches("input, select, textarea");
    if (!action || isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    attempt(action);
  };
  document.addEventListener("keydown", listen, { signal });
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
export const pageLink = (label, href) => el("a", { class: "button", href, "aria-disabled": !href }, label);

/** @type {(label: string, path: string, query: import("./api.js").Query) => HTMLElement} */
export const download = (label, path, query) => el("a", { href: route(path, query), download: "" }, label);

/**
 * Scrolls a pane, but not the page, to its current entry.
 * @param {HTMLElement} pane
 */
export function revealCurrent(pane) {
  const [outer, inner] = [pane, pane.querySelector("[aria-current]")].map((each) => each?.getBoundingClientRect());
  if (!outer || !inner) return;
  pane.scrollTop += Math.min(0, inner.top - outer.top - 40) + Math.max(0, inner.bottom - outer.bottom + 80);
}
