// Puts the API's names and numbers into words.

export const percent = (share) => `${Math.round(100 * share)}%`;
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

// scoreText keeps both a rarity, such as 3.2, and a plain error, such as 0.00041, readable.
export const scoreText = (score) => (score > 0 && score < 0.01 ? score.toPrecision(2) : score.toFixed(1));

const dateFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const clockFormat = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

export const dateText = (time) => dateFormat.format(new Date(time));

// timeText leaves out today's date.
export function timeText(time) {
  const date = new Date(time);
  return date.toDateString() === new Date().toDateString() ? clockFormat.format(date) : dateFormat.format(date);
}

const units = [["year", 365 * 86400], ["day", 86400], ["hour", 3600], ["minute", 60]];

export function durationText(seconds) {
  const [unit, length] = units.find(([, length]) => seconds >= 2 * length) ?? [];
  if (unit) return count(Math.round(seconds / length), unit);
  return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
}

// skewText says how far a camera's clock is from the server's. It is empty for a difference that a network explains.
export function skewText(seconds = 0) {
  if (Math.abs(seconds) < 5) return "";
  return `${durationText(Math.abs(seconds))} ${seconds > 0 ? "ahead of" : "behind"} the server's`;
}

// kinds describes each kind of event. Other kinds may come, and go by their own names.
export const kinds = new Map([
  ["fall", { name: "Fall", about: "Somebody goes down without control." }],
  ["down", { name: "Person down", about: "Somebody has not got up after a fall, or has lain for a minute." }],
  ["fight", { name: "Fight", about: "People within reach of each other exchange blows." }],
  ["unusual", { name: "Unusual movement", about: "Somebody moves as people rarely do on this camera." }],
  ["intrusion", { name: "Intrusion", about: "Somebody is in a zone where nobody should be." }],
  ["loitering", { name: "Loitering", about: "Somebody stays in a zone for longer than it allows." }],
  ["crowd", { name: "Crowd", about: "A zone holds more people than it allows." }],
  ["crossing", { name: "Line crossed", about: "Somebody crosses a line." }],
]);

const plain = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

export const kindName = (kind) => kinds.get(kind)?.name ?? plain(kind);

const acts = new Map([["fall", "falling"], ["fight", "fighting"], ["run", "running"], ["ride", "riding"]]);
export const actName = (act) => acts.get(act) ?? act;

const factors = new Map([
  ["acts", "Recognised act"],
  ["prediction", "Unexpected pose"],
  ["motion", "Speed and size"],
  ["gait", "Way of walking"],
  ["global", "Movement"],
  ["local", "Posture"],
]);
export const factorName = (factor) => factors.get(factor) ?? plain(factor);

export const eventCamera = (event) => event.cameraName || event.camera;
export const headline = (event) => `${kindName(event.kind)} · ${eventCamera(event)}`;
export const isOpen = (event) => event.phase !== "EVENT_PHASE_END";
export const peopleText = (event) => event.tracks.map((track) => `#${track}`).join(", ");

export function lengthText(event) {
  if (isOpen(event)) return "going on";
  const seconds = (new Date(event.endTime) - new Date(event.startTime)) / 1000;
  return seconds < 0.1 ? "an instant" : durationText(seconds);
}

export const markText = ({ falseAlarm, label } = {}) => (falseAlarm ? "False alarm" : label);
