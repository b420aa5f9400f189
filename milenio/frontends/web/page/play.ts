/** The game: its picture, and real buttons for all that can be chosen on it. */

import { allKept, keep, onKeptElsewhere, withStorage } from "./kept.js";
import { keyOf, padKeys } from "./keys.js";
import { open } from "./opening.js";
import { byId, complain, download, language, make, paint, say, showLabel, text } from "./page.js";
import { newPython, type Python } from "./python.js";
import type { Device, Happening, Panel, Picture } from "./replies.js";
import { Sound } from "./sound.js";

/** In the tab's own storage: the machine on which a game is being played, for a reload to go on with it. */
const PLAYING_ON = "milenio-playing-on";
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

export const hooks = { onLanguage: (_language: string) => {} };

function python(): Python {
  if (!worker) {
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

function showPicture(picture: Picture): void {
  view.style.setProperty("--ratio", String(picture.width / picture.height));
  paint(pixels, picture);
  enlarge();
}

function showDevice(device: Device): void {
  const cassette = byId("play-cassette");
  showLabel(cassette, device.label);
  cassette.classList.toggle("moving", device.moving);
  cassette.classList.toggle("disk", !device.deck);
  byId("readout").textContent = device.readout;
  byId("deck-keys").hidden = byId("knobs").hidden = !device.deck;
  byId("volume").textContent = device.deck?.volume ?? "";
  byId("tone").textContent = device.deck?.tone ?? "";
  for (const key of byId("deck-keys").querySelectorAll("button")) {
    key.ariaPressed = String(key.value === device.deck?.button && key.value !== "stop");
  }
}

function showButtons(buttons: Panel["buttons"]): void {
  const hadFocus = byId("choices").contains(document.activeElement);
  const made = buttons.map(([value, words]) =>
    make("button", { value, className: words.length > 2 ? "" : "short" }, words),
  );
  byId("choices").replaceChildren(...made);
  if (hadFocus) screen.focus();
}

function showPanel(now: Panel): void {
  const before = panel;
  panel = now;
  if (JSON.stringify(now.buttons) !== JSON.stringify(before?.buttons)) showButtons(now.buttons);
  if (now.advice !== before?.advice) byId("advice").textContent = now.advice;
  if (now.command && now.command !== before?.command) line.value = now.command;
  if (now.device) showDevice(now.device);
  byId("typing").hidden = !now.command;
  byId("device").hidden = !now.device;
  byId("enter").hidden = now.buttons.length > 0;
  byId("restart").textContent = now.restartKey;
  byId("sound").ariaPressed = String(!now.mute);
  byId("calm").ariaPressed = String(now.calm);
  for (const id of ["help", "scores"]) byId<HTMLButtonElement>(id).disabled = !now.isOn;
  if (now.scanLines !== before?.scanLines) enlarge();
  if (now.language !== language()) hooks.onLanguage(now.language);
  if (now.playingOn !== before?.playingOn) withStorage(() => sessionStorage.setItem(PLAYING_ON, now.playingOn ?? ""));
  if (before && now.fullScreen !== before.fullScreen && now.fullScreen !== Boolean(document.fullscreenElement)) {
    const change = now.fullScreen ? document.documentElement.requestFullscreen?.() : document.exitFullscreen();
    (change ?? Promise.reject()).catch(() => events.push({ fullScreen: false }));
  }
  if (now.quitting) {
    withStorage(() => sessionStorage.removeItem(PLAYING_ON));
    restart();
    location.hash = "";
  }
}

async function start(): Promise<void> {
  const link = new URLSearchParams(location.search);
  const playingOn = withStorage(() => sessionStorage.getItem(PLAYING_ON));
  const seed = /^\d{1,9}$/.test(link.get("seed") ?? "") ? Number(link.get("seed")) : null;
  const how = { language: language(), machine: playingOn || link.get("machine"), seed, resume: Boolean(playingOn) };
  events.length = 0;
  await python()
    .call("start", { files: allKept(), ...how })
    .catch((error) => {
      complain(error); // The link may name no machine of ours.
      return python().call("start", { files: allKept(), ...how, machine: null });
    });
}

/** Makes the next frame start the game afresh from what is kept. */
export function restart(): void {
  started = panel = undefined;
  sound?.silence();
}

async function frame(): Promise<void> {
  started ??= start();
  await started;
  if (panel) events.push(...padKeys(panel).map((key) => ({ key })));
  const begun = performance.now();
  const reply = await python().call("frame", { events: events.splice(0) });
  keep(reply.stored);
  if (reply.picture) showPicture(reply.picture);
  for (const order of reply.sounds) sound?.follow(order);
  if (reply.complaints.length) say(reply.complaints, true);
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

/** Loads a person's tape or disk on the machine that it is for. */
export async function load(file: File): Promise<void> {
  await started;
  await open(python(), "game", file);
  await python().call("load", {});
}

export async function exportGames(): Promise<void> {
  download(await python().call("export_home", { files: allKept() }), "milenio-games.zip");
}

export async function importGames(file: File): Promise<void> {
  say([]);
  const isKept = keep(await python().call("import_home", { files: allKept(), path: file.name }, file));
  restart();
  if (!isKept || byId("message").hidden) say([text(isKept ? "imported" : "not_kept")], !isKept);
}

function placeOf({ offsetX, offsetY }: PointerEvent): [number, number] {
  const scale = pixels.width / screen.clientWidth;
  return [Math.floor(offsetX * scale), Math.floor(offsetY * scale)];
}

function happen(event: Happening): void {
  sound?.wake();
  events.push(event);
}

// The tunnel is a game of timing, so the picture and ENTER answer as the finger lands.
screen.onpointerdown = (event) => happen(event.button ? { key: "menu" } : { tap: placeOf(event) });
byId("enter").onpointerdown = () => happen({ key: "enter" });
byId("enter").onclick = (event) => event.detail || happen({ key: "enter" });
screen.onpointermove = (event) => event.pointerType === "mouse" && events.push({ hover: placeOf(event) });
screen.onpointerleave = () => events.push({ hover: null });
screen.oncontextmenu = (event) => event.preventDefault();
view.onpointerup = () => sound?.wake(); // A touch counts for sound only as it ends.
view.onclick = ({ target, detail }) => {
  if (target instanceof HTMLButtonElement && target.value) happen({ key: target.value });
  if (target instanceof HTMLButtonElement && detail) screen.focus({ preventScroll: true }); // Or ENTER would press it again.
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
