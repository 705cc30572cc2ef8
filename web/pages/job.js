// One job: its progress and controls, above its results.

import { get, hasEnded, post } from "./api.js";
import { poll, turns } from "./connection.js";
import { el, refresh } from "./dom.js";
import { findsSection } from "./finds.js";
import { words } from "./format.js";
import { gamesSection } from "./games.js";
import { problemsSection } from "./problems.js";
import { badge, progress } from "./progress.js";
import { rowsSection } from "./rows.js";
import { mayControl } from "./viewer.js";
import { getWaits, waiting } from "./waits.js";
import { controls, definitions, details, fault, orderButton } from "./widgets.js";

/**
 * @typedef {import("./api.js").JobDetails} JobDetails
 * @typedef {{element: Node, update: (job: JobDetails) => Promise<void>}} Section
 * @typedef {(visit: import("./dom.js").Visit, job: JobDetails) => Section | Promise<Section>} SectionMaker
 */

/** @type {Record<string, SectionMaker | undefined>} */
const SECTIONS = {
  solve: rowsSection,
  mine: findsSection,
  problem: problemsSection,
  selfplay: gamesSection,
  match: gamesSection,
};

/** @type {(value: object) => boolean} */
const isPlainList = (value) => Array.isArray(value) && value.some((item) => typeof item !== "object");

/** @type {(value: unknown, path: string) => [string, string][]} */
function flatten(value, path) {
  if (value === null) return [];
  if (typeof value !== "object" || isPlainList(value)) return [[words(path), String(value)]];
  return Object.entries(value).flatMap(([name, inner]) => flatten(inner, `${path} ${name}`.trim()));
}

/**
 * They stand first and have one width, so that none moves under the pointer.
 * @type {(job: JobDetails, look: () => unknown) => HTMLElement[]}
 */
function orders(job, look) {
  if (hasEnded(job) || !mayControl(job)) return [];
  const send = (/** @type {string} */ action) => post(`jobs/${job.id}/${action}`).then(look);
  const cancel = () => confirm(`Cancel job ${job.id} for good? What is finished is kept.`) && send("cancel");
  const toggle = job.state === "running" ? "Pause" : "Resume";
  return [
    orderButton(toggle, () => send(toggle.toLowerCase()), { "data-focus": "toggle" }),
    orderButton("Cancel", cancel),
  ];
}

/** @param {import("./dom.js").Visit} visit */
export async function jobPage(visit) {
  const { ids, query, signal, show } = visit;
  /** @type {JobDetails} */
  let job = await get(signal, `jobs/${ids[0]}`);
  const section = await SECTIONS[job.kind]?.(visit, job);
  const status = el("div");
  const draw = async () => {
    if (query.follow && job.done > 0)
      return location.replace(`#/jobs/${job.id}/${job.kind === "problem" ? "problems" : "rows"}/1`);
    const waits = job.state === "running" ? await getWaits(signal) : [];
    const trouble = job.failure ?? waiting(waits.find((wait) => wait.job === job.id));
    const others = !hasEnded(job) && !mayControl(job) && `Only ${job.owner} or an admin can pause or cancel it.`;
    refresh(
      status,
      controls(...orders(job, look), badge(job), progress(job)),
      trouble && fault(trouble),
      others && el("p", { class: "quiet" }, others),
    );
    return section?.update(job);
  };
  const nextTurn = turns(signal);
  const look = async () => {
    job = await get(nextTurn(), `jobs/${job.id}`);
    await draw();
  };
  const facts = flatten({ owner: job.owner, created: job.created, ...job.settings }, "");
  const settings = details("Settings", definitions(facts));
  show(`Job ${job.id}`, el("h1", {}, `Job ${job.id}: ${job.title}`), status, settings, section?.element);
  await draw();
  poll(signal, look, () => !hasEnded(job));
}
