// The cluster, live: its jobs and its workers.

import { get, withQuery } from "./api.js";
import { el, pageLink, poll, refresh, table, tiles } from "./dom.js";
import { count } from "./format.js";
import { badge, progress } from "./progress.js";

/**
 * @typedef {{count: number, jobs: import("./api.js").Job[]}} Jobs
 * @typedef {{name: string, version: string, threads: number, units_done: number, units_per_second: number, nodes_per_second: number}} Worker
 * @typedef {{running_jobs: number, unfinished_items: number, threads: number, workers: Worker[], shut_out: {name: string, cause: string}[]}} Cluster
 */

const JOBS_PER_PAGE = 50;

/** @type {(listed: Jobs, skip: number) => import("./dom.js").Child[]} */
function jobs(listed, skip) {
  if (listed.count === 0) {
    const solve = el("a", { href: "#/solve" }, "Solve a puzzle");
    return [
      el(
        "p",
        { class: "empty" },
        "There are no jobs yet. ",
        solve,
        ", or ",
        el("a", { href: "#/play" }, "play Pawn Wars"),
        ".",
      ),
    ];
  }
  const from = (/** @type {number} */ skip) => withQuery("#/", { skip: skip > 0 ? skip : null });
  const newer = pageLink("Newer", skip > 0 && from(skip - JOBS_PER_PAGE));
  const older = pageLink("Older", skip + JOBS_PER_PAGE < listed.count && from(skip + JOBS_PER_PAGE));
  return [
    table(listed.jobs, [
      ["Job", (job) => el("a", { href: `#/jobs/${job.id}` }, `${job.id}. ${job.title}`), "text"],
      ["Kind", (job) => job.kind, "wide"],
      ["Owner", (job) => job.owner, "wide text"],
      [
        "Created",
        (job) => new Date(job.created).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
        "wide",
      ],
      ["State", badge],
      ["Progress", progress],
    ]),
    listed.count > JOBS_PER_PAGE && el("div", { class: "controls" }, newer, older),
  ];
}

/** @param {Cluster} cluster */
function workers(cluster) {
  if (cluster.workers.length === 0) {
    return el(
      "p",
      { class: "empty" },
      "No worker is connected, so jobs wait. Start one with ",
      el("code", {}, "plymill worker"),
      ".",
    );
  }
  return table(cluster.workers, [
    ["Worker", (worker) => worker.name, "text"],
    ["Version", (worker) => worker.version, "wide text"],
    ["Threads", (worker) => worker.threads, "number"],
    ["Units", (worker) => count(worker.units_done), "number wide"],
    ["Units/s", (worker) => worker.units_per_second.toFixed(1), "number"],
    ["Nodes/s", (worker) => count(worker.nodes_per_second), "number"],
  ]);
}

/** @param {import("./dom.js").Visit} visit */
export async function clusterPage({ query, signal, show }) {
  const [page, skip] = [el("div"), Number(query.skip ?? 0)];
  const look = async () => {
    /** @type {[Cluster, Jobs]} */
    const [cluster, listed] = await Promise.all([get(signal, "cluster"), get(signal, "jobs", { skip })]);
    refresh(
      page,
      el("h1", {}, "Cluster"),
      tiles([
        [cluster.running_jobs === 1 ? "running job" : "running jobs", count(cluster.running_jobs)],
        ["puzzles and games to go", count(cluster.unfinished_items)],
        [cluster.threads === 1 ? "thread" : "threads", count(cluster.threads)],
        ["nodes a second", count(cluster.workers.reduce((sum, worker) => sum + worker.nodes_per_second, 0))],
      ]),
      el("section", {}, el("h2", {}, "Jobs"), ...jobs(listed, skip)),
      el("section", {}, el("h2", {}, "Workers"), workers(cluster)),
      ...cluster.shut_out.map(({ name, cause }) => el("p", { class: "fault" }, `${name} is shut out: ${cause}`)),
    );
  };
  await look();
  show("Cluster", page);
  poll(signal, look);
}
