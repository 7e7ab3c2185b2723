// A camera's image as a map of scores and events, on which zones to ignore are drawn.
import { attempt, call } from "./api.js";
import { button, canvas, fill, h, scoreText, setText } from "./dom.js";
import { begin, drawZones, ink, shapeLike } from "./draw.js";

// mapView returns an element, and a function that updates any of its image, heat, events and zones.
export function mapView(camera) {
  const shown = { image: {}, events: [], zones: [] };
  const map = canvas("map", "The mean score in each part of the image");
  const legend = h("p.hint");
  const tools = h("div.row.tools");
  const outcome = h("p.hint", { role: "status" });
  let corners = null; // of the zone being drawn

  function draw() {
    shapeLike(map, shown.image);
    const { pen, width, height } = begin(map);
    const highest = shown.heat ? drawHeat(pen, shown.heat, width, height) : 0;
    setText(legend, `Larger, brighter squares have a higher mean score${highest ? `, up to ${scoreText(highest)}` : ""}. ✕ marks a recent event.`);
    Object.assign(pen, { fillStyle: ink.text, textAlign: "center", textBaseline: "middle" });
    for (const box of shown.events.map(({ explanation }) => explanation?.reconstructedBox).filter(Boolean)) {
      const { left = 0, top = 0, right = 0, bottom = 0 } = box;
      pen.fillText("✕", (width * (left + right)) / 2 / shown.image.width, (height * (top + bottom)) / 2 / shown.image.height);
    }
    drawZones(pen, corners ? [...shown.zones, { corners }] : shown.zones, width, height);
    for (const { x, y } of corners ?? []) pen.fillRect(x * width - 3, y * height - 3, 6, 6);
  }

  function edit(next) {
    corners = next;
    map.classList.toggle("drawing", corners !== null);
    outcome.textContent = corners ? "Click the zone's corners in order. People whose middle is inside raise no alarm." : "";
    fill(tools, corners
      ? [Object.assign(button("Save zone", () => save([...shown.zones, { corners }])), { disabled: corners.length < 3 }),
        button("Cancel", () => edit(null))]
      : [button("Draw a zone to ignore", () => edit([])),
        ...shown.zones.map((_, i) => button(`Remove zone ${i + 1}`, () => save(shown.zones.toSpliced(i, 1))))]);
    draw();
  }

  const save = (ignoreZones) => attempt(outcome, async () => {
    await call("CameraService/UpdateCamera", { camera, settings: { ignoreZones }, updateMask: "ignoreZones" });
    shown.zones = ignoreZones;
    edit(null);
  }, "Saved.");

  map.onclick = ({ offsetX, offsetY }) => {
    const share = (offset, side) => Math.min(Math.max(offset / side, 0), 1);
    if (corners) edit([...corners, { x: share(offsetX, map.clientWidth), y: share(offsetY, map.clientHeight) }]);
  };

  function show(update) {
    // Saving replaces all zones, so the tools appear only once the stored ones are known.
    const newTools = update.zones && (update.zones.length !== shown.zones.length || !tools.firstChild);
    Object.assign(shown, update);
    if (newTools) edit(corners);
    else draw();
  }
  return { element: h("div", {}, map, legend, tools, outcome), show };
}

// drawHeat draws a square for each cell that people have been in, and returns the highest mean.
function drawHeat(pen, rows, width, height) {
  const highest = Math.max(...rows.flat());
  const [across, down] = [width / rows[0].length, height / rows.length];
  rows.forEach((row, r) => row.forEach((mean, c) => {
    if (!mean) return;
    const share = mean / highest;
    const size = 0.25 + 0.7 * Math.sqrt(share);
    pen.fillStyle = `hsl(${260 + 145 * share} ${45 + 50 * share}% ${32 + 30 * share}%)`;
    pen.fillRect((c + 0.5 - size / 2) * across, (r + 0.5 - size / 2) * down, size * across, size * down);
  }));
  return highest;
}
