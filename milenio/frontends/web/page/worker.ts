/** Runs Python, away from the page's own thread, and answers its calls in order. */

import type { Report, Request } from "./python.js";
import type { Bytes } from "./replies.js";
import { site } from "./site.js";

const OPENED = "/opened";
const report = (message: Report) => postMessage(message);
let parts: Blob[] = [];

/** Says that Python cannot go on. The page has the words for it, and the cause is for a developer. */
function giveUp(kind: "download" | "ours", cause: unknown): void {
  console.warn(cause);
  report({ error: "", kind, remedies: [] });
}

function broken(cause: unknown): never {
  giveUp("download", cause);
  throw cause;
}

/** Pyodide fetches its own files, and waits for ever if one fails. So they are watched, and counted, as they pass. */
function watchDownloads(): void {
  const [plain, instantiate] = [fetch, WebAssembly.instantiateStreaming];
  let bytes = 0;
  const count = (chunk: Bytes) => {
    bytes += chunk.length;
    report({ done: bytes / site.runtimeBytes });
  };
  self.fetch = async (...request) => {
    const response = await plain(...request).catch(broken);
    if (!response.ok) broken(response.url);
    const counted = response.clone().body?.pipeTo(new WritableStream({ write: count }));
    counted?.catch((cause) => giveUp("download", cause));
    return response;
  };
  WebAssembly.instantiateStreaming = async (source, imports) => {
    const headers = { "Content-Type": "application/wasm" }; // A browser insists on it, and not every host knows it.
    return instantiate(new Response((await source).body, { headers }), imports).catch(broken);
  };
}

async function start() {
  watchDownloads();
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

// All that Python does as it starts is to unpack what came, so a failure there is a damaged download.
const python = start().catch(broken);

async function answer({ name, values, language, files: brought }: Request): Promise<Report> {
  const { files, calls } = await python;
  if (brought.length) {
    // Python reads each where it lies, a stretch at a time, so a recording may be larger than memory.
    files.mount(files.filesystems.WORKERFS, { files: brought }, OPENED);
    files.chdir(OPENED);
  }
  parts = [];
  try {
    const reply = calls.answer(name, JSON.stringify(values), language);
    const plain: Report = reply.toJs({ dict_converter: Object.fromEntries });
    reply.destroy();
    return "told" in plain && parts.length ? { ...plain, value: new Blob(parts) } : plain;
  } finally {
    parts = [];
    if (brought.length) {
      files.chdir("/");
      files.unmount(OPENED);
    }
  }
}

self.onmessage = ({ data }: MessageEvent<Request>) => answer(data).then(report, (cause) => giveUp("ours", cause));
