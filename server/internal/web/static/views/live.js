// A camera's people as they move, and its scores over the last two minutes.
import { useEffect, useRef } from "preact/hooks";
import { live } from "../data/api.js";
import { useConnection } from "../data/connection.js";
import { useResource } from "../data/resource.js";
import { drawScene } from "../draw/scene.js";
import { drawTimeline } from "../draw/timeline.js";
import { html } from "../ui/html.js";
import { Canvas } from "../ui/parts.js";
import { durationText, isOpen } from "../ui/words.js";

const framePeriod = 40;
// Numbers that change with every frame cannot be read.
const readingTime = 500;
const shortestTimeline = 30;

// LivePeople fills a Stage with the latest frame, or with the reason why there is none.
// It tells onHighest, now and then, who has the highest score.
export function LivePeople({ camera, events, period = framePeriod, onHighest }) {
  const { id, status } = camera;
  const { value, error } = useResource(`frame ${id}`, () => live("frame", { camera: id }), { period, rest: period });
  const cutOff = useConnection().lost || error;
  const frame = cutOff ? undefined : value?.frame;

  const toldAt = useRef(-Infinity);
  useEffect(() => {
    if (frame && performance.now() - toldAt.current < readingTime) return;
    toldAt.current = frame ? performance.now() : -Infinity;
    onHighest?.(frame?.people.find((person) => person.explanation));
  }, [frame]);

  const draw = (canvas) =>
    frame && drawScene(canvas, { imageWidth: frame.width, people: frame.people, level: status.alarmLevel, events });
  return html`
    <${Canvas} kind="scene" label="The camera's people, live" draw=${draw} />
    ${frame
      ? html`<p class="caption">Live · frame ${frame.number} · ${frame.people.length} in view</p>`
      : html`<p class="absence">${cutOff ? "Not live: the server does not answer." : absence(value, status)}</p>`}`;
}

function absence(answer, status) {
  if (answer?.stalledSeconds) return `Not live: no frame has arrived for ${durationText(answer.stalledSeconds)}.`;
  if (!answer || answer.streaming) return "Waiting for the next frame…";
  return status.streaming ? `Waiting for frames from ${status.replica}…` : "This camera is not streaming.";
}

export const useHistory = (id, period) =>
  useResource(`history ${id}`, () => live("history", { camera: id }), { period });

const seconds = (time) => new Date(time) / 1000;

export function LiveTimeline({ camera, events }) {
  const { now = 0, span = 0, timeline = [] } = useHistory(camera.id, 500).value ?? {};
  const length = Math.max(shortestTimeline, Math.min(now - (timeline[0]?.seconds ?? now), span));
  const spans = events.map((event) =>
    ({ from: seconds(event.serverStartTime), to: isOpen(event) ? now : seconds(event.serverEndTime) }));
  const chart = { points: timeline, from: now - length, to: now, origin: now, level: camera.status.alarmLevel, spans };
  const draw = (canvas) => drawTimeline(canvas, chart);
  return html`<${Canvas} kind="timeline" label="The highest score over the last two minutes" draw=${draw} />`;
}
