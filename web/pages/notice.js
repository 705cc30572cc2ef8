// The banner, which shows an outage or else the failure of the last thing that was done.

const OUTAGE =
  "The coordinator is not answering, so this page may be out of date. It will go on by itself when the coordinator is back.";

let [failure, isOut] = ["", false];

function draw() {
  const [alert, message] = [document.getElementById("alert"), isOut ? OUTAGE : failure];
  if (alert && alert.textContent !== message) Object.assign(alert, { textContent: message, hidden: !message });
  document.body.classList.toggle("stale", isOut);
}

/** @param {boolean} hasBegun Its end also clears what failed meanwhile. */
export function showOutage(hasBegun) {
  [failure, isOut] = ["", hasBegun];
  draw();
}

/** @param {string} message Empty to hide it. */
export function warn(message) {
  failure = message;
  draw();
}

/** @param {unknown} error */
export const causeOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Shows a failure to the user, and gives whether there was none.
 * @param {() => unknown} action
 */
export async function attempt(action) {
  try {
    await action();
    return true;
  } catch (error) {
    if (!(error instanceof Error && error.name === "AbortError")) warn(causeOf(error));
    return false;
  }
}

/**
 * Does what the user has just asked for, which makes an earlier failure stale.
 * @param {() => unknown} action
 */
export function act(action) {
  warn("");
  return attempt(action);
}
