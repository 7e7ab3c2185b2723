// One event: its replay, why it scored high, what it looks like, and what an operator found.
import { attempt, call, poll } from "./api.js";
import { bars, button, facts, fill, h, link, panel, scoreText, timeText } from "./dom.js";
import { isOver, lengthText, markBadge } from "./events.js";
import { explanationView } from "./explanation.js";
import { replayView } from "./replay.js";

export function showEvent(main, signal, id) {
  const heading = h("div.heading", {}, h("h1", {}, "Event"));
  const replay = replayView(signal);
  const explanation = explanationView();
  const classes = h("div");
  const details = h("div");
  const suggestions = h("datalist", { id: "classes" });
  const label = h("input", { placeholder: "Class, such as Fighting", ariaLabel: "Class", required: true, maxLength: 100 });
  label.setAttribute("list", suggestions.id);
  const outcome = h("p.hint", { role: "status" });

  const save = (mark) => attempt(outcome, async () => {
    await call("EventService/MarkEvent", { id, mark });
    await load();
  }, "Saved.");
  const onsubmit = (submission) => {
    submission.preventDefault();
    save({ label: label.value.trim() });
  };
  const columns = h("div.columns", { hidden: true },
    h("div", {}, h("section.panel", {}, replay.element),
      panel("What was it?",
        h("form.row.tools", { onsubmit }, label, suggestions, h("button", {}, "Give class"),
          button("False alarm", () => save({ falseAlarm: true })), button("Clear mark", () => save({}))),
        outcome)),
    h("div", {}, panel("Why, at the peak", explanation.element), panel("Looks like", classes), panel("Details", details)));
  main.append(heading, columns);

  async function load() {
    const { event } = await call("EventService/GetEvent", { id });
    const { track = "0", peakFrame = "0", peakScore = 0, level = 0, classification: { label: likeliest, top = [] } = {} } = event;
    columns.hidden = false;
    fill(heading, h("h1", {}, "Event on ", h("a", { href: link("camera", event.camera) }, event.camera)), markBadge(event.mark));
    fill(classes, h("p.who", {}, likeliest || "The model has no classifier."), bars(top.map(({ name, probability }) => [name, probability])));
    fill(suggestions, top.map(({ name }) => h("option", { value: name })));
    fill(details, facts([
      ["Start", timeText(event.startTime)],
      ["Length", lengthText(event) + (event.interrupted ? ", cut short" : "")],
      ["Frames", `${event.startFrame ?? 0} to ${event.endFrame ?? 0}`],
      ["Peak", `${scoreText(peakScore)} in frame ${peakFrame}`],
      ["Alarm level", scoreText(level) + (event.warmingUp ? ", while warming up" : "")],
      ["Id", event.id],
    ]));
    const peak = event.clip?.frames?.find(({ number = "0" }) => number === peakFrame);
    const subject = peak?.people?.find((person) => (person.track ?? "0") === track);
    if (subject) subject.explanation = event.explanation;
    explanation.show({ track, joints: subject?.joints, score: peakScore, explanation: event.explanation }, level);
    replay.show(event);
    return isOver(event);
  }

  poll(signal, 2000, load);
}
