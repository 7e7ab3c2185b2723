// One event: its replay, why it was raised, and what a guard found. It can be reviewed from the keyboard.
import { useRef } from "preact/hooks";
import { call } from "../data/api.js";
import { listRequest } from "../data/filter.js";
import { useResource } from "../data/resource.js";
import { link, replaceRoute, returnTo } from "../data/route.js";
import { html } from "../ui/html.js";
import { Bars, Button, Facts, Loaded, MarkBadge, Panel, useShortcuts } from "../ui/parts.js";
import { dateText, eventCamera, kindName, lengthText, peopleText, scoreText, skewText, timeText } from "../ui/words.js";
import { EventList } from "./event-list.js";
import { PeakExplanation } from "./explanation.js";
import { Marking } from "./marking.js";
import { Replay } from "./replay.js";
import { AcknowledgeEvent, Close, FootageLink } from "./respond.js";

export function EventView({ id, query }) {
  const known = useRef();
  async function load() {
    known.current = await loadEvent(id, known.current?.event);
    return known.current;
  }
  const resource = useResource(`event ${id}`, load, { topic: "events" });
  return html`
    <${Loaded} resource=${resource} missing="There is no such event">
      ${({ event, related }) => html`<${Event} event=${event} related=${related} query=${query} />`}
    <//>`;
}

// loadEvent returns an event and the others of its incident. Notices of changes are frequent and a clip is large, so
// the clip is loaded again only if the event has a new revision.
async function loadEvent(id, known) {
  const whole = async () => (await call("EventService/GetEvent", { id })).event;
  let event = known ?? (await whole());
  const { events } = await call("EventService/ListEvents", { camera: event.camera, incident: event.incident });
  const listed = events.find((other) => other.id === id);
  if (listed?.revision === event.revision) event = { ...listed, clip: event.clip };
  else if (known) event = await whole();
  return { event, related: events.filter((other) => other.id !== id) };
}

function Event({ event, related, query }) {
  const { classification } = event;
  return html`
    <div class="heading">
      <h1>${kindName(event.kind)} · <a href=${link("camera", event.camera)}>${eventCamera(event)}</a></h1>
      <p class="hint">${timeText(event.serverStartTime)}</p>
      <${MarkBadge} mark=${event.mark} />
      <${Steps} event=${event} query=${query} />
    </div>
    <div class="columns review">
      <div>
        <${Panel}><${Replay} event=${event} /><//>
        ${related.length > 0 && html`
          <${Panel} title="In the same incident" tone="later"><${EventList} events=${related} query=${query} /><//>`}
      </div>
      <div>
        <${Panel}>
          <p class="summary">${event.summary}</p>
          <div class="row actions">
            <${AcknowledgeEvent} event=${event} shortcut="A" />
            <${FootageLink} event=${event} />
            <${Close} event=${event} />
          </div>
          <${Marking} event=${event} />
        <//>
        ${event.explanation && html`<${Panel} title="Why, at the peak"><${PeakExplanation} event=${event} /><//>`}
        ${classification && html`
          <${Panel} title="The classifier says: ${classification.label}" tone="later">
            <${Bars} shares=${classification.top.map(({ name, probability }) => [name, probability])} />
          <//>`}
        <${Panel} title="Details" tone="later"><${Details} event=${event} /><//>
      </div>
    </div>`;
}

function Details({ event }) {
  const { acknowledgement } = event;
  const skew = skewText((new Date(event.startTime) - new Date(event.serverStartTime)) / 1000);
  const ending = (event.closed && ", closed by a guard") || (event.interrupted && ", cut short") || "";
  return html`<${Facts} entries=${[
    ["Start", dateText(event.serverStartTime)],
    ["By the camera's clock", dateText(event.startTime), skew && `That clock was ${skew}.`],
    ["Length", lengthText(event) + ending],
    ["People", peopleText(event)],
    ["Zone", event.zone],
    ["Frames", `${event.startFrame} to ${event.endFrame}`],
    ["Peak", `score ${scoreText(event.peakScore)} in frame ${event.peakFrame}`],
    ["Alarm level", event.level > 0 && scoreText(event.level) + (event.warmingUp ? ", while learning" : "")],
    ["Acknowledged", acknowledgement && dateText(acknowledgement.time)],
    ["Acknowledged by", acknowledgement?.by],
    ["Id", event.id],
  ]} />`;
}

// cameFrom holds the event from which the guard stepped to each one. The filter could not find it again: it may have
// been marked since.
const cameFrom = new Map();

// findNext returns the id of the event that follows this one in the filtered list, or "" after the last.
async function findNext(event, query) {
  const request = listRequest(query);
  const start = +new Date(event.serverStartTime);
  const until = new Date(Math.min(start + 1, request.until ? new Date(request.until) : Infinity));
  const { events } = await call("EventService/ListEvents", { ...request, until, pageSize: 20 });
  // Events of the same millisecond are listed by id.
  return events.find((other) => new Date(other.serverStartTime) < start || other.id < event.id)?.id ?? "";
}

// Steps goes through the list that the guard came from. It adds nothing to the history, so Back leads to that list.
function Steps({ event, query }) {
  const next = useResource(`after ${event.id}`, () => findNext(event, query), { topic: "events", rest: 1000 }).value;
  const previous = cameFrom.get(event.id);
  const show = (id) => id && replaceRoute(link("event", id, query));
  const toList = () => returnTo("events", link("events", "", query));
  const toPrevious = () => show(previous);
  async function toNext() {
    // A quick hand can be ahead of the resource.
    const id = next ?? (await findNext(event, query).catch(() => ""));
    cameFrom.set(id, event.id);
    show(id);
  }
  useShortcuts({ l: toList, p: toPrevious, n: toNext });
  return html`
    <div class="row tools">
      <${Button} shortcut="L" onClick=${toList}>List<//>
      <${Button} shortcut="P" inactive=${!previous} onClick=${toPrevious}>Previous<//>
      <${Button} shortcut="N" inactive=${next === ""} onClick=${toNext}>${next === "" ? "No more" : "Next"}<//>
    </div>`;
}
