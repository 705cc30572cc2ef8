// Shows the page that the address names.

import { meanJob } from "./api.js";
import { clusterPage } from "./cluster.js";
import { el, fill, rememberFocus } from "./dom.js";
import { findPage } from "./find.js";
import { minePage, problemsPage, solvePage } from "./forms.js";
import { gamePage } from "./game.js";
import { jobPage } from "./job.js";
import { act } from "./notice.js";
import { playPage } from "./play.js";
import { problemPage } from "./problems.js";
import { proofPage } from "./proof.js";
import { runPage } from "./runs.js";
import { setupPage } from "./setup.js";
import { learnViewer } from "./viewer.js";
import { empty } from "./widgets.js";

/** @type {[RegExp, (visit: import("./dom.js").Visit) => unknown][]} */
const PAGES = [
  [/^\/?$/, clusterPage],
  [/^\/solve$/, solvePage],
  [/^\/setup$/, setupPage],
  [/^\/mine$/, minePage],
  [/^\/problems$/, problemsPage],
  [/^\/play$/, playPage],
  [/^\/runs\/([^/]+)$/, runPage],
  [/^\/jobs\/(\d+)$/, jobPage],
  [/^\/jobs\/(\d+)\/rows\/(\d+)$/, proofPage],
  [/^\/jobs\/(\d+)\/finds\/(\d+)$/, findPage],
  [/^\/jobs\/(\d+)\/problems\/(\d+)$/, problemPage],
  [/^\/jobs\/(\d+)\/games\/(\d+)$/, gamePage],
];
/** After this long, the page that was left must no longer seem to be alive. */
const LOADING_MILLISECONDS = 300;

const main = document.querySelector("main") ?? document.body;
/** @type {Map<string, number>} How far each address was scrolled when it was left. */
const scrolls = new Map();
let stay = new AbortController();

async function open() {
  stay.abort();
  const { signal } = (stay = new AbortController());
  const [path = "", query = ""] = location.hash.slice(1).split("?");
  const [pattern, page] = PAGES.find(([pattern]) => pattern.test(path)) ?? [];
  const [scroll, restoreFocus] = [scrolls.get(location.href) ?? 0, rememberFocus()];
  const loading = setTimeout(() => signal.aborted || fill(main, empty("Loading…")), LOADING_MILLISECONDS);
  /** @type {import("./dom.js").Visit["show"]} */
  const show = (title, ...children) => {
    if (signal.aborted) return;
    clearTimeout(loading);
    document.title = `${title} · Plymill`;
    fill(main, ...children);
  };
  for (const link of document.querySelectorAll("nav a"))
    link.classList.toggle("here", link.getAttribute("href") === `#${path || "/"}`);
  const worked = await act(async () => {
    if (!pattern || !page) throw new Error("There is no such page.");
    const names = pattern.exec(path)?.slice(1) ?? [];
    const ids = names.map(Number);
    const given = Object.fromEntries(new URLSearchParams(query));
    const job = path.startsWith("/jobs/") ? ids[0] : Number(given.job);
    await meanJob(signal, job ? String(job) : undefined);
    await learnViewer(signal);
    return page({ names, ids, query: given, signal, show });
  });
  if (!worked) show("Not shown", el("p", {}, el("a", { href: "#/" }, "Back to the cluster")));
  if (signal.aborted) return;
  scrollTo(0, scroll);
  restoreFocus();
}

// The browser would scroll before the page has its rows.
history.scrollRestoration = "manual";
addEventListener("hashchange", ({ oldURL }) => {
  scrolls.set(oldURL, scrollY);
  open();
});
open();
