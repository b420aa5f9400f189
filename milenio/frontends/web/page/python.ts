/** A Python in a worker of its own. */

import type { Calls, Refusal, Remedy, Success } from "./replies.js";

export type Request = { name: string; values: object; language: string; files: File[] };
export type Report = Success | Refusal | { done: number };

/** A failure that is fit to show. One with no message gets the page's own for its kind. */
export class Failure extends Error {
  constructor(
    readonly kind: Refusal["kind"],
    message = "",
    readonly remedies: Remedy[] = [],
  ) {
    super(message);
  }
}

type Waiting = { resolve(value: unknown): void; reject(failure: Failure): void };

export class Python {
  /** Hears what share of the download, or of the call in hand, is done. */
  onProgress = (_done: number) => {};
  /** Hears the changes and the allowed losses that a call tells of. */
  onTold = (_lines: string[]) => {};
  /** Why it answers no more. */
  ended?: Failure;
  private readonly worker = new Worker("worker.js", { type: "module" });
  private readonly waiting: Waiting[] = [];

  constructor() {
    this.worker.onerror = (event) => this.end(new Failure(event.message ? "ours" : "download"));
    this.worker.onmessage = ({ data }: MessageEvent<Report>) => {
      if ("done" in data) this.onProgress(data.done);
      else if ("told" in data) {
        if (data.told.length) this.onTold(data.told);
        this.waiting.shift()?.resolve(data.value);
      } else if (data.error) this.waiting.shift()?.reject(new Failure(data.kind, data.error, data.remedies));
      else this.end(new Failure(data.kind)); // Python itself has stopped, or never started.
    };
  }

  /** Returns the call's answer. While it runs, the files are in Python's current folder, with their names as paths. */
  call<Name extends keyof Calls>(name: Name, values: Calls[Name][0], ...files: File[]): Promise<Calls[Name][1]> {
    if (this.ended) return Promise.reject(this.ended);
    this.worker.postMessage({ name, values, language: document.documentElement.lang, files } satisfies Request);
    return new Promise((resolve, reject) => this.waiting.push({ resolve: resolve as Waiting["resolve"], reject }));
  }

  end(why: Failure): void {
    this.ended = why;
    this.worker.terminate();
    for (const { reject } of this.waiting.splice(0)) reject(why);
  }
}

/** The one that starts with the page. It goes to whichever use asks first. */
export const first = new Python();
let isTaken = false;

export function newPython(): Python {
  const python = isTaken || first.ended ? new Python() : first;
  isTaken = true;
  return python;
}
