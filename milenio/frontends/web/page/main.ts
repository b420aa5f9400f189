/** The first screen, and the way between the views. */

import * as deck from "./deck.js";
import { look } from "./inside.js";
import { withStorage } from "./kept.js";
import { byId, complain, make, onFileChosen, say, translate, worded } from "./page.js";
import * as play from "./play.js";
import { first } from "./python.js";
import { site } from "./site.js";

const VIEWS = ["home", "play", "deck", "inside"];
const LANGUAGE = "milenio-language";
/** Of the first screen's bar. Python then takes a few seconds to start. */
const DOWNLOAD_SHARE = 0.8;
const link = new URLSearchParams(location.search);
let isOutOfDate = false;
let isReady = false;

const viewNow = () => VIEWS.find((name) => `#${name}` === location.hash) ?? "home";

function route(): void {
  const view = viewNow();
  if (isOutOfDate) location.reload();
  for (const name of VIEWS) byId(name).hidden = name !== view;
  document.body.dataset.view = view;
  if (view !== "deck") deck.pause();
  if (view === "play") void play.run();
  byId(view).querySelector<HTMLElement>("[tabindex]")?.focus({ preventScroll: true });
  scrollTo(0, 0);
}

function speak(language: string): void {
  translate(language);
  withStorage(() => localStorage.setItem(LANGUAGE, language));
  const address = new URL(location.href);
  address.searchParams.delete("lang"); // Or a reload would undo the choice.
  history.replaceState(null, "", address);
}

function setUpLanguages(): string {
  for (const [lang, texts] of Object.entries(site.texts)) {
    const onclick = () => {
      speak(lang);
      play.restart();
    };
    byId("languages").append(make("button", { lang, onclick }, texts.language ?? lang));
  }
  const wanted = [link.get("lang"), withStorage(() => localStorage.getItem(LANGUAGE)), ...navigator.languages];
  const language = wanted.map((name) => name?.slice(0, 2)).find((name) => name && name in site.texts) ?? "en";
  translate(language);
  play.hooks.onLanguage = speak;
  return language;
}

/** A new version takes over by itself, but never in the middle of a game or a tape. */
async function workOffline(): Promise<void> {
  const registration = await navigator.serviceWorker.register("sw.js");
  document.addEventListener("visibilitychange", () => document.hidden || registration.update().catch(() => {}));
  await navigator.serviceWorker.ready;
  byId("state").replaceChildren(worded("span", "ready_offline"));
}

if (navigator.serviceWorker?.controller) {
  navigator.serviceWorker.oncontrollerchange = () => {
    isOutOfDate = true;
    if (!isReady || viewNow() === "home") location.reload();
  };
}

window.addEventListener("beforeinstallprompt", (event) => {
  byId("install").hidden = false;
  byId("install").onclick = () => (event as Event & { prompt(): void }).prompt();
});
window.addEventListener("dragover", (event) => event.preventDefault());
window.addEventListener("drop", (event) => {
  event.preventDefault();
  const [file, view] = [event.dataTransfer?.files[0], viewNow()];
  if (!file) return;
  if (view === "play") play.load(file).catch(complain);
  else if (view === "deck") void deck.insertFile(file);
  else {
    location.hash = "inside";
    void look(file);
  }
});
window.addEventListener("hashchange", () => {
  say([]);
  route();
});
byId("close").onclick = () => say([]);
byId("export").onclick = () => play.exportGames().catch(complain);
onFileChosen("import", (file) => play.importGames(file).catch(complain));

first.onProgress = (done) => {
  byId<HTMLProgressElement>("start-progress").value = Math.min(done, 1) * DOWNLOAD_SHARE;
};
first
  .call("prepare", { language: setUpLanguages() })
  .then(async () => {
    isReady = true;
    document.body.classList.add("ready");
    byId("state").replaceChildren(worded("span", "ready"));
    if (navigator.serviceWorker) await workOffline().catch(console.warn);
  })
  .catch(complain);

const machine = link.get("machine");
if (machine && !location.hash) history.replaceState(null, "", "#play");
route();
if (machine && viewNow() === "deck") void deck.insertOurs(machine);
