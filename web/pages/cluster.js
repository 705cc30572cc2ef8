// The cluster, live: its training runs, its jobs and its workers.

import { get } from "./api.js";
import { poll } from "./connection.js";
import { el, refresh } from "./dom.js";
import { count } from "./format.js";
import { jobList } from "./jobs.js";
import { runCard } from "./runs.js";
import { getWaits } from "./waits.js";
import { empty, fault, table, tiles } from "./widgets.js";

/**
 * @typedef {{name: string, version: string, threads: number, units_done: number, units_per_second: number, nodes_per_second: number}} Worker
 * @typedef {{running_jobs: number, unfinished_items: number, threads: number, workers: Worker[], shut_out: {name: string, cause: string}[]}} Cluster
 */

function noJobs() {
  /** @type {(page: string, label: string) => HTMLElement} */
  const link = (page, label) => el("a", { href: `#/${page}` }, label);
  const [solve, mine] = [link("solve", "Solve a puzzle"), link("mine", "mine some games")];
  return empty("There are no jobs yet. ", solve, ", ", mine, ", or ", link("play", "play Pawn Wars"), ".");
}

/** @param {Cluster} cluster */
function workers(cluster) {
  if (cluster.workers.length === 0)
    return empty("No worker is connected, so jobs wait. Start one with ", el("code", {}, "plymill worker"), ".");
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
    /** @type {[Cluster, {runs: import("./runs.js").Run[]}, import("./jobs.js").Jobs, import("./waits.js").Wait[]]} */
    const [cluster, { runs }, listed, waits] = await Promise.all([
      get(signal, "cluster"),
      get(signal, "runs"),
      get(signal, "jobs", { run: "none", skip }),
      getWaits(signal),
    ]);
    const jobs = listed.count > 0 ? jobList(listed, waits, "#/", skip) : runs.length === 0 && noJobs();
    refresh(
      page,
      el("h1", {}, "Cluster"),
      tiles([
        [cluster.running_jobs === 1 ? "running job" : "running jobs", count(cluster.running_jobs)],
        ["puzzles and games to go", count(cluster.unfinished_items)],
        [cluster.threads === 1 ? "thread" : "threads", count(cluster.threads)],
        ["nodes a second", count(cluster.workers.reduce((sum, worker) => sum + worker.nodes_per_second, 0))],
      ]),
      el("section", {}, runs.length > 0 && el("h2", {}, "Training runs"), ...runs.map(runCard)),
      el("section", {}, jobs && el("h2", {}, "Jobs"), jobs),
      el("section", {}, el("h2", {}, "Workers"), workers(cluster)),
      ...cluster.shut_out.map(({ name, cause }) => fault(`${name} is shut out: ${cause}`)),
    );
  };
  await look();
  show("Cluster", page);
  poll(signal, look);
}
