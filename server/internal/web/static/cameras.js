// All cameras, each a card with its state and recent scores.
import { call, poll } from "./api.js";
import { count, h, link, scoreText, setText } from "./dom.js";
import { eventsText, showState, stateOf } from "./status.js";

// A status holds one score for each of this many reports.
const reports = 24;

export function showCameras(main, signal) {
  const summary = h("p.hint");
  const filter = h("input", { type: "search", placeholder: "Filter by name or state", ariaLabel: "Filter cameras", oninput: arrange });
  const grid = h("div.cards");
  const empty = h("section.panel.empty", { hidden: true }, h("h2", {}, "No cameras yet"),
    h("p", {}, "A camera appears here a few seconds after it starts to stream. To try a few generated ones:"),
    h("code", {}, "skelwatch load --cameras 4 --server ADDRESS"));
  main.append(h("div.heading", {}, h("h1", {}, "Cameras"), summary, filter), empty, grid);

  // Cards are kept and patched: building hundreds anew every few seconds would stutter and lose the focus.
  let cards = new Map();
  const cardOf = new WeakMap();
  const sight = new IntersectionObserver((changes) => {
    for (const { target, isIntersecting } of changes) {
      const card = Object.assign(cardOf.get(target), { inSight: isIntersecting });
      if (card.inSight) card.draw();
    }
  }, { rootMargin: "50%" });
  signal.addEventListener("abort", () => sight.disconnect());

  function newCard(id) {
    const card = new Card(id);
    cardOf.set(card.element, card);
    sight.observe(card.element);
    return card;
  }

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
    cards = new Map(cameras.map((camera) => [camera.id, (cards.get(camera.id) ?? newCard(camera.id)).update(camera)]));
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
    this.curve = svg("path", { class: "curve" });
    const chart = svg("svg", { viewBox: `0 0 ${reports - 1} 100`, preserveAspectRatio: "none", "aria-hidden": true });
    chart.append(this.level, this.curve);
    this.element = h("a.card", { href: link("camera", id) },
      h("div.row", {}, h("h2", { title: id }, id), this.score), this.badge, chart, this.events);
  }

  // update takes a CameraInfo. A card that is out of sight is drawn when it comes near.
  update(camera) {
    const first = !this.camera;
    this.camera = camera;
    this.state = stateOf(camera);
    this.alarming = this.state.kind === "alarm";
    this.words = `${camera.id} ${this.state.text}`.toLowerCase();
    if (first || this.inSight) this.draw();
    return this;
  }

  draw() {
    const { recentScores = [], alarmLevel = 0, streaming } = this.camera.status ?? {};
    this.element.dataset.state = this.state.kind;
    showState(this.badge, this.state);
    setText(this.score, streaming && recentScores.length ? scoreText(recentScores.at(-1)) : "");
    setText(this.events, eventsText(this.camera));
    const highest = 1.15 * Math.max(alarmLevel, ...recentScores) || 1;
    const y = (score) => Math.round(97 - (97 * score) / highest);
    const points = recentScores.map((score, i) => `${reports - recentScores.length + i} ${y(score)}`);
    this.level.setAttribute("d", alarmLevel ? `M0 ${y(alarmLevel)}H${reports - 1}` : "");
    this.curve.setAttribute("d", points.length ? `M${points[0]}L${points.join(" ")}` : "");
  }
}
