// One find of a mine job, to be tried on the board before its answer is shown.

import { get } from "./api.js";
import { board, movesMade } from "./board.js";
import { turns } from "./connection.js";
import { el, fill } from "./dom.js";
import { FINDS, gameName, task, themeWords } from "./finds.js";
import { isWhiteToMove, listed, numbered, remarks } from "./format.js";
import { crumbs } from "./listing.js";
import { playable } from "./playable.js";
import { askWorker } from "./waits.js";
import { beside, button, definitions, details, fault, steps } from "./widgets.js";

/**
 * @typedef {import("./finds.js").Find} Find
 * @typedef {import("./api.js").Position} Position
 * @typedef {{mates: boolean | null, line: string[]}} Judgement The line is the best play after the move.
 */

/** @type {(signal: AbortSignal, find: Find, moves: string[]) => Promise<Position>} */
const positionAfter = (signal, { fen }, moves) => get(signal, "position", { fen, moves: moves.join(",") });

/** @param {Find} find */
function facts(find) {
  const played = find.played_san && numbered(find.fen ?? "", find.played_san);
  const mover = find.player ?? "The player";
  return [
    played && el("p", {}, `${mover} played ${played}, and ${find.missed ? "missed" : "found"} the mate.`),
    el("p", { class: "quiet" }, `Themes: ${find.themes.map(themeWords).join(", ")}.`),
  ];
}

/** @type {(visit: import("./dom.js").Visit, find: Find) => Promise<Node>} */
async function answer(visit, find) {
  const [fen, { history }] = [find.fen ?? "", await positionAfter(visit.signal, find, find.line)];
  const line = history.reduceRight(
    (next, { fen, played }, ply) => [{ uci: played.uci, text: listed(fen, played.san, ply), next }],
    /** @type {import("./playable.js").Step[]} */ ([]),
  );
  const others = find.keys.filter(({ uci }) => uci !== find.line[0]);
  const moves = [...line, ...others.map(({ uci, san }) => ({ uci, text: numbered(fen, san), next: [] }))];
  const play = {
    fen,
    isFlipped: !isWhiteToMove(fen),
    phases: [{ heading: "Answer", moves }],
    caption: `${task(find)}.`,
  };
  return el("div", {}, ...facts(find), await playable(visit, play));
}

/**
 * Any move is right that still mates within the moves that are left.
 * @param {AbortSignal} signal
 * @param {Find} find
 * @param {() => unknown} reveal
 */
async function trial(signal, find, reveal) {
  const [start, isFlipped] = [await positionAfter(signal, find, []), !isWhiteToMove(find.fen ?? "")];
  // The moves so far, and a way to mate from the start that begins with them.
  let [moves, line, position] = [/** @type {string[]} */ ([]), find.line, start];
  const nextTurn = turns(signal);
  const left = () => (find.mate_in ?? 0) - moves.length / 2;
  const [list, solved] = [el("div", { class: "card pane moves" }), el("div")];

  /** @type {(shown: Position, words: string, isOpen?: boolean) => void} */
  const draw = ({ fen, check, legal, history }, words, isOpen = true) => {
    const last = history.at(-1)?.played.uci ?? find.previous ?? undefined;
    diagram.show({ fen, check, isFlipped, last, moves: isOpen ? legal : [] });
    diagram.say(words);
    fill(list, ...movesMade(history));
  };
  /** @type {(turn: AbortSignal, uci: string, reached: Position) => Promise<Judgement>} */
  const judge = async (turn, uci, reached) => {
    if (reached.legal.length === 0) return { mates: reached.check, line: [] };
    if (uci === line[moves.length]) return { mates: true, line: line.slice(moves.length + 1) };
    const isNoKey = moves.length === 0 && find.all_keys && find.keys.every((key) => key.uci !== uci);
    if (left() === 1 || isNoKey) return { mates: false, line: [] };
    draw(reached, "Checking…", false);
    const query = { fen: reached.fen, mate: left() - 1 };
    return askWorker(turn, "attempt", query, (wait) => diagram.say(wait ?? "Checking…"));
  };
  const tryMove = async (/** @type {string} */ uci) => {
    const turn = nextTurn();
    const reached = await positionAfter(turn, find, [...moves, uci]);
    const { mates, line: rest } = await judge(turn, uci, reached).catch((/** @type {unknown} */ error) => {
      turn.throwIfAborted();
      draw(position, "The move could not be checked. Try again.");
      throw error;
    });
    const further = [...moves, uci, ...rest.slice(0, 1)];
    const answered = mates && (await positionAfter(turn, find, further));
    const name = numbered(position.fen, reached.history.at(-1)?.played.san ?? "");
    if (mates === null) return draw(position, `Plymill could not tell in time whether ${name} mates. Try another.`);
    if (!answered) return draw(position, `${name} does not mate in ${left()}. Try again.`);
    [line, moves, position] = [[...moves, uci, ...rest], further, answered];
    draw(position, rest.length > 0 ? `${name} is right. Go on.` : "Checkmate. You have solved it.");
    if (rest.length === 0) fill(solved, ...facts(find));
  };
  const restart = () => {
    nextTurn();
    [moves, line, position] = [[], find.line, start];
    draw(start, `${task(find)}. Your move.`);
  };
  const diagram = board(tryMove);
  restart();
  const buttons = steps(button("Start again", restart), button("Show the answer", reveal));
  const hint = el("p", { class: "quiet" }, "Make your move on the board. Any move that mates in time is right.");
  return beside([diagram.element, buttons], [hint, list, solved]);
}

/** @param {import("./dom.js").Visit} visit */
export async function findPage(visit) {
  const [job, place] = visit.ids;
  /** @type {Find} */
  const find = await get(visit.signal, `jobs/${job}/finds/${place}`);
  const [stage, isMate] = [el("div"), find.status === "mate"];
  /** @type {Promise<Node> | undefined} */
  let shown;
  const reveal = async () => fill(stage, await (shown ??= answer(visit, find)));
  if (isMate) fill(stage, await trial(visit.signal, find, reveal));
  const known = Object.entries({ source: find.source, FEN: find.fen ?? "none", ...find.tags });
  visit.show(
    gameName(find),
    crumbs(FINDS, visit, gameName(find)),
    el("h1", {}, isMate ? `${task(find)} · difficulty ${find.difficulty ?? "unknown"}` : gameName(find)),
    ...(isMate ? [] : remarks(find).map(fault)),
    stage,
    details("Record", definitions(known)),
  );
}
