// Written play beside a board, on which each of its moves can be shown or made.

import { get } from "./api.js";
import { board } from "./board.js";
import { turns } from "./connection.js";
import { el, fill, onKeys, revealCurrent } from "./dom.js";
import { arrowButtons, beside, button, steps } from "./widgets.js";

/**
 * @typedef {object} Step
 * @property {string} uci
 * @property {string} text
 * @property {Step[]} next
 * @property {boolean} [after_pass] The other side passes first, as in set play, a threat or a series.
 * @property {string | null} [lead]
 * @property {boolean} [zugzwang]
 *
 * @typedef {{heading: string, moves: Step[], cut?: boolean}} Phase
 * @typedef {number[]} Path Which of the first moves of all phases, and then which of each move's next ones.
 */

const PASS = "0000";

/**
 * @param {import("./dom.js").Visit} visit
 * @param {{fen: string, isFlipped: boolean, phases: Phase[], caption: string, address?: (line: string) => string}} play
 */
export async function playable({ query, signal }, { fen, isFlipped, phases, caption, address }) {
  const [firsts, nextTurn] = [phases.flatMap((phase) => phase.moves), turns(signal)];
  const along = (/** @type {Path} */ path) =>
    path.reduce((line, at) => line.concat((line.at(-1)?.next ?? firsts)[at] ?? []), /** @type {Step[]} */ ([]));
  const onward = (/** @type {Path} */ path) => along(path).at(-1)?.next ?? firsts;
  const given = query.line?.split(",").map(Number) ?? [];
  let path = along(given).length === given.length ? given : [];
  /** @type {import("./board.js").View} */
  let view = { fen, isFlipped };

  /**
   * The moves that follow in every line which begins as this one does, since solutions are each written in full.
   * @param {Path} path
   */
  const offers = (path) => {
    const after = (/** @type {Path} */ from) => onward(from).map((step, at) => ({ ...step, to: [...from, at] }));
    return along(path).reduce(
      (offered, made) =>
        offered
          .filter((step) => step.uci === made.uci && step.after_pass === made.after_pass)
          .flatMap(({ to }) => after(to)),
      after([]),
    );
  };
  // A move that stands both in a try or a threat and in the solution is taken as the solution's, which comes last.
  const diagram = board((uci) => go(offers(path).findLast((step) => step.uci === uci)?.to ?? path));
  const pane = el("div", { class: "card pane tree" });

  /** @type {(label: string, to: Path) => HTMLElement} */
  const link = (label, to) => button(label, () => go(to), { class: "move", "data-path": to.join() });
  /** @type {(step: Step, to: Path) => import("./dom.js").Child[]} */
  const written = (step, to) => {
    const [only] = step.next.length === 1 && !step.next[0]?.lead ? step.next : [];
    return [
      step.lead && el("span", { class: "quiet" }, step.lead),
      link(step.text, to),
      step.zugzwang && el("span", { class: "quiet" }, "zugzwang"),
      ...(only ? written(only, [...to, 0]) : [list(step.next, to, 0)]),
    ];
  };
  /** @type {(moves: Step[], from: Path, offset: number) => HTMLElement | false} */
  const list = (moves, from, offset) =>
    moves.length > 0 &&
    el("ul", {}, ...moves.map((step, at) => el("li", {}, ...written(step, [...from, offset + at]))));
  const section = (/** @type {Phase} */ { heading, moves, cut }) => [
    el("h2", {}, heading),
    list(moves, [], firsts.indexOf(/** @type {Step} */ (moves[0]))),
    cut && el("p", { class: "quiet" }, "There is more than is shown here. The downloads have all of it."),
  ];
  fill(pane, link("Start", []), ...phases.flatMap(section));

  /** @type {(to: Path) => Promise<void>} */
  const go = async (to) => {
    path = to;
    const line = along(to);
    const moves = line.flatMap((step) => (step.after_pass ? [PASS, step.uci] : [step.uci])).join(",");
    /** @type {import("./api.js").Position} */
    const reached = await get(nextTurn(), "position", { fen, moves });
    view = { ...view, fen: reached.fen, check: reached.check, last: line.at(-1)?.uci, moves: offers(to) };
    diagram.show(view);
    const end = reached.legal.length === 0 && (reached.check ? "Checkmate." : "Stalemate.");
    diagram.say(end || (line.at(-1)?.text ?? caption));
    pane.querySelector("[aria-current]")?.removeAttribute("aria-current");
    pane.querySelector(`[data-path="${to.join()}"]`)?.setAttribute("aria-current", "true");
    revealCurrent(pane);
    if (address) history.replaceState(null, "", address(to.join()));
  };
  const sideways = (/** @type {number} */ offset) => {
    const depth = path.findLastIndex((at, depth) => onward(path.slice(0, depth))[at + offset]);
    return depth >= 0 && go([...path.slice(0, depth), (path[depth] ?? 0) + offset]);
  };
  const solution = firsts.length - (phases.at(-1)?.moves.length ?? 0);
  const keys = {
    Home: () => go([]),
    ArrowLeft: () => go(path.slice(0, -1)),
    ArrowRight: () => onward(path).length > 0 && go([...path, path.length > 0 ? 0 : solution]),
    ArrowUp: () => sideways(-1),
    ArrowDown: () => sideways(1),
  };
  const flip = () => diagram.show((view = { ...view, isFlipped: !view.isFlipped }));
  onKeys(signal, keys);
  await go(path);
  return beside([diagram.element, steps(...arrowButtons(keys), button("Flip", flip))], [pane]);
}
