// Plays an event's clip in a loop.
import { button, canvas, h, setText } from "./dom.js";
import { drawScene, note } from "./draw.js";
import { drawTimeline } from "./timeline.js";

// replayView returns an element, and a function that gives it an event or a later state of it.
export function replayView(signal) {
  const scene = canvas("scene", "The event's people");
  const timeline = canvas("timeline", "The highest score in each frame of the replay");
  const toggle = button("", () => play(!playing));
  const slider = h("input", { type: "range", value: 0, ariaLabel: "Frame", oninput: () => play(false) });
  const position = h("span.hint.position");
  const controls = h("div.row.tools", { hidden: true }, toggle, slider, position);
  let [event, frames, points] = [{}, [], []];
  let playing;
  let dueAt = 0; // when the frame shown was due

  function play(on) {
    playing = on;
    dueAt = performance.now();
    toggle.textContent = on ? "Pause" : "Play";
    draw();
  }

  function draw() {
    const frame = frames[slider.valueAsNumber];
    if (!frame) return;
    const start = frames.findIndex(({ number = "0" }) => number === (event.startFrame ?? "0"));
    drawScene(scene, event.clip, frame.people, event.level);
    drawTimeline(timeline, points, {
      from: points[0].seconds, to: points.at(-1).seconds, origin: points[Math.max(start, 0)].seconds,
      level: event.level, cursor: frame.seconds ?? 0,
    });
    setText(position, `Frame ${frame.number ?? 0}`);
  }

  function tick(now) {
    if (signal.aborted) return;
    requestAnimationFrame(tick);
    if (!playing || frames.length < 2) return;
    // A tab that was hidden goes on where it stopped.
    dueAt = Math.max(dueAt, now - 2000);
    let at = slider.valueAsNumber;
    const stay = () => (at + 1 < points.length ? Math.min(1000 * (points[at + 1].seconds - points[at].seconds), 1000) : 1000);
    while (now - dueAt >= stay()) {
      dueAt += stay();
      at = (at + 1) % frames.length;
    }
    if (at === slider.valueAsNumber) return;
    slider.value = at;
    draw();
  }

  function show(next) {
    event = next;
    frames = event.clip?.frames ?? [];
    points = frames.map(({ seconds = 0, people = [] }) => {
      const scores = people.map(({ score }) => score).filter((score) => score !== undefined);
      return { seconds, score: scores.length ? Math.max(...scores) : undefined };
    });
    slider.max = frames.length - 1;
    controls.hidden = timeline.hidden = frames.length === 0;
    if (frames.length === 0) note(scene, "This event's skeletons are no longer stored.");
    play(playing);
  }

  play(!matchMedia("(prefers-reduced-motion)").matches);
  requestAnimationFrame(tick);
  addEventListener("resize", draw, { signal });
  return { element: h("div", {}, scene, controls, timeline), show };
}
