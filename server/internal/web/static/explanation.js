// Says why one person has a score: the observed pose beside the expected ones, and each factor's share.
import { bars, canvas, fill, h, scoreText, setText } from "./dom.js";
import { begin, drawSkeleton, extent, ink, jointNames, note, place, scoreColor } from "./draw.js";

const factorNames = new Map([["global", "Movement (global)"], ["local", "Posture (local)"]]);

// explanationView returns an element, and a function that shows a person in it.
export function explanationView() {
  const who = h("p.who");
  const poses = canvas("poses", "The observed pose beside the reconstructed and the predicted one");
  const shares = h("div.shares");
  const joints = h("p.hint.joints");

  function show(person, level) {
    const { factors = [], jointErrors = [] } = person?.explanation ?? {};
    setText(who, person ? `Person #${person.track ?? 0}, score ${scoreText(person.score)}` : "Nobody is scored");
    fill(shares, bars(factors.map(({ name, share }) => [factorNames.get(name) ?? name, share])));
    const worst = [...jointErrors.entries()].filter(([, error]) => error >= 0.5).sort((a, b) => b[1] - a[1]).slice(0, 3);
    const named = worst.map(([joint, error]) => `${jointNames[joint].replace("_", " ")} ${Math.round(error)} px`);
    setText(joints, named.length ? `Furthest from expected: ${named.join(", ")}` : "");
    if (person?.joints) drawPoses(poses, person, level);
    else note(poses, "");
  }
  return { element: h("div.explanation", {}, who, poses, shares, joints), show };
}

// drawPoses draws three close-ups at one scale, with the observed pose faint under the model's.
function drawPoses(target, { joints, score, explanation = {} }, level) {
  const { pen, width, height } = begin(target);
  const poses = [
    ["Observed", joints, scoreColor(score, level)],
    ["Reconstructed", explanation.reconstructedJoints, ink.expected],
    ["Predicted", explanation.predictedJoints, ink.expected],
  ];
  const boxes = poses.map(([, skeleton]) => extent([...place(joints), ...place(skeleton)]));
  const column = width / poses.length;
  const scale = Math.min(...boxes.flatMap((box) => [(column - 16) / (box.right - box.left + 1), (height - 44) / (box.bottom - box.top + 1)]));
  poses.forEach(([name, skeleton, color], i) => {
    const { left, top, right, bottom } = boxes[i];
    const middle = (i + 0.5) * column;
    const close = (body) => place(body, scale, middle - (scale * (left + right)) / 2, (height - 20 - scale * (top + bottom)) / 2);
    if (i > 0) {
      drawSkeleton(pen, close(joints), ink.line, 2);
      pen.fillRect(Math.round(i * column), 8, 1, height - 16);
    }
    drawSkeleton(pen, close(skeleton), color, 2);
    Object.assign(pen, { fillStyle: ink.faint, textAlign: "center" });
    pen.fillText(skeleton?.length ? name : `Not ${name.toLowerCase()}`, middle, height - 8, column - 4);
  });
}
