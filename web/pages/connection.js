// Time-outs and retries, for every call. A call may rightly take long, so it is the health route that is timed.

import { attempt, showOutage, warn } from "./notice.js";

const SLOW_MILLISECONDS = 1500;
const PROBE_MILLISECONDS = 2500;
const PAUSE_MILLISECONDS = 1000;
/** A call that keeps breaking off while the coordinator is well will never get through. */
const MOST_BREAKS = 3;

/** A call got no answer. */
export class Broken extends Error {}

const pause = () => new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS));

const probe = () =>
  fetch("healthz", { cache: "no-store", signal: AbortSignal.timeout(PROBE_MILLISECONDS) }).then(
    (response) => response.ok,
    () => false,
  );

/** @type {Promise<void> | undefined} */
let recovery;

async function recover() {
  showOutage(true);
  do await pause();
  while (!(await probe()));
  recovery = undefined;
  showOutage(false);
}

/** If it is not, the banner says so until `recovery` ends. */
export async function isAnswering() {
  if (!recovery && (await probe())) return true;
  recovery ??= recover();
  return false;
}

/**
 * Makes a call that must not be made twice, and warns if the coordinator stops answering meanwhile.
 * @template T
 * @param {() => Promise<T>} call
 * @param {() => unknown} onOutage
 */
export async function watched(call, onOutage = () => {}) {
  const doubt = setInterval(async () => (await isAnswering()) || onOutage(), SLOW_MILLISECONDS);
  try {
    return await call();
  } catch (error) {
    if (error instanceof Broken) isAnswering();
    throw error;
  } finally {
    clearInterval(doubt);
  }
}

/**
 * Makes a call, and makes it again after each outage for as long as its page is open.
 * @template T
 * @param {AbortSignal} stay
 * @param {(signal: AbortSignal) => Promise<T>} call
 * @returns {Promise<T>}
 */
export async function repeated(stay, call) {
  for (let breaks = 0; ;) {
    const hung = new AbortController();
    try {
      return await watched(
        () => call(AbortSignal.any([stay, hung.signal])),
        () => hung.abort(),
      );
    } catch (error) {
      stay.throwIfAborted();
      if (!(error instanceof Broken)) throw error;
      if (!(await isAnswering())) await recovery;
      else if (++breaks === MOST_BREAKS) throw error;
    }
  }
}

/**
 * For calls of which only the latest counts. Each signal that it gives ends the one before.
 * @param {AbortSignal} stay
 */
export function turns(stay) {
  let turn = new AbortController();
  return () => {
    turn.abort();
    turn = new AbortController();
    return AbortSignal.any([stay, turn.signal]);
  };
}

/**
 * Repeats `look` for as long as the page is open and `isNeeded`.
 * @param {AbortSignal} signal
 * @param {() => Promise<unknown>} look
 * @param {() => boolean} isNeeded
 */
export async function poll(signal, look, isNeeded = () => true) {
  for (let hasFailed = false; ;) {
    await pause();
    if (signal.aborted || !isNeeded()) return;
    if (document.hidden) continue;
    const worked = await attempt(look);
    if (worked && hasFailed) warn("");
    hasFailed = !worked;
  }
}
