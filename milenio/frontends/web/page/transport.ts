/** The deck's audio element. It plays a finished WAV, so no script has a hand in the sound. */

import { byId, complain } from "./page.js";

/** Those at which the library writes any tape at its own speed. */
const [LOWEST_RATE, USUAL_RATE, HIGHEST_RATE] = [44_100, 48_000, 96_000];
/** Twenty minutes at the usual rate. A browser makes several copies, which a phone has no room for beyond that. */
const MOST_HELD_BYTES = 20 * 60 * USUAL_RATE;
/** Chromium reads a blob through the page's own thread, only two seconds ahead. A data address it holds whole. */
const STARVES_BLOBS = navigator.userAgent.includes("Chrome/");
let awake: Promise<WakeLockSentinel | undefined> | undefined;

export const audio = byId<HTMLAudioElement>("tape-sound");

export function cardRate(): number {
  const context = new AudioContext();
  void context.close();
  return context.sampleRate >= LOWEST_RATE && context.sampleRate <= HIGHEST_RATE ? context.sampleRate : USUAL_RATE;
}

async function addressOf(wav: Blob): Promise<string> {
  if (!STARVES_BLOBS || wav.size > MOST_HELD_BYTES) return URL.createObjectURL(wav);
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    Object.assign(reader, { onload: () => resolve(String(reader.result)), onerror: reject }).readAsDataURL(wav);
  });
}

/** Returns once the element can be wound through this WAV. */
export async function loadSound(wav: Blob): Promise<void> {
  if (audio.src.startsWith("blob:")) URL.revokeObjectURL(audio.src);
  audio.src = await addressOf(new Blob([wav], { type: "audio/wav" }));
  audio.load(); // An iPhone would otherwise wait for Play.
  await new Promise((resolve, reject) => Object.assign(audio, { onloadedmetadata: resolve, onerror: reject }));
}

export const play = () => audio.play().catch((error) => error?.name === "AbortError" || complain(error));

/** Keeps the screen on while the tape plays. `onRefused` hears if the browser will not. */
export function stayAwake(onRefused: () => void): void {
  void awake?.then((lock) => lock?.release());
  awake = undefined;
  if (audio.paused || document.hidden) return;
  awake = (navigator.wakeLock?.request("screen") ?? Promise.reject()).catch(() => void onRefused());
}
