// Draws a person's pose close up, beside what the model expected of it.
import { drawSkeleton, extent, ink, place } from "./skeleton.js";

const margin = 8;
const captionHeight = 22;

// drawPoses draws the close-ups at one scale, with the observed pose faint under the expected one.
export function drawPoses({ pen, width, height }, joints, explanation, color) {
  const expected = [explanation?.predictedJoints, explanation?.reconstructedJoints].find((pose) => pose?.length);
  const poses = [{ name: "Seen", skeleton: joints, color }];
  if (expected) poses.push({ name: "Expected", skeleton: expected, color: ink.accent });
  const column = width / poses.length;
  const room = { width: column - 2 * margin, height: height - captionHeight - 2 * margin };
  const boxes = poses.map(({ skeleton }) => extent([...place(joints), ...place(skeleton)]));
  const fits = boxes.flatMap(({ left, top, right, bottom }) =>
    [room.width / (right - left + 1), room.height / (bottom - top + 1)]);
  const scale = Math.min(...fits);
  for (const [i, pose] of poses.entries()) {
    const { left, top, right, bottom } = boxes[i];
    const middle = { x: (i + 0.5) * column, y: margin + room.height / 2 };
    const closeUp = (skeleton) =>
      place(skeleton, scale, middle.x - (scale * (left + right)) / 2, middle.y - (scale * (top + bottom)) / 2);
    if (i > 0) {
      drawSkeleton(pen, closeUp(joints), ink.line, 2);
      pen.fillRect(Math.round(i * column), margin, 1, height - 2 * margin);
    }
    drawSkeleton(pen, closeUp(pose.skeleton), pose.color, 2);
    Object.assign(pen, { fillStyle: ink.faint, textAlign: "center" });
    pen.fillText(pose.name, middle.x, height - margin);
  }
}
