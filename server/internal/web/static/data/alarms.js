// The events that need a guard, which every screen follows: those going on, and those that nobody has acknowledged.
import { createContext } from "preact";
import { useMemo } from "preact/hooks";
import { call } from "./api.js";
import { useResource } from "./resource.js";

const maxWaiting = 100;
const maxOpen = 500;
// An interrupted "down" stays in view for as long as the server would raise it again, in milliseconds.
const fallenMemory = 3600_000;

// gravest lists the kinds that go before all others, whatever their age.
const gravest = ["down", "fall", "fight", "intrusion"];
const rank = ({ kind }) => (gravest.includes(kind) ? gravest.indexOf(kind) : gravest.length);
const byGravity = (events) => events.toSorted((a, b) => rank(a) - rank(b));

const none = { waiting: [], count: 0, open: [], unseen: [] };

// Alarms provides what useAlarms returns.
export const Alarms = createContext();

// useAlarms returns:
//
//   waiting  the unacknowledged alarms, the gravest and then the newest first:
//            each the latest event of an incident, with `ids` of all
//   count    how many there are, with those beyond the list
//   open     the events that are going on, in the same order
//   unseen   each camera's latest "down", if it ended only because the stream or the server stopped
//   loaded   whether the above are known
//   error    why they may be out of date
export function useAlarms() {
  const { value, error } = useResource("alarms", load, { topic: "events", background: true });
  return useMemo(() => ({ ...none, ...value, loaded: Boolean(value), error }), [value, error]);
}

async function load() {
  const list = (request) => call("EventService/ListEvents", request);
  const waitingAlarms = { unacknowledged: true, alarms: true, pageSize: maxWaiting };
  const [unacknowledged, open, downs] = await Promise.all([
    list(waitingAlarms),
    list({ open: true, pageSize: maxOpen }),
    list({ kinds: ["down"] }),
  ]);
  let alarms = unacknowledged.events;
  // A flood of lesser alarms must not push a grave one off the list.
  if (unacknowledged.total > alarms.length) {
    const grave = await list({ ...waitingAlarms, kinds: gravest });
    alarms = [...grave.events, ...alarms.filter(({ kind }) => !gravest.includes(kind))];
  }
  const incidents = Map.groupBy(alarms, (event) => event.incident);
  const waiting = [...incidents].map(([incident, events]) => {
    // A fall and the "down" after it are one alarm, which says how things stand now.
    const down = open.events.find((event) => event.incident === incident && event.kind === "down");
    const { kind, summary } = down ?? events[0];
    return { ...events[0], kind, summary, ids: events.map(({ id }) => id) };
  });
  const unlisted = Math.max(0, unacknowledged.total - alarms.length);
  const latestDowns = [...Map.groupBy(downs.events, (event) => event.camera).values()].map(([latest]) => latest);
  return {
    waiting: byGravity(waiting),
    count: waiting.length + unlisted,
    open: byGravity(open.events),
    unseen: latestDowns.filter((down) => down.interrupted && Date.now() - new Date(down.serverEndTime) < fallenMemory),
  };
}
