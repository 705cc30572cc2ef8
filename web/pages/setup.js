// Sets up a position by hand, and solves it. The address holds the position and its stipulation.

import { get, upload, withQuery } from "./api.js";
import { turns } from "./connection.js";
import { menOf, placementOf } from "./diagram.js";
import { el, fill } from "./dom.js";
import { editor } from "./editor.js";
import { sender } from "./form.js";
import { isWhiteToMove } from "./format.js";
import { attempt } from "./notice.js";
import { inPageWords, settingField, valuesOf } from "./settings.js";
import { beside, button, controls, field, labelled, select, steps } from "./widgets.js";

const NAME = "Your position";
const EMPTY = "8/8/8/8/8/8/8/8 w - - 0 1";
const START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
const CASTLINGS = [
  { right: "K", label: "White O-O", men: { e1: "K", h1: "R" } },
  { right: "Q", label: "White O-O-O", men: { e1: "K", a1: "R" } },
  { right: "k", label: "Black O-O", men: { e8: "k", h8: "r" } },
  { right: "q", label: "Black O-O-O", men: { e8: "k", a8: "r" } },
];
const HINT =
  "Drag men onto the board, or choose one and click its squares. Drag a man off the board to remove it. " +
  "Without a stipulation, Plymill looks for the shortest mate.";

/** @param {Map<string, string>} men */
const possibleCastlings = (men) =>
  CASTLINGS.filter((castling) => Object.entries(castling.men).every(([square, man]) => men.get(square) === man));

/**
 * A changed position has lost its last move, and so its en passant square.
 * @type {(fen: string, change: {placement?: string, turn?: string, rights?: string}) => string}
 */
function changed(fen, change) {
  const [placement, turn = "w", rights] = fen.split(" ");
  return `${change.placement ?? placement} ${change.turn ?? turn} ${(change.rights ?? rights) || "-"} - 0 1`;
}

/** @type {(fen: string, right: string) => boolean} */
const mayCastle = (fen, right) => fen.split(" ")[2]?.includes(right) ?? false;

/**
 * As composers take it, a king and a rook that come to stand at home may castle.
 * @type {(fen: string, men: Map<string, string>) => string}
 */
function withMen(fen, men) {
  const before = possibleCastlings(menOf(fen));
  const kept = possibleCastlings(men).filter((it) => !before.includes(it) || mayCastle(fen, it.right));
  return changed(fen, { placement: placementOf(men), rights: kept.map(({ right }) => right).join("") });
}

/** @param {import("./dom.js").Visit} visit */
export function setupPage({ query, signal, show }) {
  let [fen, isFlipped] = [query.fen ?? EMPTY, false];
  const nextTurn = turns(signal);
  const board = editor((men) => set(withMen(fen, men)));
  const text = el("input", { class: "fen", spellcheck: "false", autocapitalize: "off", input: () => read() });
  const stipulation = el("input", {
    value: query.stipulation,
    placeholder: "#2, h#3, s#2, ser-h#5, or none",
    autocapitalize: "off",
    input: () => adoptStarter(),
  });
  const sides = Object.entries({ w: "White", b: "Black" });
  const turn = select(sides, undefined, { change: () => set(changed(fen, { turn: turn.value })) });
  const [castlings, verdict] = [el("div"), el("p", { class: "quiet", role: "status" })];

  const castlingBox = (/** @type {(typeof CASTLINGS)[number]} */ { right, label }) => {
    const rights = CASTLINGS.map((it) => it.right).filter((it) => mayCastle(fen, it) !== (it === right));
    const change = () => set(changed(fen, { rights: rights.join("") }));
    const box = el("input", { type: "checkbox", checked: mayCastle(fen, right), change, "data-focus": label });
    return el("label", { class: "tick" }, box, label);
  };
  /** Gives who begins by convention. */
  const draw = async () => {
    const boxes = possibleCastlings(menOf(fen)).map(castlingBox);
    board.show({ fen, isFlipped });
    turn.value = fen.split(" ")[1] === "b" ? "b" : "w";
    fill(castlings, boxes.length > 0 && labelled("castling", ...boxes));
    fill(cause);
    const task = { fen, stipulation: stipulation.value.trim() };
    history.replaceState(null, "", withQuery("#/setup", task));
    /** @type {{cause: string | null, starter: string | null}} */
    const found = await get(nextTurn(), "setup", { ...task, fen: fen || EMPTY });
    fill(verdict, found.cause ? `Not ready: ${inPageWords(found.cause)}` : "The position is ready to solve.");
    return found.starter;
  };
  /** @type {(next: string) => Promise<unknown>} */
  const set = (next) => {
    fen = text.value = next;
    return draw();
  };
  const read = () => {
    fen = text.value.trim().replace(/\s+/g, " ");
    return draw();
  };
  const adoptStarter = async () => {
    const starter = await draw();
    if (starter && isWhiteToMove(fen) !== (starter === "white")) await set(changed(fen, { turn: starter.charAt(0) }));
  };
  const flip = () => {
    isFlipped = !isFlipped;
    board.show({ fen, isFlipped });
  };

  const { send, cause, submit } = sender("Solve", () => {
    const [settings, task] = [{ name: NAME, ...valuesOf(form) }, stipulation.value.trim()];
    return task
      ? upload("problems", { ...settings, stipulation: task }, fen)
      : upload(
          "jobs",
          { ...settings, extent: "proof", check: "true", input_format: "json" },
          JSON.stringify({ id: NAME, fen }),
        );
  });
  /** @type {HTMLFormElement} */
  const form = el(
    "form",
    { class: "card", submit },
    field("FEN", text),
    el("div", { class: "fields" }, field("Stipulation", stipulation), field("Side to move", turn)),
    castlings,
    settingField("time"),
    verdict,
    cause,
    controls(send),
  );
  const buttons = steps(
    button("Empty board", () => set(EMPTY)),
    button("Starting position", () => set(START)),
    button("Flip", flip),
  );
  show(
    "Set up",
    el("h1", {}, "Set up a position"),
    beside([board.element, buttons], [board.tray, form, el("p", { class: "quiet" }, HINT)]),
  );
  attempt(() => set(fen));
}
