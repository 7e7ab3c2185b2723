// The buttons with which a guard responds to an event. A token that may not respond gets none.
import { useContext } from "preact/hooks";
import { Alarms } from "../data/alarms.js";
import { call } from "../data/api.js";
import { session } from "../data/session.js";
import { html } from "../ui/html.js";
import { useAttempt } from "../ui/outcomes.js";
import { Button, useShortcuts } from "../ui/parts.js";
import { isOpen } from "../ui/words.js";

export function Acknowledge({ ids, inactive, shortcut, children = "Acknowledge" }) {
  const [busy, attempt] = useAttempt();
  const words = { pending: "Acknowledging…", done: "Acknowledged.", failed: "Not acknowledged." };
  const acknowledge = () => attempt(words, () => call("EventService/AcknowledgeEvents", { ids }));
  useShortcuts(shortcut && session.mayRespond ? { [shortcut.toLowerCase()]: acknowledge } : {});
  return session.mayRespond && html`
    <${Button} class="primary" inactive=${busy || inactive} shortcut=${shortcut} onClick=${acknowledge}>
      ${children}
    <//>`;
}

// useWaitingIds returns the unacknowledged events that stand for an event's alarm, which may be earlier ones of its
// incident.
function useWaitingIds(event) {
  const alarm = useContext(Alarms).waiting.find(({ incident }) => incident === event.incident);
  return alarm?.ids ?? (event.alarm && !event.acknowledgement ? [event.id] : []);
}

export function AcknowledgeEvent({ event, shortcut }) {
  const ids = useWaitingIds(event);
  return ids.length > 0 && html`<${Acknowledge} ids=${ids} shortcut=${shortcut} />`;
}

// Close ends a "down", which otherwise lasts until its person is seen to rise.
export function Close({ event }) {
  const [busy, attempt] = useAttempt();
  const words = { pending: "Closing…", done: "Closed.", failed: "Not closed." };
  const ids = useWaitingIds(event);
  const close = () => attempt(words, async () => {
    if (ids.length > 0) await call("EventService/AcknowledgeEvents", { ids });
    await call("EventService/CloseEvent", { id: event.id });
  });
  return session.mayRespond && event.kind === "down" && isOpen(event) && html`
    <${Button} inactive=${busy} onClick=${close}>Close: they have been helped<//>`;
}

// FootageLink leads to the video, if the camera has a template for its address.
export function FootageLink({ event }) {
  const address = event.links?.footage ?? "";
  return /^https?:/i.test(address) && html`
    <a class="button" href=${address} target="_blank" rel="noreferrer">Footage ↗</a>`;
}
