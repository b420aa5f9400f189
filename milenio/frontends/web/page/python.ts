/** A Python in a worker of its own. */

import type { Calls, Remedy, Report } from "./replies.js";

export class Failure extends Error {
  constructor(
    message: string,
    readonly kind: string,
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
  private readonly worker = new Worker("worker.js", { type: "module" });
  private readonly waiting: Waiting[] = [];
  private ended?: Failure;

  constructor() {
    this.worker.onerror = (event) => this.end(new Failure(event.message ?? "", "stopped"));
    this.worker.onmessage = ({ data }: MessageEvent<Report>) => {
      if ("done" in data) this.onProgress(data.done);
      else if ("error" in data) this.waiting.shift()?.reject(new Failure(data.error, data.kind, data.remedies));
      else {
        if (data.told.length) this.onTold(data.told);
        this.waiting.shift()?.resolve(data.value);
      }
    };
  }

  /** Returns the call's answer. While it runs, `file` is in Python's current folder. */
  call<Name extends keyof Calls>(name: Name, values: Calls[Name][0], file?: File): Promise<Calls[Name][1]> {
    if (this.ended) return Promise.reject(this.ended);
    this.worker.postMessage({ name, values, language: document.documentElement.lang, file });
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
  const python = isTaken ? new Python() : first;
  isTaken = true;
  return python;
}
