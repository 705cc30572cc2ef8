// Who is signed in, and what they may do.

import { get } from "./api.js";

/** @type {{name: string, role: string | null} | undefined} The role is null where there are no tokens. */
let viewer;

/** @param {AbortSignal} signal */
export async function learnViewer(signal) {
  viewer ??= await get(signal, "me");
  const words = viewer?.role ? `Signed in as ${viewer.name} (${viewer.role})` : "No sign-in is needed";
  document.getElementById("viewer")?.replaceChildren(words);
}

/** @param {import("./api.js").Job} job */
export const mayControl = (job) => viewer?.role !== "user" || viewer.name === job.owner;
