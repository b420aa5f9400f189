/** Working with no network, and taking a new version at a moment when that costs nothing. */

/** Returns once the site is kept. A new version waits until `isIdle`, or until every tab of the site has closed. */
export async function workOffline(isIdle: () => boolean): Promise<void> {
  const registration = await navigator.serviceWorker.register("sw.js");
  const offer = () => isIdle() && registration.waiting?.postMessage("take over");
  const watch = () => registration.installing?.addEventListener("statechange", offer);
  if (navigator.serviceWorker.controller)
    navigator.serviceWorker.oncontrollerchange = () => isIdle() && location.reload();
  registration.onupdatefound = watch;
  watch();
  offer();
  document.addEventListener("visibilitychange", () => document.hidden || registration.update().then(offer, () => {}));
  await navigator.serviceWorker.ready;
}
