// Hears from the server when events or cameras have changed, and knows whether it still can.
import { base } from "./api.js";
import { createState } from "./state.js";

// The worker says something at least every 4 seconds.
const workerSilenceLimit = 6000;

const lostText = "The server does not answer. New alarms cannot reach this page, which keeps trying.";
const storeDownText = "The server cannot use its store. New alarms may not reach this page until it can.";

// changes dispatches "events" and "cameras" when they have changed, and "connected" when anything may have.
export const changes = new EventTarget();

const connection = createState({ trouble: "", lost: false });
export const useConnection = connection.use;

let clockOffset = 0;

// serverNow is the time by the server's clock, in milliseconds. Events and mutes go by that clock.
export const serverNow = () => Date.now() + clockOffset;

let worker;
let watchdog;

function startWorker() {
  worker?.terminate?.();
  // Some phones' browsers have no shared workers.
  worker = new (globalThis.SharedWorker ?? Worker)(new URL("static/data/connection-worker.js", base));
  expectNotice();
}

function expectNotice() {
  clearTimeout(watchdog);
  watchdog = setTimeout(() => {
    report(lostText);
    startWorker();
  }, workerSilenceLimit);
}

function report(trouble) {
  if (trouble === connection.get().trouble) return;
  connection.set({ trouble, lost: trouble === lostText });
  // The stream does not say why it ended, but a call does, as when the token has been removed.
  changes.dispatchEvent(new Event("events"));
}

new BroadcastChannel("changes").onmessage = ({ data: notice }) => {
  expectNotice();
  if (notice.lost) {
    report(lostText);
    return;
  }
  clockOffset = notice.now - Date.now();
  const recovered = connection.get().trouble && !notice.storeDown;
  report(notice.storeDown ? storeDownText : "");
  if (notice.connected || recovered) changes.dispatchEvent(new Event("connected"));
  if (notice.events) changes.dispatchEvent(new Event("events"));
  if (notice.cameras) changes.dispatchEvent(new Event("cameras"));
};

startWorker();
