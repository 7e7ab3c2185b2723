// Reaches a guard who is not looking at the page: by the tab's title and, if asked for, by sound and notifications.
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Alarms } from "../data/alarms.js";
import { useConnection } from "../data/connection.js";
import { link } from "../data/route.js";
import { html } from "../ui/html.js";
import { attempt } from "../ui/outcomes.js";
import { Button } from "../ui/parts.js";
import { headline } from "../ui/words.js";

// A lost connection sounds too: silence must mean that all is well.
const alarmSound = { pitches: [880, 660, 880], interval: 4000 };
const troubleSound = { pitches: [330], interval: 15_000 };
const noteLength = 0.18;
// Of the alarms that arrive together, only so many get a notification.
const maxNotifications = 3;

export function Alerts() {
  const { waiting, count, error } = useContext(Alarms);
  const trouble = Boolean(useConnection().trouble || error);
  const [gravest] = waiting;
  // Ids sort by time.
  const newestId = waiting.map(({ id }) => id).sort().at(-1);
  const title = [trouble && "⚠ Not connected", gravest && `▲ (${count}) ${headline(gravest)}`, "skelwatch"];
  // A layout effect, because other effects wait for a painted frame, which a hidden tab never has.
  useLayoutEffect(() => {
    document.title = title.filter(Boolean).join(" – ");
  });
  return html`
    <div class="row alerts">
      <${SoundSwitch} sound=${gravest ? alarmSound : trouble && troubleSound} cause=${newestId} />
      ${isSecureContext && "Notification" in window && html`<${NotificationSwitch} waiting=${waiting} />`}
    </div>`;
}

// usePreference is a switch that this browser remembers.
function usePreference(name) {
  const [on, setOn] = useState(localStorage.getItem(name) === "on");
  function set(next) {
    localStorage.setItem(name, next ? "on" : "off");
    setOn(next);
  }
  return [on, set];
}

let audio;

function play({ pitches }) {
  if (audio.state !== "running") return;
  for (const [i, frequency] of pitches.entries()) {
    const note = new OscillatorNode(audio, { frequency, type: "triangle" });
    note.connect(new GainNode(audio, { gain: 0.4 })).connect(audio.destination);
    note.start(audio.currentTime + i * noteLength);
    note.stop(audio.currentTime + (i + 1) * noteLength);
  }
}

// SoundSwitch repeats a sound for as long as it is given one, starting again with each new cause.
function SoundSwitch({ sound, cause }) {
  const [on, setOn] = usePreference("sound");
  const [allowed, setAllowed] = useState(false);

  // After a reload, a browser keeps the page silent until somebody clicks or types in it.
  useLayoutEffect(() => {
    if (!on) return;
    audio ??= new AudioContext();
    audio.onstatechange = () => setAllowed(audio.state === "running");
    const resume = () => audio.resume();
    const listening = new AbortController();
    for (const type of ["click", "keydown"]) addEventListener(type, resume, { signal: listening.signal });
    resume();
    return () => listening.abort();
  }, [on]);

  useLayoutEffect(() => {
    if (!on || !allowed || !sound) return;
    play(sound);
    const timer = setInterval(play, sound.interval, sound);
    return () => clearInterval(timer);
  }, [on, allowed, sound, cause]);

  if (on && !allowed) return html`<${Button} class="warning">Allow sound<//>`;
  return html`<${Button} aria-pressed=${on} onClick=${() => setOn(!on)}>Sound ${on ? "on" : "off"}<//>`;
}

function NotificationSwitch({ waiting }) {
  const [wanted, setWanted] = usePreference("notifications");
  const on = wanted && Notification.permission === "granted";
  const shown = useRef();

  // Each alarm that arrives gets a notification, which goes once anybody acknowledges it.
  useLayoutEffect(() => {
    const before = shown.current ?? new Map();
    const announced = on ? waiting.filter(({ id }) => !before.has(id)).slice(0, maxNotifications) : [];
    shown.current = new Map(waiting.map((event) =>
      [event.id, announced.includes(event) ? notify(event) : before.get(event.id)]));
    for (const [id, notification] of before) {
      if (!shown.current.has(id)) notification?.close();
    }
  }, [waiting]);

  const words = { pending: "Asking the browser…", done: "Notifications are on.", failed: "Notifications are off." };
  const turnOn = () => attempt(words, async () => {
    const permission = await Notification.requestPermission();
    if (permission !== "granted") throw new Error("The browser blocks them for this site.");
    // This throws in a browser that has notifications only for installed apps.
    new Notification("skelwatch", { body: "Alarms will appear like this.", tag: "trial" });
    setWanted(true);
  });
  return html`
    <${Button} class="wide-only" aria-pressed=${on} onClick=${on ? () => setWanted(false) : turnOn}>
      Notifications ${on ? "on" : "off"}
    <//>`;
}

function notify(event) {
  // With the tag, several tabs make one notification.
  const options = { body: event.summary, tag: event.id, requireInteraction: true };
  const notification = new Notification(headline(event), options);
  notification.onclick = () => {
    window.focus();
    location.hash = link("camera", event.camera);
  };
  return notification;
}
