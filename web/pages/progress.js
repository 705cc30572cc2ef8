// A job's state, how far it has come, and how long the rest will take.

import { el } from "./dom.js";
import { count, duration } from "./format.js";

const MEMORY_SECONDS = 20;

/** @type {Map<number, {seconds: number, done: number}[]>} */
const sightings = new Map();

/**
 * By the pace at which this page has seen the job go.
 * @param {import("./api.js").Job} job
 */
function timeLeft(job) {
  if (job.state !== "running") {
    sightings.delete(job.id);
    return "";
  }
  const now = { seconds: performance.now() / 1000, done: job.done };
  const recent = (sightings.get(job.id) ?? []).filter((then) => now.seconds - then.seconds < MEMORY_SECONDS);
  sightings.set(job.id, [...recent, now]);
  const [first = now] = recent;
  const pace = (now.done - first.done) / (now.seconds - first.seconds);
  return pace > 0 ? `${duration((job.total - job.done) / pace)} left` : "";
}

/** @param {{state: string}} work */
export const badge = ({ state }) => el("span", { class: `badge ${state}` }, state);

/** @param {import("./api.js").Job} job */
export function progress(job) {
  const amount = `${count(job.done)} of ${count(job.total)}`;
  const bar = el("progress", { value: job.done, max: job.total || 1 });
  return el("div", { class: "progress" }, bar, el("span", {}, amount), el("span", { class: "quiet" }, timeLeft(job)));
}
