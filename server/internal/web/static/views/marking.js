// Records what an event turned out to be, unless another guard has just done so.
import { useRef, useState } from "preact/hooks";
import { call } from "../data/api.js";
import { useResource } from "../data/resource.js";
import { session } from "../data/session.js";
import { html } from "../ui/html.js";
import { attempt, useAttempt } from "../ui/outcomes.js";
import { Button, Input, useShortcuts } from "../ui/parts.js";
import { eventCamera, markText, timeText } from "../ui/words.js";

const startingLabels = ["Fall", "Fight"];
const offeredLabels = 6;

const sameLabel = (a, b) => a.toLowerCase() === b.toLowerCase();

export function Marking({ event }) {
  if (session.mayRespond) return html`<${MarkingForm} event=${event} />`;
  return html`<p class="hint">Your token may look, but not acknowledge or mark.</p>`;
}

function MarkingForm({ event }) {
  const labels = useResource("labels", () => call("EventService/ListLabels", {}), { remember: true });
  const used = labels.value?.labels ?? [];
  const known = [...used, ...startingLabels.filter((label) => !used.some((other) => sameLabel(label, other)))];
  // In the order of the alphabet, so that a class keeps its key as the counts change.
  const offered = known.slice(0, offeredLabels).sort((a, b) => a.localeCompare(b));
  const [typed, setTyped] = useState("");
  const input = useRef();
  const [busy, save] = useSaving(event, labels.reload);

  function submit(submission) {
    submission.preventDefault();
    const label = typed.trim();
    if (!label) {
      attempt({}, () => Promise.reject(new Error("Type the name of a class first.")));
      return;
    }
    // The keys are free for the next event.
    input.current.querySelector("input").blur();
    save({ label: known.find((other) => sameLabel(label, other)) ?? label });
  }

  useShortcuts({
    f: () => save({ falseAlarm: true }),
    u: () => save({}),
    c: () => input.current.querySelector("input").focus(),
    ...Object.fromEntries(offered.map((label, i) => [i + 1, () => save({ label })])),
  });
  const choice = (text, shortcut, mark) => html`
    <${Button} key=${text} shortcut=${shortcut} inactive=${busy} aria-pressed=${markText(event.mark) === text}
      onClick=${() => save(mark)}>${text}<//>`;
  return html`
    <h2>What was it?</h2>
    <div class="row actions">
      ${choice("False alarm", "F", { falseAlarm: true })}
      ${offered.map((label, i) => choice(label, `${i + 1}`, { label }))}
      ${markText(event.mark) && html`<${Button} shortcut="U" inactive=${busy} onClick=${() => save({})}>Unmark<//>`}
    </div>
    <form class="row actions" ref=${input} onSubmit=${submit}>
      <${Input} name="class" list="classes" maxlength="100" autocomplete="off" placeholder="Another class (C)"
        aria-label="Another class" value=${typed} onChange=${setTyped}
        onKeyDown=${({ key, target }) => key === "Escape" && target.blur()} />
      <datalist id="classes">${known.map((label) => html`<option value=${label} />`)}</datalist>
      <${Button} type="submit" inactive=${busy}>Mark<//>
    </form>`;
}

// useSaving returns whether a mark is being saved, and the function that saves one. Marks are saved in the order given.
function useSaving(event, onSaved) {
  const [busy, run] = useAttempt();
  // The version that the guard knows of: a mark that arrives while they think may go unnoticed.
  const version = useRef(event.markVersion);
  const queue = useRef(Promise.resolve());

  async function send(mark) {
    try {
      const request = { id: event.id, mark, markVersion: version.current };
      version.current = (await call("EventService/MarkEvent", request)).markVersion;
      onSaved();
    } catch (error) {
      if (error.code !== "aborted") throw error;
      const theirs = (await call("EventService/GetEvent", { id: event.id })).event;
      version.current = theirs.markVersion;
      const text = markText(theirs.mark);
      if (text === markText(mark)) return;
      const change = text ? `marked it as “${text}”` : "removed its mark";
      throw new Error(`Somebody else has just ${change}. Mark it again to replace that.`);
    }
  }

  function save(mark) {
    const text = markText(mark);
    const words = {
      done: text ? `Marked as “${text}”.` : "Mark removed.",
      // The guard may be at the next event by the time that this one fails.
      failed: `Not saved: the mark for ${eventCamera(event)} at ${timeText(event.serverStartTime)}.`,
    };
    const sending = queue.current.then(() => send(mark));
    queue.current = sending.catch(() => {});
    run(words, () => sending);
  }
  return [busy, save];
}
