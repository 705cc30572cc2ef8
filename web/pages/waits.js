// Why work is not being done.

import { ask, get, Unanswered } from "./api.js";
import { poll } from "./connection.js";

/** @typedef {{job: number, fleeting: boolean, reason: string}} Wait */

/** @type {(signal: AbortSignal) => Promise<Wait[]>} */
export const getWaits = async (signal) => /** @type {{waits: Wait[]}} */ (await get(signal, "waits")).waits;

/** @type {(wait: Wait | undefined) => string | undefined} */
export const waiting = (wait) => wait && `Waiting, because ${wait.reason}.`;

/**
 * Asks what only a worker can answer, and goes on asking while there is none that could.
 * @template T
 * @param {AbortSignal} signal
 * @param {string} path
 * @param {import("./api.js").Query} query
 * @param {(words: string | undefined) => unknown} onWait
 * @returns {Promise<T>}
 */
export async function askWorker(signal, path, query, onWait) {
  let [isOpen, lacksWorker] = [true, false];
  const look = async () => {
    const wait = (await getWaits(signal)).find(({ fleeting }) => fleeting);
    lacksWorker = wait !== undefined;
    if (isOpen) onWait(waiting(wait));
  };
  poll(signal, look, () => isOpen);
  try {
    return await ask(signal, path, query);
  } catch (error) {
    if (!(error instanceof Unanswered && lacksWorker)) throw error;
  } finally {
    isOpen = false;
  }
  return askWorker(signal, path, query, onWait);
}
