// Requests to the server. Each carries the token, which is the first part of the page's path.

export const MALFORMED = [400, 413];
export const REFUSED = 422;
export const FOREIGN_MARKS = 428;
const WRONG_TOKEN = 403;

const STOPPED = "The server has stopped. Start segment draw again: this page keeps your strokes until then.";
const REPLACED = "The server was started again. Open the address that it printed.";

let root = location.pathname;
let key = null;

async function request(path, options, base = root) {
  const response = await fetch(base + path, options).catch(stopped);
  const { ok, status, headers } = response;
  if (status === WRONG_TOKEN) {
    throw Object.assign(new Error(REPLACED), { isAway: true, nonce: headers.get("Segment-Nonce") });
  }
  const body = await response.blob().catch(stopped);
  if (!ok) throw Object.assign(new Error(await body.text()), { status });
  return { status, headers, body };
}

function stopped() {
  throw Object.assign(new Error(STOPPED), { isAway: true });
}

async function json(...given) {
  return JSON.parse(await (await request(...given)).body.text());
}

export function get(path) {
  return json(path);
}

export function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return json(path, { method: "POST", headers, body: JSON.stringify(body) });
}

/** A picture of one region with what the server says about it, or null if there is none. */
export async function getTile(path, query, region) {
  const { status, headers, body } = await request(`${path}?${new URLSearchParams({ ...query, ...region })}`);
  if (status === 204) return null;
  const about = JSON.parse(headers.get("Segment-About"));
  return { ...about, region, hasAlpha: body.type === "image/png", bitmap: await createImageBitmap(body) };
}

/** Fails while the server is away, and follows it to a new token; see address.py. */
export async function reachServer() {
  try {
    ({ key } = await get("alive"));
  } catch (error) {
    if (!error.nonce || !key) throw error;
    const next = `/${await deriveToken(error.nonce)}/`;
    ({ key } = await json("alive", {}, next));
    root = next;
    history.replaceState(null, "", root + location.hash);
  }
}

async function deriveToken(nonce) {
  const bytes = (text) => new TextEncoder().encode(text);
  const secret = await crypto.subtle.importKey("raw", bytes(key), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const signature = new Uint8Array(await crypto.subtle.sign("HMAC", secret, bytes(nonce)), 0, 16);
  return Array.from(signature, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
