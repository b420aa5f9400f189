// biome-ignore-all format: `python -m scripts.website.replies` writes this from replies.py and calls.py.

export type Bytes = Uint8Array<ArrayBuffer>;

export type Use = "game" | "deck" | "inside";
export type Stored = Record<string, Kept | null | undefined>;

export type Pixels = {
  width: number;
  height: number;
  rgba: Bytes;
};

export type Label = {
  title: string;
  machine: string;
  band: string;
};

export type Kept = {
  text: string;
  time: number;
};

export type Happening = {
  key?: string;
  tap?: [number, number];
  screen?: number;
  hover?: [number, number] | null | undefined;
  line?: string;
  language?: string;
  fullScreen?: boolean;
  stored?: Stored;
  isKept?: boolean;
};

export type Order = {
  channel: number;
  samples?: Bytes;
  rate?: number;
  loop?: boolean;
  paused?: boolean;
  volume?: number;
};

export type Knobs = {
  button: string;
  volume: string;
  tone: string;
};

export type Device = {
  label: Label;
  moving: boolean;
  readout: string;
  deck: Knobs | null | undefined;
};

export type Choice = {
  key: string;
  words: string;
  isPinned: boolean;
};

export type Bookmark = {
  machine: string | null | undefined;
  save: string | null | undefined;
  finished: string | null | undefined;
};

export type Panel = {
  screen: number;
  buttons: Array<Choice>;
  enter: string;
  isSkippable: boolean;
  advice: string;
  command: string | null | undefined;
  device: Device | null | undefined;
  restartKey: string;
  isOn: boolean;
  bound: Record<string, string>;
  listening: boolean;
  language: string;
  mute: boolean;
  calm: boolean;
  scanLines: boolean;
  fullScreen: boolean;
  bookmark: Bookmark;
  quitting: boolean;
};

export type Frame = {
  picture: Pixels | null | undefined;
  panel: Panel | null | undefined;
  sounds: Array<Order>;
  stored: Stored;
  complaints: Array<string>;
};

export type Colours = {
  mode: number;
  inks: Array<number>;
  palette: Array<string>;
};

export type Screen = {
  pixels: Pixels;
  shape: [number, number];
  colours: Colours | null | undefined;
};

export type Row = {
  start: number;
  time: string;
  number: number;
  holds: string;
  name: string;
  size: number | null | undefined;
  bad: boolean;
};

export type Stretch = {
  title: string;
  rows: Array<Row>;
};

export type Run = {
  seconds: number;
  parts: Array<Stretch>;
};

export type Reel = {
  label: Label;
  command: string;
  machine: string | null | undefined;
  bauds: Array<number>;
  has48kStops: boolean;
  screen: Screen | null | undefined;
  faults: Array<string>;
  runs: Array<Run>;
};

export type FileRow = {
  cells: Array<string>;
  view: "program" | "text" | "screen" | null | undefined;
  saveAs: string;
  bad: boolean;
};

export type Description = {
  name: string;
  stem: string;
  summary: string;
  notes: Array<string>;
  faults: Array<string>;
  warnings: Array<string>;
  files: Array<FileRow>;
  isDisk: boolean;
  blocks: Array<Array<string>>;
  leftOut: number;
  hasScreen: boolean;
  formats: Array<string>;
};

export type Listing = {
  text: string;
  warnings: Array<string>;
};

export type Remedy = {
  argument: string;
  value: string | Array<string> | boolean | null | undefined;
};

export type Success = {
  value: unknown;
  told: Array<string>;
};

export type Refusal = {
  error: string;
  kind: "input" | "loss" | "packed audio" | "ours" | "download" | "cancelled";
  remedies: Array<Remedy>;
};

/** Each call, with what it takes and what it answers. */
export type Calls = {
  prepare: [{ language: string }, null | undefined];
  start: [{ files: Stored; language: string; bookmark: Bookmark; seed: number | null | undefined; is_touch: boolean }, null | undefined];
  frame: [{ events: Array<Happening>; ticks?: number | null | undefined }, Frame];
  load: [object, null | undefined];
  export_home: [{ files: Stored }, Blob];
  import_home: [{ files: Stored; path: string }, Stored];
  members: [{ paths: Array<string> }, Array<string>];
  read: [{ use: Use; path: string; is_decoded?: boolean }, null | undefined];
  read_release: [{ use: Use; name: string; language: string }, null | undefined];
  hand_to_deck: [object, null | undefined];
  thread: [{ baud: number | null | undefined; is48k: boolean; allow_loss?: boolean; files?: Array<string> | null | undefined }, Reel];
  sound: [{ run: number; rate: number; invert: boolean; stereo?: boolean }, Blob];
  describe: [object, Description];
  listing: [{ index: number }, Listing];
  screen: [{ index: number | null | undefined; mode?: number | null | undefined; inks?: Array<number> | null | undefined }, Screen | null | undefined];
  extract: [{ index: number }, Blob];
  convert: [{ format: string; allow_loss?: boolean; files?: Array<string> | null | undefined; layout?: string | null | undefined }, Blob];
};
