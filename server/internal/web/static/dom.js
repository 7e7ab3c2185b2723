// Builds elements. Strings only ever become text nodes, so a camera's name is never read as HTML.

// h makes an element, as in h("a.card", { href }, "text", child). Children that are false or missing are left out.
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  return fill(element, ...children);
}

// fill replaces an element's children.
export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter(Boolean));
  return element;
}

// setText leaves an unchanged text alone, which keeps the selection and spares a layout.
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export const panel = (title, ...children) => h("section.panel", {}, h("h2", {}, title), ...children);
export const button = (label, onclick) => h("button", { type: "button", onclick }, label);
export const canvas = (kind, label) => h(`canvas.${kind}`, { role: "img", ariaLabel: label });

// facts lists [name, value] pairs, without those that have no value.
export const facts = (pairs) =>
  h("dl", {}, pairs.filter(([, value]) => value).flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));

// bars shows [name, share] pairs.
export const bars = (shares) =>
  h("div.bars", {}, shares.flatMap(([name, share = 0]) =>
    [h("span", {}, name), h("progress", { value: share, ariaLabel: name }), h("span", {}, percent(share))]));

export const link = (view, id) => `#/${view}/${encodeURIComponent(id)}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

// scoreText keeps both a rarity, such as 3.2, and a plain error, such as 0.00041, readable.
export const scoreText = (score) => (score > 0 && score < 0.01 ? score.toPrecision(2) : score.toFixed(1));

const timeFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
export const timeText = (time) => timeFormat.format(new Date(time));
