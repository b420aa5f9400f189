/** The tapes, disks and recordings that Python can be asked to open. */

import { withDecoded } from "./decoding.js";
import { language, text } from "./page.js";
import { Failure, type Python } from "./python.js";
import type { Use } from "./replies.js";

/** One of our releases by its name, or an image by its path, with the file that is it or holds it. */
export type Source = { path: string; file?: File };

/** Returns the images among some files, and in the ZIPs among them. */
export async function sourcesIn(python: Python, files: File[]): Promise<Source[]> {
  if (!files.length) throw new Failure("input", text("empty_folder"));
  const byName = new Map(files.map((file) => [file.name, file]));
  const holder = (path: string): File | undefined =>
    byName.get(path) ?? (path.includes("/") ? holder(path.slice(0, path.lastIndexOf("/"))) : undefined);
  const tops = new Set(files.map((file) => file.name.replace(/\/.*/s, "")));
  const paths = await python.call("members", { paths: [...tops] }, ...byName.values());
  return paths.map((path) => ({ path, file: holder(path) }));
}

/** Has Python read an image, and keep it for a use. */
export async function open(python: Python, use: Use, { path, file }: Source): Promise<void> {
  try {
    if (file) await python.call("read", { use, path }, file);
    else await python.call("read_release", { use, name: path, language: language() });
  } catch (error) {
    if (!(file && error instanceof Failure && error.kind === "packed audio")) throw error;
    if (path !== file.name || /\.gz$/i.test(path)) throw new Failure("input", text("unpack", { name: path }));
    const progress = (done: number) => {
      if (python.ended) throw python.ended;
      python.onProgress(done);
    };
    await withDecoded(file, progress, (wav) => python.call("read", { use, path, is_decoded: true }, wav));
  }
}
