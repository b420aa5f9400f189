/** Opening a person's file in Python, with the browser's own decoder for compressed audio. */

import { text } from "./page.js";
import { Failure, type Python } from "./python.js";
import type { Use } from "./replies.js";

/** A browser decodes a whole recording into memory, where this much stereo takes a gigabyte. */
const MOST_MINUTES = 50;
const RATE = 44_100;

function secondsOf(file: File): Promise<number> {
  const audio = new Audio(URL.createObjectURL(file));
  audio.preload = "metadata";
  return new Promise<number>((resolve, reject) => {
    // A browser's own recorder states no length. Seeking past the end finds it.
    audio.onloadedmetadata = () => {
      if (audio.duration === Infinity) audio.currentTime = Number.MAX_SAFE_INTEGER;
    };
    audio.ondurationchange = () => Number.isFinite(audio.duration) && resolve(audio.duration);
    audio.onerror = reject;
  }).finally(() => URL.revokeObjectURL(audio.src));
}

/** Returns a WAV of 16-bit samples. It is made a second at a time, so that the page still answers. */
async function asWav(audio: AudioBuffer, name: string): Promise<File> {
  const waves = Array.from({ length: audio.numberOfChannels }, (_, channel) => audio.getChannelData(channel));
  const [frame, tag] = [2 * waves.length, (letters: string) => new TextEncoder().encode(letters)];
  const size = frame * audio.length;
  const layout = Uint32Array.of(16, (waves.length << 16) | 1, RATE, RATE * frame, (16 << 16) | frame);
  const parts: BlobPart[] = [tag("RIFF"), Uint32Array.of(size + 36), tag("WAVEfmt "), layout];
  parts.push(tag("data"), Uint32Array.of(size));
  for (let start = 0; start < audio.length; start += RATE) {
    const samples = new Int16Array(Math.min(RATE, audio.length - start) * waves.length);
    waves.forEach((wave, channel) => {
      wave.subarray(start, start + RATE).forEach((level, at) => {
        samples[at * waves.length + channel] = Math.max(-1, Math.min(level / 2, 1)) * 0x7fff; // MP3 overshoots.
      });
    });
    parts.push(new Blob([samples]));
    if (parts.length % 16 === 0) await new Promise((resolve) => setTimeout(resolve));
  }
  return new File(parts, name);
}

async function decoded(file: File): Promise<File> {
  const values = { name: file.name, minutes: MOST_MINUTES };
  const undecodable = () => Promise.reject(new Failure(text("undecodable", values), "input"));
  if ((await secondsOf(file).catch(undecodable)) > 60 * MOST_MINUTES) {
    throw new Failure(text("too_long", values), "input");
  }
  const context = new OfflineAudioContext(1, 1, RATE);
  return asWav(await context.decodeAudioData(await file.arrayBuffer()).catch(undecodable), file.name);
}

/** Has Python read a file, or the one at `path` inside it, and keep it for a use. */
export async function open(python: Python, use: Use, file: File, path = file.name): Promise<void> {
  try {
    await python.call("read", { use, path }, file);
  } catch (error) {
    if (!(error instanceof Failure && error.kind === "packed audio")) throw error;
    if (/\.(zip|gz)$/i.test(file.name)) throw new Failure(text("unpack", { name: path }), "input");
    await python.call("read", { use, path }, await decoded(file));
  }
}
