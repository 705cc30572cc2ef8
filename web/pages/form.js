// A form that starts a job from pasted text or a file.

import { upload } from "./api.js";
import { el, fill } from "./dom.js";
import { percent } from "./format.js";
import { causeOf } from "./notice.js";
import { inPageWords, valuesOf } from "./settings.js";
import { button, controls, details, field, order } from "./widgets.js";

/**
 * @typedef {object} Form
 * @property {string} title
 * @property {string} purpose
 * @property {string} route
 * @property {string} verb
 * @property {string} noun What the input holds, in the plural.
 * @property {string} placeholder
 * @property {string} files The formats that it reads.
 * @property {string} example
 * @property {Node[]} fields
 * @property {Node[]} moreFields
 * @property {import("./api.js").Query} [fixed]
 */

/**
 * Where to look at a job that has just started. A single position leads on to its solution.
 * @param {import("./api.js").Job} job
 */
export const addressOfNew = (job) => `#/jobs/${job.id}${job.total === 1 && job.kind !== "mine" ? "?follow=1" : ""}`;

/**
 * A form's button, and the place beside it where the form tells why it failed.
 * @param {string} verb
 * @param {(onProgress: (share: number) => void) => Promise<import("./api.js").Job>} start
 */
export function sender(verb, start) {
  const [send, cause] = [el("button", { class: "primary order" }, verb), el("p", { class: "fault", role: "alert" })];
  const run = async () => {
    fill(cause);
    send.disabled = true;
    try {
      const job = await start((share) => fill(send, share < 1 ? `Sending… ${percent(share)}` : "Reading…"));
      if (send.isConnected) location.hash = addressOfNew(job);
    } catch (error) {
      fill(cause, inPageWords(causeOf(error)));
    }
    fill(send, verb);
    send.disabled = false;
  };
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    // An upload may be long, so it holds up only its own button.
    return order(() => void run());
  };
  return { send, cause, submit };
}

/** @param {Form} form */
function build({ route, verb, noun, placeholder, files, example, fields, moreFields, fixed }) {
  const text = el("textarea", { rows: 5, spellcheck: "false", autocapitalize: "off", placeholder });
  const file = el("input", { type: "file" });
  const { send, cause, submit } = sender(verb, (onProgress) => {
    const [chosen, pasted] = [file.files?.[0], text.value.trim() && text.value];
    if (chosen && pasted) throw new Error(`Give either pasted ${noun.toLowerCase()} or a file, not both.`);
    if (!chosen && !pasted) throw new Error(`Paste some ${noun.toLowerCase()}, or choose a file.`);
    return upload(route, { name: chosen?.name ?? "pasted", ...valuesOf(form), ...fixed }, chosen ?? pasted, onProgress);
  });
  /** @type {HTMLFormElement} */
  const form = el(
    "form",
    { class: "card", submit, reset: () => fill(cause) },
    field(noun, text),
    field(`Or a file: ${files}; plain or compressed`, file),
    el("div", { class: "fields" }, ...fields),
    details("More settings", el("div", { class: "fields" }, ...moreFields)),
    cause,
    controls(
      send,
      button("Fill in an example", () => ([text.value, file.value] = [example, ""])),
      el("button", { type: "reset" }, "Clear"),
    ),
  );
  return form;
}

/**
 * The form is made once, so that its text, settings and file are still there when the user comes back.
 * @param {Form} form
 * @returns {(visit: import("./dom.js").Visit) => void}
 */
export function formPage(form) {
  const element = build(form);
  return ({ show }) => show(form.title, el("h1", {}, form.title), el("p", { class: "quiet" }, form.purpose), element);
}
