// The events that need a guard, which every screen follows: those going on, and those that nobody has acknowledged.
import { createContext } from "preact";
import { useMemo } from "preact/hooks";
import { call } from "./api.js";
import { useResource } from "./resource.js";

const maxWaiting = 100;
const maxOpen = 500;

// Alarms provides what useAlarms returns.
export const Alarms = createContext();

// useAlarms returns:
//
//   waiting  the unacknowledged alarms, the newest first: each the latest event of an incident, with `ids` of all
//   count    how many there are, with those beyond the list
//   open     the events that are going on, the newest first
//   loaded   whether the above are known
//   error    why they may be out of date
export function useAlarms() {
  const { value, error } = useResource("alarms", load, { topic: "events", background: true });
  return useMemo(() => ({ waiting: [], count: 0, open: [], ...value, loaded: Boolean(value), error }), [value, error]);
}

async function load() {
  const [unacknowledged, open] = await Promise.all([
    call("EventService/ListEvents", { unacknowledged: true, alarms: true, pageSize: maxWaiting }),
    call("EventService/ListEvents", { open: true, pageSize: maxOpen }),
  ]);
  const incidents = Map.groupBy(unacknowledged.events, (event) => event.incident);
  const waiting = [...incidents].map(([incident, events]) => {
    // A fall and the "down" after it are one alarm, which says how things stand now.
    const down = open.events.find((event) => event.incident === incident && event.kind === "down");
    const { kind, summary } = down ?? events[0];
    return { ...events[0], kind, summary, ids: events.map(({ id }) => id) };
  });
  const unlisted = Math.max(0, unacknowledged.total - unacknowledged.events.length);
  return { waiting, count: waiting.length + unlisted, open: open.events };
}
