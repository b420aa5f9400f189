/** The first screen, and the way between the views. */

import { dropped, onChosen } from "./bringing.js";
import * as deck from "./deck.js";
import * as inside from "./inside.js";
import { withStorage } from "./kept.js";
import * as library from "./library.js";
import { byId, complain, dropFromLink, MACHINES, make, say, text, translate, worded } from "./page.js";
import * as play from "./play.js";
import { first } from "./python.js";
import { site } from "./site.js";
import { workOffline } from "./updating.js";

const VIEWS = ["home", "play", "deck", "inside"];
const LANGUAGE = "milenio-language";
/** Of the first screen's bar. Python then takes a few seconds to start. */
const DOWNLOAD_SHARE = 0.8;
const link = new URLSearchParams(location.search);

const viewNow = () => VIEWS.find((name) => `#${name}` === location.hash) ?? "home";

function route(): void {
  const view = viewNow();
  for (const name of VIEWS) byId(name).hidden = name !== view;
  document.body.dataset.view = view;
  if (view !== "deck") deck.pause();
  if (view === "play") void play.run();
  if (view === "deck") void deck.restore();
  if (view === "inside") inside.translate();
  byId(view).querySelector<HTMLElement>("[tabindex]")?.focus({ preventScroll: true });
  scrollTo(0, 0);
}

function speak(language: string): void {
  translate(language);
  withStorage(() => localStorage.setItem(LANGUAGE, language));
  dropFromLink("lang"); // Or a reload would undo the choice.
}

function setUpLanguages(): string {
  for (const [lang, texts] of Object.entries(site.texts)) {
    const onclick = () => {
      speak(lang);
      play.translate();
    };
    byId("languages").append(make("button", { lang, onclick }, texts.language ?? lang));
  }
  const wanted = [link.get("lang"), withStorage(() => localStorage.getItem(LANGUAGE)), ...navigator.languages];
  const language = wanted.map((name) => name?.slice(0, 2)).find((name) => name && name in site.texts) ?? "en";
  translate(language);
  play.hooks.onLanguage = speak;
  return language;
}

const isIdle = () => viewNow() === "home" && !play.hasBeenUsed() && !library.hasBeenUsed();

// Only an iPhone or an iPad has `standalone`, and neither ever offers to install a page.
byId("iphone").hidden = (navigator as { standalone?: boolean }).standalone !== false;
window.addEventListener("beforeinstallprompt", (event) => {
  byId("install").hidden = false;
  byId("install").onclick = () => (event as Event & { prompt(): void }).prompt();
});
window.addEventListener("dragover", (event) => event.preventDefault());
window.addEventListener("drop", (event) => {
  event.preventDefault();
  if (!event.dataTransfer?.types.includes("Files")) return;
  const [files, view] = [dropped(event.dataTransfer), viewNow()];
  if (view === "play") play.load(files).catch(complain);
  else if (view === "deck") void deck.insertFiles(files);
  else {
    location.hash = "inside";
    void inside.look(files);
  }
});
window.addEventListener("hashchange", () => {
  say([]);
  route();
});
byId("close").onclick = () => say([]);
byId("export").onclick = () => play.exportGames().catch(complain);
onChosen("import", (files) => play.importGames(files).catch(complain));

first.onProgress = (done) => {
  byId<HTMLProgressElement>("start-progress").value = Math.min(done, 1) * DOWNLOAD_SHARE;
};
first
  .call("prepare", { language: setUpLanguages() })
  .then(async () => {
    byId("state").replaceChildren(worded("span", "ready"));
    const sayOffline = () => byId("state").replaceChildren(worded("span", "ready_offline"));
    if (navigator.serviceWorker) workOffline(isIdle).then(sayOffline, console.warn);
  }, complain)
  .finally(() => document.body.classList.add("ready"));

const machine = link.get("machine")?.toLowerCase();
if (machine && !location.hash) history.replaceState(null, "", "#play");
route();
if (machine && viewNow() === "deck") {
  dropFromLink("machine"); // Or a reload would rewind it.
  if (MACHINES.includes(machine)) void deck.insertOurs(machine);
  else say([text("no_machine", { machine })], true);
}
