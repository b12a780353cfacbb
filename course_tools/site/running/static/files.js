// The runtime's large files. Each is downloaded once, and kept until its hash changes.

const FOLDER = new URL("python/", import.meta.url);
// A site that is not served over HTTPS has only the browser's ordinary cache.
const store = Promise.resolve(self.caches?.open(`conditional-mean-course ${FOLDER}`)).catch(() => null);

export const addressOf = (name, hash) => new URL(`${name}?${hash}`, FOLDER).href;

export async function kept(address) {
  const response = await (await store)?.match(address).catch(() => null);
  return response?.arrayBuffer().catch(() => null);
}

export async function keep(address, content) {
  await (await store)?.put(address, new Response(content)).catch(() => null); // it may be full
}

export async function keepOnly(addresses) {
  const cache = await store;
  for (const request of (await cache?.keys()) ?? []) {
    if (!addresses.includes(request.url)) await cache.delete(request);
  }
}

export async function readManifest() {
  return (await fetched(new URL("manifest.json", FOLDER), { cache: "no-cache" })).json();
}

// `onBytes` hears of each piece that has to come over the network.
export async function load(name, { hash, size }, onBytes) {
  const address = addressOf(name, hash);
  const known = await kept(address);
  if (known) return known;
  const counter = new TransformStream({
    transform(piece, next) {
      onBytes(piece.length);
      next.enqueue(piece);
    },
  });
  const content = await new Response((await fetched(address)).body.pipeThrough(counter)).arrayBuffer();
  if (content.byteLength !== size) throw new Error(`${name} did not arrive whole`);
  await keep(address, content);
  return content;
}

async function fetched(address, options) {
  const response = await fetch(address, options);
  if (!response.ok) throw new Error(`the site answered ${response.status}`);
  return response;
}
