/** The game's files in the browser's storage, one entry each, so that two tabs never undo each other's work. */

import { say, text } from "./page.js";
import type { Stored } from "./replies.js";

const PREFIX = "milenio/";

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

export function allKept(): Stored {
  const entries = withStorage(() => Object.entries<string>(localStorage)) ?? [];
  return Object.assign({}, ...entries.map(([key, value]) => entry(key, value)));
}

let hasFailed = false;

/** Returns whether all the changes were kept. The first failure is told. */
export function keep(changes: Stored): boolean {
  const done = withStorage(() => {
    for (const [name, stored] of Object.entries(changes)) {
      if (stored) localStorage.setItem(PREFIX + name, JSON.stringify(stored));
      else localStorage.removeItem(PREFIX + name);
    }
    return true;
  });
  if (!done && !hasFailed) say([text("not_kept")], true);
  hasFailed ||= !done;
  return Boolean(done);
}

export function onKeptElsewhere(hear: (changes: Stored) => void): void {
  window.addEventListener("storage", ({ key, newValue }) => key && hear(entry(key, newValue)));
}
