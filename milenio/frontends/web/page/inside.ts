/** A look inside a file: its files, listings, screens and damage, with downloads and conversions. */

import { onChosen } from "./bringing.js";
import { insert } from "./deck.js";
import { cancel, have, job, type Remedies } from "./library.js";
import { type Source, sourcesIn } from "./opening.js";
import { byId, download, language, make, say, text, worded } from "./page.js";
import type { Python } from "./python.js";
import type { Description, FileRow } from "./replies.js";
import { figure } from "./screens.js";

const member = byId<HTMLSelectElement>("member");
const format = byId<HTMLSelectElement>("format");
let shown: Source | undefined;
let shownIn = "";

const items = (lines: string[]) => lines.map((line) => make("li", {}, line));
/** A row of one cell is a title. */
const row = (cells: (string | Node)[]) =>
  make("tr", {}, ...cells.map((cell) => (cells.length > 1 ? make("td", {}, cell) : make("th", { colSpan: 99 }, cell))));

/** Does a job on the image that is shown. */
function onImage(work: (python: Python, remedies: Remedies) => Promise<void>, takes: (keyof Remedies)[] = []): void {
  const source = shown;
  if (!source) return;
  void job((python, remedies) => have(python, "inside", source).then(() => work(python, remedies)), "", takes);
}

function button(key: string, name: string, onclick: () => void): HTMLButtonElement {
  return Object.assign(worded("button", key), { onclick, ariaDescription: name });
}

function fillTable(id: string, columns: string, rows: HTMLTableRowElement[]): void {
  const names = text(columns).split(",");
  const head = make("tr", {}, ...names.map((name) => make("th", { scope: "col" }, name)));
  byId(id).replaceChildren(make("thead", {}, head), make("tbody", {}, ...rows));
}

async function showListing(python: Python, index: number, name: string): Promise<void> {
  const listing = await python.call("listing", { index });
  byId("listing").replaceChildren(
    make("h3", {}, name),
    make("pre", { tabIndex: 0 }, listing.text),
    button("download", name, () => download(new Blob([listing.text]), `${name}.txt`)),
    make("ul", {}, ...items(listing.warnings)),
  );
}

/** Shows the screen in the file with this index, or for null the image's own. */
async function showScreen(python: Python, index: number | null, name: string, colours = {}): Promise<void> {
  const [screen, focus] = [await python.call("screen", { index, ...colours }), document.activeElement?.id];
  const recolour = (mode: number, inks: number[]) =>
    onImage((python) => showScreen(python, index, name, { mode, inks }));
  const title = index === null ? worded("h3", "loading_screen") : make("h3", {}, name);
  byId("picture").replaceChildren(...(screen ? [title, ...figure(screen, name, recolour)] : []));
  if (focus) byId(focus)?.focus({ preventScroll: true });
}

function fileRow({ cells: [name = "", ...cells], view, saveAs, bad }: FileRow, index: number): HTMLTableRowElement {
  const show = async (python: Python) => {
    await (view === "screen" ? showScreen : showListing)(python, index, saveAs);
    byId(view === "screen" ? "picture" : "listing").scrollIntoView({ block: "nearest" });
  };
  const save = async (python: Python) => download(await python.call("extract", { index }), saveAs);
  const actions = [button("download", saveAs, () => onImage(save))];
  if (view) actions.push(button(view === "screen" ? "view_screen" : "listing", saveAs, () => onImage(show)));
  const tick = make("input", { type: "checkbox", checked: true, value: `#${index + 1}` });
  const all = [make("label", {}, tick, name), ...cells, make("div", { className: "row" }, ...actions)];
  return Object.assign(row(all), { className: bad ? "bad" : "" });
}

function convert(image: Description): void {
  const ticks = [...byId("files").querySelectorAll("input")];
  const ticked = ticks.filter((tick) => tick.checked).map((tick) => tick.value);
  const chosen = { format: format.value, files: ticked.length < ticks.length ? ticked : undefined };
  const work = async (python: Python, remedies: Remedies) => {
    const how = { ...chosen, ...remedies };
    download(await python.call("convert", how), `${image.stem}.${how.format}`);
  };
  if (ticks.length && !ticked.length) say([text("none_ticked")], true);
  else onImage(work, ["format", "files", "layout", "allow_loss"]);
}

async function describe(python: Python, source: Source): Promise<void> {
  await have(python, "inside", source);
  const image = await python.call("describe", {});
  [shown, shownIn] = [source, language()];
  byId("image-name").textContent = image.name;
  byId("summary").replaceChildren(...items([image.summary, ...image.notes, ...image.warnings]));
  byId("faults").replaceChildren(...items(image.faults));
  byId("damage").hidden = !image.faults.length;
  byId("no-damage").hidden = image.faults.length > 0;
  byId("no-files").hidden = image.files.length > 0;
  byId("ticking").hidden = image.files.length < 2;
  fillTable("files", "file_columns", image.files.map(fileRow));
  fillTable("block-table", image.isDisk ? "track_columns" : "block_columns", image.blocks.map(row));
  byId("blocks-title").replaceChildren(worded("span", image.isDisk ? "tracks" : "blocks"));
  byId("left-out").textContent = image.leftOut ? text("left_out", { count: image.leftOut }) : "";
  for (const id of ["picture", "listing"]) byId(id).replaceChildren();
  format.replaceChildren(...image.formats.map((value) => make("option", { value }, value.toUpperCase())));
  byId("convert").onsubmit = (event) => {
    event.preventDefault();
    convert(image);
  };
  byId("result").hidden = false;
  byId(byId("member-row").hidden ? "result" : "member-row").scrollIntoView({ block: "start" });
  if (image.hasScreen) await showScreen(python, null, image.stem);
  const first = image.files.find(({ view }) => view === "program") ?? image.files.find(({ view }) => view === "text");
  if (first) await showListing(python, image.files.indexOf(first), first.saveAs);
}

/** Shows an image in place of the last, even one that is still being read. */
async function show(source: Source): Promise<void> {
  cancel();
  byId("result").hidden = true;
  const chosen = member.selectedIndex;
  await job((python) => describe(python, source), source.file && source.path);
  if (byId("result").hidden && member.selectedIndex === chosen) member.selectedIndex = -1; // So it can be chosen again.
}

/** Words the image anew, if the language has changed since it was shown. */
export function translate(): void {
  if (shown && shownIn !== language() && !byId("result").hidden) void show(shown);
}

/** Lists the images among some files, and shows the first. */
export async function look(files: Promise<File[]> | File[]): Promise<void> {
  let sources: Source[] = [];
  cancel();
  await job(async (python) => {
    sources = await sourcesIn(python, await files);
  });
  if (!sources[0]) return;
  member.replaceChildren(...sources.map(({ path }) => make("option", {}, path)));
  member.onchange = () => show(sources[member.selectedIndex] as Source);
  byId("member-row").hidden = sources.length < 2;
  await show(sources[0]);
}

onChosen("choose", look);
onChosen("choose-folder", look);
byId("sample").onclick = () => {
  byId("member-row").hidden = true;
  void show({ path: "spectrum-tape" });
};
byId("tick-all").onclick = byId("tick-none").onclick = ({ target }) => {
  for (const tick of byId("files").querySelectorAll("input")) tick.checked = target === byId("tick-all");
};
byId("to-deck").onclick = () => {
  if (shown) void insert([shown]);
  location.hash = "deck";
};
