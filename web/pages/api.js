// Calls the coordinator's routes, and states what they answer.

/**
 * @typedef {object} Job
 * @property {number} id
 * @property {"solve" | "mine" | "problem" | "selfplay" | "match" | "move"} kind
 * @property {"running" | "paused" | "interrupted" | "done" | "cancelled" | "failed"} state
 * @property {number} done
 * @property {number} total
 * @property {string} created
 * @property {string} owner
 * @property {string} title
 *
 * @typedef {Job & {failure: string | null, settings: Record<string, unknown>, summary: unknown}} JobDetails
 *
 * @typedef {object} Row
 * @property {number} index
 * @property {string | null} id
 * @property {string} source
 * @property {Record<string, string>} tags
 * @property {string | null} fen
 * @property {number | null} claimed
 * @property {string} status
 * @property {number | null} mate_in
 * @property {number | null} no_mate_within
 * @property {boolean} shortest
 * @property {Move[]} keys
 * @property {{kind: string, message: string}[]} findings
 * @property {string | null} limit
 * @property {string | null} message
 *
 * @typedef {{uci: string, san: string}} Move
 * @typedef {{played: Move, value: number, policy: (Move & {weight: number})[]}} Thought
 * @typedef {Record<string, string | number | null | undefined>} Query
 */

/**
 * Leaves out what is empty.
 * @param {string} path
 * @param {Query} query
 */
export function withQuery(path, query) {
  const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  const text = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return text ? `${path}?${text.replaceAll("%2C", ",")}` : path;
}

/**
 * The job that the page is about. A restored store may give its id to another, which the stamp tells apart.
 * @type {{id: string, stamp: string} | undefined}
 */
let meant;

/**
 * Holds every later call to the job that has this id now, or to no job. Pages of one job share their stamp.
 * @param {AbortSignal} signal
 * @param {string | undefined} id
 */
export async function meanJob(signal, id) {
  if (id === meant?.id) return;
  meant = undefined;
  if (id === undefined) return;
  /** @type {{stamp: string}} */
  const { stamp } = await get(signal, `jobs/${encodeURIComponent(id)}`);
  if (!signal.aborted) meant = { id, stamp };
}

/** @type {(path: string, query: Query) => string} */
export const route = (path, query) => withQuery(`api/${path}`, { ...query, stamp: meant?.stamp });

/**
 * @template T
 * @param {string} path
 * @param {Query} query
 * @param {RequestInit} options
 * @returns {Promise<T>}
 */
async function call(path, query, options) {
  const response = await fetch(route(path, query), options).catch((/** @type {unknown} */ error) => {
    throw options.signal?.aborted ? error : new Error("The coordinator cannot be reached.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** @type {<T>(signal: AbortSignal, path: string, query?: Query) => Promise<T>} */
export const get = (signal, path, query = {}) => call(path, query, { signal });

/** @type {<T>(path: string, query?: Query, body?: BodyInit) => Promise<T>} */
export const post = (path, query = {}, body = undefined) => call(path, query, { method: "POST", body });

/** @param {Job} job */
export const hasEnded = (job) => ["done", "cancelled", "failed"].includes(job.state);
