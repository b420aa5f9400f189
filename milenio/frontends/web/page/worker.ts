/** Runs Python, away from the page's own thread, and answers its calls in order. */

import type { Answer, Bytes, Report, Request } from "./replies.js";
import { site } from "./site.js";

const OPENED = "/opened";
const report = (message: Report) => postMessage(message);
let parts: Blob[] = [];

/** Pyodide fetches its own files, so their bytes are counted as they pass. */
function countDownloads(): void {
  const plain = fetch;
  let bytes = 0;
  const count = (chunk: Bytes) => {
    bytes += chunk.length;
    report({ done: bytes / site.runtimeBytes });
  };
  self.fetch = async (...request) => {
    const response = await plain(...request);
    const counter = new WritableStream({ write: count });
    response
      .clone()
      .body?.pipeTo(counter)
      .catch(() => {}); // Whoever asked hears of a failure.
    return response;
  };
}

async function start() {
  countDownloads();
  const packages = fetch("packages.zip").then((response) => response.arrayBuffer());
  const scripts = ["pyodide/pyodide.js", "pyodide/asm.js"].map((name) => import(new URL(name, location.href).href));
  const [{ loadPyodide }, asm]: [typeof import("pyodide"), { default: never }] = await Promise.all([
    scripts[0],
    scripts[1],
  ]);
  const pyodide = await loadPyodide({ indexURL: "pyodide/", createPyodideModule: asm.default });
  pyodide.unpackArchive(await packages, "zip", {
    extractDir: pyodide.runPython("__import__('site').getsitepackages()[0]"),
  });
  pyodide.FS.mkdir(OPENED);
  const progress = (done: number, total: number) => report({ done: done / total });
  const emit = (part: { toJs(): Bytes }) => void parts.push(new Blob([part.toJs()]));
  return { files: pyodide.FS, calls: pyodide.pyimport("milenio.frontends.web.calls").Calls("/home", progress, emit) };
}

const python = start();

async function answer({ name, values, language, file }: Request): Promise<Answer> {
  const { files, calls } = await python;
  if (file) {
    // Python reads it where it lies, a stretch at a time, so a recording may be larger than memory.
    files.mount(files.filesystems.WORKERFS, { files: [file] }, OPENED);
    files.chdir(OPENED);
  }
  parts = [];
  try {
    const reply = calls.answer(name, JSON.stringify(values), language);
    const plain: Answer = reply.toJs({ dict_converter: Object.fromEntries });
    reply.destroy();
    return "told" in plain && parts.length ? { ...plain, value: new Blob(parts) } : plain;
  } finally {
    parts = [];
    if (file) {
      files.chdir("/");
      files.unmount(OPENED);
    }
  }
}

self.onmessage = ({ data }: MessageEvent<Request>) =>
  answer(data).then(report, (error) => report({ error: String(error), kind: "stopped" }));
