// The three forms that start jobs.

import { formPage } from "./form.js";
import { settingField } from "./settings.js";

/** @param {string[]} names */
const fields = (...names) => names.map((name) => settingField(name));

export const solvePage = formPage({
  title: "Solve",
  purpose: "Proves the shortest mate in each position, and finds every key, which is a first move that forces it.",
  route: "jobs",
  verb: "Solve",
  noun: "Positions",
  placeholder: "A FEN, lines of EPD, or PGN",
  files: "EPD, PGN, CSV, xlsx, JSON, Olive or text",
  // Paul Morphy's mate in 2.
  example: "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1",
  fields: fields("mate", "time", "goal", "extent"),
  moreFields: [
    ...fields("slack", "tree_time", "input_format", "encoding", "opponent_first"),
    ...fields("fen_column", "id_column", "claim_column", "solution_column"),
  ],
  fixed: { check: "true" },
});

export const minePage = formPage({
  title: "Mine",
  purpose: "Finds the forced mates in games, and turns them into puzzles that you can try or print.",
  route: "mine",
  verb: "Mine",
  noun: "Games",
  placeholder: "Games in PGN",
  files: "PGN",
  example: `[White "First player"]
[Black "Second player"]

1. e4 e5 2. Nf3 d6 3. Bc4 Bg4 4. Nc3 g6 5. Nxe5 Bxd1 6. Kxd1 dxe5 0-1
`,
  fields: [
    settingField("mate", { label: "Find every mate within", input: { type: "number", min: 1, max: 5, value: 3 } }),
    ...fields("hunt", "all"),
  ],
  moreFields: fields("encoding"),
});

export const problemsPage = formPage({
  title: "Problems",
  purpose: "Solves composed problems, such as helpmates and selfmates, with their twins, tries and set play.",
  route: "problems",
  verb: "Solve",
  noun: "Problems",
  placeholder: "A FEN or a list of pieces, or problems in Popeye's language or Olive's",
  files: "Olive, Popeye, EPD, PGN or CSV",
  example: `BeginProblem
Author Paul Morphy
Stipulation #2
Pieces White Kc8 Ra1 Pb6
       Black Ka8 Bb8 Pa7b7
Twin Move a1 a2
EndProblem
`,
  fields: fields("stipulation", "time"),
  moreFields: fields("max_solutions", "encoding"),
});
