// Puts numbers, rows and moves into words.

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

/** @param {import("./api.js").Row} row */
export function result(row) {
  if (row.mate_in === null) return row.status === "no_mate" ? `no mate in ${row.no_mate_within}` : row.status;
  return `${row.mate_in < 0 ? "mated" : "mate"} in ${Math.abs(row.mate_in)}${row.shortest ? "" : " or fewer"}`;
}

/** @param {import("./api.js").Row} row */
export function remarks(row) {
  const cause = row.message ?? (row.limit && `the ${row.limit} limit cut the search short`);
  return [...(cause ? [cause] : []), ...row.findings.map((finding) => `${words(finding.kind)}: ${finding.message}`)];
}

/** @param {import("./api.js").Row} row */
export const rowName = (row) => row.id ?? row.source;
