// The corners of the zone, or the ends of the line, that is being edited: placed and moved by mouse, touch or keyboard.
import { useRef } from "preact/hooks";
import { html } from "../../ui/html.js";
import { percent } from "../../ui/words.js";
import { isLine, placed } from "../shapes.js";

const maxCorners = 64;
const smallStep = 0.01;
const largeStep = 0.1;
const arrowKeys = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export const hasRoom = (shape) => shape.points.length < (isLine(shape) ? 2 : maxCorners);

const within = (share) => Number(Math.min(Math.max(share, 0), 1).toFixed(4));
const pointAt = (x, y) => ({ x: within(x), y: within(y) });

const startingZone = [pointAt(0.35, 0.35), pointAt(0.65, 0.35), pointAt(0.65, 0.75), pointAt(0.35, 0.75)];
const startingLine = [pointAt(0.5, 0.9), pointAt(0.5, 0.3)];

// nextPoint is where a point that was not clicked goes: around a rectangle, and then on the closing edge.
export function nextPoint(shape) {
  const { points } = shape;
  const start = (isLine(shape) ? startingLine : startingZone)[points.length];
  return start ?? pointAt((points[0].x + points.at(-1).x) / 2, (points[0].y + points.at(-1).y) / 2);
}

// focusCorner moves the focus to a corner, once that has been rendered.
export function focusCorner(index) {
  setTimeout(() => document.querySelectorAll(".corner")[index]?.focus());
}

export function Corners({ shape, onChange }) {
  const { points } = shape;
  const surface = useRef();

  function pointOf({ clientX, clientY }) {
    const { left, top, width, height } = surface.current.getBoundingClientRect();
    return pointAt((clientX - left) / width, (clientY - top) / height);
  }

  function add(event) {
    if (event.target === surface.current && hasRoom(shape)) onChange([...points, pointOf(event)]);
  }

  function drag(event, index) {
    if (event.target.hasPointerCapture(event.pointerId)) onChange(points.with(index, pointOf(event)));
  }

  function press(event, index) {
    const { x, y } = points[index];
    const step = event.shiftKey ? largeStep : smallStep;
    const [right, down] = arrowKeys[event.key] ?? [];
    if (right !== undefined) {
      onChange(points.with(index, pointAt(x + right * step, y + down * step)));
    } else if (event.key === "Delete" || event.key === "Backspace") {
      onChange(points.toSpliced(index, 1));
      focusCorner(Math.max(index - 1, 0));
    } else if (event.key === "Enter" && hasRoom(shape)) {
      onChange([...points, nextPoint(shape)]);
      focusCorner(points.length);
    } else {
      return;
    }
    event.preventDefault();
  }

  return html`
    <div class="corners" ref=${surface} onClick=${add}>
      ${points.map((point, i) => html`
        <button type="button" class="corner" style=${placed(point)}
          aria-label="Point ${i + 1}, ${percent(point.x)} from the left, ${percent(point.y)} from the top"
          onPointerDown=${(event) => event.target.setPointerCapture(event.pointerId)}
          onPointerMove=${(event) => drag(event, i)} onKeyDown=${(event) => press(event, i)}>${i + 1}</button>`)}
    </div>`;
}
