// Links to a job's results as files.

import { route } from "./api.js";
import { el } from "./dom.js";
import { labelled } from "./widgets.js";

/** @typedef {import("./api.js").Query} Query */

/** @type {(label: string, path: string, query: Query) => HTMLElement} */
export const download = (label, path, query) => el("a", { href: route(path, query), download: "" }, label);

/** @type {(job: import("./api.js").Job, what: string, formats: string[], query?: Query) => HTMLElement} */
export function downloads(job, what, formats, query = {}) {
  const file = (/** @type {string} */ format) =>
    download(format.toUpperCase(), `jobs/${job.id}/download/${what}`, { format, partial: "true", ...query });
  const note = job.state !== "done" && el("span", { class: "fault" }, "Partial: a file holds only what is finished.");
  return labelled("download", ...formats.map(file), note);
}
