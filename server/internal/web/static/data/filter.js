// The filter of the events list, as it stands in the address. An event's view keeps it, for going to the next event.
import { serverNow } from "./connection.js";

// periods are the choices of `when`, in hours. "between" takes `since` and `until`, in local time.
export const periods = [
  ["", "Any time"],
  ["1", "Last hour"],
  ["12", "Last 12 hours"],
  ["24", "Last 24 hours"],
  ["168", "Last 7 days"],
  ["between", "Between…"],
];

const hour = 3600_000;

// toJSON gives null for an invalid date, which the API takes as unset.
const timestamp = (time) => new Date(time ?? NaN).toJSON();

// listRequest turns the address's query into a ListEventsRequest.
export function listRequest(query) {
  const when = query.get("when");
  const request = {
    camera: query.get("camera") ?? "",
    kinds: query.getAll("kind"),
    unmarked: query.has("unmarked"),
  };
  if (when === "between") {
    return { ...request, since: timestamp(query.get("since")), until: timestamp(query.get("until")) };
  }
  return when ? { ...request, since: timestamp(serverNow() - Number(when) * hour) } : request;
}

// withParameter returns the query with one parameter set, or removed if the value is empty, and on its first page.
export function withParameter(query, name, value) {
  const changed = new URLSearchParams(query);
  changed.delete("page");
  if (value) changed.set(name, value);
  else changed.delete(name);
  return changed;
}
