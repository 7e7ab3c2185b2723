// The one way in which the page loads things, keeps them current, and copes with failure.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { changes } from "./connection.js";

const retryDelay = 1000;
const maxRemembered = 20;

// remembered holds the last value of some keys, so that Back shows a list at once and can scroll to its old place.
const remembered = new Map();

// useResource calls load, and again whenever its value may have changed. It returns { value, error, reload }.
// Value and error are undefined at first. After a passing failure the last value stays, and the load is retried.
// After a lasting one, such as "not found", neither happens. A new key starts afresh. The options are:
//
//   topic       "events" or "cameras": load again when the server says that these have changed
//   period      load again after so many milliseconds in any case
//   rest        leave at least so many milliseconds between the starts of two loads
//   background  go on while the tab is hidden
//   remember    start from the value that this key had last time
export function useResource(key, load, options = {}) {
  const [state, setState] = useState({});
  const loader = useRef();
  const latestLoad = useRef();
  latestLoad.current = load;

  useLayoutEffect(() => {
    let value = remembered.get(key);
    const started = new Loader(() => latestLoad.current(), options, (outcome) => {
      if (!outcome.error || outcome.error.lasting) value = outcome.value;
      if (options.remember) remember(key, value);
      setState({ key, value, error: outcome.error });
    });
    loader.current = started;
    return () => started.stop();
  }, [key]);

  const current = state.key === key ? state : { value: remembered.get(key) };
  return { value: current.value, error: current.error, reload: () => loader.current.reload() };
}

function remember(key, value) {
  remembered.delete(key);
  remembered.set(key, value);
  if (remembered.size > maxRemembered) remembered.delete(remembered.keys().next().value);
}

const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

// Loader runs one load at a time, so answers never arrive out of order, and a slow browser asks less often.
class Loader {
  #stopping = new AbortController();
  #wanted = false;
  #running = false;
  #error;
  #timer;

  constructor(load, { topic, period = 15_000, rest = 250, background = false }, report) {
    Object.assign(this, { load, period, rest, background, report });
    const { signal } = this.#stopping;
    // A new connection may have other rights.
    changes.addEventListener("connected", () => (this.#error?.refused ? this.reload() : this.#request()), { signal });
    if (topic) changes.addEventListener(topic, () => this.#request(), { signal });
    document.addEventListener("visibilitychange", () => this.#run(), { signal });
    this.#request();
  }

  reload() {
    this.#error = undefined;
    this.#request();
  }

  stop() {
    this.#stopping.abort();
    clearTimeout(this.#timer);
  }

  #request() {
    this.#wanted = true;
    this.#run();
  }

  #due() {
    const stopped = this.#stopping.signal.aborted || this.#error?.lasting;
    return this.#wanted && !stopped && (this.background || !document.hidden);
  }

  async #run() {
    if (this.#running) return;
    this.#running = true;
    while (this.#due()) {
      this.#wanted = false;
      clearTimeout(this.#timer);
      const startedAt = performance.now();
      const outcome = await this.load().then((value) => ({ value }), (error) => ({ error }));
      if (this.#stopping.signal.aborted) return;
      this.#error = outcome.error;
      this.report(outcome);
      const took = performance.now() - startedAt;
      this.#timer = setTimeout(() => this.#request(), outcome.error ? retryDelay : this.period - took);
      if (took < this.rest) await sleep(this.rest - took);
    }
    this.#running = false;
  }
}
