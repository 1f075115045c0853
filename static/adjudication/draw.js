// Draws the note and the panel from a Draft.

import { byId, element, setup } from "../rating/page.js";
import { chip, CODE, CROWDED, groupNamed, tint, USUAL } from "../rating/schema.js";

const WHAT = { none: "The raters agree", label: "Labels differ", marked: "Not marked by all", bounds: "Bounds differ" };

const spansOf = (point) => (point.answer?.length ? point.answer : [point]);

export function drawNote(draft, text) {
  const edges = new Map([[text.length, []]]);
  for (const point of [...draft.places, ...setup.highlights]) {
    for (const span of spansOf(point)) {
      for (const at of [span.start, span.end]) edges.set(at, [...(edges.get(at) ?? []), { point, span }]);
    }
  }
  const disputed = new Set(draft.disputed);
  const [pieces, over] = [document.createDocumentFragment(), new Map()];
  let start = 0;
  for (const end of [...edges.keys()].sort((one, other) => one - other)) {
    const points = [...over.values()];
    const point = points.find((each) => each === draft.current) ?? points.find((each) => disputed.has(each)) ?? points[0];
    const words = text.slice({ start, end });
    pieces.append(point ? mark(draft, point, words, disputed.has(point)) : words);
    for (const { point: edged, span } of edges.get(end)) {
      if (!over.delete(span)) over.set(span, edged);
    }
    start = end;
  }
  byId("note").replaceChildren(pieces);
}

function mark(draft, point, words, disputed) {
  if (!point.sides) return element("mark", "mention term", words);
  const look = !draft.isSettled(point) ? "unsettled" : point.answer.length ? tint(point.answer[0]) : "dropped";
  const made = element("mark", `mention ${look}${disputed ? "" : " quiet"}${point === draft.current ? " focus" : ""}`, words);
  made.dataset.point = draft.places.indexOf(point);
  return made;
}

/** Among many attributes, a rater's `side` shows only the labels in dispute, and the gold only the unusual ones. */
function describe(mentions, draft, text, side) {
  const { question, difference, differing, start, end } = draft.current;
  if (question) return [mentions ? chip(question, mentions, "differs") : element("div", "help", "Not answered")];
  const leftOut = (name, value) => CROWDED && (value === USUAL[name] || (side && difference === "label"));
  const tells = (name, value) => differing.includes(name) || (name !== CODE && !leftOut(name, value));
  const nothing = setup.fixed ? "Wrong concept" : side ? "Not marked" : "No mention";
  if (!mentions.length) return [element("div", "help differs", nothing)];
  return mentions.flatMap((mention) => [
    ...(difference === "bounds" || mention.start !== start || mention.end !== end
      ? [element("div", "words differs", text.slice(mention))]
      : []),
    ...[...draft.attributes, CODE]
      .filter((name) => mention[name] && tells(name, mention[name]))
      .map((name) => chip(name, mention[name], differing.includes(name) ? "differs" : "")),
  ]);
}

function whatDiffers({ changed, edited, by_policy, sides, difference, differing, question, answer }, rated) {
  if (changed) return "Changed since the decision";
  if (!rated && setup.fixed && !question && !answer?.length && !edited) return "Rejected as the wrong concept";
  if (!rated) return "No rater’s answer here";
  if (by_policy && !edited) return "Settled by the study’s policy";
  if (sides.length < 2) return "One rater’s answer";
  if (question && difference === "label") return "Answers differ";
  if (difference === "label" && String(differing) === CODE) return "Concepts differ";
  return setup.fixed && difference === "marked" ? "Rejected by some" : WHAT[difference];
}

export function drawPanel(draft, text, keypad) {
  const { current, disputed, open, unseen } = draft;
  byId("point").hidden = !current;
  if (byId("none")) byId("none").hidden = draft.places.length > 0;
  for (const button of document.querySelectorAll("[data-command=drop], [data-command=fit]")) {
    button.disabled = !current || Boolean(current.question);
  }
  const left = open.length ? `${open.length} to settle` : unseen.size ? `${unseen.size} more changed` : "";
  byId("left").textContent = left || (current ? "All settled" : "Nothing marked");
  byId("left").className = `badge ${left || !current ? "warn" : "good"}`;
  byId("proceed").firstChild.data = unseen.size ? "Next change " : "Save and go on ";
  if (!current) return;

  const rated = current.sides.some((side) => side?.length);
  const place = disputed.includes(current) ? ` · ${disputed.indexOf(current) + 1} of ${disputed.length}` : "";
  byId("what").textContent = whatDiffers(current, rated) + place;
  byId("what").classList.toggle("changed", Boolean(current.changed));
  byId("term").textContent = current.question ? groupNamed(current.question).title : text.slice(current);
  byId("term").classList.toggle("question", Boolean(current.question));
  byId("sides").hidden = !rated;
  for (const button of rated ? document.querySelectorAll("[data-side]") : []) {
    button.lastElementChild.replaceChildren(...describe(current.sides[button.dataset.side], draft, text, true));
  }
  const answer = current.answer && describe(current.answer, draft, text, false);
  const hint = !rated ? "Choose below" : current.answer ? "Pick a side, or the missing label" : "Pick a side";
  const wanting = element("span", "help", hint);
  byId("answer").replaceChildren(...(answer ?? []), ...(draft.isSettled(current) ? [] : [wanting]));
  byId("usual").hidden = !draft.usual.length;
  if (current.question) return keypad.draw({ question: current.question, answers: draft.answers });
  const [first, ...others] = current.answer ?? [];
  const shared = Object.entries(first ?? {}).filter(([name, value]) => others.every((each) => each[name] === value));
  const concept = current.agreed[CODE] && { [CODE]: current.agreed[CODE] };
  const labels = { ...concept, ...Object.fromEntries(shared.filter(([, value]) => value)) };
  return keypad.draw({ labels, usual: Object.fromEntries(draft.usual) });
}
