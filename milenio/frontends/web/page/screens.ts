/** A machine's screen from a file: its picture, its download and, for a CPC, its mode and inks. */

import { download, make, paint, text, worded } from "./page.js";
import type { Colours, Screen } from "./replies.js";

const MODES = [0, 1, 2];

/** Draws a screen with square pixels. */
export function draw(canvas: HTMLCanvasElement, { pixels, shape: [width, height] }: Screen): HTMLCanvasElement {
  const pen = Object.assign(canvas, { width, height }).getContext("2d");
  if (pen) pen.imageSmoothingEnabled = false;
  pen?.drawImage(paint(make("canvas"), pixels), 0, 0, width, height);
  return canvas;
}

function colourChoices({ mode, inks, palette }: Colours, recolour: (mode: number, inks: number[]) => void): Node {
  const select = (id: string, chosen: number, names: string[]) =>
    make("select", { id }, ...names.map((name, at) => make("option", { selected: at === chosen }, name)));
  const modes = select("cpc-mode", mode, MODES.map(String));
  const pens = inks.map((ink, pen) => {
    const colours = select(`cpc-ink-${pen}`, ink, [...palette.keys()].map(String));
    colours.ariaLabel = text("ink", { pen });
    colours.style.borderBottom = `10px solid ${palette[ink]}`;
    return colours;
  });
  const chosen = () => pens.map((pen) => pen.selectedIndex);
  const onchange = () => recolour(modes.selectedIndex, chosen());
  const labelled = make("label", {}, worded("span", "mode"), modes);
  return make("div", { className: "row", onchange }, labelled, worded("span", "inks"), ...pens);
}

/** Returns the elements that show a screen. `recolour` hears of a new mode or ink. */
export function figure(screen: Screen, name: string, recolour: (mode: number, inks: number[]) => void): Node[] {
  const canvas = draw(make("canvas", { role: "img", ariaLabel: name }), screen);
  const onclick = () => canvas.toBlob((png) => png && download(png, `${name}.png`));
  const saving = Object.assign(worded("button", "download"), { onclick, ariaDescription: name });
  return [canvas, ...(screen.colours ? [colourChoices(screen.colours, recolour)] : []), saving];
}
