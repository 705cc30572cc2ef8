// Builds and updates elements. Strings only ever become text nodes or attribute values, never markup.

import { act } from "./notice.js";

/**
 * @typedef {Node | string | number | false | null | undefined} Child
 * @typedef {Record<string, string | number | boolean | null | undefined | ((event: Event) => unknown)>} Attributes
 *
 * @typedef {object} Visit One stay on a page.
 * @property {string[]} names What its path names.
 * @property {number[]} ids The same, as numbers.
 * @property {Record<string, string | undefined>} query
 * @property {AbortSignal} signal It ends with the stay.
 * @property {(title: string, ...children: Child[]) => void} show
 */

/** @param {Child[]} children */
function nodes(children) {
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
    if (typeof value === "function") element.addEventListener(name, (event) => act(() => value(event)));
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

/** Gives a function which, if the element that now has the focus is gone, focuses the one with the same `data-focus`. */
export function rememberFocus() {
  const focused = document.activeElement;
  return () => {
    const isLost = !focused?.isConnected && document.activeElement === document.body;
    const name = isLost && focused?.getAttribute("data-focus");
    const heir = name && document.querySelector(`[data-focus="${CSS.escape(name)}"]`);
    if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
  };
}

/** @param {() => void} change */
function keepingFocus(change) {
  const restore = rememberFocus();
  change();
  restore();
}

/** @type {(parent: Element, ...children: Child[]) => void} */
export const fill = (parent, ...children) => keepingFocus(() => parent.replaceChildren(...nodes(children)));

/** @type {(parent: Node, news: Node[]) => void} */
function patch(parent, news) {
  const olds = [...parent.childNodes];
  olds.slice(news.length).forEach((old) => old.remove());
  news.forEach((node, at) => {
    const old = olds[at];
    if (!old) parent.appendChild(node);
    else if (old.isEqualNode(node)) return;
    else if (old.nodeName !== "BUTTON" && old.cloneNode().isEqualNode(node.cloneNode()))
      patch(old, [...node.childNodes]);
    else old.replaceWith(node);
  });
}

/**
 * Like `fill`, but keeps what has not changed, so that a refresh takes away no click or selection.
 * @type {(parent: Element, ...children: Child[]) => void}
 */
export const refresh = (parent, ...children) => keepingFocus(() => patch(parent, nodes(children)));

/**
 * @param {AbortSignal} signal
 * @param {Record<string, () => unknown>} actions By the name of a key.
 */
export function onKeys(signal, actions) {
  /** @param {KeyboardEvent} event */
  const listen = (event) => {
    const action = actions[event.key];
    const isTyping = event.target instanceof Element && event.target.matches("input, select, textarea");
    if (!action || isTyping || event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    act(action);
  };
  document.addEventListener("keydown", listen, { signal });
}

/**
 * Scrolls a pane, but not the page, to its current entry.
 * @param {HTMLElement} pane
 */
export function revealCurrent(pane) {
  const [outer, inner] = [pane, pane.querySelector("[aria-current]")].map((each) => each?.getBoundingClientRect());
  if (!outer || !inner) return;
  pane.scrollTop += Math.min(0, inner.top - outer.top - 40) + Math.max(0, inner.bottom - outer.bottom + 80);
}
