/** The files that a person drops or chooses. Each is named by its path within whatever was brought. */

import { byId } from "./page.js";

const named = (file: File, path: string) => new File([file], path, { lastModified: file.lastModified });

async function filesIn(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [named(file, entry.fullPath.slice(1))];
  }
  const [reader, found] = [(entry as FileSystemDirectoryEntry).createReader(), [] as File[][]];
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (!some.length) return found.flat();
    found.push(...(await Promise.all(some.map(filesIn))));
  }
}

/** Returns the files of a drop, and those in its folders. It must be called while the drop's event lasts. */
export async function dropped(transfer: DataTransfer): Promise<File[]> {
  const each = [...transfer.items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesIn(entry) : file ? [file] : [];
  });
  return (await Promise.all(each)).flat();
}

/** Makes a button open the chooser of files that stands beside it. */
export function onChosen(id: string, use: (files: File[]) => void): void {
  const input = byId<HTMLInputElement>(`${id}-file`);
  byId(id).onclick = () => input.click();
  input.onchange = () => {
    const files = [...(input.files ?? [])].map((file) => named(file, file.webkitRelativePath || file.name));
    input.value = "";
    if (files.length) use(files);
  };
}
