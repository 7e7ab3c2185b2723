// Draws one frame's people.
import { actName, kindName, scoreText } from "../ui/words.js";
import { drawSkeleton, extent, ink, place, scoreColor } from "./skeleton.js";

const boxMargin = 6;
const labelHeight = 16;

// drawScene draws people in an image of that width. Those in one of the events are red, boxed and named by its kind.
export function drawScene({ pen, width }, { imageWidth, people, level, events = [] }) {
  const thin = width < 500 ? 1.25 : 2;
  const figures = people.map((person) => figureOf(person, width / imageWidth, level, events));
  // The most important are drawn last, on top, and have the first claim to the room for a label.
  figures.sort((a, b) => b.rank - a.rank);
  for (const { points, box, color, alarming } of figures.toReversed()) {
    drawSkeleton(pen, points, color, alarming ? 1.6 * thin : thin);
    if (!alarming) continue;
    pen.lineWidth = 1;
    const [left, top] = [box.left - boxMargin, box.top - boxMargin];
    pen.strokeRect(left, top, box.right + boxMargin - left, box.bottom + boxMargin - top);
  }
  drawLabels(pen, figures, width);
}

function figureOf({ track, joints, score, still, ignored, act }, scale, level, events) {
  const points = place(joints, scale);
  const figure = { points, box: extent(points) };
  const event = !ignored && events.find(({ tracks }) => tracks.includes(track));
  if (event) {
    return { ...figure, alarming: true, rank: 1000, color: ink.alarm, label: `▲ #${track} ${kindName(event.kind)}` };
  }
  if (ignored || still) {
    return { ...figure, rank: -1, color: ink.faint, label: `#${track} ${ignored ? "ignored" : "still"}` };
  }
  const words = [`#${track}`, score !== undefined && scoreText(score), act && actName(act)];
  return { ...figure, rank: score ?? 0, color: scoreColor(score, level), label: words.filter(Boolean).join(" ") };
}

// drawLabels leaves out a label that would cover an earlier one.
function drawLabels(pen, figures, width) {
  const taken = [];
  Object.assign(pen, { strokeStyle: ink.stage, lineWidth: 4 });
  for (const { box, color, label, alarming } of figures) {
    pen.font = alarming ? "bold 14px system-ui, sans-serif" : "12px system-ui, sans-serif";
    const room = pen.measureText(label).width + 4;
    const x = Math.max(2, Math.min((box.left + box.right - room) / 2, width - room));
    const y = box.top > 2 * labelHeight ? box.top - 2 * boxMargin : box.bottom + boxMargin + labelHeight;
    const covers = (other) => Math.abs(other.y - y) < labelHeight && x < other.x + other.room && other.x < x + room;
    if (box.right < 0 || box.left > width || taken.some(covers)) continue;
    taken.push({ x, y, room });
    pen.fillStyle = color;
    pen.strokeText(label, x, y);
    pen.fillText(label, x, y);
  }
}
