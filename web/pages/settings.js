// The settings that the forms offer. Each has the name of its parameter, which is also that of the command's flag.

import { el } from "./dom.js";
import { field, select } from "./widgets.js";

/**
 * @typedef {object} Setting
 * @property {string} label
 * @property {string} [note]
 * @property {Record<string, string>} [options]
 * @property {string} [chosen] The default option, unless that is the first.
 * @property {import("./dom.js").Attributes} [input]
 */

const COLUMN = { placeholder: "its heading or its number" };
const FORMATS = ["epd", "pgn", "csv", "lichess", "json", "olive", "text"].map((name) => [name, name]);

/** @type {Record<string, Setting | undefined>} */
const SETTINGS = {
  mate: {
    label: "Mate in",
    input: { type: "number", min: -250, max: 250, placeholder: "as claimed, or the shortest" },
  },
  time: {
    label: "Seconds for each",
    note: "0 for no limit",
    input: { type: "number", min: 0, step: "any", value: 60 },
  },
  goal: {
    label: "Find",
    options: { keys: "the shortest mate and every key", shortest: "the shortest mate and one key", any: "any mate" },
  },
  extent: {
    label: "Proof tree",
    options: {
      proof: "one answer to each defence",
      fastest: "every fastest answer",
      wins: "every winning move",
      "": "none",
    },
  },
  slack: { label: "Slack", note: "how much slower a move may mate and still count", input: { type: "number", min: 0 } },
  tree_time: { label: "Seconds for each tree", input: { type: "number", min: 0, step: "any" } },
  input_format: { label: "Format", options: { "": "as it looks", ...Object.fromEntries(FORMATS) } },
  encoding: { label: "Encoding", input: { placeholder: "UTF-8, or a name such as latin1" } },
  opponent_first: { label: "First move of a solution", options: { "": "the solver's", true: "the opponent's" } },
  fen_column: { label: "FEN column", input: COLUMN },
  id_column: { label: "Id column", input: COLUMN },
  claim_column: { label: "Claim column", input: COLUMN },
  solution_column: { label: "Solution column", input: COLUMN },
  stipulation: {
    label: "Stipulation",
    note: "for one pasted position",
    input: { placeholder: "#2, h#3, s#2, ser-h#5" },
  },
  max_solutions: { label: "Most solutions", input: { type: "number", min: 1 } },
  hunt: { label: "Hunt for longer mates, up to", note: "0 for none", input: { type: "number", min: 0, value: 8 } },
  all: { label: "Keep", options: { "": "puzzles with one solution", true: "every chance to mate" } },
};

/**
 * @param {string} name
 * @param {Setting | undefined} setting
 */
export function settingField(name, setting = SETTINGS[name]) {
  const { label, note, options, chosen, input } = /** @type {Setting} */ (setting);
  const control = options
    ? select(Object.entries(options), chosen, { name })
    : el("input", { name, autocapitalize: "off", ...input });
  return field(note ? `${label} (${note})` : label, control);
}

/** @param {HTMLFormElement} form */
export const valuesOf = (form) =>
  Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value).trim()]));

/** @type {Record<string, string>} */
const PAGES = { solve: "Solve", mine: "Mine", problem: "Problems" };

/** @type {(whole: string, flag: string, rest?: string) => string} */
function asField(whole, flag, rest = "") {
  const setting = SETTINGS[flag.replaceAll("-", "_")];
  if (!setting) return whole;
  const option = setting.options?.[rest.trim() || "true"];
  if (option) return `“${setting.label}: ${option}”`;
  const implied = setting.options?.true;
  return `“${setting.label}${implied ? `: ${implied}` : ""}”${rest}`;
}

/**
 * Messages are written for the command line. Here they name a form's field for a flag, and a page for a command.
 * @param {string} message
 */
export const inPageWords = (message) =>
  message
    .replace(/--([a-z][a-z-]*)( \w+)?/g, asField)
    .replace(/`plymill (solve|mine|problem)`/g, (_, command) => `the ${PAGES[command]} page`);
