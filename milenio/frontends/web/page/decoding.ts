/** Compressed audio as a WAV for Python. The browser's own decoder takes it in pieces, and they go to the disk. */

import { isTouch, text } from "./page.js";
import { Failure } from "./python.js";

/** The name of the WAV on the disk, and of the lock that lets one tab at a time have it. */
const SCRATCH = "milenio-decoded.wav";
/** A browser that cannot decode in pieces takes 20 MB for each minute, and an iPhone's tab has died at 15 minutes. */
const MOST_WHOLE_MINUTES = isTouch() ? 10 : 50;
/** A WAV's header has no room for a larger size. */
const MOST_BYTES = 2 ** 32 - 45;
const RATE = 44_100;
const PART_SAMPLES = 1 << 19;

type Progress = (done: number) => void;
type Sink = { add(part: BlobPart): Promise<unknown>; finish(head: Blob): Promise<Blob>; drop(): Promise<unknown> };

function secondsOf(file: File): Promise<number> {
  const audio = new Audio(URL.createObjectURL(file));
  audio.preload = "metadata";
  audio.load();
  return new Promise<number>((resolve, reject) => {
    // A browser's own recorder states no length. Seeking past the end finds it.
    audio.onloadedmetadata = () => {
      if (audio.duration === Infinity) audio.currentTime = Number.MAX_SAFE_INTEGER;
    };
    audio.ondurationchange = () => Number.isFinite(audio.duration) && resolve(audio.duration);
    audio.onerror = reject;
  }).finally(() => URL.revokeObjectURL(audio.src));
}

async function whole(file: File): Promise<AudioBuffer> {
  if ((await secondsOf(file)) > 60 * MOST_WHOLE_MINUTES) {
    throw new Failure("input", text("too_long", { name: file.name, minutes: MOST_WHOLE_MINUTES }));
  }
  return new OfflineAudioContext(1, 1, RATE).decodeAudioData(await file.arrayBuffer());
}

/** Yields the sound in pieces, or as one where the browser has no decoder that takes pieces. */
async function* pieces(file: File, progress: Progress): AsyncGenerator<AudioBuffer> {
  const bunny = await import("./mediabunny.js").catch(() => Promise.reject(new Failure("download")));
  const input = new bunny.Input({ source: new bunny.BlobSource(file), formats: bunny.ALL_FORMATS });
  try {
    const track = await input.getPrimaryAudioTrack().catch(() => null);
    if (!(await track?.canDecode()) || !track) return yield await whole(file);
    const seconds = await track.computeDuration();
    for await (const { buffer, timestamp } of new bunny.AudioBufferSink(track).buffers()) {
      progress(timestamp / seconds);
      yield buffer;
    }
  } finally {
    input.dispose();
  }
}

function header({ numberOfChannels, sampleRate }: AudioBuffer, size: number): Blob {
  const frame = 2 * numberOfChannels;
  const layout = Uint32Array.of(16, (numberOfChannels << 16) | 1, sampleRate, sampleRate * frame, (16 << 16) | frame);
  return new Blob(["RIFF", Uint32Array.of(size + 36), "WAVEfmt ", layout, "data", Uint32Array.of(size)]);
}

function inMemory(): Sink {
  const parts: Blob[] = [];
  const add = (part: BlobPart) => new Promise((resolve) => setTimeout(resolve, 0, parts.push(new Blob([part]))));
  return { add, finish: async (head) => new Blob([head, ...parts]), drop: async () => {} };
}

async function onDisk(): Promise<Sink> {
  const folder = await navigator.storage.getDirectory();
  const handle = await folder.getFileHandle(SCRATCH, { create: true });
  const stream = await handle.createWritable();
  const finish = (head: Blob) => stream.close().then(async () => new Blob([head, await handle.getFile()]));
  const drop = () => stream.abort().finally(() => folder.removeEntry(SCRATCH));
  return { add: (part) => stream.write(part), finish, drop };
}

async function asWav(file: File, sink: Sink, progress: Progress): Promise<Blob> {
  const part = new Int16Array(PART_SAMPLES);
  let [filled, size, last] = [0, 0, undefined as AudioBuffer | undefined];
  const flush = () => {
    size += 2 * filled;
    if (size > MOST_BYTES) throw new Failure("input", text("no_room", { name: file.name }));
    return sink.add(part.subarray(0, filled));
  };
  for await (last of pieces(file, progress)) {
    const audio = last;
    const waves = Array.from({ length: audio.numberOfChannels }, (_, channel) => audio.getChannelData(channel));
    for (let at = 0, end = audio.length; at < end; at++) {
      if (filled + waves.length > PART_SAMPLES) {
        await flush();
        filled = 0;
      }
      // At half its level, since MP3 overshoots.
      for (const wave of waves) part[filled++] = Math.max(-1, Math.min((wave[at] ?? 0) / 2, 1)) * 0x7fff;
    }
  }
  if (!last) throw new RangeError("There is no sound in it.");
  await flush();
  return sink.finish(header(last, size));
}

/** Hands `use` the file as a WAV, which lasts until it is done. `progress` may throw a `Failure` to stop the work. */
export async function withDecoded(file: File, progress: Progress, use: (wav: File) => Promise<unknown>): Promise<void> {
  const work = async () => {
    const sink = await onDisk().catch(inMemory); // A private window, and a page without HTTPS, have no disk.
    try {
      const wav = await asWav(file, sink, progress).catch((error) => {
        const cause = error?.name === "QuotaExceededError" ? "no_room" : "undecodable";
        throw error instanceof Failure ? error : new Failure("input", text(cause, { name: file.name }));
      });
      await use(new File([wav], file.name));
    } finally {
      await sink.drop().catch(console.warn);
    }
  };
  await (navigator.locks?.request(SCRATCH, work) ?? work());
}

// A tab that was closed at work has left its WAV behind.
navigator.locks
  ?.request(SCRATCH, async () => (await navigator.storage.getDirectory()).removeEntry(SCRATCH))
  .catch(() => {});
