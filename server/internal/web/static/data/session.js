import { call, live } from "./api.js";
import { useResource } from "./resource.js";

// session is the answer of live/session: the caller's rights, how cameras connect, and the bones of a skeleton.
// Its eventKinds are those that the server raises, with any that its model was taught. It is filled before any view is shown.
export const session = {};

export const useSession = () => useResource("session", load);

async function load() {
  const answer = await live("session");
  const { eventKinds } = await call("ScoringService/GetModel", {});
  return Object.assign(session, answer, { eventKinds });
}
