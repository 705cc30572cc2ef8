// The proof explorer: a board beside the tree. Only the nodes on the path to the position shown are loaded.

import { get, upload } from "./api.js";
import { board } from "./board.js";
import { el, fill, onKeys, revealCurrent } from "./dom.js";
import { download } from "./downloads.js";
import { addressOfNew } from "./form.js";
import { count, isAgainstMover, isWhiteToMove, keysOf, numbered, remarks, result, rowName, side } from "./format.js";
import { crumbs, rowAddress } from "./listing.js";
import { ROWS } from "./rows.js";
import { arrowButtons, beside, button, controls, definitions, details, fault, orderButton, steps } from "./widgets.js";

/**
 * @typedef {import("./api.js").Move & {mate_in: number | null, answer?: import("./api.js").Move | null}} Branch
 * @typedef {{fen: string, check: boolean, type: "or" | "and", mate_in: number | null, moves: Branch[]}} Step
 * @typedef {{row: import("./api.js").Row, tree: {extent: string, nodes: number} | null, steps: Step[]}} Walk
 */

/** @param {Step} step */
function caption({ fen, type, mate_in, moves }) {
  const mover = side(isWhiteToMove(fen));
  if (mate_in === 0) return "Checkmate.";
  if (mate_in === null) return `${mover} to move. No mate is proved from here.`;
  const shown = moves.length === 1 ? "1 defence" : `${moves.length} defences`;
  return type === "or"
    ? `${mover} mates in ${mate_in}.`
    : `${mover} is mated within ${mate_in}; the tree has ${shown}.`;
}

/**
 * The path to the move beside the last one. Where that has none, the move before it changes, and is answered.
 * @type {(steps: Step[], path: string[], offset: number) => string[]}
 */
function sideways(steps, path, offset) {
  const depth = path.findLastIndex((_, depth) => (steps[depth]?.moves.length ?? 0) > 1);
  const moves = steps[depth]?.moves ?? [];
  const next = moves[moves.findIndex(({ uci }) => uci === path[depth]) + offset];
  if (!next) return path;
  return [...path.slice(0, depth), next.uci, ...(next.answer && depth < path.length - 1 ? [next.answer.uci] : [])];
}

/**
 * Starts a job that proves the row again, with a tree. It searches as deep as the slowest key, so as to keep them all.
 * @type {(job: import("./api.js").JobDetails, row: import("./api.js").Row) => Promise<void>}
 */
async function buildProof(job, row) {
  const mate = row.keys.reduce((slowest, key) => Math.max(slowest, key.mate_in), row.mate_in ?? 0);
  const goal = row.shortest ? String(job.settings.goal ?? "keys") : "any";
  const settings = { name: rowName(row), mate, goal, extent: "proof", input_format: "json" };
  const puzzle = JSON.stringify({ id: rowName(row), fen: row.fen, claimed: row.claimed });
  location.hash = addressOfNew(await upload("jobs", settings, puzzle));
}

/** @type {(job: import("./api.js").JobDetails, walk: Walk) => HTMLElement} */
function record(job, { row, tree }) {
  const about = tree
    ? [
        `The tree has ${count(tree.nodes)} nodes.`,
        download("Download it", `jobs/${job.id}/download/tree`, { row: row.index }),
      ]
    : row.status === "mate" && [
        "This job kept only the main line.",
        orderButton("Build the whole proof", () => buildProof(job, row)),
      ];
  const facts = [["source", row.source], ["FEN", row.fen], ["claimed", row.claimed], ...Object.entries(row.tags)];
  const known = /** @type {[string, string][]} */ (facts.filter(([, value]) => value !== null));
  return el("div", {}, about && controls(...about), details("Record", definitions(known)));
}

/** @param {import("./dom.js").Visit} visit */
export async function proofPage(visit) {
  const {
    ids: [id, index = 0],
    query,
    signal,
    show,
  } = visit;
  const route = `jobs/${id}/rows/${index}`;
  const address = (/** @type {string[]} */ path) => rowAddress(ROWS, visit, { index }, { moves: path.join(",") });
  /** @type {import("./api.js").JobDetails} */
  const job = await get(signal, `jobs/${id}`);
  let path = query.moves?.split(",").filter(Boolean) ?? [];
  // The longest path that was walked through here, which stepping forwards follows again.
  let trail = path;
  /** @type {Walk} */
  let walk = await get(signal, route, { moves: path.join(",") });
  const [root] = walk.steps;
  let isFlipped =
    root !== undefined && isWhiteToMove(root.fen) === isAgainstMover(job, walk.row.mate_in ?? walk.row.claimed);
  const diagram = board((uci) => go(() => [...path, uci]));
  const outline = el("div", { class: "card pane tree" });

  // Keys may come faster than answers, so each waits its turn and then chooses its path.
  let turn = Promise.resolve();
  /** @type {(choose: () => string[]) => Promise<void>} */
  const go = (choose) => {
    const step = async () => {
      const next = choose();
      walk = await get(signal, route, { moves: next.join(",") });
      [path, trail] = [next, next.every((uci, depth) => uci === trail[depth]) ? trail : next];
      history.replaceState(null, "", address(path));
      draw();
    };
    return (turn = turn.then(step, step));
  };

  /** @type {(label: string, to: string[]) => HTMLElement} */
  const link = (label, to) => {
    const click = (/** @type {Event} */ event) => {
      if (event instanceof MouseEvent && (event.ctrlKey || event.metaKey)) return undefined;
      event.preventDefault();
      return go(() => to);
    };
    const marks = { "aria-current": to.join() === path.join(), "data-focus": `move ${to}` };
    return el("a", { class: "move", href: address(to), click, ...marks }, label);
  };

  /** @type {(depth: number) => HTMLElement | false} */
  const branches = (depth) => {
    const step = walk.steps[depth];
    if (!step || step.moves.length === 0) return false;
    const item = (/** @type {Branch} */ { uci, san, mate_in, answer }) => {
      const [to, isOpen] = [[...path.slice(0, depth), uci], path[depth] === uci];
      // A defence shares its line with its answer, unless there is a choice of answers to show.
      const isInline = answer && !(isOpen && walk.steps[depth + 1]?.moves.length !== 1);
      const distance = mate_in === null ? (step.type === "or" ? "no mate" : "holds") : `#${mate_in}`;
      return el(
        "li",
        {},
        link(numbered(step.fen, san), to),
        isInline && link(answer.san, [...to, answer.uci]),
        el("span", { class: "quiet" }, distance),
        isOpen && branches(depth + (isInline ? 2 : 1)),
      );
    };
    return el("ul", { class: step.type }, ...step.moves.map(item));
  };

  const draw = () => {
    const step = walk.steps.at(-1);
    if (!step) return;
    const [best] = step.moves;
    const arrows = step.type === "or" && best?.mate_in ? [{ uci: best.uci, weight: 1 }] : [];
    diagram.show({ fen: step.fen, check: step.check, isFlipped, last: path.at(-1), arrows, moves: step.moves });
    diagram.say(caption(step));
    fill(outline, link("Start", []), branches(0));
    revealCurrent(outline);
  };

  const onward = () => {
    const next = trail[path.length] ?? walk.steps.at(-1)?.moves[0]?.uci;
    return next ? [...path, next] : path;
  };
  const keys = {
    Home: () => go(() => []),
    ArrowLeft: () => go(() => path.slice(0, -1)),
    ArrowRight: () => go(onward),
    ArrowUp: () => go(() => sideways(walk.steps, path, -1)),
    ArrowDown: () => go(() => sideways(walk.steps, path, 1)),
  };
  const flip = () => {
    isFlipped = !isFlipped;
    draw();
  };
  const buttons = steps(...arrowButtons(keys), button("Flip", flip));
  const hint = el(
    "p",
    { class: "quiet wide" },
    "The arrow keys step and change the variation. The address links to the position shown.",
  );
  const { row } = walk;
  show(
    rowName(row),
    crumbs(ROWS, visit, `row ${count(index)}`),
    el("h1", {}, el("bdi", {}, rowName(row)), ` · ${result(row, job)}`),
    row.keys.length > 1 && el("p", {}, `${count(row.keys.length)} keys: ${keysOf(row)}`),
    ...remarks(row).map(fault),
    root && beside([diagram.element, buttons], [outline, hint]),
    record(job, walk),
  );
  draw();
  if (root) onKeys(signal, keys);
}
