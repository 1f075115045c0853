// Draws the note and the panel from a Draft.

import { byId, element } from "../rating/page.js";
import { chip, tint } from "../rating/schema.js";

const WHAT = { none: "The raters agree", label: "Labels differ", marked: "Not marked by all", bounds: "Bounds differ" };

const spansOf = (point) => (point.answer?.length ? point.answer : [point]);

export function drawNote(draft, text) {
  const edges = new Map([[text.length, []]]);
  for (const point of draft.points) {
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
  const look = !draft.isSettled(point) ? "unsettled" : point.answer.length ? tint(point.answer[0]) : "dropped";
  const made = element("mark", `mention ${look}${disputed ? "" : " quiet"}${point === draft.current ? " focus" : ""}`, words);
  made.dataset.point = draft.points.indexOf(point);
  return made;
}

function describe(mentions, draft, text, nothing) {
  const { difference, differing, start, end } = draft.current;
  if (!mentions.length) return [element("div", "help differs", nothing)];
  return mentions.flatMap((mention) => [
    ...(difference === "bounds" || mention.start !== start || mention.end !== end
      ? [element("div", "words differs", text.slice(mention))]
      : []),
    ...draft.attributes
      .filter((name) => mention[name])
      .map((name) => chip(name, mention[name], differing.includes(name) ? "differs" : "")),
  ]);
}

function whatDiffers({ changed, edited, by_policy, sides, difference }, rated) {
  if (changed) return "Changed since the decision";
  if (!rated) return "No rater’s answer here";
  if (by_policy && !edited) return "Settled by the study’s policy";
  return sides.length > 1 ? WHAT[difference] : "One rater’s answer";
}

export function drawPanel(draft, text) {
  const { current, disputed, open, unseen } = draft;
  byId("point").hidden = !current;
  if (byId("none")) byId("none").hidden = Boolean(current);
  const left = open.length ? `${open.length} to settle` : unseen.size ? `${unseen.size} more changed` : "";
  byId("left").textContent = left || (current ? "All settled" : "Nothing marked");
  byId("left").className = `badge ${left || !current ? "warn" : "good"}`;
  byId("proceed").firstChild.data = unseen.size ? "Next change " : "Save and go on ";
  if (!current) return;

  const rated = current.sides.some((side) => side.length);
  const place = disputed.includes(current) ? ` · ${disputed.indexOf(current) + 1} of ${disputed.length}` : "";
  byId("what").textContent = whatDiffers(current, rated) + place;
  byId("what").classList.toggle("changed", Boolean(current.changed));
  byId("term").textContent = text.slice(current);
  byId("sides").hidden = !rated;
  for (const button of rated ? document.querySelectorAll("[data-side]") : []) {
    button.lastElementChild.replaceChildren(...describe(current.sides[button.dataset.side], draft, text, "Not marked"));
  }
  const answer = current.answer && describe(current.answer, draft, text, "No mention");
  const wanting = element("span", "help", current.answer ? "Pick a side, or the missing label" : "Pick a side");
  byId("answer").replaceChildren(...(answer ?? []), ...(draft.isSettled(current) ? [] : [wanting]));
  for (const button of document.querySelectorAll("[data-value]")) {
    const { attribute, value } = button.dataset;
    const chosen = current.answer?.length > 0 && current.answer.every((mention) => mention[attribute] === value);
    button.setAttribute("aria-pressed", chosen);
  }
}
