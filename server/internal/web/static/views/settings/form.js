// A form for some of a camera's settings. It saves only what the operator has touched.
// The rest follows what others change.
import { useState } from "preact/hooks";
import { changeSettings, Conflict } from "../../data/cameras.js";
import { session } from "../../data/session.js";
import { html } from "../../ui/html.js";
import { useAttempt } from "../../ui/outcomes.js";
import { Button, Input, Panel } from "../../ui/parts.js";

// A place in the settings is a field, or one key of a field that is a map.
const read = (settings, { field, key }) => (key ? settings[field][key] : settings[field]);

// SettingsForm renders `fields` with bind(field, key), which returns the { value, onChange } of a place.
export function SettingsForm({ title, camera, onSaved, fields }) {
  // A draft is { seen, edits }: the settings at the first edit, and each edited place with its value.
  const [draft, setDraft] = useState();
  const [busy, attempt] = useAttempt();

  function bind(field, key) {
    const name = `${field} ${key}`;
    const edit = draft?.edits[name];
    const onChange = (value) => setDraft((before) =>
      ({ seen: before?.seen ?? camera.settings, edits: { ...before?.edits, [name]: { field, key, value } } }));
    return { name: field, value: edit ? edit.value : read(camera.settings, { field, key }), onChange };
  }

  async function save() {
    const edits = Object.values(draft.edits);
    const target = (settings) => edits.map((edit) => read(settings, edit));
    try {
      await changeSettings(camera.id, { seen: draft.seen, target, apply: (settings) => editedFields(settings, edits) });
    } catch (error) {
      if (error instanceof Conflict) setDraft((latest) => latest && { ...latest, seen: error.settings });
      throw error;
    }
    // What was typed while this was being saved is still to save.
    setDraft((latest) => (latest === draft ? undefined : latest));
    onSaved();
  }

  function submit(event) {
    event.preventDefault();
    if (draft && !busy) attempt({ failed: `Not saved: ${title.toLowerCase()}.` }, save);
  }

  return html`
    <${Panel} title=${title}>
      <form aria-label=${title} onSubmit=${submit}>
        <fieldset disabled=${!session.mayAdminister}>
          <${fields} bind=${bind} camera=${camera} settings=${camera.settings} />
        </fieldset>
        ${session.mayAdminister && html`
          <div class="row actions ${draft ? "unsaved" : ""}">
            <${Button} type="submit" class="primary" inactive=${!draft || busy}>Save<//>
            <${Button} inactive=${!draft || busy} onClick=${() => setDraft()}>Cancel<//>
            ${draft && html`<span class="hint">Not saved yet</span>`}
          </div>`}
      </form>
    <//>`;
}

function editedFields(settings, edits) {
  const fields = {};
  for (const { field, key, value } of edits) {
    fields[field] = key ? { ...(fields[field] ?? settings[field]), [key]: value } : value;
  }
  return fields;
}

// NumberInput shows 0 as empty. It reports what is typed as text, which the API's JSON takes for a number.
export const NumberInput = ({ value, onChange, ...attributes }) => html`
  <${Input} type="number" step="any" value=${value || ""} onChange=${(text) => onChange(text || 0)}
    ...${attributes} />`;
