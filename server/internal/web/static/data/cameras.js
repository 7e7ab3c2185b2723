// Loads cameras, and changes their settings without undoing anybody else's change.
import { call, RequestError } from "./api.js";
import { useResource } from "./resource.js";

const maxAttempts = 4;

export const cameraName = ({ id, settings }) => settings?.displayName || id;

// A numeric collator puts cam-2 before cam-10.
const collator = new Intl.Collator(undefined, { numeric: true });

// listCameras returns every CameraInfo, by name.
export async function listCameras() {
  const all = [];
  let pageToken = "";
  do {
    const page = await call("CameraService/ListCameras", { pageToken });
    all.push(...page.cameras);
    pageToken = page.nextPageToken;
  } while (pageToken);
  return all.sort((a, b) => collator.compare(cameraName(a), cameraName(b)));
}

async function getCamera(id) {
  const { camera } = await call("CameraService/GetCamera", { camera: id });
  const { status = {}, settings = {} } = camera;
  const unset = { version: "0", kinds: {}, zones: [], lines: [], ignoreZones: [] };
  return { ...camera, status, settings: { ...unset, ...settings } };
}

export const useCamera = (id) => useResource(`camera ${id}`, () => getCamera(id), { topic: "cameras", period: 5000 });

export const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

// Conflict says that somebody else changed the same thing first. It has the settings as they left them.
export class Conflict extends Error {
  constructor(settings) {
    super("Somebody else has changed this meanwhile. Try again to replace their change, or cancel to see it.");
    this.settings = settings;
  }
}

// changeSettings makes one change, checked against the version that the operator saw.
//
//   seen    the settings that the operator saw
//   target  picks from settings the part that the change is about
//   apply   returns the fields to replace, given the settings
//
// If somebody else has changed another part meanwhile, the change is applied on top of theirs. If they have changed
// the same part, it fails with Conflict.
export async function changeSettings(camera, { seen, target, apply }) {
  let settings = seen;
  for (let attempt = 1; ; attempt++) {
    const fields = apply(settings);
    const updateMask = Object.keys(fields).join(",");
    try {
      await call("CameraService/UpdateCamera", { camera, settings: fields, updateMask, version: settings.version });
      return;
    } catch (error) {
      if (error.code === "not_found") throw new RequestError(error.code, "This camera has been deleted.");
      if (error.code !== "aborted" || attempt === maxAttempts) throw error;
    }
    settings = (await getCamera(camera)).settings;
    if (!same(target(settings), target(seen))) throw new Conflict(settings);
  }
}
