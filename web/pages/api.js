// Calls the coordinator's routes, and states what they answer.

import { Broken, isAnswering, repeated, watched } from "./connection.js";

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
 * @property {string} title
 * @property {string} source
 * @property {Record<string, string>} tags
 * @property {string | null} fen
 * @property {number | null} claimed
 * @property {string} status
 * @property {number | null} mate_in
 * @property {number | null} no_mate_within
 * @property {boolean} shortest
 * @property {boolean} all_keys
 * @property {(Move & {mate_in: number})[]} keys
 * @property {string[]} line
 * @property {{kind: string, message: string}[]} findings
 * @property {string | null} limit
 * @property {string | null} message
 *
 * @typedef {{uci: string, san: string}} Move
 * @typedef {{fen: string, check: boolean, history: {fen: string, played: Move}[], legal: Move[]}} Position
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

/** No worker has answered in time. */
export class Unanswered extends Error {}

/**
 * A whole number that a double would round, such as a seed, stays text.
 * @type {(name: string, value: unknown, context?: {source?: string}) => unknown}
 */
const exactly = (_, value, context) =>
  Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value;

/** @type {<T>(status: number, text: string) => Promise<T>} */
async function answer(status, text) {
  if (status === 200) return JSON.parse(text, exactly);
  // A proxy answers so for a coordinator that is down.
  if (status >= 502 && !(await isAnswering())) throw new Broken("The coordinator cannot be reached.");
  throw new (status === 503 ? Unanswered : Error)(text.trim());
}

/** @type {<T>(address: string, options: RequestInit) => Promise<T>} */
async function call(address, options) {
  const broken = () => Promise.reject(new Broken("The coordinator cannot be reached."));
  const response = await fetch(address, options).catch(broken);
  return answer(response.status, await response.text().catch(broken));
}

/** @type {<T>(method: string, stay: AbortSignal, address: string) => Promise<T>} */
const insist = (method, stay, address) => repeated(stay, (signal) => call(address, { method, signal }));

/** @type {<T>(signal: AbortSignal, path: string, query?: Query) => Promise<T>} */
export const get = (signal, path, query = {}) => insist("GET", signal, route(path, query));

/**
 * For a POST that changes nothing.
 * @type {<T>(signal: AbortSignal, path: string, query: Query) => Promise<T>}
 */
export const ask = (signal, path, query) => insist("POST", signal, route(path, query));

/** @type {<T>(path: string) => Promise<T>} */
export const post = (path) => watched(() => call(route(path, {}), { method: "POST" }));

/**
 * Starts a job. Unlike `fetch`, this request tells how much of its body has been sent.
 * @param {string} path
 * @param {Query} settings
 * @param {Blob | string} input
 * @param {(share: number) => unknown} onProgress
 * @returns {Promise<Job>}
 */
export function upload(path, settings, input, onProgress = () => {}) {
  const request = new XMLHttpRequest();
  let isSent = false;
  request.upload.onprogress = ({ loaded, total }) => {
    isSent = loaded === total;
    onProgress(loaded / total);
  };
  return watched(async () => {
    await new Promise((resolve) => {
      request.onloadend = resolve;
      request.open("POST", withQuery(`api/${path}`, settings));
      request.send(input);
    });
    if (request.status > 0) return answer(request.status, request.responseText);
    throw new Broken(
      isSent
        ? "The connection broke before the coordinator answered. See on the Cluster page whether the job has started."
        : "The upload was cut off, so no job was started. Send it again.",
    );
  });
}

/** @param {Job} job */
export const hasEnded = (job) => ["done", "cancelled", "failed"].includes(job.state);
