/** The browser's keyboard and gamepads as the scenes' keys, by the names of keys.toml. */

import type { Panel } from "./replies.js";

const NAMES: Record<string, string> = { Enter: "return", " ": "space", PageUp: "page up", PageDown: "page down" };
const MODIFIERS = ["Control", "Shift", "Alt", "AltGraph", "Meta", "CapsLock", "Dead"];
/** By their numbers in the standard layout. */
const PAD: Record<number, string> = {
  ...["a", "b", "x", "y"],
  8: "back",
  9: "start",
  12: "up",
  13: "down",
  14: "left",
  15: "right",
};

const standsFor = (chord: string, panel: Panel) => (panel.listening ? `chord ${chord}` : panel.bound[chord]);

/** Returns what a key press stands for, or nothing if it is the browser's own. */
export function keyOf(event: KeyboardEvent, panel: Panel): string | undefined {
  if (event.metaKey || MODIFIERS.includes(event.key)) return undefined;
  const name = NAMES[event.key] ?? event.key.replace("Arrow", "").toLowerCase();
  const isCommand = (event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph");
  const held = [isCommand && event.ctrlKey && "ctrl", event.shiftKey && "shift", isCommand && event.altKey && "alt"];
  const key = standsFor([...held.filter(Boolean), name].join("+"), panel);
  if (key || isCommand) return key;
  return event.key.length === 1 ? event.key : panel.bound[name]; // SHIFT may still be down from a capital.
}

let down = new Set<string>();

/** Returns what the buttons stand for that have gone down since the last call. */
export function padKeys(panel: Panel): string[] {
  const buttons = (navigator.getGamepads?.() ?? []).flatMap((pad) => [...(pad?.buttons.entries() ?? [])]);
  const before = down;
  down = new Set(buttons.filter(([number, button]) => button.pressed && PAD[number]).map(([n]) => `pad ${PAD[n]}`));
  return [...down].flatMap((chord) => (before.has(chord) ? [] : (standsFor(chord, panel) ?? [])));
}
