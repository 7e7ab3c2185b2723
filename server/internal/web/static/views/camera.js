// One camera, live.
import { useContext, useState } from "preact/hooks";
import { Alarms } from "../data/alarms.js";
import { call } from "../data/api.js";
import { cameraName, changeSettings, useCamera } from "../data/cameras.js";
import { serverNow } from "../data/connection.js";
import { useResource } from "../data/resource.js";
import { link } from "../data/route.js";
import { session } from "../data/session.js";
import { scoreColor } from "../draw/skeleton.js";
import { html } from "../ui/html.js";
import { useAttempt } from "../ui/outcomes.js";
import { Button, Facts, Loaded, Panel, Stage } from "../ui/parts.js";
import { isOpen, kindName, lengthText, peopleText, scoreText, timeText } from "../ui/words.js";
import { EventList } from "./event-list.js";
import { Explanation, PeakExplanation } from "./explanation.js";
import { LivePeople, LiveTimeline } from "./live.js";
import { AcknowledgeEvent, Close, FootageLink } from "./respond.js";
import { Shapes, shapesOf } from "./shapes.js";
import { isMuted, Problems, StateBadge, stateOf, StatusFacts } from "./status.js";

const listedEvents = 5;
const timelineEvents = 30;

export function CameraView({ id }) {
  return html`
    <${Loaded} resource=${useCamera(id)} missing="There is no camera “${id}”">
      ${(camera) => html`<${Camera} camera=${camera} />`}
    <//>`;
}

function Camera({ camera }) {
  const { id, status, settings } = camera;
  const alarms = useContext(Alarms);
  const open = alarms.open.filter((event) => event.camera === id);
  // An event can be over before the guard gets here, so the latest alarm stays until it is acknowledged.
  const featured = open.length ? open : alarms.waiting.filter((event) => event.camera === id).slice(0, 1);
  const load = () => call("EventService/ListEvents", { camera: id, pageSize: timelineEvents });
  const latest = useResource(`latest events ${id}`, load, { topic: "events" });
  const [highest, setHighest] = useState();
  return html`
    <div class="heading">
      <h1>${cameraName(camera)}</h1>
      <${StateBadge} state=${stateOf(camera, open)} />
      <div class="row tools">
        <${Mute} camera=${camera} />
        <a class="button" href=${link("settings", id)}>Zones and settings</a>
      </div>
    </div>
    <${Problems} status=${status} />
    <div class="columns">
      <div>
        <${Panel}>
          <${Stage} image=${status}>
            <${Shapes} shapes=${shapesOf(settings)} image=${status} alarming=${open.map(({ zone }) => zone)} />
            <${LivePeople} camera=${camera} events=${open} onHighest=${setHighest} />
          <//>
          <${LiveTimeline} camera=${camera} events=${latest.value?.events ?? []} />
        <//>
        <${Panel} title="Latest events" tone="later">
          <${Loaded} resource=${latest}>
            ${({ events }) => html`<${EventList} events=${events.slice(0, listedEvents)} query=${{ camera: id }} />`}
          <//>
          <a href=${link("events", "", { camera: id })}>All of this camera's events</a>
        <//>
      </div>
      <div>
        ${featured.map((event, i) => html`<${FeaturedEvent} key=${event.id} event=${event} explained=${i === 0} />`)}
        ${featured.length === 0 && html`
          <${Panel} title="Highest score now" tone="steady">
            ${highest
              ? html`<${Explanation} person=${highest} color=${scoreColor(highest.score, status.alarmLevel)} />`
              : html`<p class="hint">Nobody is scored.</p>`}
          <//>`}
        <${Panel} title="Status" tone="later"><${StatusFacts} camera=${camera} /><//>
      </div>
    </div>`;
}

function FeaturedEvent({ event, explained }) {
  const length = isOpen(event) ? "going on" : `lasted ${lengthText(event)}`;
  const peak = `score ${scoreText(event.peakScore)} at ${timeText(serverTimeOf(event, event.peakTime))}`;
  return html`
    <${Panel} title="▲ ${kindName(event.kind)}" tone="featured">
      <p class="summary">${event.summary}</p>
      <${Facts} entries=${[
        ["Started", `${timeText(event.serverStartTime)}, ${length}`],
        ["People", peopleText(event)],
        ["Peak", peak],
        ["Zone", event.zone],
        ["Acknowledged", event.acknowledgement && timeText(event.acknowledgement.time)],
      ]} />
      <div class="row actions">
        <${AcknowledgeEvent} event=${event} />
        <a class="button" href=${link("event", event.id, { camera: event.camera })}>Replay</a>
        <${FootageLink} event=${event} />
        <${Close} event=${event} />
      </div>
      ${explained && event.explanation && html`<${Peak} event=${event} />`}
    <//>`;
}

// serverTimeOf moves a time by the camera's clock to the server's.
const serverTimeOf = (event, time) => new Date(time) - new Date(event.startTime) + +new Date(event.serverStartTime);

// Peak loads the event's clip, which has the pose at the peak, once for each new peak.
function Peak({ event }) {
  const load = () => call("EventService/GetEvent", { id: event.id });
  const { value } = useResource(`peak ${event.id} ${event.peakFrame}`, load, { period: 60_000 });
  return html`<${PeakExplanation} event=${value?.event ?? event} />`;
}

const muteChoices = [["15 minutes", 15], ["1 hour", 60], ["8 hours", 480]];

function Mute({ camera: { id, settings } }) {
  const [busy, attempt] = useAttempt();
  const [choosing, setChoosing] = useState(false);

  function mute(minutes) {
    const muteUntil = minutes ? new Date(serverNow() + minutes * 60_000) : undefined;
    const change = { seen: settings, target: () => null, apply: () => ({ muteUntil }) };
    setChoosing(false);
    attempt({ done: minutes ? "Muted." : "Alarms are back on." }, () => changeSettings(id, change));
  }

  const muted = isMuted(settings);
  return html`
    ${muted && html`<span class="hint">Muted until ${timeText(settings.muteUntil)}</span>`}
    ${choosing && muteChoices.map(([label, minutes]) => html`<${Button} onClick=${() => mute(minutes)}>${label}<//>`)}
    ${session.mayAdminister && html`
      <${Button} inactive=${busy} onClick=${muted ? () => mute(0) : () => setChoosing(!choosing)}>
        ${muted ? "Unmute" : choosing ? "Cancel" : "Mute…"}
      <//>`}`;
}
