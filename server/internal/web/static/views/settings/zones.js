// A camera's zones and lines: the map that they are drawn on, their list, and saving and removing one.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { call } from "../../data/api.js";
import { changeSettings, Conflict, same } from "../../data/cameras.js";
import { useResource } from "../../data/resource.js";
import { session } from "../../data/session.js";
import { drawEventPlaces, drawHeat } from "../../draw/heat.js";
import { html } from "../../ui/html.js";
import { useAttempt } from "../../ui/outcomes.js";
import { Button, Canvas, Panel, Stage } from "../../ui/parts.js";
import { LivePeople, useHistory } from "../live.js";
import { rulesText, Shapes, shapesOf } from "../shapes.js";
import { Corners } from "./corners.js";
import { messageOf, ShapeForm } from "./shape-form.js";

export function Zones({ camera, onSaved }) {
  const { id, status, settings } = camera;
  // The draft is a shape, as shapesOf gives them, with the settings that were `seen` when its editing began.
  const [draft, setDraft] = useState();
  const [busy, attempt] = useAttempt();
  const shapes = shapesOf(settings);
  const hasEdited = useRef(false);
  const change = (fields) => setDraft((before) => ({ ...before, ...fields }));

  function edit(shape) {
    hasEdited.current = true;
    setDraft({ points: [], ...shape, editing: true, seen: settings });
  }

  // replace puts a message, or nothing, in the place of the draft's stored one.
  async function replace(list, message) {
    const apply = (current) => replaced(current, draft, list, message);
    try {
      await changeSettings(id, { seen: draft.seen, target: (current) => findStored(current, draft), apply });
    } catch (error) {
      if (error instanceof Conflict) change({ seen: error.settings });
      throw error;
    }
    setDraft();
    onSaved();
  }

  const save = () => attempt({}, () => replace(draft.list === "lines" ? "lines" : "zones", messageOf(draft)));

  function remove() {
    const { list, seen } = draft;
    const removed = findStored(seen, draft);
    const apply = (current) => ({ [list]: [...current[list], removed] });
    const undo = () => attempt({ done: "Restored.", failed: "Not restored." },
      () => changeSettings(id, { seen, target: () => null, apply }));
    const done = `Removed “${draft.stored.name || draft.name}”.`;
    attempt({ pending: "Removing…", done, failed: "Not removed.", undo: removed && undo }, () => replace(list));
  }

  const others = shapes.filter(({ stored }) => !draft || stored !== findStored(settings, draft));
  return html`
    <div class="columns zones">
      <${Panel}>
        <${Stage} image=${status}>
          <${ScoreMap} camera=${camera} />
          <${LivePeople} camera=${camera} period=${200} />
          <${Shapes} shapes=${draft ? [...others, draft] : shapes} image=${status} />
          ${draft && html`<${Corners} shape=${draft} onChange=${(points) => change({ points })} />`}
        <//>
        <p class="hint">
          Larger, brighter squares are where scores have been high, and ✕ marks a recent event. A bright patch that is
          no incident, such as a reflection, is a place to ignore.
        </p>
      <//>
      ${draft
        ? html`<${ShapeForm} shape=${draft} busy=${busy} onChange=${change} onSave=${save} onRemove=${remove}
            onCancel=${() => setDraft()} />`
        : html`<${ShapeList} shapes=${shapes} onEdit=${edit} takeFocus=${hasEdited.current} />`}
    </div>`;
}

// findStored finds in settings the message that a shape was made from: by its name, or else by its corners.
function findStored(settings, { list, stored }) {
  if (!stored) return undefined;
  return settings[list].find((other) => (stored.name ? other.name === stored.name : same(other, stored)));
}

// replaced returns the lists that change when a message in `list` takes the place of the shape's stored one.
function replaced(settings, shape, list, message) {
  const stored = findStored(settings, shape);
  const lists = { [list]: settings[list], [shape.list]: settings[shape.list].filter((other) => other !== stored) };
  if (!message) return lists;
  const place = settings[list].indexOf(stored);
  return { ...lists, [list]: lists[list].toSpliced(place < 0 ? Infinity : place, 0, message) };
}

function ShapeList({ shapes, onEdit, takeFocus }) {
  const buttons = useRef();
  // The form that had the focus has just gone.
  useLayoutEffect(() => {
    if (!takeFocus || document.activeElement !== document.body) return;
    buttons.current?.firstElementChild.focus({ preventScroll: true });
  }, []);
  return html`
    <${Panel} title="Zones and lines">
      ${shapes.length === 0 && html`
        <p class="hint">
          A zone can raise an alarm for intrusion, loitering or a crowd, allow lying down, or be ignored.
          A line raises one when somebody crosses it.
        </p>`}
      ${shapes.map((shape) => html`
        <div key="${shape.list} ${shape.name}" class="row shape">
          <p><strong>${shape.name}</strong><br /><span class="hint">${rulesText(shape)}</span></p>
          ${session.mayAdminister && html`
            <${Button} aria-label="Edit ${shape.name}" onClick=${() => onEdit(shape)}>Edit<//>`}
        </div>`)}
      ${session.mayAdminister && html`
        <div class="row actions" ref=${buttons}>
          <${Button} onClick=${() => onEdit({ list: "zones" })}>Add a zone<//>
          <${Button} onClick=${() => onEdit({ list: "lines" })}>Add a line<//>
        </div>`}
    <//>`;
}

function ScoreMap({ camera: { id, status } }) {
  const heat = useHistory(id, 2000).value?.heat;
  const load = () => call("EventService/ListEvents", { camera: id });
  const events = useResource(`event places ${id}`, load, { topic: "events", rest: 2000 }).value?.events ?? [];
  function draw(canvas) {
    if (heat) drawHeat(canvas, heat);
    drawEventPlaces(canvas, events, status.width);
  }
  return html`<${Canvas} kind="map" label="The mean score in each part of the image" draw=${draw} />`;
}
