// All cameras, each a card with its state and recent scores.
import { useContext, useMemo } from "preact/hooks";
import { Alarms } from "../data/alarms.js";
import { cameraName, listCameras } from "../data/cameras.js";
import { useResource } from "../data/resource.js";
import { link, replaceRoute } from "../data/route.js";
import { html } from "../ui/html.js";
import { Input, Loaded } from "../ui/parts.js";
import { count } from "../ui/words.js";
import { ConnectView } from "./connect.js";
import { eventsText, StateBadge, stateOf } from "./status.js";

// A status holds one score for each of this many reports.
const reports = 24;

export function CamerasView({ query }) {
  const cameras = useResource("cameras", listCameras, { topic: "cameras", period: 5000, rest: 1000, remember: true });
  return html`
    <${Loaded} resource=${cameras}>
      ${(all) => (all.length ? html`<${Cameras} all=${all} filter=${query.get("filter") ?? ""} />` : html`
        <${ConnectView} title="No cameras yet" />`)}
    <//>`;
}

function Cameras({ all, filter }) {
  const openEvents = Map.groupBy(useContext(Alarms).open, (event) => event.camera);
  const cards = all.map((camera) => {
    const events = openEvents.get(camera.id) ?? [];
    return { camera, state: stateOf(camera, events), summary: events[0]?.summary };
  });
  const wanted = filter.trim().toLowerCase();
  const matches = ({ camera, state }) =>
    `${camera.id} ${cameraName(camera)} ${state.text} ${state.tone}`.toLowerCase().includes(wanted);
  const shown = cards.filter(matches);
  const withTone = (tone) => cards.filter(({ state }) => state.tone === tone).length;
  const totals = [
    count(all.length, "camera"),
    `${all.filter(({ status }) => status?.streaming).length} streaming`,
    `${withTone("alarm")} in alarm`,
    withTone("fault") > 0 && `${withTone("fault")} with bad input`,
  ];
  return html`
    <div class="heading">
      <h1>Cameras</h1>
      <p class="hint">${totals.filter(Boolean).join(", ")}</p>
      <div class="row tools">
        <${Input} type="search" placeholder="Filter by name or state" aria-label="Filter cameras" value=${filter}
          onChange=${(text) => replaceRoute(link("", "", text ? { filter: text } : {}))} />
        <a class="button" href="#/connect">Add a camera</a>
      </div>
    </div>
    ${shown.length === 0 && html`<p class="hint">No camera matches.</p>`}
    <div class="cards">${shown.map((card) => html`<${Card} key=${card.camera.id} ...${card} />`)}</div>`;
}

// Card is rendered again only when it would look different, as there can be thousands.
// The style sheet puts alarms first: moving an element would take the focus from it.
function Card({ camera, state, summary }) {
  const { id, status = {} } = camera;
  const name = cameraName(camera);
  const caption = summary ?? eventsText(camera);
  return useMemo(() => html`
    <a class="card" data-tone=${state.tone} href=${link("camera", id)}>
      <h2>${name}</h2>
      <${StateBadge} state=${state} />
      <${Sparkline} scores=${status.recentScores ?? []} level=${status.alarmLevel ?? 0} />
      <p class="hint">${caption}</p>
    </a>`, [name, state.text, caption, status.reportTime]);
}

function Sparkline({ scores, level }) {
  const highest = 1.15 * Math.max(level, ...scores) || 1;
  const y = (score) => Math.round(97 - (97 * score) / highest);
  const points = scores.map((score, i) => `${reports - scores.length + i} ${y(score)}`);
  return html`
    <svg viewBox="0 0 ${reports - 1} 100" preserveAspectRatio="none" aria-hidden="true">
      <path class="level" d=${level ? `M0 ${y(level)}H${reports - 1}` : ""} />
      <path class="curve" d=${points.length ? `M${points[0]}L${points.join(" ")}` : ""} />
    </svg>`;
}
