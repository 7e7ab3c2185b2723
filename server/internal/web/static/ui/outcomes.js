// Says how each change went, in a corner of the window that is always in view.
import { useState } from "preact/hooks";
import { createState } from "../data/state.js";
import { html } from "./html.js";
import { Button } from "./parts.js";

const successTime = 4000;

const outcomes = createState([]);
const dismiss = (outcome) => outcomes.set(outcomes.get().filter((other) => other !== outcome));

// attempt runs a change and reports whether it succeeded. A failure stays until it is dismissed or tried again.
//
//   pending, done, failed  what to say meanwhile, after success, and before a failure's cause
//   undo                   takes the change back; it is offered until the next change
export async function attempt({ pending = "Saving…", done = "Saved.", failed = "Not saved.", undo }, work) {
  const started = { state: "pending", text: pending };
  const outdated = (outcome) => outcome.state === "done" || outcome.failed === failed;
  outcomes.set([...outcomes.get().filter((outcome) => !outdated(outcome)), started]);
  let ended = { state: "done", text: done, undo };
  try {
    await work();
    if (!undo) setTimeout(() => dismiss(ended), successTime);
  } catch (error) {
    ended = { state: "failed", text: `${failed} ${error.message}`, failed };
  }
  outcomes.set(outcomes.get().map((outcome) => (outcome === started ? ended : outcome)));
  return ended.state === "done";
}

// useAttempt returns whether a change of this component's is under way, and attempt.
export function useAttempt() {
  const [busy, setBusy] = useState(false);
  async function run(words, work) {
    setBusy(true);
    const succeeded = await attempt(words, work);
    setBusy(false);
    return succeeded;
  }
  return [busy, run];
}

const symbols = { pending: "", done: "✓ ", failed: "✕ " };

export function Outcomes() {
  return html`
    <aside class="outcomes" aria-label="Outcomes" aria-live="polite">
      ${outcomes.use().map((outcome) => html`
        <div class="outcome ${outcome.state}" role=${outcome.failed && "alert"}>
          <span>${symbols[outcome.state]}${outcome.text}</span>
          ${outcome.undo && html`<${Button} onClick=${outcome.undo}>Undo<//>`}
          ${(outcome.failed || outcome.undo) && html`<${Button} onClick=${() => dismiss(outcome)}>Dismiss<//>`}
        </div>`)}
    </aside>`;
}
