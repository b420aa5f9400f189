/** The game's files in the browser's storage, one entry each, so that two tabs never undo each other's work. */

import { say, text } from "./page.js";
import type { Stored } from "./replies.js";

const PREFIX = "milenio/";
/** The changes that the browser has refused so far. */
const unkept: Stored = {};
let hasAskedToPersist = false;

/** Returns what `use` does, or nothing if the browser has no storage for us, or no room. */
export function withStorage<Result>(use: () => Result): Result | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

const entry = (key: string, value: string | null): Stored =>
  key.startsWith(PREFIX) ? { [key.slice(PREFIX.length)]: JSON.parse(value ?? "null") } : {};

/** Returns the game's files, with those that only this tab has. */
export function allKept(): Stored {
  const entries = withStorage(() => Object.entries<string>(localStorage)) ?? [];
  return Object.assign({}, ...entries.map(([key, value]) => entry(key, value)), unkept);
}

export const isAllKept = () => !Object.keys(unkept).length;

/** Stores the changes, and tries again with those that were refused. The first refusal is told. */
export function keep(changes: Stored): void {
  if (!Object.keys(changes).length) return;
  const wasAllKept = isAllKept();
  for (const [name, stored] of Object.entries(Object.assign(unkept, changes))) {
    if (!stored) delete unkept[name];
    withStorage(() => {
      if (stored) localStorage.setItem(PREFIX + name, JSON.stringify(stored));
      else localStorage.removeItem(PREFIX + name);
      delete unkept[name];
    });
  }
  if (wasAllKept && !isAllKept()) say([text("not_kept")], true);
  // Only once there is something to lose, since Firefox asks the person.
  if (!hasAskedToPersist) navigator.storage?.persist?.().catch(console.warn);
  hasAskedToPersist = true;
}

export function onKeptElsewhere(hear: (changes: Stored) => void): void {
  window.addEventListener("storage", ({ key, newValue }) => key && hear(entry(key, newValue)));
}

window.addEventListener("beforeunload", (event) => isAllKept() || event.preventDefault());
