// The buttons with which a guard responds to an event. A token that may not respond gets none.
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
    <${Button} class="primary" inactive=${busy || inactive} shortcut=${shortcut} onClick=${acknowledge}>${children}<//>`;
}

// Close ends a "down", which otherwise lasts until its person is seen to rise.
export function Close({ event }) {
  const [busy, attempt] = useAttempt();
  const words = { pending: "Closing…", done: "Closed.", failed: "Not closed." };
  const close = () => attempt(words, () => call("EventService/CloseEvent", { id: event.id }));
  return session.mayRespond && event.kind === "down" && isOpen(event) && html`
    <${Button} inactive=${busy} onClick=${close}>Close: they have been helped<//>`;
}

// FootageLink leads to the video, if the camera has a template for its address.
export function FootageLink({ event }) {
  const address = event.links?.footage ?? "";
  return /^https?:/i.test(address) && html`
    <a class="button" href=${address} target="_blank" rel="noreferrer">Footage ↗</a>`;
}
