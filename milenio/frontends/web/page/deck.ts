/**
 * The deck for a real machine. Each run of the tape, up to a stop, is one WAV at the sound card's own rate, played by
 * an audio element. So no script has a hand in the sound, and a busy or hidden page cannot break it.
 */

import { onChosen } from "./bringing.js";
import { cancel, have, job, type Remedies } from "./library.js";
import { type Source, sourcesIn } from "./opening.js";
import { byId, complain, make, showLabel, text, worded } from "./page.js";
import type { Python } from "./python.js";
import type { Calls, Reel, Row } from "./replies.js";
import { draw } from "./screens.js";

/** An image, how it was put on the deck, and the Python that did it. */
type Threaded = { source: Source; how: Calls["thread"][0]; python?: Python };

/** Those that the library writes. */
const [LOWEST_RATE, USUAL_RATE, HIGHEST_RATE] = [22_050, 48_000, 96_000];
/** Twenty minutes at the usual rate. A browser makes several copies, which a phone has no room for beyond that. */
const MOST_HELD_BYTES = 20 * 60 * USUAL_RATE;
const audio = byId<HTMLAudioElement>("tape-sound");
const speed = byId<HTMLSelectElement>("speed");
const invert = byId<HTMLInputElement>("invert");
const is48k = byId<HTMLInputElement>("is-48k");
let tape: Reel | undefined;
let rows: { run: number; start: number; button: HTMLButtonElement }[] = [];
let run = 0;
let blobAddress = "";
let threaded: Threaded | undefined;
let awake: Promise<WakeLockSentinel | undefined> | undefined;

function cardRate(): number {
  const context = new AudioContext();
  void context.close();
  return context.sampleRate >= LOWEST_RATE && context.sampleRate <= HIGHEST_RATE ? context.sampleRate : USUAL_RATE;
}

/** Chromium reads a blob through the page's own thread, only two seconds ahead. A data address it holds whole. */
function addressOf(wav: Blob): Promise<string> {
  if (blobAddress) URL.revokeObjectURL(blobAddress);
  blobAddress = wav.size > MOST_HELD_BYTES ? URL.createObjectURL(wav) : "";
  if (blobAddress) return Promise.resolve(blobAddress);
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    Object.assign(reader, { onload: () => resolve(String(reader.result)), onerror: reject }).readAsDataURL(wav);
  });
}

function clock(seconds: number): string {
  const whole = Math.max(Math.ceil(seconds), 0);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

function showPlace(): void {
  const left = (tape?.runs.slice(run) ?? []).reduce((sum, { seconds }) => sum + seconds, -audio.currentTime);
  byId("time-left").textContent = tape ? text("time_left", { time: clock(left) }) : "";
  // A browser keeps the time to a millisecond or so, and may land just before a block's start.
  const now = rows.findLast((row) => row.run === run && row.start <= audio.currentTime + 0.01)?.button;
  const before = byId("blocks").querySelector("[aria-current]");
  if (now !== before) {
    before?.removeAttribute("aria-current");
    now?.setAttribute("aria-current", "true");
    byId("blocks").scrollTop = (now?.offsetTop ?? 0) - byId("blocks").clientHeight / 2;
  }
}

function status(key?: string): void {
  byId("deck-status").replaceChildren(key ? worded("span", key) : "");
}

/** Winds to a time in a run, and leaves the deck stopped there. `anew` makes the sound again. */
async function cue(python: Python, to: number, time: number, anew = false): Promise<void> {
  audio.pause();
  if (anew || to !== run) {
    byId<HTMLButtonElement>("deck-play").disabled = true;
    if (threaded && threaded.python !== python) {
      await have(python, "deck", threaded.source);
      await python.call("thread", threaded.how);
      threaded.python = python;
    }
    const wav = await python.call("sound", { run: to, rate: cardRate(), invert: invert.checked });
    audio.src = await addressOf(new Blob([wav], { type: "audio/wav" }));
    run = to;
    await new Promise((resolve, reject) => Object.assign(audio, { onloadedmetadata: resolve, onerror: reject }));
  }
  audio.currentTime = time;
  byId<HTMLButtonElement>("deck-play").disabled = false;
  status();
  showPlace();
}

function blockButton(inRun: number, { start, number, words, size, bad }: Row): HTMLButtonElement {
  const cells = [String(number), words, size ? text("bytes", { size }) : ""].map((cell) => make("span", {}, cell));
  const button = make("button", { className: bad ? "bad" : "" }, ...cells);
  button.onclick = () => job((python) => cue(python, inRun, start));
  rows.push({ run: inRun, start, button });
  return button;
}

function show(now: Reel | undefined): void {
  audio.pause();
  [tape, rows] = [now, []];
  byId("loaded").hidden = !now;
  byId<HTMLButtonElement>("deck-play").disabled = true;
  byId<HTMLButtonElement>("deck-rewind").disabled = !now;
  showLabel(byId("deck-cassette"), now?.label ?? { title: "", machine: "", band: "" });
  byId("step-type").replaceChildren(...(now?.command ? [worded("span", "step_type")] : []));
  byId("command").textContent = now?.command ?? "";
  status(now ? undefined : "no_tape");
  showPlace();
  if (!now) return;
  const bauds = now.bauds.map((baud) => make("option", { value: String(baud) }, text("baud", { baud })));
  speed.replaceChildren(Object.assign(worded("option", "as_recorded"), { value: "" }), ...bauds);
  byId("speed-row").hidden = !bauds.length;
  byId("is-48k-row").hidden = !now.has48kStops;
  byId("step-note").replaceChildren(now.machine && now.machine !== "msx" ? worded("span", `step_${now.machine}`) : "");
  byId("tape-faults").replaceChildren(...now.faults.map((fault) => make("li", {}, fault)));
  byId("loading-screen").hidden = !now.screen;
  if (now.screen) draw(byId("loading-screen"), now.screen);
  byId("blocks").replaceChildren();
  now.runs.forEach((each, number) => {
    if (number) byId("blocks").append(worded("p", "stop_here"));
    for (const row of each.rows) byId("blocks").append(blockButton(number, row));
  });
}

/** Puts an image on the deck. If that is refused or cancelled, the tape that was there stays. */
async function thread(python: Python, source: Source, how: Threaded["how"]): Promise<void> {
  if (threaded) threaded.python = undefined;
  await have(python, "deck", source);
  show(await python.call("thread", how));
  threaded = { source, how, python };
  speed.value = String(how.baud ?? "");
  await cue(python, 0, 0, true);
}

export function insert(source: Source): Promise<void> {
  cancel();
  audio.pause();
  const work = (python: Python, { files, allow_loss }: Remedies) =>
    thread(python, source, { baud: null, is48k: is48k.checked, files, allow_loss });
  return job(work, source.file && source.path, ["files", "allow_loss"]);
}

export async function insertFiles(files: Promise<File[]> | File[]): Promise<void> {
  let source: Source | undefined;
  cancel();
  await job(async (python) => {
    [source] = await sourcesIn(python, await files);
  });
  if (source) await insert(source);
}

export const insertOurs = (machine: string) => insert({ path: `${machine}-tape` });
export const pause = () => audio.pause();

function stayAwake(): void {
  void awake?.then((lock) => lock?.release());
  awake = undefined;
  if (audio.paused || document.hidden) return;
  awake = (navigator.wakeLock?.request("screen") ?? Promise.reject()).catch(() => void status("may_sleep"));
}

audio.onplay = audio.onpause = () => {
  if (!audio.paused) status();
  byId("deck-cassette").classList.toggle("moving", !audio.paused);
  byId("deck-play").replaceChildren(worded("span", audio.paused ? "start" : "pause"));
  byId("deck-play").ariaPressed = String(!audio.paused);
  stayAwake();
};
audio.ontimeupdate = showPlace;
audio.onended = () =>
  job(async (python) => {
    const next = (run + 1) % (tape?.runs.length ?? 1);
    await cue(python, next, 0);
    status(next ? "waiting" : "ended");
  });
document.addEventListener("visibilitychange", stayAwake);
byId("deck-play").onclick = () => (audio.paused ? audio.play().catch(complain) : audio.pause());
byId("deck-rewind").onclick = () => job((python) => cue(python, 0, 0));
invert.onchange = () => job((python) => cue(python, run, audio.currentTime, true));
speed.onchange = is48k.onchange = () => {
  if (!threaded) return;
  const { source, how } = threaded;
  const wanted = { baud: Number(speed.value) || null, is48k: is48k.checked, files: how.files };
  speed.value = String(how.baud ?? ""); // Until the tape has it, since it may be refused.
  void job((python, remedies) => thread(python, source, { ...wanted, ...remedies }), "", ["files", "allow_loss"]);
};
for (const button of byId("ours").querySelectorAll("button")) button.onclick = () => insertOurs(button.value);
onChosen("own-tape", insertFiles);
