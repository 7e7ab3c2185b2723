// Puts a camera's status into words.
import { sentence } from "../data/api.js";
import { serverNow } from "../data/connection.js";
import { html } from "../ui/html.js";
import { Facts } from "../ui/parts.js";
import { count, dateText, kindName, percent, scoreText, skewText } from "../ui/words.js";

export const isMuted = (settings) => new Date(settings.muteUntil) > serverNow();

// stateOf returns the state of a CameraInfo with these open events: a tone for its colour, and words that say the same.
export function stateOf({ status = {}, settings = {} }, openEvents) {
  const hasProblem = (severity) => status.problems?.some((problem) => problem.severity === severity);
  const openKinds = new Set(openEvents.map(({ kind }) => kindName(kind)));
  if (openKinds.size > 0) return { tone: "alarm", text: `▲ ${[...openKinds].join(", ")}` };
  if (!status.streaming) return { tone: "offline", text: "○ Offline" };
  if (hasProblem("unusable")) return { tone: "fault", text: "⚠ Not watching: bad input" };
  if (isMuted(settings)) return { tone: "warning", text: "◇ Muted" };
  if (!status.armed) return { tone: "warning", text: "◇ Off schedule" };
  if (hasProblem("degraded")) return { tone: "fault", text: "⚠ Input problem" };
  if (status.noisy) return { tone: "warning", text: "⚠ Noisy" };
  if (status.warmingUp) return { tone: "watching", text: `◐ Watching, learning ${percent(status.warmUpProgress)}` };
  return { tone: "watching", text: "● Watching" };
}

export const StateBadge = ({ state }) => html`<span class="badge ${state.tone}">${state.text}</span>`;

// eventsText counts a camera's events, and gives the share of the marked ones that were false.
export function eventsText({ events, markedEvents, falseAlarms }) {
  const total = count(events, "event");
  return markedEvents ? `${total}, ${percent(falseAlarms / markedEvents)} false of ${markedEvents} marked` : total;
}

const severities = new Map([
  ["unusable", { tone: "fault", title: "This camera raises no alarms." }],
  ["degraded", { tone: "fault", title: "This camera may miss incidents." }],
  ["mended", { tone: "", title: "The server corrects this camera's input." }],
]);

// Problems says what keeps a camera from doing its job, and what to do about it.
export function Problems({ status }) {
  const skew = skewText(status.clockSkewSeconds);
  if (!status.streaming) return null;
  return html`
    ${status.problems.map(({ code, severity, cause, remedy }) => {
      const { tone, title } = severities.get(severity) ?? severities.get("degraded");
      return html`
        <p key=${code} class="notice ${tone}">
          <strong>${title}</strong> ${sentence(cause)} <strong>What to do:</strong> ${sentence(remedy)}
        </p>`;
    })}
    ${status.noisy && html`
      <p class="notice warning">
        <strong>This camera is noisy.</strong> It raises more false alarms than were asked for, and still catches
        incidents. In its settings, look on the map for a place to ignore.
      </p>`}
    ${skew && html`
      <p class="notice warning">
        <strong>This camera's clock is ${skew}.</strong> Events are listed by the server's time.
      </p>`}`;
}

const rateText = (perHour) => `${Number(perHour.toPrecision(2))} an hour`;

export function StatusFacts({ camera }) {
  const { status, settings } = camera;
  const adapts = status.falseAlarmsPerHour > 0 && !settings.fixedLevel;
  const supported = status.supportedFalseAlarmsPerHour;
  return html`<${Facts} entries=${[
    ["Events", eventsText(camera)],
    ["Alarm level", status.alarmLevel && `${scoreText(status.alarmLevel)}${settings.fixedLevel ? ", fixed" : ""}`,
      "The score from which movement is unusual. Falls, fights and zone rules do not depend on it."],
    ["False alarms aimed for", adapts && rateText(status.falseAlarmsPerHour)],
    ["Lowest rate supported", adapts && (supported ? rateText(supported) : "none yet"),
      "The fewest false alarms that the hours watched can vouch for. For a lower aim, the level is an estimate."],
    ["Drift", status.reportTime && percent(status.drift),
      "How far recent movement is from what the camera has learned. If it stays high, the view has changed."],
    ["Image", status.width && `${status.width} × ${status.height}`],
    ["Frames a second", status.streaming && status.framesPerSecond?.toFixed(1)],
    ["Last frame", status.lastFrameTime && dateText(status.lastFrameTime)],
    ["Id", camera.id],
    ["Replica", status.replica],
    ["Model", status.model],
  ]} />`;
}
