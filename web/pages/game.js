// Replays a stored game, with the search's weights and value at each ply.

import { get, withQuery } from "./api.js";
import { board } from "./board.js";
import { el, fill, onKeys, revealCurrent, svg } from "./dom.js";
import { download } from "./downloads.js";
import { isWhiteToMove, listed, side, words } from "./format.js";
import { arrowsOf, valueForWhite, weights } from "./thought.js";
import { arrowButtons, beside, button, labelled, steps } from "./widgets.js";

/** @typedef {{fen: string, check: boolean, thought?: import("./api.js").Thought}} Position */

const [WIDTH, HEIGHT] = [400, 80];

/** @type {(values: number[], ply: number, go: (ply: number) => void) => SVGElement} */
function valueChart(values, ply, go) {
  const x = (/** @type {number} */ at) => (WIDTH * at) / (values.length - 1);
  const points = values.map((value, at) => `${x(at)},${(HEIGHT * (1 - value)) / 2}`).join(" ");
  const columns = values.map((_, at) =>
    svg("rect", { class: "column", x: x(at - 0.5), width: x(1), height: HEIGHT, click: () => go(at) }),
  );
  return svg(
    "svg",
    {
      class: "values",
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      role: "img",
      "aria-label": "The value for White through the game",
    },
    svg("polygon", { points: `0,${HEIGHT} ${points} ${WIDTH},${HEIGHT}` }),
    svg("path", { class: "even", d: `M0 ${HEIGHT / 2}H${WIDTH}` }),
    svg("path", { class: "now", d: `M${x(ply)} 0V${HEIGHT}` }),
    ...columns,
  );
}

/** @param {import("./dom.js").Visit} visit */
export async function gamePage({ ids: [job, number], query, signal, show }) {
  const route = `jobs/${job}/games/${number}`;
  /** @type {import("./games.js").Game & {positions: Position[]}} */
  const game = await get(signal, route);
  const outcome = `${game.result.replaceAll("1/2", "½")}  by ${game.ending === "solved" ? "perfect play" : words(game.ending)}`;
  const end = { "1-0": 1, "0-1": -1 }[game.result] ?? 0;
  const values = game.positions.map(({ fen, thought }) => (thought ? valueForWhite(fen, thought) : end));
  const place = { after: query.after, before: query.before };
  const [diagram, chart, search, moves] = [
    board(),
    el("div"),
    el("div", { class: "card search" }),
    el("div", { class: "card pane moves" }),
  ];
  let [ply, isFlipped] = [0, false];

  const go = (/** @type {number} */ wanted) => {
    ply = Math.max(0, Math.min(game.plies, Math.trunc(wanted) || 0));
    const { fen, check, thought } = /** @type {Position} */ (game.positions[ply]);
    const last = game.positions[ply - 1]?.thought?.played.uci;
    diagram.show({ fen, check, isFlipped, last, arrows: thought && arrowsOf(thought) });
    diagram.say(thought ? `${side(isWhiteToMove(fen))} to move.` : `${outcome}.`);
    fill(chart, valueChart(values, ply, go));
    fill(search, thought ? weights(fen, thought) : el("h2", {}, "The game is over"));
    const entries = game.positions.map(
      ({ fen, thought }, at) =>
        thought &&
        button(listed(fen, thought.played.san, at), () => go(at + 1), {
          class: "move",
          "aria-current": at + 1 === ply,
          "data-focus": `ply ${at}`,
        }),
    );
    fill(moves, ...entries);
    revealCurrent(moves);
    history.replaceState(null, "", withQuery(`#/${route}`, { ...place, ply: ply || null }));
  };
  const keys = {
    Home: () => go(0),
    ArrowLeft: () => go(ply - 1),
    ArrowRight: () => go(ply + 1),
    End: () => go(game.plies),
  };
  const flip = () => {
    isFlipped = !isFlipped;
    go(ply);
  };
  const buttons = steps(
    button("Start", keys.Home),
    ...arrowButtons(keys),
    button("End", keys.End),
    button("Flip", flip),
  );
  const files = ["pgn", "gif"].map((format) =>
    download(format.toUpperCase(), `jobs/${job}/download/games`, { format, game: number }),
  );
  show(
    `Game ${number}`,
    el(
      "p",
      { class: "crumbs" },
      el("a", { href: withQuery(`#/jobs/${job}`, place) }, `Job ${job}`),
      ` › ${game.white} against ${game.black}`,
    ),
    el("h1", {}, `Game ${number}: ${outcome}`),
    beside([diagram.element, buttons], [search, chart, moves, labelled("download", ...files)]),
  );
  go(Number(query.ply));
  onKeys(signal, keys);
}
