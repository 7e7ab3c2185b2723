// Calls the server: the API's RPCs as JSON over the Connect protocol, and the page's own live/ routes.
import { setText } from "./dom.js";

// Without the user name and password that the address bar may hold, which fetch refuses.
const base = location.origin + location.pathname;
const patience = 15_000;

async function request(path, options) {
  const response = await fetch(new URL(path, base), { signal: AbortSignal.timeout(patience), ...options })
    .catch(() => Promise.reject(new Error("The server cannot be reached.")));
  if (response.ok) return response;
  const { message = `The server answered ${response.status}.` } = await response.json().catch(() => ({}));
  throw new Error(message);
}

const post = (method, type, body, options) => request(`skelwatch.v1.${method}`,
  { method: "POST", headers: { "Content-Type": type, "Connect-Protocol-Version": "1" }, body, ...options });

// call makes a unary RPC, such as "EventService/GetEvent". Fields that are unset are absent from the answer.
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

export const live = async (route, query = {}) => (await request(`live/${route}?${new URLSearchParams(query)}`)).json();

// download saves the file that a streaming RPC sends in its messages' data fields.
export async function download(method, message, name) {
  // Each message is a byte of flags, its length in four bytes, and JSON.
  const json = new TextEncoder().encode(JSON.stringify(message));
  const prefix = new DataView(new ArrayBuffer(5));
  prefix.setUint32(1, json.length);
  const response = await post(method, "application/connect+json", new Blob([prefix, json]), { signal: null });
  const body = new DataView(await response.arrayBuffer());
  const pieces = [];
  for (let at = 0; at < body.byteLength; at += 5 + body.getUint32(at + 1)) {
    const { data, error } = JSON.parse(new TextDecoder().decode(new DataView(body.buffer, at + 5, body.getUint32(at + 1))));
    if (error) throw new Error(error.message);
    if (data) pieces.push(Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0)));
  }
  const href = URL.createObjectURL(new Blob(pieces, { type: "application/zip" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

// attempt runs what a click asked for, and writes the outcome into the status element.
export async function attempt(status, work, success) {
  try {
    await work();
    status.textContent = success;
  } catch (error) {
    status.textContent = `Failed: ${error.message}`;
  }
}

const problems = new Map();

function setProblem(source, message) {
  if (message) problems.set(source, message);
  else problems.delete(source);
  const banner = document.getElementById("problem");
  banner.hidden = problems.size === 0;
  setText(banner, `⚠ ${[...new Set(problems.values())].join(" ")} Trying again.`);
}

// poll repeats work every period (ms) until the signal aborts or work returns true. A round starts only when the
// last has ended, so a slow browser asks less often. A hidden tab asks nothing, and a failure shows in the banner.
export async function poll(signal, period, work) {
  signal.addEventListener("abort", () => setProblem(work));
  while (!signal.aborted) {
    let next = performance.now() + period;
    try {
      const finished = await work();
      setProblem(work);
      if (finished) return;
    } catch (error) {
      if (!signal.aborted) setProblem(work, error.message);
      next = performance.now() + 1000;
    }
    await new Promise((wake) => setTimeout(wake, next - performance.now()));
    while (document.hidden) await new Promise((wake) => document.addEventListener("visibilitychange", wake, { once: true }));
  }
}
