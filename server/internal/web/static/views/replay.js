// Plays an event's clip in a loop.
import { useEffect, useMemo, useState } from "preact/hooks";
import { useCamera } from "../data/cameras.js";
import { drawScene } from "../draw/scene.js";
import { drawTimeline } from "../draw/timeline.js";
import { html } from "../ui/html.js";
import { Button, Canvas, Input, Stage, useShortcuts } from "../ui/parts.js";
import { Shapes, shapesOf } from "./shapes.js";

// longestStay is how long the last frame, and one before a gap, is shown, in milliseconds.
const longestStay = 1000;

export function Replay({ event }) {
  if (event.clip?.frames.length) return html`<${Player} event=${event} />`;
  return html`<${Stage}><p class="absence">This event's skeletons are no longer stored.</p><//>`;
}

function Player({ event }) {
  const { clip, level } = event;
  const { frames } = clip;
  const [playing, setPlaying] = useState(() => !matchMedia("(prefers-reduced-motion)").matches);
  const [position, setPosition] = usePlayback(frames, playing);
  const frame = frames[position];
  const timeline = useMemo(() => timelineOf(event), [clip, event.revision]);
  const started = Number(frame.number) >= Number(event.startFrame);
  const scene = { imageWidth: clip.width, people: frame.people, level, events: started ? [event] : [] };

  function seek(index) {
    setPlaying(false);
    setPosition(Number(index));
  }

  const toggle = () => setPlaying(!playing);
  useShortcuts({ k: toggle });
  const offset = frame.seconds - timeline.origin;
  return html`
    <${Stage} image=${clip}>
      ${event.zone && html`<${EventZone} event=${event} />`}
      <${Canvas} kind="scene" label="The event's people" draw=${(canvas) => drawScene(canvas, scene)} />
    <//>
    <div class="row player">
      <${Button} shortcut="K" onClick=${toggle}>${playing ? "Pause" : "Play"}<//>
      <${Input} type="range" max=${frames.length - 1} aria-label="Frame" value=${position} onChange=${seek} />
      <span class="hint position">${offset.toFixed(1)} s · frame ${frame.number}</span>
    </div>
    <${Canvas} kind="timeline" label="The score of the event's people in each frame"
      draw=${(canvas) => drawTimeline(canvas, { ...timeline, level, cursor: frame.seconds })} />`;
}

// EventZone draws the event's zone or line as it is today.
function EventZone({ event }) {
  const camera = useCamera(event.camera).value;
  const shapes = camera ? shapesOf(camera.settings).filter(({ name }) => name === event.zone) : [];
  return html`<${Shapes} shapes=${shapes} image=${event.clip} />`;
}

function timelineOf({ clip: { frames }, tracks, startFrame, endFrame }) {
  const points = frames.flatMap(({ seconds, people }, i) => {
    const scores = people.filter(({ track }) => tracks.includes(track)).flatMap(({ score }) => score ?? []);
    const point = { seconds, score: scores.length ? Math.max(...scores) : undefined };
    const afterGap = i > 0 && seconds - frames[i - 1].seconds > 2;
    return afterGap ? [{ seconds }, point] : [point];
  });
  const secondsAt = (number) =>
    (frames.find((frame) => Number(frame.number) >= Number(number)) ?? frames.at(-1)).seconds;
  const origin = secondsAt(startFrame);
  const spans = [{ from: origin, to: secondsAt(endFrame) }];
  return { points, from: frames[0].seconds, to: frames.at(-1).seconds, origin, spans };
}

// usePlayback returns the index of the frame to show, which runs in real time while playing, and its setter.
function usePlayback(frames, playing) {
  const [wanted, setPosition] = useState(0);
  const position = Math.min(wanted, frames.length - 1);
  useEffect(() => {
    if (!playing) return;
    const stayAt = (i) =>
      (i + 1 < frames.length ? Math.min(1000 * (frames[i + 1].seconds - frames[i].seconds), longestStay) : longestStay);
    let at = position;
    let shownSince = performance.now();
    let request = requestAnimationFrame(function advance(now) {
      // A tab that was hidden goes on where it stopped.
      shownSince = Math.max(shownSince, now - 2 * longestStay);
      while (now - shownSince >= stayAt(at)) {
        shownSince += stayAt(at);
        at = (at + 1) % frames.length;
      }
      setPosition(at);
      request = requestAnimationFrame(advance);
    });
    return () => cancelAnimationFrame(request);
  }, [frames, playing]);
  return [position, setPosition];
}
