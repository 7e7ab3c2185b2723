// Draws where in the image scores are high, and where events were.
import { ink } from "./skeleton.js";

// drawHeat draws a square for each cell that people have been in: larger and brighter for a higher mean score.
export function drawHeat({ pen, width, height }, rows) {
  const highest = Math.max(...rows.flat());
  const cell = { width: width / rows[0].length, height: height / rows.length };
  for (const [row, means] of rows.entries()) {
    for (const [column, mean] of means.entries()) {
      if (!mean) continue;
      const share = mean / highest;
      const size = 0.25 + 0.7 * Math.sqrt(share);
      const inset = (1 - size) / 2;
      pen.fillStyle = `hsl(${250 + 50 * share} ${35 + 40 * share}% ${22 + 30 * share}%)`;
      pen.fillRect((column + inset) * cell.width, (row + inset) * cell.height, size * cell.width, size * cell.height);
    }
  }
}

export function drawEventPlaces({ pen, width }, events, imageWidth) {
  const scale = width / imageWidth;
  Object.assign(pen, { fillStyle: ink.text, textAlign: "center", textBaseline: "middle" });
  for (const { explanation } of events) {
    const box = explanation?.reconstructedBox ?? explanation?.predictedBox;
    if (box) pen.fillText("✕", (scale * (box.left + box.right)) / 2, (scale * (box.top + box.bottom)) / 2);
  }
}
