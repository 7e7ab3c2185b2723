// Says why one person has a score: what they seem to be doing, the factors of the score, and their pose.
import { session } from "../data/session.js";
import { drawPoses } from "../draw/poses.js";
import { ink } from "../draw/skeleton.js";
import { html } from "../ui/html.js";
import { Bars, Canvas } from "../ui/parts.js";
import { actName, factorName, percent, scoreText } from "../ui/words.js";

const namedJoints = 3;

export function Explanation({ person: { track, score, joints, explanation = {} }, color }) {
  const { scoreFactors = [], factors = [], jointErrors = [], act, actProbability } = explanation;
  // Plain scores, and events from before there were factors, have only the split into movement and posture.
  const shares = (scoreFactors.length ? scoreFactors : factors).map(({ name, share }) => [factorName(name), share]);
  const furthest = [...jointErrors.entries()]
    .filter(([, error]) => error >= 0.5)
    .sort(([, a], [, b]) => b - a)
    .slice(0, namedJoints)
    .map(([joint, error]) => `${session.jointNames[joint].replace("_", " ")} ${Math.round(error)} px`);
  const looks = act && `, looks like ${actName(act)} (${percent(actProbability)})`;
  return html`
    <div class="explanation">
      <p>Person #${track}, score ${scoreText(score)}${looks}</p>
      ${joints && html`
        <${Canvas} kind="poses" label="The pose that was seen, beside the expected one"
          draw=${(canvas) => drawPoses(canvas, joints, explanation, color)} />`}
      <${Bars} shares=${shares} />
      ${furthest.length > 0 && html`<p class="hint">Furthest from expected: ${furthest.join(", ")}</p>`}
    </div>`;
}

// PeakExplanation explains an event at its peak. Without its clip there is no pose to draw.
export function PeakExplanation({ event }) {
  const { track, peakFrame, peakScore, act, actProbability, clip } = event;
  // The event's act is for its whole length. At the peak of a fall, the person may already be lying.
  const explanation = { ...event.explanation, ...(act && { act, actProbability }) };
  const frame = clip?.frames.find(({ number }) => number === peakFrame);
  const joints = frame?.people.find((person) => person.track === track)?.joints;
  return html`<${Explanation} person=${{ track, score: peakScore, joints, explanation }} color=${ink.alarm} />`;
}
