// Draws scores over time beside the alarm level.
import { scoreText } from "../ui/words.js";
import { ink } from "./skeleton.js";

const tickSpacing = 70;

// drawTimeline draws points of { seconds, score } between the times from and to. A point without a score breaks the
// curve. Ticks count from origin, cursor marks one moment, and spans of { from, to } are shaded as events.
export function drawTimeline({ pen, width, height }, { points, from, to, origin, level, cursor, spans }) {
  const [left, right, top, bottom] = [34, width - 16, 6, height - 20];
  const shown = points.filter(({ seconds }) => seconds >= from);
  const highest = 1.25 * Math.max(level ?? 0, ...shown.map(({ score = 0 }) => score)) || 1;
  const x = (seconds) => left + ((right - left) * (seconds - from)) / (to - from || 1);
  const y = (score) => bottom - ((bottom - top) * score) / highest;

  function line(x0, y0, x1, y1, color) {
    pen.strokeStyle = color;
    pen.stroke(new Path2D(`M${x0} ${y0}L${x1} ${y1}`));
  }

  for (const span of spans.filter((span) => span.to >= from)) {
    const start = x(Math.max(span.from, from));
    const length = Math.max(x(Math.min(span.to, to)) - start, 3);
    pen.fillStyle = `${ink.alarm}22`;
    pen.fillRect(start, top, length, bottom - top);
    pen.fillStyle = ink.alarm;
    pen.fillRect(start, bottom + 1, length, 3);
  }

  Object.assign(pen, { fillStyle: ink.faint, textAlign: "right", textBaseline: "middle" });
  for (const score of ticks(0, highest, 3)) {
    line(left, y(score), right, y(score), ink.line);
    pen.fillText(`${score}`, left - 6, y(score), left - 8);
  }
  pen.textAlign = "center";
  for (const seconds of ticks(from - origin, to - origin, (right - left) / tickSpacing)) {
    pen.fillText(`${seconds} s`, x(origin + seconds), bottom + 13);
  }

  if (level) {
    Object.assign(pen, { fillStyle: ink.warning, textAlign: "left", textBaseline: "bottom" });
    pen.fillText(`unusual from ${scoreText(level)}`, left + 6, y(level) - 2);
    pen.setLineDash([5, 5]);
    line(left, y(level), right, y(level), ink.warning);
    pen.setLineDash([]);
  }

  const curve = new Path2D();
  let joined = false;
  for (const { seconds, score } of shown) {
    if (score !== undefined && !joined) curve.moveTo(x(seconds), y(score));
    joined = score !== undefined;
    if (joined) curve.lineTo(x(seconds), y(score));
  }
  Object.assign(pen, { strokeStyle: ink.good, lineWidth: 2 });
  pen.stroke(curve);
  if (cursor !== undefined) line(x(cursor), top, x(cursor), bottom, ink.text);
}

// ticks returns round numbers from low to high, no more than about most of them.
function ticks(low, high, most) {
  const leastStep = (high - low) / Math.max(most, 1);
  if (!(leastStep > 0)) return [];
  const magnitude = 10 ** Math.floor(Math.log10(leastStep));
  const step = [1, 2, 5, 10].map((digit) => digit * magnitude).find((size) => size >= leastStep);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, i) => Number(((first + i) * step).toPrecision(6)));
}
