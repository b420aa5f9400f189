/** The calls of calls.py, with what each takes and answers. */

export type Bytes = Uint8Array<ArrayBuffer>;
export type Picture = { width: number; height: number; rgba: Bytes };
export type Label = { title: string; machine: string; band: string };
export type Stored = Record<string, { text: string; time: number } | null | undefined>;
export type Use = "game" | "deck" | "inside";

export type Happening =
  | { key: string }
  | { tap: [number, number] }
  | { hover: [number, number] | null }
  | { line: string }
  | { fullScreen: boolean }
  | { stored: Stored };

export type Order = { channel: number } & (
  | { samples: Bytes; rate: number; loop: boolean }
  | { stop: true }
  | { paused: boolean }
  | { volume: number }
);

export type Device = {
  label: Label;
  moving: boolean;
  readout: string;
  deck?: { button: string; volume: string; tone: string };
};

export type Panel = {
  buttons: [key: string, words: string][];
  advice: string;
  command?: string;
  device?: Device;
  restartKey: string;
  isOn: boolean;
  bound: Record<string, string>;
  listening: boolean;
  language: string;
  mute: boolean;
  calm: boolean;
  scanLines: boolean;
  fullScreen: boolean;
  playingOn?: string;
  quitting: boolean;
};

export type Frame = { picture?: Picture; panel?: Panel; sounds: Order[]; stored: Stored; complaints: string[] };
export type Row = { start: number; number: number; words: string; size?: number; bad: boolean };

export type Tape = {
  label: Label;
  command: string;
  machine?: string;
  bauds: number[];
  has48kStops: boolean;
  screen?: Picture;
  faults: string[];
  runs: { seconds: number; rows: Row[] }[];
};

export type Description = {
  name: string;
  stem: string;
  summary: string;
  notes: string[];
  faults: string[];
  warnings: string[];
  files: { cells: string[]; view?: "listing" | "screen"; saveAs: string; bad: boolean }[];
  isDisk: boolean;
  blocks: string[][];
  leftOut: number;
  screen?: Picture;
  formats: string[];
};

/** What may be asked for instead, when a job is refused. */
export type Remedies = { format?: string; files?: string[]; layout?: string; baud?: null; allow_loss?: boolean };
export type Remedy = { argument: string; value?: unknown };

export type Calls = {
  prepare: [{ language: string }, undefined];
  start: [{ files: Stored; language: string; machine: string | null; seed: number | null; resume: boolean }, undefined];
  frame: [{ events: Happening[] }, Frame];
  load: [object, undefined];
  export_home: [{ files: Stored }, Blob];
  import_home: [{ files: Stored; path: string }, Stored];
  members: [{ path: string }, string[]];
  read: [{ use: Use; path: string }, undefined];
  read_release: [{ use: Use; name: string; language: string }, undefined];
  hand_to_deck: [object, undefined];
  thread: [{ baud: number | null; is48k: boolean } & Omit<Remedies, "baud">, Tape];
  sound: [{ run: number; rate: number; invert: boolean }, Blob];
  describe: [object, Description];
  view: [{ index: number }, { listing?: string; screen?: Picture; warnings: string[] }];
  extract: [{ index: number }, Blob];
  convert: [{ format: string } & Remedies, Blob];
};

export type Request = { name: keyof Calls; values: object; language: string; file?: File };
export type Answer = { value: unknown; told: string[] } | { error: string; kind: string; remedies?: Remedy[] };
export type Report = { done: number } | Answer;

/** site.js, which the build writes. */
export type Site = { texts: Record<string, Record<string, string>>; runtimeBytes: number };
