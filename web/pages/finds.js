// The finds of a mine job: counts, filters, a page of them, and the worksheet.

import { get, route } from "./api.js";
import { el, refresh } from "./dom.js";
import { downloads } from "./downloads.js";
import { count, isWhiteToMove, remarks, side } from "./format.js";
import { filterOf, listAddress, listing, rowAddress } from "./listing.js";
import { settingField, valuesOf } from "./settings.js";
import { controls, details, field, pageLink, select, table, tiles } from "./widgets.js";

/**
 * @typedef {object} Occasion
 * @property {number} place
 * @property {number | null} game
 * @property {string | null} player
 * @property {string | null} previous
 * @property {string | null} played_san
 * @property {boolean | null} missed
 * @property {string[]} themes
 * @property {number | null} difficulty
 *
 * @typedef {import("./api.js").Row & Occasion} Find
 * @typedef {Record<"games" | "positions" | "finds" | "missed" | "invalid" | "other_variants", number>} Summary
 */

/** @type {import("./listing.js").Kind} */
export const FINDS = {
  route: "finds",
  noun: "find",
  filters: ["theme", "min_difficulty", "max_difficulty", "player", "missed"],
};
const FORMATS = ["csv", "jsonl", "epd", "pgn", "html", "lichess"];

/** @param {string} name Such as `backRankMate`. */
export const themeWords = (name) => name.replace(/[A-Z]|\d+/g, (start) => ` ${start.toLowerCase()}`);

/** @param {Find} find */
export function gameName({ tags, game, source }) {
  const players = [tags.White, tags.Black].filter((name) => name && name !== "?");
  return players.length === 2 ? players.join(" – ") : game ? `Game ${count(game)}` : source;
}

/** @param {Find} find */
export const task = ({ fen, mate_in, shortest }) =>
  `${side(isWhiteToMove(fen ?? ""))} mates in ${mate_in}${shortest ? "" : " or fewer"}`;

/** @type {(visit: import("./dom.js").Visit, themes: string[]) => HTMLElement} */
function filterForm(visit, themes) {
  const { query } = visit;
  const apply = (/** @type {Event} */ event) => {
    event.preventDefault();
    location.hash = listAddress(FINDS, visit, valuesOf(form));
  };
  /** @type {(name: string, options: [string, string][]) => HTMLElement} */
  const choice = (name, options) => select([["", "any"], ...options], query[name], { name });
  /** @type {(name: string, attributes?: import("./dom.js").Attributes) => HTMLElement} */
  const input = (name, attributes) => el("input", { name, value: query[name], ...attributes });
  const named = themes.map((name) => /** @type {[string, string]} */ ([name, themeWords(name)]));
  const isFiltered = FINDS.filters.some((name) => query[name]);
  /** @type {HTMLFormElement} */
  const form = el(
    "form",
    { class: "card", submit: apply },
    el(
      "div",
      { class: "fields narrow" },
      field("Theme", choice("theme", named)),
      field("Player", input("player", { placeholder: "who had the chance" })),
      field("Difficulty from", input("min_difficulty", { type: "number", min: 0, placeholder: "a Lichess rating" })),
      field("Difficulty up to", input("max_difficulty", { type: "number", min: 0 })),
      field("In the game", choice("missed", Object.entries({ true: "missed", false: "found" }))),
    ),
    controls(
      el("button", { "data-focus": "filter" }, "Filter"),
      pageLink("Show all", isFiltered && `#/jobs/${visit.ids[0]}`),
    ),
  );
  return form;
}

/** @param {import("./dom.js").Visit} visit */
function worksheetForm(visit) {
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const query = { format: "html", inline: "true", partial: "true", ...filterOf(FINDS, visit), ...valuesOf(form) };
    const sheet = open(route(`jobs/${visit.ids[0]}/download/finds`, query));
    if (!sheet) throw new Error("The browser has blocked the worksheet's window. Allow it, and try again.");
    sheet.addEventListener("load", () => sheet.print());
  };
  /** @type {Record<string, import("./settings.js").Setting>} */
  const settings = {
    title: { label: "Title", input: { placeholder: "Mate puzzles" } },
    first: { label: "Puzzles", input: { type: "number", min: 1, max: 5000, value: 12, required: true } },
    sort: { label: "Order", options: { easiest: "easiest first", hardest: "hardest first", "": "as played" } },
    per_page: { label: "Diagrams on a page", chosen: "6", options: { 4: "4", 6: "6", 9: "9", 12: "12" } },
    paper: { label: "Paper", options: { a4: "A4", letter: "Letter" } },
  };
  /** @type {HTMLFormElement} */
  const form = el(
    "form",
    { class: "card", submit },
    el("div", { class: "fields narrow" }, ...Object.entries(settings).map(([name, it]) => settingField(name, it))),
    controls(el("button", { class: "primary" }, "Print the worksheet")),
  );
  return details("Make a worksheet of these finds", form);
}

/** @type {(visit: import("./dom.js").Visit, finds: Find[]) => HTMLElement} */
function findTable(visit, finds) {
  const link = (/** @type {Find} */ find) =>
    find.status === "mate" ? el("a", { href: rowAddress(FINDS, visit, find) }, task(find)) : find.status;
  const occasion = (/** @type {Find} */ find) =>
    el(
      "div",
      {},
      gameName(find),
      find.status === "mate" && `, move ${find.fen?.split(" ")[5]}`,
      ...remarks(find).map((remark) => el("div", { class: "fault" }, remark)),
    );
  return table(finds, [
    ["Difficulty", (find) => find.difficulty, "number"],
    ["Puzzle", link],
    ["In the game", (find) => find.missed !== null && (find.missed ? "missed" : "found")],
    ["Game", occasion, "text notes"],
    ["Themes", (find) => find.themes.map(themeWords).join(", "), "text wide quiet"],
  ]);
}

/** @type {import("./job.js").SectionMaker} */
export async function findsSection(visit) {
  const list = listing(FINDS, visit, (/** @type {Find[]} */ finds) => findTable(visit, finds));
  const [counts, files] = [el("div"), el("div")];
  const filters = filterForm(visit, await get(visit.signal, "themes"));
  return {
    element: el("section", {}, counts, filters, worksheetForm(visit), files, list.element),
    async update(job) {
      const { games, positions, finds, missed, invalid, other_variants } = /** @type {Summary} */ (job.summary);
      const rare = Object.entries({ "faulty games": invalid, "games of other variants": other_variants });
      const figures = [
        ...Object.entries({ games, positions, finds, missed }),
        ...rare.filter(([, games]) => games > 0),
      ];
      refresh(
        counts,
        tiles(figures.map(([name, value]) => [value === 1 ? name.replace(/s\b/, "") : name, count(value)])),
      );
      refresh(files, downloads(job, "finds", FORMATS, filterOf(FINDS, visit)));
      await list.update(job, Infinity);
    },
  };
}
