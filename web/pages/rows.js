// The rows of a job of puzzles: counts, filters, a page of them, and downloads.

import { el, refresh } from "./dom.js";
import { downloads } from "./downloads.js";
import { count, isAgainstMover, keysOf, noMate, remarks, result, rowName } from "./format.js";
import { chips, filterOf, listAddress, listing, rowAddress } from "./listing.js";
import { field, table } from "./widgets.js";

/**
 * @typedef {import("./api.js").Row} Row
 * @typedef {{index: number, mate_in: number | null, no_mate_within: number, nodes: number, stage: "search" | "review" | "tree"}} Search
 * @typedef {{findings: Record<string, number>, searching: Search[]}} Summary
 */

/** @type {import("./listing.js").Kind} */
export const ROWS = { route: "rows", noun: "row", filters: ["status", "finding"] };
const STATUSES = ["mate", "no_mate", "unknown", "invalid", "skipped"];
const FORMATS = ["csv", "jsonl", "epd", "pgn", "html"];

/** @type {(search: Search, job: import("./api.js").JobDetails) => HTMLElement} */
function searching({ index, mate_in, no_mate_within, nodes, stage }, job) {
  const ruledOut = noMate(no_mate_within, isAgainstMover(job, null));
  const found = mate_in === null ? "" : `, a mate in ${Math.abs(mate_in)}`;
  const doing = { search: "", review: " Its solution is being reviewed.", tree: " Its tree is being built." }[stage];
  return el(
    "p",
    { class: "quiet" },
    `Row ${count(index)} so far: ${ruledOut}${found}, after ${count(nodes)} nodes.${doing}`,
  );
}

/** @type {import("./job.js").SectionMaker} */
export function rowsSection(visit, job) {
  const notes = (/** @type {Row} */ row) => remarks(row).map((remark) => el("div", { class: "fault" }, remark));
  const list = listing(ROWS, visit, (/** @type {Row[]} */ rows) =>
    table(rows, [
      ["Row", (row) => count(row.index), "number"],
      ["Puzzle", (row) => el("a", { href: rowAddress(ROWS, visit, row) }, rowName(row)), "text"],
      ["Result", (row) => result(row, job)],
      ["Keys and notes", (row) => el("div", {}, keysOf(row), ...notes(row)), "text notes"],
    ]),
  );
  const [filters, from] = [el("div"), el("input", { type: "number", min: 1, required: true })];
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    location.hash = listAddress(ROWS, visit, { after: Number(from.value) - 1 });
  };
  const jump = el("form", { class: "controls inline", submit }, field("From row", from));
  return {
    element: el("section", {}, filters, list.element, jump),
    async update(job) {
      const summary = /** @type {Summary} */ (job.summary);
      const { groups, most } = chips(ROWS, visit, STATUSES, summary);
      refresh(
        filters,
        ...groups,
        downloads(job, "rows", FORMATS, { ...filterOf(ROWS, visit), variations: "true" }),
        ...summary.searching.map((search) => searching(search, job)),
      );
      await list.update(job, most);
    },
  };
}
