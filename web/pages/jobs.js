// A page of the list of jobs.

import { withQuery } from "./api.js";
import { el } from "./dom.js";
import { badge, progress } from "./progress.js";
import { waiting } from "./waits.js";
import { controls, pageLink, table } from "./widgets.js";

/** @typedef {{count: number, jobs: import("./api.js").Job[]}} Jobs */

const JOBS_PER_PAGE = 50;

/** @type {(listed: Jobs, waits: import("./waits.js").Wait[], address: string, skip: number) => HTMLElement} */
export function jobList(listed, waits, address, skip) {
  const from = (/** @type {number} */ skip) => withQuery(address, { skip: skip > 0 ? skip : null });
  const newer = pageLink("Newer", skip > 0 && from(skip - JOBS_PER_PAGE));
  const older = pageLink("Older", skip + JOBS_PER_PAGE < listed.count && from(skip + JOBS_PER_PAGE));
  const waitOf = (/** @type {import("./api.js").Job} */ job) => waits.find((wait) => wait.job === job.id);
  const name = (/** @type {import("./api.js").Job} */ job) => {
    const wait = waiting(waitOf(job));
    const link = el("a", { href: `#/jobs/${job.id}` }, `${job.id}. ${job.title}`);
    return el("div", {}, link, wait && el("div", { class: "fault wide" }, wait));
  };
  const created = (/** @type {import("./api.js").Job} */ job) =>
    new Date(job.created).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return el(
    "div",
    {},
    table(listed.jobs, [
      ["Job", name, "text"],
      ["Kind", (job) => job.kind, "wide"],
      ["Owner", (job) => job.owner, "wide text"],
      ["Created", created, "wide"],
      ["State", (job) => badge(waitOf(job) ? { state: "waiting" } : job)],
      ["Progress", progress],
    ]),
    listed.count > JOBS_PER_PAGE && controls(newer, older),
  );
}
