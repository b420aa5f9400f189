/** A look inside a file: its files, listings, screens and damage, with downloads and conversions. */

import { insert } from "./deck.js";
import { job, onCancel } from "./library.js";
import { open } from "./opening.js";
import { byId, download, language, make, onFileChosen, paint, text, worded } from "./page.js";
import type { Python } from "./python.js";
import type { Description, Picture, Remedies } from "./replies.js";

const member = byId<HTMLSelectElement>("member");
const format = byId<HTMLSelectElement>("format");

const items = (lines: string[]) => lines.map((line) => make("li", {}, line));

function button(key: string, name: string, onclick: () => void): HTMLButtonElement {
  return Object.assign(worded("button", key), { onclick, ariaDescription: name });
}

function fillTable(id: string, columns: string, rows: HTMLTableRowElement[]): void {
  const names = text(columns).split(",");
  const head = make("tr", {}, ...names.map((name) => make("th", { scope: "col" }, name)));
  byId(id).replaceChildren(make("thead", {}, head), make("tbody", {}, ...rows));
}

const row = (cells: (string | Node)[]) => make("tr", {}, ...cells.map((cell) => make("td", {}, cell)));

function figure(picture: Picture, name: string): Node[] {
  const canvas = paint(make("canvas", { role: "img", ariaLabel: name }), picture);
  return [canvas, button("download", name, () => canvas.toBlob((png) => png && download(png, `${name}.png`)))];
}

async function view(python: Python, index: number, name: string): Promise<void> {
  const { listing, screen, warnings } = await python.call("view", { index });
  const saving = button("download", name, () => download(new Blob([listing ?? ""]), `${name}.txt`));
  const shown = screen ? figure(screen, name) : [make("pre", { tabIndex: 0 }, listing ?? ""), saving];
  byId(screen ? "picture" : "listing").replaceChildren(
    make("h3", {}, name),
    ...shown,
    make("ul", {}, ...items(warnings)),
  );
}

function fileRow({ cells, view: kind, saveAs, bad }: Description["files"][number], index: number): HTMLTableRowElement {
  const show = async (python: Python) => {
    await view(python, index, saveAs);
    byId(kind === "screen" ? "picture" : "listing").scrollIntoView({ block: "nearest" });
  };
  const save = async (python: Python) => download(await python.call("extract", { index }), saveAs);
  const actions = [button("download", saveAs, () => job(save))];
  if (kind) actions.push(button(kind === "screen" ? "view_screen" : "listing", saveAs, () => job(show)));
  return Object.assign(row([...cells, make("div", { className: "row" }, ...actions)]), { className: bad ? "bad" : "" });
}

async function describe(python: Python): Promise<void> {
  const image = await python.call("describe", {});
  byId("image-name").textContent = image.name;
  byId("summary").replaceChildren(...items([image.summary, ...image.notes, ...image.warnings]));
  byId("faults").replaceChildren(...items(image.faults));
  byId("damage").hidden = !image.faults.length;
  byId("no-damage").hidden = image.faults.length > 0;
  byId("no-files").hidden = image.files.length > 0;
  fillTable("files", "file_columns", image.files.map(fileRow));
  fillTable("block-table", image.isDisk ? "track_columns" : "block_columns", image.blocks.map(row));
  byId("blocks-title").replaceChildren(worded("span", image.isDisk ? "tracks" : "blocks"));
  byId("left-out").textContent = image.leftOut ? text("left_out", { count: image.leftOut }) : "";
  byId("picture").replaceChildren(
    ...(image.screen ? [worded("h3", "loading_screen"), ...figure(image.screen, image.stem)] : []),
  );
  byId("listing").replaceChildren();
  format.replaceChildren(...image.formats.map((value) => make("option", { value }, value.toUpperCase())));
  byId("convert").onsubmit = (event) => {
    event.preventDefault();
    const wanted = format.value;
    const convert = async (python: Python, remedies: Remedies) => {
      const how = { format: wanted, ...remedies };
      download(await python.call("convert", how), `${image.stem}.${how.format}`);
    };
    void job(convert, "", ["format", "files", "layout", "allow_loss"]);
  };
  const program = image.files.findIndex((file) => file.view === "listing");
  if (program >= 0) await view(python, program, image.files[program]?.saveAs ?? "");
  byId("result").hidden = false;
}

function read(file: File, path: string): Promise<void> {
  return job(async (python) => {
    byId("result").hidden = true;
    await open(python, "inside", file, path);
    await describe(python);
  }, path);
}

export async function look(file: File): Promise<void> {
  let paths: string[] = [];
  await job(async (python) => {
    paths = await python.call("members", { path: file.name }, file);
  }, file.name);
  member.replaceChildren(...paths.map((value) => make("option", { value }, value.slice(file.name.length + 1))));
  member.onchange = () => read(file, member.value);
  byId("member-row").hidden = paths.length < 2;
  if (paths[0]) await read(file, paths[0]);
}

onFileChosen("choose", look);
byId("sample").onclick = () =>
  job(async (python) => {
    byId("member-row").hidden = true;
    await python.call("read_release", { use: "inside", name: "spectrum-tape", language: language() });
    await describe(python);
  });
byId("to-deck").onclick = () => {
  void insert((python) => python.call("hand_to_deck", {}));
  location.hash = "deck";
};
onCancel(() => {
  byId("result").hidden = true;
});
