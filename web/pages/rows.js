// The rows of a job of puzzles: counts, filters, a page of them, and downloads.

import { get, hasEnded, withQuery } from "./api.js";
import { download, el, field, pageLink, refresh, table } from "./dom.js";
import { count, remarks, result, rowName, words } from "./format.js";

/**
 * @typedef {import("./api.js").Row} Row
 * @typedef {{index: number, mate_in: number | null, no_mate_within: number, nodes: number, stage: "search" | "review" | "tree"}} Search
 * @typedef {Record<(typeof STATUSES)[number], number> & {findings: Record<string, number>, searching: Search[]}} Summary
 */

const STATUSES = /** @type {const} */ (["mate", "no_mate", "unknown", "invalid", "skipped"]);
const FORMATS = ["csv", "jsonl", "epd", "pgn", "html"];
const ROWS_PER_PAGE = 50;

/** @type {(job: number, rows: Row[]) => HTMLElement} */
function rowTable(job, rows) {
  const notes = (/** @type {Row} */ row) => remarks(row).map((remark) => el("div", { class: "fault" }, remark));
  return table(rows, [
    ["Row", (row) => count(row.index), "number"],
    ["Puzzle", (row) => el("a", { href: `#/jobs/${job}/rows/${row.index}` }, rowName(row)), "text"],
    ["Result", result],
    ["Keys and notes", (row) => el("div", {}, row.keys.map((key) => key.san).join(", "), ...notes(row)), "text notes"],
  ]);
}

/** @param {Search} search */
function searching({ index, mate_in, no_mate_within, nodes, stage }) {
  const found = mate_in === null ? "" : `, a mate in ${mate_in}`;
  const doing = { search: "", review: " Its solution is being reviewed.", tree: " Its tree is being built." }[stage];
  return el(
    "p",
    { class: "quiet" },
    `Row ${count(index)} so far: no mate in ${no_mate_within}${found}, after ${count(nodes)} nodes.${doing}`,
  );
}

/**
 * @param {import("./dom.js").Visit} visit
 * @returns {import("./job.js").Section}
 */
export function rowsSection({ ids: [id = 0], query, signal }) {
  const filter = { status: query.status, finding: query.finding };
  const isBackwards = query.before !== undefined;
  const start = Number(query.before ?? query.after ?? 0);
  const link = (/** @type {import("./api.js").Query} */ place) => withQuery(`#/jobs/${id}`, { ...filter, ...place });
  const [filters, list, pager] = [el("div"), el("div"), el("span", { class: "controls" })];
  let seenDone = -1;

  /** @type {(name: "status" | "finding", counts: [string, number][]) => HTMLElement | false} */
  const chips = (name, counts) => {
    const chip = (/** @type {[string, number]} */ [value, rows]) => {
      const isOn = filter[name] === value;
      return el(
        "a",
        { class: "chip", href: link({ [name]: isOn ? null : value }), "aria-current": isOn },
        el("b", {}, count(rows)),
        ` ${words(value)}`,
      );
    };
    const shown = counts.filter(([value, rows]) => rows > 0 || filter[name] === value);
    return (
      shown.length > 0 && el("div", { class: "controls" }, el("span", { class: "label" }, name), ...shown.map(chip))
    );
  };

  /**
   * The coordinator scans for a moment at a time, and what it has found is shown meanwhile.
   * @param {import("./api.js").Job} job
   * @param {number} most How many rows can match at all.
   */
  const gather = async (job, most) => {
    /** @type {Row[]} */
    let rows = [];
    /** @type {number | null} */
    let next = start;
    const isFirstLook = !list.hasChildNodes();
    const shown = () => (isBackwards ? rows.slice(0, ROWS_PER_PAGE).reverse() : rows.slice(0, ROWS_PER_PAGE));
    while (next !== null && rows.length < Math.min(ROWS_PER_PAGE, most)) {
      /** @type {{rows: Row[], next: number | null}} */
      const page = await get(signal, `jobs/${id}/rows`, { ...filter, [isBackwards ? "before" : "after"]: next });
      [rows, next] = [[...rows, ...page.rows], page.next];
      const note = el("p", { class: "quiet" }, `Looking through the rows, at ${count(next ?? 0)}…`);
      if (isFirstLook) refresh(list, rows.length > 0 && rowTable(id, shown()), note);
    }
    const [first, last] = [shown().at(0)?.index, shown().at(-1)?.index];
    const hasMore = rows.length > ROWS_PER_PAGE || (next !== null && rows.length < most);
    const [hasEarlier, hasLater] = isBackwards ? [hasMore, start <= job.total] : [start > 0, hasMore];
    const none = hasEnded(job) ? "No row to show." : "No row to show yet.";
    refresh(list, rows.length > 0 ? rowTable(id, shown()) : el("p", { class: "empty" }, none));
    refresh(
      pager,
      pageLink("First", hasEarlier && link({})),
      pageLink("Previous", hasEarlier && link({ before: first ?? start + 1 })),
      pageLink("Next", hasLater && link({ after: last ?? start - 1 })),
      pageLink("Last", hasLater && link({ before: job.total + 1 })),
    );
  };

  const from = el("input", { type: "number", min: 1, required: true });
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    location.hash = link({ after: Number(from.value) - 1 });
  };
  const files = FORMATS.map((format) =>
    download(format.toUpperCase(), `jobs/${id}/download/rows`, { format, ...filter }),
  );
  const downloads = el("div", { class: "controls" }, el("span", { class: "label" }, "download"), ...files);
  const paging = el(
    "div",
    { class: "controls" },
    pager,
    el("form", { class: "inline", submit }, field("From row", from)),
  );
  return {
    element: el("section", {}, filters, downloads, list, paging),
    async update(job) {
      const summary = /** @type {Summary} */ (job.summary);
      /** @type {Record<string, number>} */
      const statuses = Object.fromEntries(STATUSES.map((status) => [status, summary[status]]));
      refresh(
        filters,
        chips("status", Object.entries(statuses)),
        chips("finding", Object.entries(summary.findings)),
        ...summary.searching.map(searching),
      );
      if (seenDone === job.done) return;
      await gather(
        job,
        Math.min(statuses[filter.status ?? ""] ?? job.done, summary.findings[filter.finding ?? ""] ?? job.done),
      );
      seenDone = job.done;
    },
  };
}
