// The list of events, and the export of those that are marked.
import { attempt, call, download, poll } from "./api.js";
import { button, fill, h, link, panel, percent, scoreText, timeText } from "./dom.js";

export function showEvents(main, signal, camera) {
  const list = eventList({ withCamera: true });
  const outcome = h("p.hint", { role: "status" });
  const pageTokens = [""]; // of the page shown, and before it those of the newer ones
  let olderToken;
  const newer = button("Newer", () => turn(() => pageTokens.pop()));
  const older = button("Older", () => turn(() => pageTokens.push(olderToken)));
  newer.hidden = older.hidden = true;
  const exporter = (label, byClass, name) =>
    button(label, () => attempt(outcome, () => download("EventService/ExportEvents", { camera, byClass }, name), `Saved ${name}.`));
  main.append(
    h("div.heading", {}, h("h1", {}, "Events"), camera && h("a", { href: link("camera", camera) }, camera)),
    h("section.panel", {}, list.element, h("div.row.tools", {}, newer, older)),
    panel("Learn from marked events",
      h("p.hint", {}, "False alarms are normal movement for ", h("code", {}, "skelwatch-train fit"),
        ". Events with a class are examples for ", h("code", {}, "skelwatch-train classify fit"), "."),
      h("div.row.tools", {}, exporter("Export false alarms", false, "false-alarms.zip"), exporter("Export classes", true, "classes.zip")),
      outcome));

  async function load() {
    const pageToken = pageTokens.at(-1);
    const { events = [], nextPageToken } = await call("EventService/ListEvents", { camera, pageToken });
    if (pageToken !== pageTokens.at(-1)) return;
    list.show(events);
    olderToken = nextPageToken;
    newer.hidden = pageTokens.length === 1;
    older.hidden = !olderToken;
  }

  function turn(move) {
    newer.hidden = older.hidden = true;
    move();
    attempt(outcome, load, "");
  }

  poll(signal, 2000, load);
}

// eventList returns an element, and a function that shows events in it as links to their replays.
export function eventList({ withCamera } = {}) {
  const element = h("div.events");
  let last;
  function show(events) {
    const state = JSON.stringify(events.map(({ id, revision, mark }) => [id, revision, mark]));
    if (state === last) return;
    last = state;
    fill(element, events.length === 0 && h("p.hint", {}, "No events."), events.map((event) =>
      h("a.event", { href: link("event", event.id) },
        withCamera && h("strong", {}, event.camera),
        h("span", {}, timeText(event.startTime)),
        h("span.hint", {}, [`peak ${scoreText(event.peakScore ?? 0)}`, lengthText(event), classText(event)].filter(Boolean).join(" · ")),
        markBadge(event.mark))));
  }
  return { element, show };
}

export const isOver = (event) => event.phase === "EVENT_PHASE_END";

export function lengthText(event) {
  const seconds = (new Date(event.endTime) - new Date(event.startTime)) / 1000;
  if (!isOver(event)) return "going on";
  return seconds < 0.1 ? "an instant" : `${seconds.toFixed(1)} s`;
}

function classText({ classification }) {
  const { label, top: [best] = [] } = classification ?? {};
  return best && best.name === label ? `${label} ${percent(best.probability)}` : label;
}

export function markBadge({ falseAlarm, label } = {}) {
  if (falseAlarm) return h("span.state.offline", {}, "✕ False alarm");
  return label ? h("span.state.alarm", {}, `✓ ${label}`) : h("span.state.unmarked", {}, "Not marked");
}
