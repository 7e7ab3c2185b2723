// The hours of the week in which something is on.
import { useState } from "preact/hooks";
import { same } from "../../data/cameras.js";
import { html } from "../../ui/html.js";
import { Field, Input } from "../../ui/parts.js";

export const scheduleHint = "Write hours like “Mon-Fri 18:00-07:00; Sat,Sun”. Empty means always.";

const ownZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

const parse = (text) => text.split(";").map((period) => period.trim()).filter(Boolean);

// Schedule edits a Schedule message, which is undefined for always. A new one is in the browser's time zone.
export function Schedule({ label = "Hours", value, onChange }) {
  const periods = value?.periods ?? [];
  const timeZone = periods.length ? value.timeZone : ownZone;
  // What is typed stays as it is typed, for as long as it means the same.
  const [typed, setTyped] = useState("");
  const text = same(parse(typed), periods) ? typed : periods.join("; ");

  function type(next) {
    setTyped(next);
    onChange(parse(next).length ? { periods: parse(next), timeZone } : undefined);
  }

  return html`
    <div class="schedule">
      <${Field} label=${label}>
        <${Input} name="hours" list="hours" autocomplete="off" placeholder="Always" value=${text} onChange=${type} />
      <//>
      ${periods.length > 0 && html`
        <${Field} label="Time zone">
          <${Input} name="timeZone" list="time-zones" placeholder="UTC" value=${timeZone}
            onChange=${(next) => onChange({ periods, timeZone: next })} />
        <//>`}
    </div>`;
}

const examples = ["22:00-06:00", "Mon-Fri 08:00-18:00", "Mon-Fri 18:00-07:00; Sat,Sun"];

const suggestions = html`
  <datalist id="hours">${examples.map((example) => html`<option value=${example} />`)}</datalist>
  <datalist id="time-zones">
    ${Intl.supportedValuesOf("timeZone").map((zone) => html`<option value=${zone} />`)}
  </datalist>`;

// Suggestions holds the choices that every Schedule on the page offers.
export const Suggestions = () => suggestions;
