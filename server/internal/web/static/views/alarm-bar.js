// The alarms that nobody has acknowledged, at the top of every screen.
import { useContext, useEffect, useState } from "preact/hooks";
import { Alarms } from "../data/alarms.js";
import { useConnection } from "../data/connection.js";
import { link } from "../data/route.js";
import { html } from "../ui/html.js";
import { Button } from "../ui/parts.js";
import { headline, timeText } from "../ui/words.js";
import { Acknowledge, FootageLink } from "./respond.js";

// An alarm that has just taken another's place ignores clicks for this long, as they were meant for the other.
const settleTime = 600;
const shownOpen = 2;

export function AlarmBar() {
  const { waiting, count, open, unseen, loaded, error } = useContext(Alarms);
  const [expanded, setExpanded] = useState(false);
  useEffect(() => {
    if (count < 2) setExpanded(false);
  }, [count]);
  const connection = useConnection();
  const failure = error && `Alarms cannot be loaded. ${error.message}`;
  // A refused token also ends the connection, and is the cause to name.
  const trouble = error?.refused ? failure : connection.trouble || failure;
  const toggle = count > 1 && html`
    <${Button} aria-expanded=${expanded} onClick=${() => setExpanded(!expanded)}>
      ${expanded ? "Hide" : `${count - 1} more`}
    <//>`;
  return html`
    <section class="alarm-bar" aria-label="Alarms" aria-live="assertive">
      ${trouble && html`<p class="trouble">⚠ ${trouble}</p>`}
      ${!trouble && count === 0 && html`<${Quiet} loaded=${loaded} open=${open} unseen=${unseen} />`}
      ${(expanded ? waiting : waiting.slice(0, 1)).map((event, i) => html`
        <${Alarm} event=${event}>${i === 0 && toggle}<//>`)}
      ${expanded && html`
        <div class="alarm last">
          <${Acknowledge} ids=${waiting.flatMap(({ ids }) => ids)}>Acknowledge these ${waiting.length}<//>
        </div>`}
    </section>`;
}

// Quiet keeps in view what has been acknowledged and is still going on, such as somebody who has not got up.
function Quiet({ loaded, open, unseen }) {
  return html`
    <p class="quiet">
      <span>${loaded ? "No alarm is waiting." : "Looking for alarms…"}${open.length > 0 && " Still going on:"}</span>
      ${open.slice(0, shownOpen).map((event) => html`
        <a key=${event.id} href=${link("camera", event.camera)}>${headline(event)}</a>`)}
      ${open.length > shownOpen && html`<a href="#/">${open.length - shownOpen} more</a>`}
      ${unseen.length > 0 && html`<span>Not seen to get up before the stream stopped:</span>`}
      ${unseen.slice(0, shownOpen).map((event) => html`
        <a key=${event.id} href=${link("event", event.id)}>${headline(event)}</a>`)}
    </p>`;
}

// Alarm is a row of the bar. It stays, and so keeps the focus, when another event takes its event's place.
function Alarm({ event, children }) {
  const [settledId, setSettledId] = useState();
  useEffect(() => {
    const timer = setTimeout(setSettledId, settleTime, event.id);
    return () => clearTimeout(timer);
  }, [event.id]);
  return html`
    <div class="alarm">
      <p>
        <strong>▲ ${headline(event)}</strong>
        <span class="summary">${timeText(event.serverStartTime)} · ${event.summary}</span>
      </p>
      <div class="row">
        ${children}
        <a class="button" href=${link("camera", event.camera)}>Live</a>
        <a class="button" href=${link("event", event.id)}>Replay</a>
        <${FootageLink} event=${event} />
        <${Acknowledge} ids=${event.ids} inactive=${settledId !== event.id} />
      </div>
    </div>`;
}
