import { link } from "../data/route.js";
import { html } from "../ui/html.js";
import { MarkBadge } from "../ui/parts.js";
import { eventCamera, isOpen, kindName, lengthText, timeText } from "../ui/words.js";

// EventList links to each event, and passes on the query that found it.
export function EventList({ events, query, withCamera, empty = "No events." }) {
  if (events.length === 0) return html`<p class="hint">${empty}</p>`;
  return html`
    <div class="events">
      ${events.map((event) => html`
        <a key=${event.id} class="event ${isOpen(event) ? "open" : ""}" href=${link("event", event.id, query)}>
          <span class="when">${timeText(event.serverStartTime)}</span>
          <strong>${kindName(event.kind)}${withCamera && ` · ${eventCamera(event)}`}</strong>
          <span class="hint">${[event.summary, lengthText(event)].filter(Boolean).join(" · ")}</span>
          <${MarkBadge} mark=${event.mark} />
        </a>`)}
    </div>`;
}
