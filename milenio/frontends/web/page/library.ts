/** The Python that the deck and the look inside share, and the progress bar of its jobs. */

import { byId, complain, say, text } from "./page.js";
import { Failure, newPython, type Python } from "./python.js";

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

/** Does a job under a progress bar. If a loss is refused, the message offers to do it again with the loss allowed. */
export async function job(work: (python: Python, allowLoss: boolean) => Promise<void>, name = "", allowLoss = false) {
  python ??= started();
  say([]);
  jobs++;
  byId("job-name").textContent = name ? text("reading", { name }) : text("working");
  byId("job-progress").removeAttribute("value");
  byId("job").hidden = false;
  try {
    await work(python, allowLoss);
  } catch (error) {
    complain(error, () => job(work, name, true));
  } finally {
    byId("job").hidden = --jobs === 0;
  }
}

byId("cancel").onclick = () => {
  python?.end(new Failure("", "cancelled"));
  python = undefined;
  for (const forget of forgetters) forget();
};
