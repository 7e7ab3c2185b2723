// All cameras, each a card with its state and recent scores.
import { call, poll } from "./api.js";
import { count, h, link, scoreText, setText } from "./dom.js";
import { eventsText, showState, stateOf } from "./status.js";

export function showCameras(main, signal) {
  const summary = h("p.hint");
  const filter = h("input", { type: "search", placeholder: "Filter by name or state", ariaLabel: "Filter cameras", oninput: arrange });
  const grid = h("div.cards");
  const empty = h("section.panel.empty", { hidden: true }, h("h2", {}, "No cameras yet"),
    h("p", {}, "A camera appears here a few seconds after it starts to stream. To try one from a pose file:"),
    h("code", {}, "skelwatch score FILE --resolution WxH --server ADDRESS"));
  main.append(h("div.heading", {}, h("h1", {}, "Cameras"), summary, filter), empty, grid);

  // Cards are kept and patched: building hundreds anew every few seconds would stutter and lose the focus.
  let cards = new Map();

  // arrange puts alarms first, and moves only the cards that are out of place.
  function arrange() {
    const wanted = filter.value.toLowerCase();
    const shown = [...cards.values()].filter((card) => card.words.includes(wanted));
    const ordered = new Set(shown.sort((a, b) => b.alarming - a.alarming).map((card) => card.element));
    for (const element of [...grid.children]) if (!ordered.has(element)) element.remove();
    let next = grid.firstChild;
    for (const element of ordered) {
      if (element === next) next = next.nextSibling;
      else grid.insertBefore(element, next);
    }
  }

  poll(signal, 2000, async () => {
    const cameras = await listCameras();
    cards = new Map(cameras.map((camera) => [camera.id, (cards.get(camera.id) ?? new Card(camera.id)).show(camera)]));
    arrange();
    const streaming = cameras.filter(({ status }) => status?.streaming).length;
    const alarming = [...cards.values()].filter((card) => card.alarming).length;
    setText(summary, `${count(cameras.length, "camera")}, ${streaming} streaming, ${alarming} in alarm`);
    empty.hidden = cameras.length > 0;
    filter.hidden = summary.hidden = cameras.length === 0;
  });
}

async function listCameras(pageToken) {
  const { cameras = [], nextPageToken } = await call("CameraService/ListCameras", { pageToken });
  return nextPageToken ? cameras.concat(await listCameras(nextPageToken)) : cameras;
}

function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

class Card {
  constructor(id) {
    this.badge = h("span");
    this.score = h("span.score");
    this.events = h("p.hint");
    this.level = svg("path", { class: "level" });
    this.curve = svg("polyline", {});
    // A status holds 24 scores.
    const chart = svg("svg", { viewBox: "0 0 23 100", preserveAspectRatio: "none", "aria-hidden": true });
    chart.append(this.level, this.curve);
    this.element = h("a.card", { href: link("camera", id) },
      h("h2", { title: id }, id), h("div.row", {}, this.badge, this.score), chart, this.events);
  }

  show(camera) {
    const { recentScores = [], alarmLevel = 0, streaming } = camera.status ?? {};
    const state = stateOf(camera);
    this.alarming = state.kind === "alarm";
    this.words = `${camera.id} ${state.text}`.toLowerCase();
    this.element.dataset.state = state.kind;
    showState(this.badge, state);
    setText(this.score, streaming && recentScores.length ? scoreText(recentScores.at(-1)) : "");
    setText(this.events, eventsText(camera));
    const highest = 1.15 * Math.max(alarmLevel, ...recentScores) || 1;
    const y = (score) => Math.round(97 - (97 * score) / highest);
    this.level.setAttribute("d", alarmLevel ? `M0 ${y(alarmLevel)}H23` : "");
    const first = 24 - recentScores.length;
    this.curve.setAttribute("points", recentScores.map((score, i) => `${first + i - 0.01},${y(score)} ${first + i},${y(score)}`).join(" "));
    return this;
  }
}
