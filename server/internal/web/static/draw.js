// Draws skeletons on canvases. A skeleton is a flat list of each joint's x, y and confidence.
import { live } from "./api.js";
import { scoreText } from "./dom.js";

export const { bones, jointNames } = await live("body");

const style = getComputedStyle(document.documentElement);
export const ink = Object.fromEntries(["text", "faint", "line", "good", "alarm", "expected"]
  .map((name) => [name, style.getPropertyValue(`--${name}`)]));

// scoreColor goes from green, through yellow, to red at the alarm level.
export function scoreColor(score, level) {
  if (score === undefined) return ink.faint;
  const nearness = level ? Math.min(score / level, 1) : 0;
  return `hsl(${150 * (1 - nearness ** 2)} 80% ${55 + 8 * nearness}%)`;
}

// begin clears a canvas and returns its context, which counts in CSS pixels, and its size.
export function begin(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const [columns, rows] = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== columns || canvas.height !== rows) Object.assign(canvas, { width: columns, height: rows });
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { lineCap: "round", lineJoin: "round", font: "12px system-ui, sans-serif" });
  return { pen, width, height };
}

// shapeLike gives a canvas the proportions of a camera's image, and keeps a tall one within the window.
export function shapeLike(canvas, { width = 16, height = 9 }) {
  Object.assign(canvas.style, { aspectRatio: `${width} / ${height}`, maxWidth: `${(75 * width) / height}vh` });
}

export function note(canvas, text) {
  const { pen, width, height } = begin(canvas);
  Object.assign(pen, { fillStyle: ink.faint, textAlign: "center", font: "14px system-ui, sans-serif" });
  pen.fillText(text, width / 2, height / 2, width - 16);
}

// place scales and shifts a skeleton into a list of points, with null for a missing joint.
export const place = (joints = [], scale = 1, left = 0, top = 0) => jointNames.map((_, joint) =>
  joints[3 * joint + 2] > 0 ? { x: left + scale * joints[3 * joint], y: top + scale * joints[3 * joint + 1] } : null);

export function extent(points) {
  const [xs, ys] = ["x", "y"].map((axis) => points.filter(Boolean).map((point) => point[axis]));
  return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) };
}

export function drawSkeleton(pen, points, color, lineWidth, dash = []) {
  Object.assign(pen, { strokeStyle: color, fillStyle: color, lineWidth });
  pen.setLineDash(dash);
  pen.beginPath();
  for (const [from, to] of bones.map((bone) => bone.map((joint) => points[joint]))) {
    if (!from || !to) continue;
    pen.moveTo(from.x, from.y);
    pen.lineTo(to.x, to.y);
  }
  pen.stroke();
  pen.setLineDash([]);
  if (dash.length) return;
  for (const point of points.filter(Boolean)) {
    pen.beginPath();
    pen.arc(point.x, point.y, 0.8 * lineWidth, 0, 2 * Math.PI);
    pen.fill();
  }
}

export function drawZones(pen, zones, width, height) {
  pen.save();
  Object.assign(pen, { strokeStyle: ink.faint, lineWidth: 1.5, textAlign: "center" });
  pen.setLineDash([6, 5]);
  for (const [i, { corners }] of zones.entries()) {
    const points = corners.map(({ x = 0, y = 0 }) => ({ x: x * width, y: y * height }));
    pen.beginPath();
    for (const { x, y } of points) pen.lineTo(x, y);
    pen.closePath();
    pen.fillStyle = "#ffffff14";
    pen.fill();
    pen.stroke();
    const { left, top, right, bottom } = extent(points);
    pen.fillStyle = ink.text;
    if (points.length > 2) pen.fillText(`zone ${i + 1}, ignored`, (left + right) / 2, (top + bottom) / 2);
  }
  pen.restore();
}

// drawScene draws one frame's people. Those at the alarm level are also boxed, thicker and labelled with ▲.
export function drawScene(canvas, image, people = [], level, zones = []) {
  shapeLike(canvas, image);
  const { pen, width, height } = begin(canvas);
  const scale = width / image.width;
  const thin = width < 500 ? 1.25 : 2;
  drawZones(pen, zones, width, height);
  const ranked = people.map(({ joints, score, still, ...rest }) => ({ ...rest, still, points: place(joints, scale), score: still ? undefined : score }))
    .sort((a, b) => (b.score ?? -1) - (a.score ?? -1));
  for (const { points, score, explanation } of ranked.toReversed()) {
    const { left, top, right, bottom } = extent(points);
    drawSkeleton(pen, place(expectedJoints(explanation), scale), ink.expected, thin / 2, [3, 3]);
    drawSkeleton(pen, points, scoreColor(score, level), score >= level ? 1.6 * thin : thin);
    pen.lineWidth = 1;
    if (score >= level) pen.strokeRect(left - 6, top - 6, right - left + 12, bottom - top + 12);
  }
  drawLabels(pen, ranked, level, width);
}

// drawLabels leaves out a label that would cover an earlier one.
function drawLabels(pen, people, level, width) {
  const taken = [];
  for (const { track = 0, points, score, still } of people) {
    const { left, top, right, bottom } = extent(points);
    const label = `${score >= level ? "▲ " : ""}#${track} ${still ? "still" : score === undefined ? "" : scoreText(score)}`;
    const room = pen.measureText(label).width + 4;
    const [x, y] = [Math.max(2, Math.min((left + right - room) / 2, width - room)), top > 22 ? top - 11 : bottom + 20];
    const covers = (other) => Math.abs(other.y - y) < 13 && x < other.x + other.room && other.x < x + room;
    if (right < 0 || left > width || taken.some(covers)) continue;
    taken.push({ x, y, room });
    pen.fillStyle = scoreColor(score, level);
    pen.fillText(label, x, y);
  }
}

// expectedJoints is the pose that the model predicted or, failing that, reconstructed.
const expectedJoints = (explanation) => explanation?.predictedJoints?.length ? explanation.predictedJoints : explanation?.reconstructedJoints;
