// One job: its progress and controls, above its rows or games.

import { get, hasEnded, post } from "./api.js";
import { button, definitions, el, poll, refresh } from "./dom.js";
import { words } from "./format.js";
import { gamesSection } from "./games.js";
import { badge, progress } from "./progress.js";
import { rowsSection } from "./rows.js";

/**
 * @typedef {import("./api.js").JobDetails} JobDetails
 * @typedef {{element: Node, update: (job: JobDetails) => Promise<void>}} Section
 */

/** @type {(value: object) => boolean} */
const isPlainList = (value) => Array.isArray(value) && value.some((item) => typeof item !== "object");

/** @type {(value: unknown, path: string) => [string, string][]} */
function flatten(value, path) {
  if (value === null) return [];
  if (typeof value !== "object" || isPlainList(value)) return [[words(path), String(value)]];
  return Object.entries(value).flatMap(([name, inner]) => flatten(inner, `${path} ${name}`.trim()));
}

/** @type {(job: JobDetails, look: () => unknown) => HTMLElement} */
function controls(job, look) {
  const order = (/** @type {string} */ action) => post(`jobs/${job.id}/${action}`).then(look);
  const cancel = () => confirm(`Cancel job ${job.id} for good? What is finished is kept.`) && order("cancel");
  return el(
    "div",
    { class: "controls" },
    badge(job),
    progress(job),
    job.state === "running" && button("Pause", () => order("pause")),
    ["paused", "interrupted"].includes(job.state) && button("Resume", () => order("resume")),
    !hasEnded(job) && button("Cancel", cancel),
  );
}

/** @type {(results: string) => Section} */
function countsSection(results) {
  const element = el("div");
  const update = async (/** @type {JobDetails} */ job) => {
    const command = el("code", {}, `plymill job results ${job.id}`);
    refresh(element, definitions(flatten(job.summary, "")), el("p", {}, `To get the ${results}, run `, command, "."));
  };
  return { element, update };
}

/** @type {Record<string, ((visit: import("./dom.js").Visit) => Section) | undefined>} */
const SECTIONS = {
  solve: rowsSection,
  mine: () => countsSection("puzzles"),
  problem: () => countsSection("solutions"),
  selfplay: gamesSection,
  match: gamesSection,
};

/** @param {import("./dom.js").Visit} visit */
export async function jobPage(visit) {
  const { ids, query, signal, show } = visit;
  /** @type {JobDetails} */
  let job = await get(signal, `jobs/${ids[0]}`);
  const section = SECTIONS[job.kind]?.(visit);
  const status = el("div");
  const draw = async () => {
    if (query.follow && job.done > 0) return location.replace(`#/jobs/${job.id}/rows/1`);
    refresh(status, controls(job, look), job.failure && el("p", { class: "fault" }, job.failure));
    await section?.update(job);
  };
  const look = async () => {
    job = await get(signal, `jobs/${job.id}`);
    await draw();
  };
  const facts = flatten({ owner: job.owner, created: job.created, ...job.settings }, "");
  const settings = el("details", {}, el("summary", {}, "Settings"), definitions(facts));
  show(`Job ${job.id}`, el("h1", {}, `Job ${job.id}: ${job.title}`), status, settings, section?.element);
  await draw();
  poll(signal, look, () => !hasEnded(job));
}
