// Calls the server: the API's RPCs as JSON over the Connect protocol, and the page's own live/ routes.

// Without the user name and password that the address bar may hold, which fetch refuses.
export const base = location.origin + location.pathname;

const timeout = 10_000;

// RequestError has a message for a person, and the RPC's code, such as "aborted".
export class RequestError extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
    this.refused = code === "permission_denied" || code === "unauthenticated";
    this.missing = code === "not_found" || code === "invalid_argument";
    // Asking again will not help.
    this.lasting = this.refused || this.missing;
  }
}

async function request(path, options) {
  let response;
  try {
    response = await fetch(new URL(path, base), { signal: AbortSignal.timeout(timeout), ...options });
  } catch (error) {
    const silent = error.name === "TimeoutError";
    throw new RequestError("unavailable", silent ? "The server did not answer." : "The server cannot be reached.");
  }
  if (response.ok) return response;
  const { code, message = `The server answered ${response.status}` } = await response.json().catch(() => ({}));
  throw new RequestError(code, sentence(message));
}

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");

function post(method, contentType, body, options) {
  const headers = { "Content-Type": contentType, "Connect-Protocol-Version": "1" };
  return request(`skelwatch.v1.${method}`, { method: "POST", headers, body, ...options });
}

// call makes a unary RPC, such as "EventService/GetEvent". In the answer, a message that is unset is undefined.
export async function call(method, message) {
  const response = await post(method, "application/json", JSON.stringify(message));
  return withoutNulls(await response.json());
}

function withoutNulls(message) {
  for (const [name, value] of Object.entries(message)) {
    if (value === null) message[name] = undefined;
    else if (typeof value === "object" && typeof value[0] !== "number") withoutNulls(value);
  }
  return message;
}

export async function live(route, query = {}) {
  const response = await request(`live/${route}?${new URLSearchParams(query)}`);
  return response.json();
}

// In a streaming RPC, each message is a byte of flags, its length in four bytes, and JSON.
const prefixSize = 5;

// download saves the file that a streaming RPC sends in its messages' data fields.
export async function download(method, message, name) {
  const json = new TextEncoder().encode(JSON.stringify(message));
  const prefix = new DataView(new ArrayBuffer(prefixSize));
  prefix.setUint32(1, json.length);
  const response = await post(method, "application/connect+json", new Blob([prefix, json]), { signal: null });
  const body = new DataView(await response.arrayBuffer());
  const pieces = [];
  for (let at = 0; at < body.byteLength; ) {
    const length = body.getUint32(at + 1);
    const { data, error } = JSON.parse(new TextDecoder().decode(new DataView(body.buffer, at + prefixSize, length)));
    if (error) throw new RequestError(error.code, sentence(error.message));
    if (data) pieces.push(Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0)));
    at += prefixSize + length;
  }
  const href = URL.createObjectURL(new Blob(pieces, { type: "application/zip" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
