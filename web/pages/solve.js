// The form that starts a job of puzzles.

import { post } from "./api.js";
import { button, el, field, select, warn } from "./dom.js";

/** Paul Morphy's mate in 2. */
const EXAMPLE = "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1";

/** @type {[string, string][]} */
const GOALS = [
  ["keys", "the shortest mate and every key"],
  ["shortest", "the shortest mate and one key"],
  ["any", "any mate (fastest)"],
];

/** @type {[string, string][]} */
const EXTENTS = [
  ["proof", "one answer to each defence"],
  ["fastest", "every fastest answer"],
  ["wins", "every winning move"],
  ["", "none (fastest)"],
];

/**
 * @param {import("./api.js").Query} settings
 * @param {BodyInit} puzzles
 * @returns {Promise<string>} Where to look at the job. A single puzzle leads on to its proof.
 */
export async function startJob(settings, puzzles) {
  /** @type {import("./api.js").Job} */
  const job = await post("jobs", settings, puzzles);
  return `#/jobs/${job.id}${job.total === 1 ? "?follow=1" : ""}`;
}

/** @param {import("./dom.js").Visit} visit */
export function solvePage({ signal, show }) {
  const text = el("textarea", {
    rows: 5,
    spellcheck: "false",
    autocapitalize: "off",
    placeholder: "A FEN, lines of EPD, or PGN",
  });
  const file = el("input", { type: "file" });
  const mate = el("input", { type: "number", min: -250, max: 250, placeholder: "as claimed, or the shortest" });
  const time = el("input", { type: "number", min: 0, step: "any", value: 60 });
  const [goal, extent] = [select(GOALS, "keys", {}), select(EXTENTS, "proof", {})];
  const send = el("button", { class: "primary" }, "Solve");

  /** @param {Event} event */
  const submit = async (event) => {
    event.preventDefault();
    warn("");
    const [chosen, pasted] = [file.files?.[0], text.value.trim()];
    if (chosen && pasted) throw new Error("Give either pasted positions or a file, not both.");
    if (!chosen && !pasted) throw new Error("Paste a position, or choose a file.");
    const settings = {
      name: chosen?.name ?? "pasted",
      mate: mate.value,
      goal: goal.value,
      time: time.value,
      extent: extent.value,
    };
    Object.assign(send, { disabled: true, textContent: "Sending…" });
    try {
      const address = await startJob(settings, chosen ?? pasted);
      if (!signal.aborted) location.hash = address;
    } finally {
      Object.assign(send, { disabled: false, textContent: "Solve" });
    }
  };
  const form = el(
    "form",
    { class: "card", submit },
    field("Positions", text),
    field("Or a file: EPD, PGN, CSV, xlsx, JSON, Olive or text; plain or compressed", file),
    el(
      "div",
      { class: "fields" },
      field("Mate in", mate),
      field("Seconds for each (0 for no limit)", time),
      field("Find", goal),
      field("Proof tree", extent),
    ),
    el(
      "div",
      { class: "controls" },
      send,
      button("Fill in an example", () => (text.value = EXAMPLE)),
      el("button", { type: "reset" }, "Clear"),
    ),
  );
  show("Solve", el("h1", {}, "Solve"), form);
}
