// The statistics of self-play or a match, and a page of its games.

import { get, withQuery } from "./api.js";
import { download, el, pageLink, refresh, table, tiles } from "./dom.js";
import { count, percent, words } from "./format.js";

/**
 * @typedef {{game: number, white: string, black: string, result: string, ending: string, plies: number, king_moves: number}} Game
 * @typedef {{endings: Record<string, number>, plies: number, simulations: number}} Sums
 * @typedef {Sums & {white_wins: number, black_wins: number, draws: number, king_moves: number}} SelfPlay
 * @typedef {Sums & {wins: number, draws: number, losses: number, share: number | null, elo: number, elo_low: number, elo_high: number}} Match
 */

const GAMES_PER_PAGE = 50;

/** @type {(heading: string, counts: [string, number][]) => HTMLElement} */
function bars(heading, counts) {
  const total = counts.reduce((sum, [, games]) => sum + games, 0) || 1;
  const rows = counts.flatMap(([name, games]) => [
    el("span", {}, words(name)),
    el("progress", { value: games, max: total }),
    el("span", { class: "number" }, `${count(games)} (${percent(games / total)})`),
  ]);
  return el("div", { class: "card" }, el("h2", {}, heading), el("div", { class: "bars" }, ...rows));
}

/** @param {SelfPlay | Match} sums */
function statistics(sums) {
  const endings = Object.entries(sums.endings).sort((one, other) => other[1] - one[1]);
  const played = endings.reduce((sum, [, games]) => sum + games, 0);
  if (played === 0) return [];
  /** @type {[string, string][]} */
  const figures = [
    ["plies a game", (sums.plies / played).toFixed(1)],
    ["simulations", count(sums.simulations)],
  ];
  if ("king_moves" in sums) figures.push(["king moves", percent(sums.king_moves / sums.plies)]);
  else if (sums.share !== null) {
    figures.unshift(
      ["for side A", percent(sums.share)],
      [`Elo (95%: ${count(sums.elo_low)} to ${count(sums.elo_high)})`, count(sums.elo)],
    );
  }
  const results =
    "king_moves" in sums
      ? { "White won": sums.white_wins, drawn: sums.draws, "Black won": sums.black_wins }
      : { "A won": sums.wins, drawn: sums.draws, "B won": sums.losses };
  return [
    tiles(figures),
    el("div", { class: "fields" }, bars("Results", Object.entries(results)), bars("Endings", endings)),
  ];
}

/** @type {(job: import("./api.js").Job, games: (Partial<Game> & {game: number, failure?: string})[]) => HTMLElement} */
function gameTable(job, games) {
  if (games.length === 0) return el("p", { class: "empty" }, "No game to show yet.");
  const players = job.kind === "match" ? "wide text" : "absent";
  return table(games, [
    ["Game", ({ game }) => el("a", { href: `#/jobs/${job.id}/games/${game}` }, `Game ${game}`)],
    ["White", (game) => game.white, players],
    ["Black", (game) => game.black, players],
    ["Result", (game) => game.result?.replaceAll("1/2", "½")],
    ["Ending", (game) => game.failure ?? words(game.ending ?? ""), "text"],
    ["Plies", (game) => game.plies, "number"],
    ["King moves", (game) => game.king_moves, "number wide"],
  ]);
}

/**
 * @param {import("./dom.js").Visit} visit
 * @returns {import("./job.js").Section}
 */
export function gamesSection({ ids: [id], query, signal }) {
  const [summary, list] = [el("div"), el("div")];
  const link = (/** @type {number} */ after) => withQuery(`#/jobs/${id}`, { after: after > 0 ? after : null });
  const files = ["pgn", "jsonl"].map((format) =>
    download(format.toUpperCase(), `jobs/${id}/download/games`, { format }),
  );
  const play = el("a", { class: "button", href: `#/play?job=${id}` }, "Play against its network");
  return {
    element: el(
      "section",
      {},
      summary,
      el("div", { class: "controls" }, el("span", { class: "label" }, "download"), ...files, play),
      list,
    ),
    async update(job) {
      refresh(summary, ...statistics(/** @type {SelfPlay | Match} */ (job.summary)));
      /** @type {{first: number, last: number, games: Game[]}} */
      const { first, last, games } = await get(signal, `jobs/${id}/games`, { after: query.after });
      const [after, end] = [Math.max(Number(query.after ?? 0), first - 1), games.at(-1)?.game ?? last];
      const pages = [
        pageLink("First", after >= first && link(0)),
        pageLink("Previous", after >= first && link(after - GAMES_PER_PAGE)),
        pageLink("Next", end < last && link(end)),
        pageLink("Last", end < last && link(last - GAMES_PER_PAGE)),
      ];
      refresh(list, gameTable(job, games), el("div", { class: "controls" }, ...pages));
    },
  };
}
