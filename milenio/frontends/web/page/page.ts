/** Small things that every view does with the document. Text only ever goes in as text. */

import { Failure } from "./python.js";
import type { Label, Pixels, Remedy } from "./replies.js";
import { site } from "./site.js";

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const MACHINES = ["msx", "spectrum", "cpc"];
export const isTouch = () => matchMedia("(pointer: coarse)").matches;
export const language = () => document.documentElement.lang;

export function text(key: string, values: Record<string, unknown> = {}): string {
  return (site.texts[language()]?.[key] ?? key).replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}

/** Returns an element whose words follow the language. */
export function worded<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, key: string): HTMLElementTagNameMap[Tag] {
  const element = make(tag, {}, text(key));
  element.dataset.text = key;
  return element;
}

export function translate(into: string): void {
  document.documentElement.lang = into;
  for (const element of document.querySelectorAll<HTMLElement>("[data-text]")) {
    element.textContent = text(element.dataset.text ?? "");
  }
  for (const element of document.querySelectorAll<HTMLElement>("[data-label]")) {
    element.ariaLabel = element.title = text(element.dataset.label ?? "");
  }
  for (const button of byId("languages").querySelectorAll("button")) button.ariaPressed = String(button.lang === into);
}

export type Offer = { words: string; take: () => void };

/** Shows a message until it is closed, with a button for each offer. */
export function say(lines: string[], isError = false, offers: Offer[] = []): void {
  byId("message-text").replaceChildren(...lines.map((line) => make("p", {}, line)));
  byId("message").classList.toggle("error", isError);
  byId("message").hidden = !lines.length;
  const buttons = offers.map(({ words, take }, rank) => {
    const onclick = () => {
      say([]);
      take();
    };
    return make("button", { type: "button", className: rank ? "" : "main", onclick }, words);
  });
  byId("remedies").replaceChildren(...buttons);
}

/** Says what went wrong, with a button for each of its remedies that `offer` can take. */
export function complain(error: unknown, offer?: (remedy: Remedy) => Offer | undefined): void {
  if (!(error instanceof Failure)) console.error(error);
  const { kind, message, remedies } = error instanceof Failure ? error : new Failure("ours");
  const offers = remedies.flatMap((remedy) => offer?.(remedy) ?? []);
  if (kind === "download") say([text("no_download")], true, [{ words: text("retry"), take: () => location.reload() }]);
  else if (kind !== "cancelled") say([message || text("failed")], true, offers);
}

export function paint(canvas: HTMLCanvasElement, { width, height, rgba }: Pixels): HTMLCanvasElement {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext("2d")?.putImageData(new ImageData(new Uint8ClampedArray(rgba.buffer), width, height), 0, 0);
  return canvas;
}

export function showLabel(cassette: HTMLElement, { title, machine, band }: Label): void {
  cassette.style.setProperty("--band", band);
  cassette.querySelector(".title")?.replaceChildren(title);
  cassette.querySelector(".machine")?.replaceChildren(machine);
}

const DOWNLOAD_MS = 60_000; // A browser may ask where to save before it reads the link.

export function download(content: Blob, name: string): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

/** Takes a word out of the page's address. */
export function dropFromLink(name: string): void {
  const address = new URL(location.href);
  address.searchParams.delete(name);
  history.replaceState(null, "", address);
}
