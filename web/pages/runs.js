// A training run as one thing: its state, its figures and its curves, and on its own page its jobs.

import { get } from "./api.js";
import { chart } from "./chart.js";
import { poll } from "./connection.js";
import { el, refresh } from "./dom.js";
import { percent, words } from "./format.js";
import { jobList } from "./jobs.js";
import { badge } from "./progress.js";
import { getWaits } from "./waits.js";
import { controls, empty, fault, tiles } from "./widgets.js";

/**
 * @typedef {object} Run
 * @property {string} id
 * @property {string} title
 * @property {string} owner
 * @property {string} state
 * @property {string | null} failure
 * @property {number} progress
 * @property {{name: string, value: number}[]} figures
 * @property {import("./chart.js").Curve[]} curves
 */

const FIGURES = new Intl.NumberFormat("en", {
  maximumSignificantDigits: 3,
  roundingPriority: "morePrecision",
  maximumFractionDigits: 0,
});

/** @param {Run} run */
const nameOf = (run) => run.title || run.id;

/** @param {Run} run */
const standing = (run) => [
  badge(run),
  el("div", { class: "progress" }, el("progress", { value: run.progress }), percent(run.progress)),
  el("span", { class: "quiet" }, `by ${run.owner}`),
];

/** @param {Run} run */
const charts = (run) => el("div", { class: "fields" }, ...run.curves.map(chart));

/**
 * Of the runs that have stopped, only one at the top of the list shows its curves.
 * @type {(run: Run, place: number) => HTMLElement}
 */
export const runCard = (run, place) =>
  el(
    "div",
    { class: "card run" },
    controls(el("a", { class: "text", href: `#/runs/${encodeURIComponent(run.id)}` }, nameOf(run)), ...standing(run)),
    run.failure && fault(run.failure),
    (run.state === "running" || place === 0) && charts(run),
  );

/** @param {import("./dom.js").Visit} visit */
export async function runPage({ names: [id = ""], query, signal, show }) {
  const [page, skip] = [el("div"), Number(query.skip ?? 0)];
  const look = async () => {
    /** @type {[Run, import("./jobs.js").Jobs, import("./waits.js").Wait[]]} */
    const [run, listed, waits] = await Promise.all([
      get(signal, `runs/${id}`),
      get(signal, "jobs", { run: decodeURIComponent(id), skip }),
      getWaits(signal),
    ]);
    refresh(
      page,
      el("h1", {}, `Training run: ${nameOf(run)}`),
      controls(...standing(run)),
      run.failure && fault(run.failure),
      tiles(run.figures.map(({ name, value }) => [name === "elo" ? "Elo" : words(name), FIGURES.format(value)])),
      el("div", { class: "card" }, charts(run)),
      el("h2", {}, "Its jobs"),
      listed.count > 0 ? jobList(listed, waits, `#/runs/${id}`, skip) : empty("It has no job at present."),
    );
  };
  await look();
  show("Training run", page);
  poll(signal, look);
}
