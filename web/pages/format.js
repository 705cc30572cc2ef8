// Puts numbers, rows and moves into words.

import { inPageWords } from "./settings.js";

/**
 * @typedef {import("./api.js").Row} Row
 * @typedef {import("./api.js").JobDetails} JobDetails
 */

/** @type {Record<string, string>} */
const MEN = { k: "king", q: "queen", r: "rook", b: "bishop", n: "knight", p: "pawn" };

/** @param {number} number */
export const count = (number) => Math.round(number).toLocaleString("en");

/** @param {number} share */
export const percent = (share) => `${(100 * share).toFixed(1)}%`;

/** @param {string} name Such as `no_mate`. */
export const words = (name) => name.replaceAll("_", " ");

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** @param {string} fen */
export const isWhiteToMove = (fen) => fen.split(" ")[1] === "w";

/** @param {boolean} isWhite */
export const side = (isWhite) => (isWhite ? "White" : "Black");

/**
 * @param {string} fen The position before the move.
 * @param {string} san
 */
export const numbered = (fen, san) => `${fen.split(" ")[5]}${isWhiteToMove(fen) ? "." : "…"} ${san}`;

/**
 * White's moves are numbered, and so is the first.
 * @type {(fen: string, san: string, ply: number) => string}
 */
export const listed = (fen, san, ply) => (isWhiteToMove(fen) || ply === 0 ? numbered(fen, san) : san);

/** @param {string | undefined} letter As in a FEN. */
export const manName = (letter) => (letter ? `${side(letter < "a")} ${MEN[letter.toLowerCase()]}` : "empty");

/**
 * Whether the question was if the side to move gets mated.
 * @type {(job: JobDetails, claimed: number | null) => boolean}
 */
export const isAgainstMover = (job, claimed) => [job.settings.mate, claimed].some((mate) => Number(mate) < 0);

/** @type {(within: number | null, isAgainstMover: boolean) => string} */
export const noMate = (within, isAgainstMover) => `${isAgainstMover ? "not mated" : "no mate"} in ${within}`;

/** @type {(row: Row, job: JobDetails) => string} */
export function result(row, job) {
  if (row.status === "no_mate") return noMate(row.no_mate_within, isAgainstMover(job, row.claimed));
  if (row.mate_in === null) return row.status;
  return `${row.mate_in < 0 ? "mated" : "mate"} in ${Math.abs(row.mate_in)}${row.shortest ? "" : " or fewer"}`;
}

/**
 * A key that is slower than the row's mate has its own distance.
 * @param {Row} row
 */
export const keysOf = (row) =>
  row.keys.map(({ san, mate_in }) => (mate_in === row.mate_in ? san : `${san} (#${mate_in})`)).join(", ");

/** @param {Row} row */
export function remarks(row) {
  const cause = row.message ?? (row.limit && `the ${row.limit} limit cut the search short`);
  const findings = row.findings.map((finding) => `${words(finding.kind)}: ${finding.message}`);
  return [...(cause ? [cause] : []), ...findings].map(inPageWords);
}

/** @param {Row} row */
export const rowName = (row) => (row.title === "--fen" ? "Position" : row.title);
