// Shows the view that the address names: #/, #/camera/ID, #/events, #/events/CAMERA or #/event/ID.
import { showCamera } from "./camera.js";
import { showCameras } from "./cameras.js";
import { showEvent } from "./event.js";
import { showEvents } from "./events.js";

const views = new Map([["camera", showCamera], ["events", showEvents], ["event", showEvent]]);
let leave = new AbortController();

function route() {
  leave.abort();
  leave = new AbortController();
  const [, name = "", argument = ""] = location.hash.split("/");
  const [cameras, events] = document.querySelectorAll("nav a");
  cameras.ariaCurrent = name.startsWith("event") ? null : "page";
  events.ariaCurrent = name.startsWith("event") ? "page" : null;
  const main = document.createElement("main");
  document.querySelector("main").replaceWith(main);
  scrollTo(0, 0);
  // URLSearchParams, unlike decodeURIComponent, takes a stray % as it is.
  (views.get(name) ?? showCameras)(main, leave.signal, new URLSearchParams(`id=${argument}`).get("id"));
}

addEventListener("hashchange", route);
route();
