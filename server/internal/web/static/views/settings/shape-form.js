// The name and the rules of the zone or line that is being edited.
import { useLayoutEffect, useRef } from "preact/hooks";
import { html } from "../../ui/html.js";
import { Button, Check, Field, Input, Panel, Select } from "../../ui/parts.js";
import { isLine } from "../shapes.js";
import { focusCorner, hasRoom, nextPoint } from "./corners.js";
import { NumberInput } from "./form.js";
import { Schedule } from "./schedule.js";

// Shares of the image, below which a shape is a slip of the hand.
const leastArea = 0.0005;
const leastLength = 0.01;

// messageOf returns the Zone or Line that a shape stands for. It throws if the shape cannot be one.
export function messageOf(shape) {
  const { points, schedule, direction, ignore, intrusion, loiteringSeconds, crowdLimit, allowLying } = shape;
  const name = shape.name?.trim();
  if (!name) throw new Error("Give it a name.");
  if (isLine(shape)) {
    const [start, end] = points;
    const length = end ? Math.hypot(end.x - start.x, end.y - start.y) : 0;
    if (length < leastLength) throw new Error("A line needs two ends, apart.");
    return { name, start, end, direction, schedule };
  }
  if (areaOf(points) < leastArea) throw new Error("A zone needs three corners or more, with some area between them.");
  if (ignore) return { name, corners: points, ignore };
  return { name, corners: points, intrusion, loiteringSeconds, crowdLimit, allowLying, schedule };
}

// areaOf is the shoelace formula.
function areaOf(points) {
  let twice = 0;
  for (const [i, from] of points.entries()) {
    const to = points[(i + 1) % points.length];
    twice += from.x * to.y - to.x * from.y;
  }
  return Math.abs(twice) / 2;
}

export function ShapeForm({ shape, busy, onChange, onSave, onRemove, onCancel }) {
  const { points } = shape;
  const noun = isLine(shape) ? "line" : "zone";
  const bind = (field) => ({ name: field, value: shape[field], onChange: (value) => onChange({ [field]: value }) });
  const form = useRef();
  useLayoutEffect(() => form.current.querySelector("button").focus({ preventScroll: true }), []);

  function addPoint() {
    onChange({ points: [...points, nextPoint(shape)] });
    focusCorner(points.length);
  }

  function submit(event) {
    event.preventDefault();
    if (!busy) onSave();
  }

  return html`
    <${Panel} title="${shape.stored ? "Edit" : "New"} ${noun}">
      <form ref=${form} aria-label="Zone or line" onSubmit=${submit}>
        <p class="hint">
          Click or tap the image to place ${isLine(shape) ? "both ends" : "each corner"}, and drag to move one.
          On a point, the arrow keys move it (further with Shift), Enter adds the next and Delete removes it.
          ${shape.ignore ? " People count by their middle." : " People count by their feet."}
        </p>
        <div class="row actions">
          <${Button} inactive=${!hasRoom(shape)} onClick=${addPoint}>Add a point<//>
          <${Button} inactive=${!points.length} onClick=${() => onChange({ points: points.slice(0, -1) })}>
            Take one back
          <//>
        </div>
        <${Field} label="Name"><${Input} maxlength="100" autocomplete="off" ...${bind("name")} /><//>
        <${isLine(shape) ? LineRules : ZoneRules} shape=${shape} bind=${bind} />
        <div class="row actions unsaved">
          <${Button} type="submit" class="primary" inactive=${busy}>Save ${noun}<//>
          <${Button} inactive=${busy} onClick=${onCancel}>Cancel<//>
          ${shape.stored && html`<${Button} class="danger" inactive=${busy} onClick=${onRemove}>Remove<//>`}
        </div>
      </form>
    <//>`;
}

function ZoneRules({ shape, bind }) {
  const check = (field, label) => html`<${Check} checked=${shape[field]} onChange=${bind(field).onChange}>${label}<//>`;
  return html`
    ${check("ignore", "Ignore everybody here")}
    ${!shape.ignore && html`
      ${check("intrusion", "Anybody here is an intrusion")}
      ${check("allowLying", "Lying is allowed, as on a bed")}
      <div class="halves">
        <${Field} label="Loitering after (s)">
          <${NumberInput} min="0" placeholder="Never" ...${bind("loiteringSeconds")} />
        <//>
        <${Field} label="Crowd above (people)">
          <${NumberInput} min="0" step="1" placeholder="Never" ...${bind("crowdLimit")} />
        <//>
      </div>
      <${Schedule} label="Hours of these rules" ...${bind("schedule")} />`}`;
}

const directions = [
  ["DIRECTION_UNSPECIFIED", "Either way"],
  ["DIRECTION_LEFT_TO_RIGHT", "One way"],
  ["DIRECTION_RIGHT_TO_LEFT", "The other way"],
];

const LineRules = ({ shape, bind }) => html`
  <${Field} label="Crossings that count" hint="The arrow on the line shows the way.">
    <${Select} options=${directions} ...${bind("direction")} value=${shape.direction ?? directions[0][0]} />
  <//>
  <${Schedule} ...${bind("schedule")} />`;
