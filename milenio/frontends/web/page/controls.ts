/** The real controls beside the game's picture. */

import { settle } from "./fingers.js";
import { byId, make, showLabel } from "./page.js";
import type { Choice, Device, Panel } from "./replies.js";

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

/** A button whose key is still in its place stays the same element, so it keeps a finger and the focus. */
function showButtons(box: HTMLElement, choices: Choice[]): void {
  const [hadFocus, old] = [box.contains(document.activeElement), [...box.querySelectorAll("button")]];
  const buttons = choices.map(({ key, words }, at) => {
    const button = old[at]?.value === key ? old[at] : make("button", { value: key });
    return Object.assign(button, { textContent: words, className: words.length > 2 ? "" : "short" });
  });
  if (buttons.length === old.length && buttons.every((button, at) => button === old[at])) return;
  box.replaceChildren(...buttons);
  if (hadFocus) byId("screen").focus();
}

export function showControls(now: Panel, before?: Panel): void {
  const { buttons } = now;
  showButtons(
    byId("choices"),
    buttons.filter(({ isPinned }) => !isPinned),
  );
  showButtons(
    byId("pinned"),
    buttons.filter(({ isPinned }) => isPinned),
  );
  if (now.screen !== before?.screen) {
    byId("scrolled").scrollTop = 0;
    if (buttons.length || !now.isSkippable) settle(byId("pad"), byId("screen"));
  }
  if (now.advice !== before?.advice) byId("advice").textContent = now.advice;
  if (now.command && now.command !== before?.command) byId<HTMLInputElement>("line").value = now.command;
  if (now.device) showDevice(now.device);
  byId("typing").hidden = !now.command;
  byId("device").hidden = byId("finish").hidden = !now.device;
  byId("enter").hidden = buttons.length > 0;
  byId("enter").textContent = now.enter;
  byId("restart").textContent = now.restartKey;
  byId("sound").ariaPressed = String(!now.mute);
  byId("calm").ariaPressed = String(now.calm);
  for (const id of ["help", "scores"]) byId<HTMLButtonElement>(id).disabled = !now.isOn;
}
