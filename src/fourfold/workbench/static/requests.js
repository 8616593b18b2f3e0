// Asking Python for numbers.
import { byId, showMessage } from "./dom.js";

export async function send(path, body) {
  const reply = await fetch(`api/${path}`, { method: "POST", body }).catch(() => {
    throw new Error("The workbench has stopped. Start it again, and open the address that it prints.");
  });
  if (reply.ok) return reply;
  throw new Error(await reply.text());
}

export const ask = async (path, settings) => (await send(path, JSON.stringify(settings))).json();

// A reply that comes sooner than this needs no sign of waiting.
const PATIENCE_MS = 400;

function markWaiting(results, waiting) {
  results.forEach((each) => each.classList.toggle("waiting", waiting));
  const words = document.querySelector(".waiting") ? "Working…" : "";
  if (byId("busy").textContent !== words) byId("busy").textContent = words;
}

// Marks `results` as busy while `work` runs.
export async function whileBusy(results, work) {
  const timer = setTimeout(() => markWaiting(results, true), PATIENCE_MS);
  results.forEach((each) => (each.ariaBusy = true));
  try {
    return await work();
  } finally {
    clearTimeout(timer);
    results.forEach((each) => (each.ariaBusy = false));
    markWaiting(results, false);
  }
}

// Gives a function to call at every change. One request runs at a time, and the next one reads the state as
// it then is, so a slow reply never lands on top of a newer one. `results` fade while they are out of date.
export function follower(results, update, source = "") {
  let running = false;
  let changed = false;
  return async () => {
    changed = true;
    if (running) return;
    running = true;
    let problem;
    while (changed) {
      changed = false;
      problem = await whileBusy(results, () => update(() => changed)).then(() => "", (error) => error.message);
    }
    running = false;
    results.forEach((each) => each.classList.toggle("stale", Boolean(problem)));
    showMessage(problem, source);
  };
}
