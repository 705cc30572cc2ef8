// A game against a network. The address holds the whole game, so it survives a reload and can be passed on.

import { get, withQuery } from "./api.js";
import { board, movesMade } from "./board.js";
import { turns } from "./connection.js";
import { el, fill } from "./dom.js";
import { isWhiteToMove, side, words } from "./format.js";
import { attempt } from "./notice.js";
import { weights } from "./thought.js";
import { askWorker } from "./waits.js";
import { beside, button, field, select, steps } from "./widgets.js";

/** @typedef {import("./api.js").Position & {ending: string | null, winner: string | null}} Position */

/** @type {[string, string][]} */
const LEVELS = [
  ["1", "instinct: 1 simulation"],
  ["100", "quick: 100 simulations"],
  ["10000", "strong: 10,000 simulations"],
  ["500000", "strongest: up to 3 seconds"],
];

/** @type {[string, string][]} */
const ENDINGS = [
  ["true", "perfect, with up to three pawns"],
  ["false", "searched like the rest"],
];

/** @type {(position: Position, isYourTurn: boolean) => string} */
function caption({ ending, winner, check }, isYourTurn) {
  if (ending) return winner ? `${side(winner === "white")} wins by ${words(ending)}.` : `Drawn by ${words(ending)}.`;
  return isYourTurn ? `Your move${check ? ": you are in check" : ""}.` : "Plymill is thinking…";
}

/** @param {import("./dom.js").Visit} visit */
export async function playPage({ query, signal, show }) {
  const game = { fen: query.fen, job: query.job, color: query.color, moves: query.moves ?? "" };
  const isWhite = game.color !== "black";
  const [diagram, search, list] = [
    board((uci) => play(uci)),
    el("div", { class: "card search" }),
    el("div", { class: "card pane moves" }),
  ];
  const level = select(LEVELS, query.simulations ?? "10000", {});
  const endings = select(ENDINGS, query.exact_endings ?? "true", {});
  const strength = () => ({ simulations: level.value, exact_endings: endings.value });
  /** @type {Position} */
  let position = await get(signal, "play", game);
  const nextTurn = turns(signal);

  const draw = (/** @type {boolean} */ isYourTurn) => {
    const { fen, check, legal, history: played } = position;
    diagram.show({ fen, check, isFlipped: !isWhite, last: played.at(-1)?.played.uci, moves: isYourTurn ? legal : [] });
    diagram.say(caption(position, isYourTurn));
    fill(list, ...movesMade(played));
    list.scrollTop = list.scrollHeight;
    history.replaceState(null, "", withQuery("#/play", { ...game, ...strength() }));
  };

  /** @type {(moves: string[]) => Promise<void>} */
  const reach = async (moves) => {
    const turn = nextTurn();
    position = await get(turn, "play", { ...game, moves: moves.join(",") });
    game.moves = moves.join(",");
    const isYourTurn = isWhiteToMove(position.fen) === isWhite;
    draw(isYourTurn);
    if (isYourTurn || position.ending) return;
    const onWait = (/** @type {string | undefined} */ wait) => diagram.say(wait ?? caption(position, false));
    const onFailure = (/** @type {unknown} */ error) => {
      turn.throwIfAborted();
      diagram.say("Plymill could not move.");
      fill(
        search,
        button("Try again", () => restart(soFar())),
      );
      throw error;
    };
    /** @type {import("./api.js").Thought} */
    const thought = await askWorker(turn, "play", { ...game, ...strength() }, onWait).catch(onFailure);
    fill(search, weights(position.fen, thought));
    await play(thought.played.uci);
  };
  const soFar = () => position.history.map(({ played }) => played.uci);
  /** @type {(uci: string) => Promise<void>} */
  const play = (uci) => reach([...soFar(), uci]);
  const restart = (/** @type {string[]} */ moves) => {
    const rules = "Kings and pawns move as in chess. The first pawn to reach the far rank wins, and so does checkmate.";
    fill(
      search,
      el("h2", {}, "Pawn Wars"),
      el("p", {}, rules),
      el("p", {}, "Drag a man, or click it and then its square."),
    );
    return reach(moves);
  };
  const undo = () => {
    const own = position.history.findLastIndex(({ fen }) => isWhiteToMove(fen) === isWhite);
    return own >= 0 && restart(soFar().slice(0, own));
  };
  const newGame = (/** @type {boolean} */ asWhite) => {
    if (asWhite === isWhite) return restart([]);
    return location.assign(withQuery("#/play", { ...game, moves: "", color: asWhite ? "" : "black", ...strength() }));
  };

  const buttons = steps(
    button("Take back", undo),
    button("New as White", () => newGame(true)),
    button("New as Black", () => newGame(false)),
  );
  show(
    "Play",
    el("h1", {}, game.job ? `Play the network of job ${game.job}` : "Play the built-in network"),
    beside([diagram.element, buttons], [search, list, field("Strength", level), field("Endings", endings)]),
  );
  attempt(() => restart(soFar()));
}
