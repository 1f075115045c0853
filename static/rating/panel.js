// Everything on the screen but the note itself.

import { byDevice, byId, setText, setup } from "./page.js";
import { aOrAn, attributes, CROWDED, isDefault, NEEDS_CONCEPT, titleOf, USUAL } from "./schema.js";

const buttons = [...document.querySelectorAll("[data-command]")];
const SOUGHT = NEEDS_CONCEPT
  ? "mention of the study’s concepts"
  : attributes.some((each) => each.name === "type")
    ? "mention"
    : "finding or disease";
const number = new Intl.NumberFormat("en").format;

export function drawCounts({ open, done, skipped }) {
  const total = open + done + skipped;
  Object.assign(byId("progress"), { max: total || 1, value: done + skipped });
  setText("counts", `${number(done)} of ${number(total)} done${skipped ? `, ${number(skipped)} skipped` : ""}`);
}

export function drawItem({ task, work, exposed }, brief) {
  setText("document", task.document);
  setText("metadata", task.metadata.map(({ name, value }) => `${name}: ${value}`).join(" · "));
  setText("heading", task.heading);
  const usual = task.attributes.map((name) => USUAL[name]).filter(Boolean);
  const legend = CROWDED
    ? "Labels that aren’t shown have their usual value."
    : brief && `Labelled mentions are ${usual.join(" and ")} unless marked otherwise.`;
  setText("legend", (usual.length && legend) || "");
  setText("own-comment", work.comment && `Your comment: ${work.comment}`);
  setText("is-skipped", work.state === "skipped" ? `You skipped this item: ${work.skip}` : "");
  setText(
    "is-reopened",
    work.state === "open" && task.reopen_reason ? `The study’s lead sent this back to you: ${task.reopen_reason}` : "",
  );
  byId("unskip").hidden = work.state !== "skipped";
  byId("is-done").hidden = work.state !== "done";
  byId("resume").hidden = work.state === "open";
  byId("is-pilot").hidden = !task.pilot;
  byId("is-unaided").hidden = task.aided || !attributes.length;
  byId("is-exposed").hidden = !exposed;
  byId("spans").hidden = task.fixed;
  byId("wrong").hidden = !task.fixed || !attributes.length;
}

/** `focus` is a mention, `picked` a span, and `unread` whether some of the note has yet to be on screen. */
export function drawSubject(draft, focus, picked, unread, highlight) {
  const mention = picked ? undefined : focus;
  const [place, term, why, action] = draft.skipped
    ? ["Skipped", "You skipped this item", `It goes to ${setup.reader}, with your reason.`, "Next item"]
    : picked
      ? ["New mention", draft.text.slice(picked), "Add it, or choose a label to do both.", "Add mention"]
      : mention
        ? describeMention(draft, mention)
        : attributes.length
          ? describeEnd(draft, unread)
          : describeReview(draft, highlight);
  setText("place", place);
  setText("term", term.slice(0, 200));
  setText("action", action);
  setText("why", why);
  const spoken = Object.entries(mention?.labels ?? {}).map((label) => titleOf(...label));
  setText("spoken", spoken.join(", "));
  byId("wrong").firstChild.data = mention?.rejected ? "Bring it back " : "Wrong concept ";

  const sayingNone = draft.blank && !picked && !unread && !draft.unanswered.length;
  byId("no-mentions").hidden = !draft.blank;
  const usable = {
    proceed: !sayingNone,
    noMentions: sayingNone,
    add: picked,
    rebound: picked && focus && picked.start < focus.end && focus.start < picked.end,
    reject: mention,
    nudge: mention,
    step: draft.mentions.length + draft.task.highlights.length,
  };
  for (const button of buttons) {
    if (button.dataset.command in usable) button.disabled = !usable[button.dataset.command];
  }
}

function describeMention(draft, mention) {
  const place = `Mention ${number(draft.mentions.indexOf(mention) + 1)} of ${number(draft.mentions.length)}`;
  if (mention.rejected) return [place, draft.text.slice(mention), "You rejected this as the wrong concept.", "Next"];
  const missing = draft.missing(mention);
  const unchosen = missing.find((name) => !USUAL[name]);
  let action = mention.settled ? "Next" : "Accept";
  if (unchosen) action = `Choose ${aOrAn(unchosen)}`;
  else if (missing.length > 2) action = "Accept with the usual values";
  else if (missing.length) action = `Accept as ${missing.map((name) => USUAL[name]).join(", ")}`;
  return [mention.settled ? `${place} · confirmed` : place, draft.text.slice(mention), reasons(draft, mention), action];
}

/** The cues behind the suggestion, in words. */
function reasons(draft, mention) {
  const hint = draft.hints.get(mention.key);
  if (!hint) return draft.task.aided ? "" : "No suggestions here: label it yourself.";
  const lines = hint.cues.map((cue) => {
    if (cue.overrules) return `The model overruled the rules: it reads this as ${titleOf(cue.attribute, cue.value)}.`;
    const source =
      cue.start < cue.end ? `“${draft.text.slice(cue)}”` : draft.task.heading ? "Its section" : "The surrounding text";
    return `${source} suggests ${titleOf(cue.attribute, cue.value)}.`;
  });
  const first = Object.entries(hint.suggested).every(([name, value]) => isDefault(name, value));
  if (!lines.length) return first ? "No cue nearby." : `Suggested: ${Object.values(hint.suggested).join(", ")}.`;
  return [...new Set(lines)].join(" ");
}

function describeEnd(draft, unread) {
  const { length } = draft.mentions;
  const place = `${number(length)} ${length === 1 ? "mention" : "mentions"}`;
  const how = draft.task.fixed ? "" : `Select any ${SOUGHT} that isn’t marked, and add it.`;
  if (!draft.labelled) return [place, "Some are still to label", how, "Go to the first"];
  if (draft.unanswered.length && !unread) {
    return [place, draft.blank ? "Mark, then answer" : "Now the questions", how, "Answer first"];
  }
  if (draft.work.state === "done") return [place, "Finished", "Choose a mention to change it.", "Next item"];
  if (draft.blank) {
    const marking = byDevice(
      `Select each ${SOUGHT}, and press its label’s key.`,
      "Tap a mention’s first word, its last, then its label.",
    );
    const title = draft.task.aided ? "Anything missed?" : "Mark the mentions";
    return [place, title, marking, unread ? "Read on" : "Nothing marked yet"];
  }
  if (unread) return [place, "There is more to read", how, "Read on"];
  return [place, draft.task.fixed ? "All labelled" : "Anything missed?", how, "Finish item"];
}

/** For a chart review, which asks questions and marks no mentions. */
function describeReview(draft, highlight) {
  const { highlights } = draft.task;
  const reached = highlights.findIndex(({ start }) => start === highlight?.start) + 1;
  const count = `${number(highlights.length)} highlighted ${highlights.length === 1 ? "term" : "terms"}`;
  const place = reached ? `${number(reached)} of ${count}` : count;
  const how = highlights.length ? "The arrows go from one term to the next." : "The answer may lie in other words.";
  if (draft.unanswered.length) return [place, "Read, then answer", how, "Answer first"];
  return [place, "All answered", how, draft.work.state === "done" ? "Next item" : "Finish item"];
}

/** In place of an item: "loading", "offline", "finished", "unassigned" or "closed". "" shows the item. */
export function drawPause(reason) {
  byId("item").hidden = reason !== "";
  for (const card of document.querySelectorAll("[data-pause]")) card.hidden = card.dataset.pause !== reason;
  // Messages are shown over the bottom of the note, where they cover no button.
  const home = reason ? byId("main") : byId("reading").parentElement;
  if (byId("message").parentElement !== home) home.append(byId("message"));
}

export function drawSurroundings(around) {
  const more = around && !around.whole ? "…" : "";
  setText("before", around?.before.trim() ? more + around.before.trim() : "");
  setText("after", around?.after.trim() ? around.after.trim() + more : "");
  byId("surroundings")?.setAttribute("aria-pressed", Boolean(around));
}
