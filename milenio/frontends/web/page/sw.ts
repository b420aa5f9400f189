/** The service worker: it keeps one whole version of the site, and serves that with or without a network. */

/** The build writes these before this script. */
declare const VERSION: string;
declare const FILES: string[];
declare const POLICY: string;

const service = self as unknown as ServiceWorkerGlobalScope;
const PREFIX = `milenio ${service.registration.scope} `;

async function install(): Promise<void> {
  const cache = await caches.open(PREFIX + VERSION);
  await cache.addAll(FILES.map((name) => new Request(name, { cache: "no-cache" })));
}

/** Another tab would be left with half of each version, so it waits for that to close. */
async function takeOver(): Promise<void> {
  const tabs = await service.clients.matchAll({ includeUncontrolled: true });
  if (tabs.filter(({ url }) => url.startsWith(service.registration.scope)).length <= 1) await service.skipWaiting();
}

async function activate(): Promise<void> {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== PREFIX + VERSION);
  await Promise.all(older.map((name) => caches.delete(name)));
  await service.clients.claim();
}

async function serve(request: Request): Promise<Response> {
  const cache = await caches.open(PREFIX + VERSION);
  const address = request.url.replace(/[?#].*/, "").replace(/\/index\.html$/, "/");
  const kept = await cache.match(address, { ignoreVary: true });
  if (!kept) return fetch(request);
  const headers = new Headers(kept.headers);
  headers.set("Content-Security-Policy", POLICY); // A worker takes its policy from here, and a static host sets none.
  return new Response(kept.body, { headers });
}

service.addEventListener("install", (event) => event.waitUntil(install()));
service.addEventListener("message", (event) => event.waitUntil(takeOver()));
service.addEventListener("activate", (event) => event.waitUntil(activate()));
service.addEventListener("fetch", (event) => event.respondWith(serve(event.request)));
