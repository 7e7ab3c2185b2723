// All that an operator sets for one camera.
import { cameraName, useCamera } from "../../data/cameras.js";
import { link } from "../../data/route.js";
import { session } from "../../data/session.js";
import { html } from "../../ui/html.js";
import { Check, Field, Input, Loaded, Select } from "../../ui/parts.js";
import { kindName, kinds } from "../../ui/words.js";
import { NumberInput, SettingsForm } from "./form.js";
import { Schedule, scheduleHint, Suggestions } from "./schedule.js";
import { Zones } from "./zones.js";

export function SettingsView({ id }) {
  const resource = useCamera(id);
  return html`
    <${Loaded} resource=${resource} missing="There is no camera “${id}”">
      ${(camera) => html`
        <div class="heading">
          <h1>Settings · <a href=${link("camera", id)}>${cameraName(camera)}</a></h1>
        </div>
        ${!session.mayAdminister && html`
          <p class="notice">Your token may look at these settings, but not change them.</p>`}
        <${Zones} camera=${camera} onSaved=${resource.reload} />
        <${SettingsForm} title="Kinds of event" camera=${camera} onSaved=${resource.reload} fields=${KindFields} />
        <div class="halves">
          <${SettingsForm} title="Alarms" camera=${camera} onSaved=${resource.reload} fields=${AlarmFields} />
          <${SettingsForm} title="Camera" camera=${camera} onSaved=${resource.reload} fields=${CameraFields} />
        </div>
        <${Suggestions} />`}
    <//>`;
}

const sensitivities = [
  ["SENSITIVITY_LOW", "Low: fewer false alarms"],
  ["SENSITIVITY_UNSPECIFIED", "Normal"],
  ["SENSITIVITY_HIGH", "High: fewer missed"],
];

function KindFields({ bind, settings }) {
  const all = new Set([...kinds.keys(), ...session.eventKinds, ...Object.keys(settings.kinds)]);
  return html`
    <p class="hint">${scheduleHint}</p>
    ${[...all].map((kind) => html`<${Kind} key=${kind} kind=${kind} ...${bind("kinds", kind)} />`)}`;
}

function Kind({ kind, value = {}, onChange }) {
  const { off, sensitivity = "SENSITIVITY_UNSPECIFIED", schedule } = value;
  const change = (fields) => onChange({ ...value, ...fields });
  return html`
    <div class="kind" role="group" aria-label=${kindName(kind)}>
      <${Check} checked=${!off} onChange=${(on) => change({ off: !on })}>
        <strong>${kindName(kind)}</strong> <small>${kinds.get(kind)?.about}</small>
      <//>
      <${Field} label="Sensitivity">
        <${Select} options=${sensitivities} value=${sensitivity} onChange=${(next) => change({ sensitivity: next })} />
      <//>
      <${Schedule} value=${schedule} onChange=${(next) => change({ schedule: next })} />
    </div>`;
}

const AlarmFields = ({ bind }) => html`
  <${Schedule} label="Hours in which this camera raises any alarm" ...${bind("schedule")} />
  <${Field} label="False alarms an hour to aim for" hint="For unusual movement. The alarm level adapts to meet it.">
    <${NumberInput} min="0.001" max="120" placeholder="The server's default" ...${bind("falseAlarmsPerHour")} />
  <//>
  <${Field} label="Fixed alarm level" hint="A score from which movement is unusual, in place of the level that adapts.">
    <${NumberInput} min="0" placeholder="None" ...${bind("fixedLevel")} />
  <//>`;

function CameraFields({ bind, camera }) {
  const [record, frozen] = [bind("record"), bind("frozen")];
  return html`
    <${Field} label="Display name"><${Input} maxlength="100" placeholder=${camera.id} ...${bind("displayName")} /><//>
    <${Field} label="Address of the footage"
      hint="Each event then links to its video. docs/delivery.md lists the placeholders, with examples.">
      <${Input} inputmode="url" placeholder="https://…" ...${bind("footageUrl")} />
    <//>
    <${Check} checked=${record.value} onChange=${record.onChange}>Record its skeletons, for training<//>
    <${Check} checked=${frozen.value} onChange=${frozen.onChange}>Stop learning what is normal<//>`;
}
