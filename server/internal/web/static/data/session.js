import { live } from "./api.js";
import { useResource } from "./resource.js";

// session is the answer of live/session: the caller's rights, how cameras connect, and the bones of a skeleton.
// It is filled before any view is shown.
export const session = {};

export const useSession = () => useResource("session", async () => Object.assign(session, await live("session")));
