/** The deck for a real machine. Each run of the tape, up to a stop, is one WAV at the sound card's own rate. */

import { onChosen } from "./bringing.js";
import { cancel, have, job, type Remedies } from "./library.js";
import { type Source, sourcesIn } from "./opening.js";
import { byId, make, showLabel, text, worded } from "./page.js";
import type { Python } from "./python.js";
import type { Reel, Row } from "./replies.js";
import { draw } from "./screens.js";
import { type Setting, shelved, shelveSetting, shelveTape } from "./shelf.js";
import { audio, cardRate, loadSound, play, stayAwake } from "./transport.js";

/** A block that can be wound to. `part` counts through the whole tape. */
type Place = { run: number; part: number; title: string; start: number; button: HTMLButtonElement };

const [side, speed] = ["side", "speed"].map((id) => byId(id)) as [HTMLSelectElement, HTMLSelectElement];
const [invert, stereo, is48k] = [
  byId<HTMLInputElement>("invert"),
  byId<HTMLInputElement>("stereo"),
  byId<HTMLInputElement>("is-48k"),
];
const playKey = byId("deck-play");
/** All that the deck has. It changes only once the new sound is made, so a refusal or a Cancel leaves it as it was. */
let deck: { sides: Source[]; setting: Setting; tape: Reel; run: number } | undefined;
let hasBeenGiven = false;
let places: Place[] = [];
/** The Python that has the deck's tape threaded. */
let threader: Python | undefined;

function clock(seconds: number): string {
  const whole = Math.max(Math.ceil(seconds), 0);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

function showPlace(): void {
  if (!deck) return;
  const { run, tape, setting } = deck;
  const left = tape.runs.slice(run).reduce((sum, { seconds }) => sum + seconds, -audio.currentTime);
  byId("time-left").textContent = text("time_left", { time: clock(left) });
  // A browser keeps the time to a millisecond or so, and may land just before a block's start.
  const row = places.findLastIndex((place) => place.run === run && place.start <= audio.currentTime + 0.01);
  const [now, before] = [places[row], byId("blocks").querySelector("[aria-current]")];
  if (!now || now.button === before) return;
  before?.removeAttribute("aria-current");
  now.button.setAttribute("aria-current", "true");
  byId("blocks").scrollTop = now.button.offsetTop - byId("blocks").clientHeight / 2;
  byId("deck-part").textContent = places.at(-1)?.part ? now.title : "";
  setting.row = row;
  shelveSetting(setting);
  if (navigator.mediaSession)
    navigator.mediaSession.metadata = new MediaMetadata({ title: now.title, album: tape.label.title });
}

function status(key?: string): void {
  byId("deck-status").replaceChildren(key ? worded("span", key) : "");
}

function blockButton({ time, number, holds, name, size, bad }: Row, row: number): HTMLButtonElement {
  const cells = [String(number), time, name ? `${name}, ${holds}` : holds, size ? text("bytes", { size }) : ""];
  const onclick = () => windTo(row);
  return make("button", { className: bad ? "bad" : "", onclick }, ...cells.map((cell) => make("span", {}, cell)));
}

function showTape(tape: Reel): void {
  byId("loaded").hidden = false;
  byId<HTMLButtonElement>("deck-rewind").disabled = false;
  showLabel(byId("deck-cassette"), tape.label);
  byId("step-type").replaceChildren(...(tape.command ? [worded("span", "step_type")] : []));
  byId("command").textContent = tape.command;
  const bauds = tape.bauds.map((baud) => make("option", { value: String(baud) }, text("baud", { baud })));
  speed.replaceChildren(Object.assign(worded("option", "as_recorded"), { value: "" }), ...bauds);
  byId("speed-row").hidden = !bauds.length;
  byId("is-48k-row").hidden = !tape.has48kStops;
  byId("step-note").replaceChildren(
    tape.machine && tape.machine !== "msx" ? worded("span", `step_${tape.machine}`) : "",
  );
  byId("tape-faults").replaceChildren(...tape.faults.map((fault) => make("li", {}, fault)));
  byId("loading-screen").hidden = !tape.screen;
  if (tape.screen) draw(byId("loading-screen"), tape.screen);
  byId("blocks").replaceChildren();
  places = [];
  const parts = tape.runs.flatMap(({ parts }, run) => parts.map((each, at) => ({ ...each, run, waits: run && !at })));
  parts.forEach(({ title, rows, run, waits }, part) => {
    byId("blocks").append(waits ? worded("p", "stop_here") : "", parts.length > 1 ? make("h3", {}, title) : "");
    for (const row of rows) {
      const button = blockButton(row, places.length);
      places.push({ run, part, title, start: row.start, button });
      byId("blocks").append(button);
    }
  });
}

/** Sets the switches to what the deck has, whatever was asked for. */
function showSwitches(): void {
  if (!deck) return;
  const { sides, setting } = deck;
  side.replaceChildren(...sides.map(({ path }, at) => make("option", { selected: at === setting.side }, path)));
  byId("side-row").hidden = sides.length < 2;
  speed.value = String(setting.how.baud ?? "");
  [invert.checked, stereo.checked, is48k.checked] = [setting.invert, setting.stereo, setting.how.is48k];
  byId("stereo-note").hidden = !setting.stereo;
}

/** Makes the deck stand at the row that a setting names, with that setting's sound. */
async function cue(python: Python, sides: Source[], setting: Setting): Promise<void> {
  const old = deck;
  const isSameTape = old?.sides === sides && old.setting.side === setting.side && old.setting.how === setting.how;
  audio.pause();
  playKey.ariaDisabled = "true"; // A disabled button would lose the keyboard's focus.
  try {
    let tape = old?.tape as Reel;
    if (!isSameTape || threader !== python) {
      threader = undefined;
      await have(python, "deck", sides[setting.side] as Source);
      tape = await python.call("thread", setting.how);
    }
    const rows = tape.runs.flatMap(({ parts }, run) =>
      parts.flatMap(({ rows }) => rows.map(({ start }) => ({ run, start }))),
    );
    const { run, start } = rows[Math.min(setting.row, rows.length - 1)] ?? { run: 0, start: 0 };
    if (
      !isSameTape ||
      run !== old.run ||
      setting.invert !== old.setting.invert ||
      setting.stereo !== old.setting.stereo
    ) {
      await loadSound(
        await python.call("sound", { run, rate: cardRate(), invert: setting.invert, stereo: setting.stereo }),
      );
    }
    [deck, threader, audio.currentTime] = [{ sides, setting, tape, run }, python, start];
    if (!isSameTape) showTape(tape);
    if (old?.sides !== sides) await shelveTape(sides);
    shelveSetting(setting);
    showPlace();
  } finally {
    playKey.ariaDisabled = deck ? null : "true";
    showSwitches();
  }
}

/** Changes some of the deck's setting. The rest stays, and so does its place, unless that is what changes. */
function change(changes: Partial<Setting>, message?: string): Promise<void> | undefined {
  if (!deck) return;
  const { sides, setting } = deck;
  const work = async (python: Python, remedies: Remedies) => {
    const wanted = { ...setting, ...changes };
    await cue(
      python,
      sides,
      Object.keys(remedies).length ? { ...wanted, how: { ...wanted.how, ...remedies } } : wanted,
    );
    if ("row" in changes) status(message);
  };
  return job(work, "", ["files", "allow_loss"]);
}

const windTo = (row: number, message?: string) => change({ row }, message);

/** Winds to the start of the part that is so many on, and goes on playing if it was. */
async function skip(parts: number): Promise<void> {
  const [part, wasPlaying] = [(places[deck?.setting.row ?? 0]?.part ?? 0) + parts, !audio.paused];
  const row = places.findIndex((place) => place.part === Math.max(part, 0));
  if (row >= 0) await windTo(row);
  if (wasPlaying) await play();
}

const fresh = (): Setting => ({
  side: 0,
  how: { baud: null, is48k: is48k.checked },
  invert: invert.checked,
  stereo: stereo.checked,
  row: 0,
});

/** Puts in one of some images, which can then be swapped like the sides of a cassette. */
export function insert(sides: Source[], setting = fresh()): Promise<void> {
  cancel();
  hasBeenGiven = true;
  const work = async (python: Python, { files, allow_loss }: Remedies) => {
    await cue(
      python,
      sides,
      files || allow_loss ? { ...setting, how: { ...setting.how, files, allow_loss } } : setting,
    );
    status();
  };
  const source = sides[setting.side];
  return job(work, source?.file && source.path, ["files", "allow_loss"]);
}

export async function insertFiles(files: Promise<File[]> | File[]): Promise<void> {
  let sides: Source[] = [];
  cancel();
  await job(async (python) => {
    sides = await sourcesIn(python, await files);
  });
  if (sides.length) await insert(sides);
}

export const insertOurs = (machine: string) => insert([{ path: `${machine}-tape` }]);
export const pause = () => audio.pause();

/** Puts back the tape that this tab had before a reload, unless another is on its way. */
export async function restore(): Promise<void> {
  const kept = hasBeenGiven ? undefined : await shelved();
  if (kept && !hasBeenGiven) await insert(kept.sides, kept.setting);
}

audio.onplay = audio.onpause = () => {
  if (!audio.paused) status();
  byId("deck-cassette").classList.toggle("moving", !audio.paused);
  playKey.replaceChildren(worded("span", audio.paused ? "start" : "pause"));
  playKey.ariaPressed = String(!audio.paused);
  stayAwake(() => status("may_sleep"));
};
audio.ontimeupdate = () => playKey.ariaDisabled || showPlace();
audio.onended = () => {
  const next = places.findIndex((place) => place.run > (deck?.run ?? 0));
  void windTo(Math.max(next, 0), next < 0 ? "ended" : "waiting");
};
document.addEventListener("visibilitychange", () => stayAwake(() => status("may_sleep")));
playKey.onclick = () => playKey.ariaDisabled || (audio.paused ? play() : audio.pause());
byId("deck-rewind").onclick = () => windTo(0);
invert.onchange = stereo.onchange = () => change({ invert: invert.checked, stereo: stereo.checked });
speed.onchange = is48k.onchange = () =>
  change({ how: { files: deck?.setting.how.files, baud: Number(speed.value) || null, is48k: is48k.checked } });
side.onchange = () => change({ ...fresh(), side: side.selectedIndex });
for (const button of byId("ours").querySelectorAll("button")) button.onclick = () => insertOurs(button.value);
onChosen("own-tape", insertFiles);
const LOCK_SCREEN = {
  play: () => playKey.ariaDisabled || play(),
  pause,
  previoustrack: () => skip(-1),
  nexttrack: () => skip(1),
};
for (const [action, handle] of Object.entries(LOCK_SCREEN)) {
  navigator.mediaSession?.setActionHandler(action as MediaSessionAction, handle);
}
