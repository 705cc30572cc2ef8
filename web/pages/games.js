// The statistics of self-play or a match, and a page of its games.

import { get, withQuery } from "./api.js";
import { el, refresh } from "./dom.js";
import { downloads } from "./downloads.js";
import { count, percent, words } from "./format.js";
import { asNumber, pager } from "./listing.js";
import { controls, empty, pageLink, table, tiles } from "./widgets.js";

/**
 * @typedef {{game: number, white: string, black: string, result: string, ending: string, plies: number, king_moves: number}} Game
 * @typedef {{endings: Record<string, number>, plies: number, simulations: number}} Sums
 * @typedef {Sums & {white_wins: number, black_wins: number, draws: number, king_moves: number}} SelfPlay
 * @typedef {Sums & {wins: number, draws: number, losses: number, share: number | null, elo: number, elo_low: number, elo_high: number}} Match
 */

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

/** @type {(job: import("./api.js").Job, games: (Partial<Game> & {game: number, failure?: string})[], place: import("./api.js").Query) => HTMLElement} */
function gameTable(job, games, place) {
  if (games.length === 0) return empty("No game to show yet.");
  const players = job.kind === "match" ? "wide text" : "absent";
  return table(games, [
    ["Game", ({ game }) => el("a", { href: withQuery(`#/jobs/${job.id}/games/${game}`, place) }, `Game ${game}`)],
    ["White", (game) => game.white, players],
    ["Black", (game) => game.black, players],
    ["Result", (game) => game.result?.replaceAll("1/2", "½")],
    ["Ending", (game) => game.failure ?? words(game.ending ?? ""), "text"],
    ["Plies", (game) => game.plies, "number"],
    ["King moves", (game) => game.king_moves, "number wide"],
  ]);
}

/** @type {import("./job.js").SectionMaker} */
export function gamesSection({ ids: [id], query: { after, before }, signal }) {
  const [summary, list] = [el("div"), el("div")];
  const link = (/** @type {import("./api.js").Query} */ place) => withQuery(`#/jobs/${id}`, place);
  return {
    element: el("section", {}, summary, list),
    async update(job) {
      /** @type {{games: Game[], has_earlier: boolean, has_later: boolean, has_network: boolean}} */
      const page = await get(signal, `jobs/${id}/games`, { after, before: before && asNumber(before) });
      refresh(
        summary,
        ...statistics(/** @type {SelfPlay | Match} */ (job.summary)),
        downloads(job, "games", ["pgn", "jsonl"]),
        page.has_network && controls(pageLink("Play against its network", `#/play?job=${id}`)),
      );
      const earlier = page.has_earlier && { before: page.games.at(0)?.game ?? asNumber(after) + 1 };
      const later = page.has_later && { after: page.games.at(-1)?.game ?? asNumber(before) - 1 };
      refresh(list, gameTable(job, page.games, { after, before }), (earlier || later) && pager(earlier, later, link));
    },
  };
}
