// One camera, live.
import { call, live, poll } from "./api.js";
import { canvas, facts, fill, h, link, panel, percent, scoreText, setText, timeText } from "./dom.js";
import { drawScene, note, shapeLike } from "./draw.js";
import { eventList } from "./events.js";
import { explanationView } from "./explanation.js";
import { mapView } from "./map.js";
import { eventsText, showState, stateOf } from "./status.js";
import { drawTimeline } from "./timeline.js";

export function showCamera(main, signal, camera) {
  const badge = h("span");
  const scene = canvas("scene", "The camera's people, live");
  const caption = h("p.hint.caption");
  const timeline = canvas("timeline", "The frame score over the last two minutes");
  const details = h("div");
  const explanation = explanationView();
  const map = mapView(camera);
  const events = eventList();
  main.append(
    h("div.heading", {}, h("h1", {}, camera), badge),
    h("div.columns", {},
      h("div", {}, h("section.panel", {}, scene, caption, timeline), panel("Where scores are high", map.element)),
      h("div", {}, panel("Highest now", explanation.element),
        panel("Latest events", events.element, h("a", { href: link("events", camera) }, "All of this camera's events")),
        panel("Status", details))));

  let status = {};
  let zones = [];
  let explainedAt = 0;

  poll(signal, 40, async () => {
    const frame = await live("frame", { camera });
    if (!frame) {
      shapeLike(scene, status);
      note(scene, absence(status));
      setText(caption, "");
      explanation.show();
      return;
    }
    drawScene(scene, frame, frame.people, status.alarmLevel, zones);
    setText(caption, `Frame ${frame.number}, ${frame.people.length} in view. ▲ marks a score at the alarm level; dashed is the expected pose.`);
    // Numbers that change with every frame cannot be read.
    if (performance.now() - explainedAt < 400) return;
    explainedAt = performance.now();
    const scored = frame.people.filter((person) => person.score !== undefined && !person.still);
    explanation.show(scored.sort((a, b) => b.score - a.score)[0], status.alarmLevel);
  });

  poll(signal, 500, async () => {
    const history = await live("history", { camera });
    const now = history.timeline.at(-1)?.seconds ?? 0;
    const span = Math.max(30, Math.min(now, history.span));
    drawTimeline(timeline, history.timeline, { from: now - span, to: now, origin: now, level: status.alarmLevel });
    map.show({ image: status, heat: history.heat });
  });

  poll(signal, 2000, async () => {
    const { camera: info } = await call("CameraService/GetCamera", { camera });
    status = info.status ?? {};
    zones = info.settings?.ignoreZones ?? [];
    showState(badge, stateOf(info));
    fill(details, statusFacts(info));
    const { events: latest = [] } = await call("EventService/ListEvents", { camera, pageSize: 50 });
    events.show(latest.slice(0, 5));
    map.show({ zones, events: latest });
  });
}

// absence says why there is no frame. Live frames stay on the replica that has the stream.
function absence({ streaming, replica }) {
  return streaming ? `No frames here. The stream is on ${replica}.` : "This camera is not streaming.";
}

function statusFacts(info) {
  const { status = {} } = info;
  const rate = (perHour) => `${Number(perHour.toPrecision(2))} an hour`;
  return facts([
    ["Events", eventsText(info)],
    ["Alarm level", status.alarmLevel && scoreText(status.alarmLevel)],
    ["False alarms aimed for", status.falseAlarmsPerHour && rate(status.falseAlarmsPerHour)],
    ["Lowest rate supported", status.supportedFalseAlarmsPerHour ? rate(status.supportedFalseAlarmsPerHour) : "none yet"],
    ["Drift", percent(status.drift ?? 0)],
    ["Image", status.width && `${status.width} × ${status.height}`],
    ["Last frame", status.lastFrameTime && timeText(status.lastFrameTime)],
    ["Replica", status.replica],
    ["Model", status.model],
  ]);
}
