/** The Python that the deck and the look inside share, and the progress bar of its jobs. */

import { byId, complain, say, text } from "./page.js";
import { Failure, newPython, type Python } from "./python.js";
import type { Remedies } from "./replies.js";

let python: Python | undefined;
let jobs = 0;
const forgetters: (() => void)[] = [];

/** Has `forget` called when a job is cancelled, which loses all that Python had open. */
export const onCancel = (forget: () => void) => forgetters.push(forget);

function started(): Python {
  const fresh = newPython();
  fresh.onTold = (lines) => say(lines);
  fresh.onProgress = (done) => {
    byId<HTMLProgressElement>("job-progress").value = done;
  };
  return fresh;
}

type Work = (python: Python, remedies: Remedies) => Promise<void>;

/** Does a job under a progress bar. If it is refused, the message offers to do it again with each remedy in `takes`. */
export async function job(work: Work, name = "", takes: (keyof Remedies)[] = [], taken: Remedies = {}): Promise<void> {
  python ??= started();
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

byId("cancel").onclick = () => {
  python?.end(new Failure("", "cancelled"));
  python = undefined;
  for (const forget of forgetters) forget();
};
