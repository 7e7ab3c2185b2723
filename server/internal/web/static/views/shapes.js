// A camera's zones and lines, drawn over its image.
import { html } from "../ui/html.js";
import { aspectOf } from "../ui/parts.js";
import { durationText } from "../ui/words.js";

// shapesOf lists the zones and lines in settings. Each is { list, stored, name, points }: the field of the settings
// that holds it, and the message as it is there. Those of ignoreZones have no name of their own.
export const shapesOf = ({ zones, lines, ignoreZones }) => [
  ...zones.map((stored) => ({ ...stored, list: "zones", stored, points: stored.corners })),
  ...ignoreZones.map((stored, i) =>
    ({ list: "ignoreZones", stored, points: stored.corners, name: `Ignored area ${i + 1}`, ignore: true })),
  ...lines.map((stored) => ({ ...stored, list: "lines", stored, points: [stored.start, stored.end] })),
];

export const isLine = (shape) => shape.list === "lines";

export function rulesText(shape) {
  const oneWay = shape.direction && shape.direction !== "DIRECTION_UNSPECIFIED";
  const rules = [
    isLine(shape) && (oneWay ? "crossing one way" : "crossing either way"),
    shape.ignore && "ignored",
    shape.intrusion && "intrusion",
    shape.loiteringSeconds > 0 && `loitering after ${durationText(shape.loiteringSeconds)}`,
    shape.crowdLimit > 0 && `more than ${shape.crowdLimit} people`,
    shape.allowLying && "lying allowed",
    shape.schedule?.periods.join("; "),
  ];
  return rules.filter(Boolean).join(", ") || "no rule";
}

export const placed = ({ x, y }) => ({ left: `${100 * x}%`, top: `${100 * y}%` });

const mean = (numbers) => numbers.reduce((sum, number) => sum + number, 0) / numbers.length;
const middleOf = (points) => ({ x: mean(points.map(({ x }) => x)), y: mean(points.map(({ y }) => y)) });

// Shapes fills a Stage. Those whose names are in `alarming` are red.
export function Shapes({ shapes, image, alarming = [] }) {
  const drawn = shapes.filter(({ points }) => points.length > 1);
  const toneOf = ({ editing, name, ignore }) => {
    if (editing) return "editing";
    if (alarming.includes(name)) return "alarming";
    return ignore ? "ignored" : "";
  };
  return html`
    <div class="shapes">
      <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
        ${drawn.map((shape) => html`
          <polygon class=${toneOf(shape)} points=${shape.points.map(({ x, y }) => `${x},${y}`).join(" ")} />`)}
      </svg>
      ${drawn.map((shape) => html`
        <span class=${toneOf(shape)} style=${placed(labelPlace(shape.points))}>
          ${shape.name}${shape.ignore && " (ignored)"}
        </span>`)}
      ${drawn.filter(isLine).map((line) => html`<${Arrow} line=${line} aspect=${aspectOf(image)} />`)}
    </div>`;
}

// labelPlace is the top corner, moved in from the image's edges, as the middle is where the people are.
function labelPlace(points) {
  const top = points.toSorted((a, b) => a.y + a.x / 10 - (b.y + b.x / 10))[0];
  return { x: Math.min(top.x, 0.85), y: Math.min(top.y, 0.92) };
}

const arrows = new Map([["DIRECTION_LEFT_TO_RIGHT", "↓"], ["DIRECTION_RIGHT_TO_LEFT", "↑"]]);

// Arrow points the way that counts. Unturned, the line runs to the right, so its right-hand side is below.
function Arrow({ line: { points, direction }, aspect }) {
  const [start, end] = points;
  const angle = Math.atan2(end.y - start.y, (end.x - start.x) * aspect);
  const style = { ...placed(middleOf(points)), rotate: `${angle}rad` };
  return html`<b class="arrow" aria-hidden="true" style=${style}>${arrows.get(direction) ?? "↕"}</b>`;
}
