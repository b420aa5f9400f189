/** The Python that the deck and the look inside share, and the progress bar of its jobs. */

import { open, type Source } from "./opening.js";
import { byId, complain, say, text } from "./page.js";
import { Failure, newPython, type Python } from "./python.js";
import type { Use } from "./replies.js";

/** The arguments of a call that a refusal's buttons can set. */
export type Remedies = { format?: string; files?: string[]; layout?: string; allow_loss?: boolean };
type Work = (python: Python, remedies: Remedies) => Promise<void>;

let python: Python | undefined;
let jobs = 0;
/** What that Python has open. */
const held = new Map<Use, Source>();

export const hasBeenUsed = () => Boolean(python);

function started(): Python {
  const fresh = newPython();
  fresh.onTold = (lines) => say(lines);
  fresh.onProgress = (done) => {
    byId<HTMLProgressElement>("job-progress").value = done;
  };
  held.clear();
  return fresh;
}

/** Sees that Python has an image open for a use. So one that was lost with a cancelled job is read again. */
export async function have(python: Python, use: Use, source: Source): Promise<void> {
  if (held.get(use) === source) return;
  if (held.get("inside") === source) await python.call("hand_to_deck", {});
  else await open(python, use, source);
  held.set(use, source);
}

/** Does a job under a progress bar. If it is refused, the message offers to do it again with each remedy in `takes`. */
export async function job(work: Work, name = "", takes: (keyof Remedies)[] = [], taken: Remedies = {}): Promise<void> {
  if (!python || python.ended) python = started();
  say([]);
  jobs++;
  byId("job-name").textContent = name ? text("reading", { name }) : text("working");
  byId("job-progress").removeAttribute("value");
  byId("job").hidden = false;
  try {
    await work(python, taken);
  } catch (error) {
    complain(error, ({ argument, value }) => {
      if (!takes.some((each) => each === argument)) return undefined;
      const words = text(`remedy_${argument}`, { value: [value].flat().join(", ").toUpperCase() });
      return { words, take: () => job(work, name, takes, { ...taken, [argument]: value ?? null }) };
    });
  } finally {
    byId("job").hidden = --jobs === 0;
  }
}

/** Stops whatever job is in hand. Python cannot be interrupted, so the next job gets a new one. */
export function cancel(): void {
  if (jobs) python?.end(new Failure("cancelled"));
}

byId("cancel").onclick = cancel;
