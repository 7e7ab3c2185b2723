// Draws skeletons. The API gives one as a flat list of each joint's x, y and confidence.
import { session } from "../data/session.js";

// ink has the colours of the style sheet's variables, for canvases.
export const ink = {
  text: "#e6eaf0",
  faint: "#9fabbc",
  line: "#323b49",
  stage: "#0b0e13",
  good: "#3ecf8e",
  warning: "#f0c24b",
  alarm: "#ff6b6b",
  accent: "#7cb8ff",
};

// scoreColor goes from green to amber at the alarm level. Red is kept for the people of an event.
export function scoreColor(score, level) {
  if (score === undefined) return ink.faint;
  const nearness = level ? Math.min(score / level, 1) : 0;
  return `hsl(${150 - 108 * nearness ** 2} 75% 56%)`;
}

// place scales and shifts a skeleton into a list of points, with null for a missing joint.
export function place(joints = [], scale = 1, left = 0, top = 0) {
  return session.jointNames.map((_, joint) => {
    const [x, y, confidence] = joints.slice(3 * joint, 3 * joint + 3);
    return confidence > 0 ? { x: left + scale * x, y: top + scale * y } : null;
  });
}

export function extent(points) {
  const xs = points.filter(Boolean).map(({ x }) => x);
  const ys = points.filter(Boolean).map(({ y }) => y);
  return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) };
}

export function drawSkeleton(pen, points, color, lineWidth) {
  Object.assign(pen, { strokeStyle: color, fillStyle: color, lineWidth });
  pen.beginPath();
  for (const bone of session.bones) {
    const [from, to] = bone.map((joint) => points[joint]);
    if (!from || !to) continue;
    pen.moveTo(from.x, from.y);
    pen.lineTo(to.x, to.y);
  }
  pen.stroke();
  const radius = 0.8 * lineWidth;
  pen.beginPath();
  for (const { x, y } of points.filter(Boolean)) {
    pen.moveTo(x + radius, y);
    pen.arc(x, y, radius, 0, 2 * Math.PI);
  }
  pen.fill();
}
