// Small pieces that several views use.
import { useLayoutEffect, useRef } from "preact/hooks";
import { html } from "./html.js";
import { markText, percent } from "./words.js";

export const Panel = ({ title, tone = "", children }) => html`
  <section class="panel ${tone}">${title && html`<h2>${title}</h2>`}${children}</section>`;

// Loaded shows a resource: that it is loading, why it failed, or what children(value) returns.
// `missing` is the text for a thing that does not exist.
export function Loaded({ resource: { value, error, reload }, missing, children }) {
  if (value !== undefined) {
    return html`
      ${error && html`<p class="notice warning" role="status">This may be out of date. ${error.message}</p>`}
      ${children(value)}`;
  }
  if (!error) return html`<p class="hint" role="status">Loading…</p>`;
  const notFound = missing && error.missing;
  return html`
    <section class="panel empty" role="alert">
      <h1>${notFound ? missing : "This could not be loaded"}</h1>
      <p>${notFound ? "It may have been deleted, or the address may be mistyped." : error.message}</p>
      <p class="row"><${Button} onClick=${reload}>Try again<//><a href="#/">All cameras</a></p>
    </section>`;
}

// Button can be `inactive`. Unlike a disabled button, it then keeps the focus. `shortcut` only shows the key.
export function Button({ inactive, onClick, shortcut, children, ...attributes }) {
  const click = (event) => (inactive ? event.preventDefault() : onClick?.(event));
  return html`
    <button type="button" aria-disabled=${Boolean(inactive)} aria-keyshortcuts=${shortcut} onClick=${click}
      ...${attributes}>
      ${children}${shortcut && html`<kbd aria-hidden="true">${shortcut}</kbd>`}
    </button>`;
}

export const Field = ({ label, hint, children }) => html`
  <label class="field"><span>${label}</span>${children}${hint && html`<small>${hint}</small>`}</label>`;

export const Check = ({ checked, onChange, children, ...attributes }) => html`
  <label class="check">
    <input type="checkbox" checked=${Boolean(checked)} onChange=${(event) => onChange(event.target.checked)}
      ...${attributes} />
    <span>${children}</span>
  </label>`;

// Input reports its text as it is typed. Select takes [value, label] pairs.
export const Input = ({ value, onChange, ...attributes }) => html`
  <input value=${value ?? ""} onInput=${(event) => onChange(event.target.value)} ...${attributes} />`;

export const Select = ({ value, options, onChange, ...attributes }) => html`
  <select value=${value} onChange=${(event) => onChange(event.target.value)} ...${attributes}>
    ${options.map(([option, label]) => html`<option key=${option} value=${option}>${label}</option>`)}
  </select>`;

// Facts lists [name, value, explanation] entries, without those that have no value.
export const Facts = ({ entries }) => html`
  <dl>
    ${entries.filter(([, value]) => value).map(([name, value, explanation]) => html`
      <div key=${name}>
        <dt>${name}</dt><dd>${value}</dd>${explanation && html`<dd class="hint">${explanation}</dd>`}
      </div>`)}
  </dl>`;

// Bars shows [name, share] pairs.
export const Bars = ({ shares }) => html`
  <div class="bars">
    ${shares.map(([name, share = 0]) => html`
      <span>${name}</span><progress value=${share} aria-label=${name} /><span>${percent(share)}</span>`)}
  </div>`;

export function MarkBadge({ mark }) {
  const text = markText(mark);
  if (!text) return html`<span class="badge unmarked">Not marked</span>`;
  if (mark.falseAlarm) return html`<span class="badge offline">✕ ${text}</span>`;
  return html`<span class="badge marked">✓ ${text}</span>`;
}

// Canvas calls draw({ pen, width, height }) whenever it is rendered or resized. The pen counts in CSS pixels.
export function Canvas({ kind, label, draw }) {
  const canvas = useRef();
  const paint = useRef();
  paint.current = () => draw(clear(canvas.current));
  useLayoutEffect(() => {
    paint.current();
  });
  useLayoutEffect(() => {
    const resizes = new ResizeObserver(() => paint.current());
    resizes.observe(canvas.current);
    return () => resizes.disconnect();
  }, []);
  return html`<canvas ref=${canvas} class=${kind} role="img" aria-label=${label} />`;
}

function clear(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const [columns, rows] = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== columns || canvas.height !== rows) Object.assign(canvas, { width: columns, height: rows });
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { lineCap: "round", lineJoin: "round", font: "12px system-ui, sans-serif" });
  return { pen, width, height };
}

export const aspectOf = ({ width, height } = {}) => (width && height ? width / height : 16 / 9);

// Stage has the proportions of a camera's image. Its children lie on top of each other.
export const Stage = ({ image, children, ...attributes }) => html`
  <div class="stage" style=${{ "--aspect": aspectOf(image) }} ...${attributes}>${children}</div>`;

// useShortcuts runs actions[key] when that key is pressed, unless it is being typed into a field.
export function useShortcuts(actions) {
  const latest = useRef();
  latest.current = actions;
  useLayoutEffect(() => {
    function press(event) {
      const typing = event.target.matches("input:not([type=range], [type=checkbox]), select");
      const action = latest.current[event.key?.toLowerCase()];
      if (!action || typing || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
      event.preventDefault();
      action();
    }
    document.body.addEventListener("keydown", press);
    return () => document.body.removeEventListener("keydown", press);
  }, []);
}
