// Draws scores over time beside the alarm level.
import { scoreText } from "./dom.js";
import { begin, ink } from "./draw.js";

// drawTimeline draws points of { seconds, score } between two times. Ticks count from origin, and cursor marks one moment.
export function drawTimeline(canvas, points, { from, to, origin, level, cursor }) {
  const { pen, width, height } = begin(canvas);
  const [left, right, top, bottom] = [40, width - 16, 10, height - 22];
  const highest = 1.15 * Math.max(level ?? 0, ...points.map(({ score = 0 }) => score)) || 1;
  const x = (seconds) => left + ((right - left) * (seconds - from)) / (to - from || 1);
  const y = (score) => bottom - ((bottom - top) * score) / highest;
  const line = (x0, y0, x1, y1, color) => {
    pen.strokeStyle = color;
    pen.stroke(new Path2D(`M${x0} ${y0}L${x1} ${y1}`));
  };

  Object.assign(pen, { fillStyle: ink.faint, textAlign: "right", textBaseline: "middle" });
  for (const score of ticks(0, highest, 4)) {
    line(left, y(score), right, y(score), ink.line);
    pen.fillText(`${score}`, left - 6, y(score), left - 8);
  }
  pen.textAlign = "center";
  for (const seconds of ticks(from - origin, to - origin, (right - left) / 60)) {
    pen.fillText(`${seconds} s`, x(origin + seconds), bottom + 13);
  }

  const curve = new Path2D();
  let joined = false;
  for (const { seconds, score } of points.filter((point) => point.seconds >= from)) {
    if (score !== undefined && !joined) curve.moveTo(x(seconds), y(score));
    joined = score !== undefined;
    if (joined) curve.lineTo(x(seconds), y(score));
  }
  Object.assign(pen, { strokeStyle: ink.good, lineWidth: 2 });
  pen.stroke(curve);
  if (cursor !== undefined) line(x(cursor), top, x(cursor), bottom, ink.text);
  if (!level) return;

  Object.assign(pen, { fillStyle: ink.alarm, textAlign: "left", textBaseline: "bottom", lineWidth: 1 });
  pen.fillText(`alarm level ${scoreText(level)}`, left + 6, y(level) - 3);
  pen.setLineDash([5, 5]);
  line(left, y(level), right, y(level), ink.alarm);
  pen.setLineDash([]);
  pen.clip(new Path2D(`M0 0H${width}V${y(level)}H0Z`));
  pen.lineWidth = 3;
  pen.stroke(curve);
}

// ticks returns round numbers from low to high, no more than about most of them.
function ticks(low, high, most) {
  const least = (high - low) / Math.max(most, 1);
  if (!(least > 0)) return [];
  const step = [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(least))).find((size) => size >= least);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => Number(((first + i) * step).toPrecision(6)));
}
