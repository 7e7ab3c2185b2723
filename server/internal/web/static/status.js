// Puts a camera's status into words.
import { count, percent } from "./dom.js";

// stateOf returns a CameraInfo's state: a class for its colour, and a symbol and words that say the same.
export function stateOf({ status = {}, settings = {} }) {
  if (!status.streaming) return { kind: "offline", text: "○ Offline" };
  if (status.openEvent) return { kind: "alarm", text: "▲ Alarm" };
  if (!status.armed) return { kind: "waiting", text: new Date(settings.muteUntil) > new Date() ? "◇ Muted" : "◇ Off schedule" };
  if (status.warmingUp) return { kind: "waiting", text: `◐ Warming up ${percent(status.warmUpProgress ?? 0)}` };
  return { kind: "watching", text: "● Watching" };
}

export function showState(badge, { kind, text }) {
  if (badge.textContent !== text) Object.assign(badge, { className: `state ${kind}`, textContent: text });
}

// eventsText counts a camera's events, and gives the share of the marked ones that were false.
export function eventsText({ events = 0, markedEvents = 0, falseAlarms = 0 }) {
  const total = count(events, "event");
  return markedEvents ? `${total}, ${percent(falseAlarms / markedEvents)} false of ${markedEvents} marked` : total;
}
