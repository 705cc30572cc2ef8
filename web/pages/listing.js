// A job's results, a page at a time. The address holds the filter and the place, and a result's own address keeps them.

import { get, hasEnded, withQuery } from "./api.js";
import { el, fill, refresh } from "./dom.js";
import { count, words } from "./format.js";
import { attempt } from "./notice.js";
import { controls, empty, labelled, pageLink } from "./widgets.js";

/**
 * @typedef {import("./api.js").Query} Query
 * @typedef {import("./dom.js").Visit} Visit
 *
 * @typedef {object} Kind
 * @property {string} route Under the job's, both for the pages and for the coordinator.
 * @property {string} noun
 * @property {string[]} filters
 *
 * @typedef {{index: number, place?: number}} Placed
 */

const PER_PAGE = 50;
/** As a place, it stays past the last result while the job grows. */
const END = "end";

/** @param {Placed} row */
const placeOf = (row) => row.place ?? row.index;

/** @param {string | undefined} place */
export const asNumber = (place) => (place === END ? Number.MAX_SAFE_INTEGER : Number(place ?? 0));

/** @type {(kind: Kind, visit: Visit) => Query} */
export const filterOf = (kind, { query }) => Object.fromEntries(kind.filters.map((name) => [name, query[name]]));

/** @type {(kind: Kind, visit: Visit) => Query} */
const whereabouts = (kind, visit) => ({
  ...filterOf(kind, visit),
  after: visit.query.after,
  before: visit.query.before,
});

/** @type {(kind: Kind, visit: Visit, place: Query) => string} */
export const listAddress = (kind, visit, place) =>
  withQuery(`#/jobs/${visit.ids[0]}`, { ...filterOf(kind, visit), ...place });

/** @type {(kind: Kind, visit: Visit, row: Placed, more?: Query) => string} */
export const rowAddress = (kind, visit, row, more = {}) =>
  withQuery(`#/jobs/${visit.ids[0]}/${kind.route}/${placeOf(row)}`, { ...whereabouts(kind, visit), ...more });

/**
 * The coordinator scans for a moment at a time, so several calls may be needed.
 * @template {Placed} R
 * @param {Kind} kind
 * @param {Visit} visit
 * @param {{direction: "after" | "before", start: number, wanted: number}} scan
 * @param {(rows: R[]) => unknown} onPart
 */
async function gather(kind, visit, { direction, start, wanted }, onPart = () => {}) {
  /** @type {{rows: R[], next: number | null}} */
  let found = { rows: [], next: start };
  while (found.next !== null && found.rows.length < wanted) {
    const query = { ...filterOf(kind, visit), [direction]: found.next };
    /** @type {typeof found} */
    const page = await get(visit.signal, `jobs/${visit.ids[0]}/${kind.route}`, query);
    found = { rows: [...found.rows, ...page.rows], next: page.next };
    onPart(found.rows);
  }
  return found;
}

/** @type {(earlier: Query | false, later: Query | false, link: (place: Query) => string) => HTMLElement} */
export const pager = (earlier, later, link) =>
  controls(
    pageLink("First", earlier && link({})),
    pageLink("Previous", earlier && link(earlier)),
    pageLink("Next", later && link(later)),
    pageLink("Last", later && link({ before: END })),
  );

/**
 * @template {Placed} R
 * @param {Kind} kind
 * @param {Visit} visit
 * @param {(rows: R[]) => Node} draw
 */
export function listing(kind, visit, draw) {
  const { before, after } = visit.query;
  const [isBackwards, start, element] = [before !== undefined, asNumber(before ?? after), el("div")];
  const inOrder = (/** @type {R[]} */ rows) =>
    rows.slice(0, PER_PAGE).sort((one, other) => placeOf(one) - placeOf(other));
  let seen = "";

  /**
   * @param {import("./api.js").Job} job
   * @param {number} most How many rows can match at all.
   */
  const update = async (job, most) => {
    const now = `${job.done} ${job.state}`;
    if (seen === now) return;
    const meanwhile = (/** @type {R[]} */ rows) =>
      !seen && refresh(element, rows.length > 0 && draw(inOrder(rows)), el("p", { class: "quiet" }, "Looking…"));
    const direction = isBackwards ? "before" : "after";
    const { rows, next } = await gather(kind, visit, { direction, start, wanted: Math.min(PER_PAGE, most) }, meanwhile);
    const shown = inOrder(rows);
    const [first = start + 1, last = start - 1] = [shown.at(0), shown.at(-1)].map((row) => row && placeOf(row));
    const hasMore = rows.length > PER_PAGE || (next !== null && rows.length < most);
    const [hasEarlier, hasLater] = isBackwards ? [hasMore, before !== END] : [start > 0, hasMore];
    const link = (/** @type {Query} */ place) => listAddress(kind, visit, place);
    refresh(
      element,
      rows.length > 0 ? draw(shown) : empty(`No ${kind.noun} to show${hasEnded(job) ? "" : " yet"}.`),
      (hasEarlier || hasLater) && pager(hasEarlier && { before: first }, hasLater && { after: last }, link),
    );
    seen = now;
  };
  return { element, update };
}

/**
 * The counts of a job's statuses and findings, each of which filters the list.
 * @param {Kind} kind
 * @param {Visit} visit
 * @param {string[]} statuses
 * @param {Record<string, unknown> & {findings: Record<string, number>}} summary
 */
export function chips(kind, visit, statuses, summary) {
  const status = Object.fromEntries(statuses.map((name) => [name, Number(summary[name])]));
  const counts = { status, finding: summary.findings };
  const groups = Object.entries(counts).map(([name, byValue]) => {
    const chip = (/** @type {[string, number]} */ [value, rows]) => {
      const isOn = visit.query[name] === value;
      const href = listAddress(kind, visit, { [name]: isOn ? null : value });
      return el(
        "a",
        { class: "chip", href, "aria-current": isOn, "data-focus": value },
        el("b", {}, count(rows)),
        ` ${words(value)}`,
      );
    };
    const shown = Object.entries(byValue).filter(([value, rows]) => rows > 0 || visit.query[name] === value);
    return shown.length > 0 && labelled(name, ...shown.map(chip));
  });
  const total = Object.values(status).reduce((sum, rows) => sum + rows, 0);
  const matching = Object.entries(counts).map(([name, byValue]) => byValue[visit.query[name] ?? ""] ?? total);
  return { groups, most: Math.min(...matching) };
}

/**
 * Above one result: the way back to its list, and its neighbours there.
 * @type {(kind: Kind, visit: Visit, name: string) => HTMLElement}
 */
export function crumbs(kind, visit, name) {
  const [job, start = 0] = visit.ids;
  /** @type {(label: string, direction: "after" | "before") => HTMLElement} */
  const neighbour = (label, direction) => {
    const slot = el("span", {}, pageLink(label, false));
    attempt(async () => {
      const [row] = (await gather(kind, visit, { direction, start, wanted: 1 })).rows;
      if (row) fill(slot, pageLink(label, rowAddress(kind, visit, row, { before: null, after: placeOf(row) - 1 })));
    });
    return slot;
  };
  const back = el("a", { href: listAddress(kind, visit, whereabouts(kind, visit)) }, `Job ${job}`);
  return el(
    "div",
    { class: "controls crumbs" },
    el("span", {}, back, ` › ${name}`),
    controls(neighbour(`Previous ${kind.noun}`, "before"), neighbour(`Next ${kind.noun}`, "after")),
  );
}
