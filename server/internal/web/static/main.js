// The frame of every screen: the navigation, the alarm bar, and the view that the address names.
import { render } from "preact";
import { useErrorBoundary, useLayoutEffect } from "preact/hooks";
import { Alarms, useAlarms } from "./data/alarms.js";
import { useConnection } from "./data/connection.js";
import { restorePlace, useRoute } from "./data/route.js";
import { useSession } from "./data/session.js";
import { html } from "./ui/html.js";
import { Outcomes } from "./ui/outcomes.js";
import { Loaded } from "./ui/parts.js";
import { AlarmBar } from "./views/alarm-bar.js";
import { Alerts } from "./views/alerts.js";
import { CameraView } from "./views/camera.js";
import { CamerasView } from "./views/cameras.js";
import { ConnectView } from "./views/connect.js";
import { EventView } from "./views/event.js";
import { EventsView } from "./views/events.js";
import { SettingsView } from "./views/settings/settings.js";

const views = new Map([
  ["camera", CameraView],
  ["settings", SettingsView],
  ["events", EventsView],
  ["event", EventView],
  ["connect", ConnectView],
]);

function App() {
  const route = useRoute();
  const session = useSession();
  const alarms = useAlarms();
  const { trouble } = useConnection();
  const inEvents = route.view.startsWith("event");
  useLayoutEffect(restorePlace, [route.entry]);
  return html`
    <${Alarms.Provider} value=${alarms}>
      <header>
        <div class="top">
          <a class="brand" href="#/" aria-label="skelwatch">
            <img src="static/icon.svg" alt="" width="24" height="24" /><span>skelwatch</span>
          </a>
          <nav aria-label="Views">
            <a href="#/" aria-current=${inEvents ? undefined : "page"}>Cameras</a>
            <a href="#/events" aria-current=${inEvents ? "page" : undefined}>Events</a>
          </nav>
          <${Alerts} />
        </div>
        <${AlarmBar} />
      </header>
      <main tabindex="-1" class=${trouble ? "outdated" : ""}>
        <${Loaded} resource=${session}>${() => html`<${View} key="${route.view}/${route.id}" route=${route} />`}<//>
      </main>
      <${Outcomes} />
    <//>`;
}

// View keeps a fault in one view from taking the alarm bar with it.
function View({ route }) {
  const [error, retry] = useErrorBoundary(reportError);
  if (error) return html`<${Loaded} resource=${{ error, reload: retry }} />`;
  return html`<${views.get(route.view) ?? CamerasView} id=${route.id} query=${route.query} />`;
}

document.body.replaceChildren();
render(html`<${App} />`, document.body);
