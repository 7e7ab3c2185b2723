// The list of events with its filter, and the export of those that are marked.
import { call, download } from "../data/api.js";
import { cameraName, listCameras } from "../data/cameras.js";
import { listRequest, periods, withParameter } from "../data/filter.js";
import { useResource } from "../data/resource.js";
import { link, replaceRoute } from "../data/route.js";
import { session } from "../data/session.js";
import { html } from "../ui/html.js";
import { useAttempt } from "../ui/outcomes.js";
import { Button, Check, Field, Input, Loaded, Panel, Select, useShortcuts } from "../ui/parts.js";
import { count, kindName } from "../ui/words.js";
import { EventList } from "./event-list.js";

export function EventsView({ query }) {
  // The address has the tokens of all pages up to this one, so that Newer can go back through them.
  const pageTokens = query.getAll("page");
  const filter = withParameter(query, "page", "");
  const load = () => call("EventService/ListEvents", { ...listRequest(query), pageToken: pageTokens.at(-1) });
  const list = useResource(`events ${query}`, load, { topic: "events", rest: 500, remember: true });
  const pageLink = (tokens) => link("events", "", [...filter, ...tokens.map((token) => ["page", token])]);
  const first = list.value?.events[0];
  const review = () => (location.hash = link("event", first.id, filter));
  useShortcuts(first ? { r: review } : {});
  return html`
    <div class="heading">
      <h1>Events</h1>
      <p class="hint" role="status">${list.value && count(list.value.total, "event")}</p>
      <div class="row tools"><${Button} inactive=${!first} shortcut="R" onClick=${review}>Review these<//></div>
    </div>
    <${Panel}>
      <${Filter} query=${query} />
      <${Loaded} resource=${list}>
        ${({ events, nextPageToken }) => html`
          <${EventList} events=${events} query=${filter} withCamera
            empty=${filter.size ? "No event matches." : undefined} />
          <div class="row actions">
            ${pageTokens.length > 0 && html`<a class="button" href=${pageLink(pageTokens.slice(0, -1))}>Newer</a>`}
            ${nextPageToken && html`<a class="button" href=${pageLink([...pageTokens, nextPageToken])}>Older</a>`}
          </div>`}
      <//>
    <//>
    ${session.mayAdminister && html`<${Export} camera=${query.get("camera") ?? ""} />`}`;
}

function Filter({ query }) {
  const cameras = useResource("camera names", listCameras, { period: 60_000, remember: true }).value ?? [];
  const bound = (name) => ({
    name,
    value: query.get(name) ?? "",
    onChange: (value) => replaceRoute(link("events", "", withParameter(query, name, value))),
  });
  // A choice in the address is shown even if it is not known here, or the list would be filtered unseen.
  const choices = (name, all, known, labelOf) => {
    const values = new Set(["", ...known, query.get(name) ?? ""]);
    return [...values].map((value) => [value, value ? labelOf(value) : all]);
  };
  const names = new Map(cameras.map((camera) => [camera.id, cameraName(camera)]));
  const cameraChoices = choices("camera", "All cameras", names.keys(), (id) => names.get(id) ?? id);
  const kindChoices = choices("kind", "All kinds", session.eventKinds, kindName);
  return html`
    <div class="filter" role="search">
      <${Field} label="Camera"><${Select} options=${cameraChoices} ...${bound("camera")} /><//>
      <${Field} label="Kind"><${Select} options=${kindChoices} ...${bound("kind")} /><//>
      <${Field} label="When"><${Select} options=${periods} ...${bound("when")} /><//>
      ${query.get("when") === "between" && html`
        <${Field} label="From"><${Input} type="datetime-local" ...${bound("since")} /><//>
        <${Field} label="Until"><${Input} type="datetime-local" ...${bound("until")} /><//>`}
      <${Check} checked=${query.has("unmarked")} onChange=${(on) => bound("unmarked").onChange(on && "1")}>
        Not marked yet
      <//>
    </div>`;
}

function Export({ camera }) {
  const [busy, attempt] = useAttempt();
  function save(byClass, name) {
    const words = { pending: "Exporting…", done: `Saved ${name}.`, failed: "Not exported." };
    attempt(words, () => download("EventService/ExportEvents", { camera, byClass }, name));
  }
  return html`
    <${Panel} title="Learn from ${camera ? "this camera's" : "all"} marked events">
      <p class="hint">
        False alarms are normal movement for <code>skelwatch-train fit</code>.
        Events with a class are examples for <code>skelwatch-train classify fit</code>.
      </p>
      <div class="row actions">
        <${Button} inactive=${busy} onClick=${() => save(false, "false-alarms.zip")}>Export false alarms<//>
        <${Button} inactive=${busy} onClick=${() => save(true, "classes.zip")}>Export classes<//>
      </div>
    <//>`;
}
