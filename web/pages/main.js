// Shows the page that the address names.

import { meanJob } from "./api.js";
import { clusterPage } from "./cluster.js";
import { attempt, el, fill, warn } from "./dom.js";
import { gamePage } from "./game.js";
import { jobPage } from "./job.js";
import { playPage } from "./play.js";
import { proofPage } from "./proof.js";
import { solvePage } from "./solve.js";

/** @type {[RegExp, (visit: import("./dom.js").Visit) => unknown][]} */
const PAGES = [
  [/^\/?$/, clusterPage],
  [/^\/solve$/, solvePage],
  [/^\/play$/, playPage],
  [/^\/jobs\/(\d+)$/, jobPage],
  [/^\/jobs\/(\d+)\/rows\/(\d+)$/, proofPage],
  [/^\/jobs\/(\d+)\/games\/(\d+)$/, gamePage],
];

let stay = new AbortController();

async function open() {
  stay.abort();
  const { signal } = (stay = new AbortController());
  const [path = "", query = ""] = location.hash.slice(1).split("?");
  const [pattern, page] = PAGES.find(([pattern]) => pattern.test(path)) ?? [];
  /** @type {import("./dom.js").Visit["show"]} */
  const show = (title, ...children) => {
    if (signal.aborted) return;
    document.title = `${title} · Plymill`;
    fill(document.querySelector("main") ?? document.body, ...children);
  };
  warn("");
  const worked = await attempt(async () => {
    if (!pattern || !page) throw new Error("There is no such page.");
    const ids = pattern.exec(path)?.slice(1).map(Number) ?? [];
    const given = Object.fromEntries(new URLSearchParams(query));
    await meanJob(signal, ids[0]?.toString() ?? (Number(given.job) > 0 ? given.job : undefined));
    return page({ ids, query: given, signal, show });
  });
  if (!worked) show("Not shown", el("p", {}, el("a", { href: "#/" }, "Back to the cluster")));
}

addEventListener("hashchange", open);
open();
