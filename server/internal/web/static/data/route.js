// The address is #/VIEW/ID?QUERY. It holds a list's filter and page, so Back, a reload and a shared link keep them.
import { createState } from "./state.js";

export function link(view, id, query) {
  const search = new URLSearchParams(query).toString();
  return `#/${view}${id ? `/${encodeURIComponent(id)}` : ""}${search && `?${search}`}`;
}

// places holds where the reader was in each entry of the browser's history.
const places = new Map();

function parse(previous) {
  const [, view, id, search] = location.hash.match(/^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/);
  if (!history.state) history.replaceState({ entry: Math.random(), from: previous?.view }, "");
  // URLSearchParams, unlike decodeURIComponent, takes a stray % as it is.
  const decoded = new URLSearchParams(`id=${id.replaceAll("+", "%2B").replaceAll("&", "%26")}`).get("id");
  return { view, id: decoded, query: new URLSearchParams(search), ...history.state };
}

const route = createState(parse());
export const useRoute = route.use;

history.scrollRestoration = "manual";
addEventListener("hashchange", () => {
  const left = route.get();
  places.set(left.entry, { top: scrollY, href: document.activeElement.getAttribute("href") });
  route.set(parse(left));
});

// replaceRoute changes the address without a new entry in the history, and without moving the scroll or the focus.
export function replaceRoute(href) {
  history.replaceState(history.state, "", href);
  route.set(parse());
}

// returnTo goes back if the reader came from that view, which restores their place in it, and otherwise opens href.
export function returnTo(view, href) {
  if (route.get().from === view) history.back();
  else location.hash = href;
}

// restorePlace puts the scroll and the focus back where they were in this entry, or at the top in a new one.
export function restorePlace() {
  const { top = 0, href } = places.get(route.get().entry) ?? {};
  const main = document.querySelector("main");
  const followed = href && main.querySelector(`a[href="${CSS.escape(href)}"]`);
  if (places.size > 0) (followed || main).focus({ preventScroll: true });
  scrollTo(0, top);
}
