// The rows of a job of composed problems, and one of them with its play.

import { get } from "./api.js";
import { el, refresh } from "./dom.js";
import { downloads } from "./downloads.js";
import { count } from "./format.js";
import { chips, crumbs, filterOf, listing, rowAddress } from "./listing.js";
import { playable } from "./playable.js";
import { inPageWords } from "./settings.js";
import { controls, definitions, details, fault, labelled, pageLink, table } from "./widgets.js";

/**
 * @typedef {{index: number, title: string, credits: string[], part: string | null, task: string[], status: string, answers: string[], remarks: string[]}} Outline
 * @typedef {Outline & {source: string, fen: string | null, men: string | null, twins: {index: number, part: string | null}[], phases: import("./playable.js").Phase[]}} Problem
 * @typedef {{index: number, stipulation: string, found: number}} Search
 * @typedef {{findings: Record<string, number>, searching: Search[]}} Summary
 */

/** @type {import("./listing.js").Kind} */
const PROBLEMS = { route: "problems", noun: "problem", filters: ["status", "finding"] };
const STATUSES = ["solved", "no_solution", "unknown", "invalid", "skipped"];
const FORMATS = ["text", "pgn", "html", "jsonl"];

/** @param {Outline} row */
const answersAndNotes = ({ answers, remarks }) =>
  el(
    "div",
    {},
    ...answers.map((answer) => el("div", {}, answer)),
    ...remarks.map((remark) => el("div", { class: "fault" }, inPageWords(remark))),
  );

/** @param {Search} search */
const searching = ({ index, stipulation, found }) =>
  el("p", { class: "quiet" }, `Problem ${count(index)} (${stipulation}) so far: ${count(found)} found.`);

/** @type {import("./job.js").SectionMaker} */
export function problemsSection(visit) {
  const name = (/** @type {Outline} */ row) => [row.title, row.part].filter(Boolean).join(" ");
  const list = listing(PROBLEMS, visit, (/** @type {Outline[]} */ rows) =>
    table(rows, [
      ["Row", (row) => count(row.index), "number"],
      ["Problem", (row) => el("a", { href: rowAddress(PROBLEMS, visit, row) }, name(row)), "text"],
      ["Stipulation", (row) => row.task.join(", "), "text"],
      ["Solutions and notes", answersAndNotes, "text notes"],
    ]),
  );
  const filters = el("div");
  return {
    element: el("section", {}, filters, list.element),
    async update(job) {
      const summary = /** @type {Summary} */ (job.summary);
      const { groups, most } = chips(PROBLEMS, visit, STATUSES, summary);
      const files = downloads(job, "problems", FORMATS, filterOf(PROBLEMS, visit));
      refresh(filters, ...groups, files, ...summary.searching.map(searching));
      await list.update(job, most);
    },
  };
}

/** @param {import("./dom.js").Visit} visit */
export async function problemPage(visit) {
  const [job, index] = visit.ids;
  /** @type {Problem} */
  const problem = await get(visit.signal, `jobs/${job}/problems/${index}`);
  const { title, task, fen, twins } = problem;
  const twinLink = (/** @type {Problem["twins"][number]} */ twin) => {
    const marks = { "aria-current": twin.index === index, "data-focus": `twin ${twin.index}` };
    return el("a", { class: "chip", href: rowAddress(PROBLEMS, visit, twin), ...marks }, twin.part ?? "diagram");
  };
  const address = (/** @type {string} */ line) => rowAddress(PROBLEMS, visit, problem, { line });
  const caption = [task.join(", "), problem.men].filter(Boolean).join("  ");
  const explorer = fen && (await playable(visit, { fen, isFlipped: false, phases: problem.phases, caption, address }));
  const edit = new URLSearchParams({ fen: fen ?? "", stipulation: task[0] ?? "" });
  const facts = Object.entries({ source: problem.source, FEN: fen ?? "none" });
  visit.show(
    title,
    crumbs(PROBLEMS, visit, `row ${count(problem.index)}`),
    el("h1", {}, el("bdi", {}, title), task[0] && ` · ${task[0]}`),
    problem.credits.length > 0 && el("p", { class: "quiet" }, problem.credits.join(" · ")),
    twins.length > 1 && labelled("twins", ...twins.map(twinLink)),
    ...problem.remarks.map(inPageWords).map(fault),
    explorer,
    fen && controls(pageLink("Change the position", `#/setup?${edit}`)),
    details("Record", definitions(facts)),
  );
}
