/** The game: its picture, and real buttons for all that can be chosen on it. */

import { showControls } from "./controls.js";
import { allKept, isAllKept, keep, onKeptElsewhere, withStorage } from "./kept.js";
import { keyOf, padKeys } from "./keys.js";
import { open, sourcesIn } from "./opening.js";
import { byId, complain, download, dropFromLink, isTouch, language, MACHINES, make, paint, say, text } from "./page.js";
import { newPython, type Python } from "./python.js";
import type { Bookmark, Happening, Panel, Pixels } from "./replies.js";
import { Sound } from "./sound.js";

/** In the tab's own storage, for a reload to go on from. */
const BOOKMARK = "milenio-bookmark";
const view = byId("play");
const screen = byId<HTMLCanvasElement>("screen");
const pixels = make("canvas");
const line = byId<HTMLInputElement>("line");
const events: Happening[] = [];
let worker: Python | undefined;
let sound: Sound | undefined;
let started: Promise<void> | undefined;
let panel: Panel | undefined;
let isRunning = false;
/** The screen that was up when the finger landed. */
let pressedOn: number | undefined;

export const hooks = { onLanguage: (_language: string) => {} };

function python(): Python {
  if (!worker || worker.ended) {
    worker = newPython();
    worker.onTold = (lines) => say(lines, true);
  }
  return worker;
}

/** Enlarges the picture by a whole number. The browser then shrinks it to fit, so only its pixels' edges blend. */
function enlarge(): void {
  const scale = Math.max(Math.ceil((screen.clientWidth * devicePixelRatio) / pixels.width), 1);
  const [width, height] = [scale * pixels.width, scale * pixels.height];
  if (screen.width !== width || screen.height !== height) Object.assign(screen, { width, height });
  const pen = screen.getContext("2d");
  if (!pen) return;
  pen.imageSmoothingEnabled = false;
  pen.drawImage(pixels, 0, 0, width, height);
  pen.fillStyle = "#0006";
  if (panel?.scanLines && scale > 1) for (let y = scale - 1; y < height; y += scale) pen.fillRect(0, y, width, 1);
}

function showPicture(picture: Pixels): void {
  view.style.setProperty("--ratio", String(picture.width / picture.height));
  paint(pixels, picture);
  enlarge();
}

function showPanel(now: Panel): void {
  const before = panel;
  panel = now;
  showControls(now, before);
  if (now.scanLines !== before?.scanLines) enlarge();
  if (now.language !== language()) hooks.onLanguage(now.language);
  const bookmark = JSON.stringify(now.bookmark);
  if (bookmark !== JSON.stringify(before?.bookmark)) withStorage(() => sessionStorage.setItem(BOOKMARK, bookmark));
  if (before && now.fullScreen !== before.fullScreen && now.fullScreen !== Boolean(document.fullscreenElement)) {
    const change = now.fullScreen ? document.documentElement.requestFullscreen?.() : document.exitFullscreen();
    (change ?? Promise.reject()).catch(() => events.push({ fullScreen: false }));
  }
  if (now.quitting) {
    withStorage(() => sessionStorage.removeItem(BOOKMARK));
    restart();
    location.hash = "";
  }
}

/** Returns where this tab was. A link's machine comes first, and counts once. */
function bookmark(): Bookmark {
  const kept = withStorage(() => JSON.parse(sessionStorage.getItem(BOOKMARK) ?? "{}"));
  const machine = new URLSearchParams(location.search).get("machine")?.toLowerCase() ?? "";
  dropFromLink("machine");
  if (machine && !MACHINES.includes(machine)) say([text("no_machine", { machine })], true);
  const marked = { machine: null, save: null, finished: null, ...kept, ...(MACHINES.includes(machine) && { machine }) };
  withStorage(() => sessionStorage.setItem(BOOKMARK, JSON.stringify(marked)));
  return marked;
}

async function start(): Promise<void> {
  const link = new URLSearchParams(location.search);
  const seed = /^\d{1,9}$/.test(link.get("seed") ?? "") ? Number(link.get("seed")) : null;
  const how = { language: language(), bookmark: bookmark(), seed, is_touch: isTouch() };
  events.splice(0, events.length, { isKept: isAllKept() });
  await python().call("start", { files: allKept(), ...how });
}

export const hasBeenUsed = () => Boolean(started);

/** Has the game go on in the page's language. */
export const translate = () => events.push({ language: language() });

/** Makes the next frame start the game afresh from what is kept. */
function restart(): void {
  started = panel = undefined;
  sound?.silence();
}

async function frame(): Promise<void> {
  started ??= start();
  await started;
  if (panel) events.push(...padKeys(panel).map((key) => ({ key })));
  const begun = performance.now();
  const reply = await python().call("frame", { events: events.splice(0) });
  const wasAllKept = isAllKept();
  keep(reply.stored);
  if (wasAllKept !== isAllKept()) events.push({ isKept: isAllKept() });
  if (reply.picture) showPicture(reply.picture);
  for (const order of reply.sounds) sound?.follow(order);
  for (const complaint of reply.complaints) console.warn(complaint);
  if (reply.complaints.length) say([text("unreadable_store")], true);
  if (reply.panel) showPanel(reply.panel);
  view.ariaBusy = "false";
  view.dispatchEvent(
    new CustomEvent("frame", { detail: { ms: performance.now() - begun, drew: Boolean(reply.picture) } }),
  );
}

/** Runs the game for as long as its view is shown. */
export async function run(): Promise<void> {
  if (isRunning) return;
  isRunning = true;
  sound ??= new Sound();
  sound.wake();
  try {
    while (!view.hidden) {
      await frame();
      await new Promise(requestAnimationFrame);
    }
  } catch (error) {
    complain(error);
    restart();
  }
  isRunning = false;
  sound.sleep();
}

/** Loads the first tape or disk among a person's files, on the machine that it is for. */
export async function load(files: Promise<File[]>): Promise<void> {
  await started;
  const [source] = await sourcesIn(python(), await files);
  if (source) await open(python(), "game", source);
  await python().call("load", {});
}

export async function exportGames(): Promise<void> {
  download(await python().call("export_home", { files: allKept() }), "milenio-games.zip");
}

/** Adds the games in some files to those that are kept. A game in hand goes on. */
export async function importGames(files: File[]): Promise<void> {
  say([]);
  let isNew = false;
  for (const file of files) {
    const stored = await python().call("import_home", { files: allKept(), path: file.name }, file);
    keep(stored);
    isNew ||= Object.keys(stored).length > 0;
    events.push({ stored }, { isKept: isAllKept() });
    translate(); // It draws the screen again, with the new games.
  }
  say([text(!isAllKept() ? "not_kept" : isNew ? "imported" : "nothing_new")], !isAllKept());
}

function placeOf({ offsetX, offsetY }: PointerEvent): [number, number] {
  const scale = pixels.width / screen.clientWidth;
  return [Math.floor(offsetX * scale), Math.floor(offsetY * scale)];
}

function happen(event: Happening): void {
  sound?.wake();
  events.push(event);
}

// The tunnel is a game of timing, so the picture and the one large button answer as the finger lands.
screen.onpointerdown = (event) =>
  happen(event.button ? { key: "menu" } : { tap: placeOf(event), screen: panel?.screen });
byId("enter").onpointerdown = () => happen({ key: "enter", screen: panel?.screen });
byId("enter").onclick = (event) => event.detail || happen({ key: "enter" });
view.onpointerdown = () => {
  pressedOn = panel?.screen;
};
screen.onpointermove = (event) => event.pointerType === "mouse" && events.push({ hover: placeOf(event) });
screen.onpointerleave = () => events.push({ hover: null });
screen.oncontextmenu = (event) => event.preventDefault();
view.onpointerup = () => sound?.wake(); // A touch counts for sound only as it ends.
view.onclick = ({ target, detail }) => {
  if (!(target instanceof HTMLButtonElement)) return;
  if (target.value) happen({ key: target.value, ...(detail && target.closest("fieldset") && { screen: pressedOn }) });
  if (detail) screen.focus({ preventScroll: true }); // Or ENTER would press it again.
};
byId("typing").onsubmit = (event) => {
  event.preventDefault();
  happen({ line: line.value });
  screen.focus({ preventScroll: true });
};
window.addEventListener("keydown", (event) => {
  const isOnControl = event.target instanceof HTMLElement && event.target.matches("button, a");
  if (view.hidden || !panel || event.target === line || (isOnControl && ["Enter", " "].includes(event.key))) return;
  const key = keyOf(event, panel);
  if (key) event.preventDefault();
  if (key && !(event.repeat && ["enter", " "].includes(key))) happen({ key });
});
document.addEventListener("fullscreenchange", () => events.push({ fullScreen: Boolean(document.fullscreenElement) }));
document.addEventListener("visibilitychange", () => (document.hidden || view.hidden ? sound?.sleep() : sound?.wake()));
new ResizeObserver(enlarge).observe(screen);
onKeptElsewhere((stored) => events.push({ stored }));
