// Requests to the server. Paths are relative, so each carries the token in the page's address.

export const OUT_OF_DATE = 409;
export const FOREIGN_MARKS = 428;

const UNREACHABLE =
  "The server has stopped, so new strokes are not kept. " +
  "Start segment draw again, and open the address that it prints.";

async function request(path, options) {
  const response = await fetch(`images/${path}`, options).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (!response.ok) {
    throw Object.assign(new Error(await response.text()), { status: response.status });
  }
  return response;
}

export async function get(path) {
  return (await request(path)).json();
}

export async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

/** A picture of one region, or null while there is nothing to show. */
export async function getTile(path, region) {
  const response = await request(`${path}?${new URLSearchParams(region)}`);
  if (response.status === 204) return null;
  const bitmap = await createImageBitmap(await response.blob());
  return { bitmap, region, notes: JSON.parse(response.headers.get("Segment-Notes") ?? "[]") };
}
