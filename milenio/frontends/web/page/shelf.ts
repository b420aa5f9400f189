/** What the deck had in it, for a reload. The tape is in IndexedDB, which takes files, and the place is the tab's. */

import { withStorage } from "./kept.js";
import type { Source } from "./opening.js";
import type { Calls } from "./replies.js";

export type Setting = { side: number; how: Calls["thread"][0]; invert: boolean; stereo: boolean; row: number };

const NAME = "milenio-deck";
/** There is one shelf for all tabs, so each marks the tape that it puts there. */
let mark: number | undefined;

const done = <Value>(request: IDBRequest<Value>) =>
  new Promise<Value>((resolve, reject) =>
    Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }),
  );

async function shelf(): Promise<IDBObjectStore> {
  const opening = indexedDB.open(NAME);
  opening.onupgradeneeded = () => opening.result.createObjectStore(NAME);
  return (await done(opening)).transaction(NAME, "readwrite").objectStore(NAME);
}

/** A browser with no room plays the tape all the same. */
export async function shelveTape(sides: Source[]): Promise<void> {
  const kept = { sides, mark: Math.random() };
  mark = kept.mark;
  await shelf()
    .then((store) => done(store.put(kept, NAME)))
    .catch(console.warn);
}

export function shelveSetting(setting: Setting): void {
  withStorage(() => sessionStorage.setItem(NAME, JSON.stringify({ setting, mark })));
}

/** Returns what this tab's deck last had in it, if that is still there. */
export async function shelved(): Promise<{ sides: Source[]; setting: Setting } | undefined> {
  const own = withStorage(() => JSON.parse(sessionStorage.getItem(NAME) ?? "null"));
  const kept = own && (await shelf().then((store) => done(store.get(NAME)), console.warn));
  if (!kept || kept.mark !== own.mark) return undefined;
  return { sides: kept.sides, setting: own.setting };
}
