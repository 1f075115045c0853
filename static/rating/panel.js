// Everything on the screen but the note itself.

import { byDevice, byId, setText } from "./page.js";
import { isDefault, USUAL } from "./schema.js";

const buttons = [...document.querySelectorAll("[data-command]")];
const choices = [...document.querySelectorAll("[data-value]")];
const number = new Intl.NumberFormat("en").format;

export function drawCounts({ open, done, skipped }) {
  const total = open + done + skipped;
  Object.assign(byId("progress"), { max: total || 1, value: done + skipped });
  setText("counts", `${number(done)} of ${number(total)} done${skipped ? `, ${number(skipped)} skipped` : ""}`);
}

export function drawItem({ task, work, exposed }, brief) {
  setText("document", task.document);
  setText("heading", task.heading);
  const usual = task.attributes.map((name) => USUAL[name]).filter(Boolean);
  setText(
    "legend",
    brief && usual.length ? `Labelled mentions are ${usual.join(" and ")} unless marked otherwise.` : "",
  );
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
  byId("is-unaided").hidden = task.aided;
  byId("is-exposed").hidden = !exposed;
  byId("spans").hidden = task.fixed;
}

/** `focus` is a mention, `picked` a span, and `unread` whether some of the note has yet to be on screen. */
export function drawSubject(draft, focus, picked, unread) {
  const mention = picked ? undefined : focus;
  const [place, term, why, action] = draft.skipped
    ? ["Skipped", "You skipped this item", "It goes to the adjudicator, with your reason.", "Next item"]
    : picked
      ? ["New mention", draft.text.slice(picked), "Add it, or choose a label to do both.", "Add mention"]
      : mention
        ? describeMention(draft, mention)
        : describeEnd(draft, unread);
  setText("place", place);
  setText("term", term.slice(0, 200));
  setText("action", action);
  setText("why", why);
  setText("spoken", Object.values(mention?.labels ?? {}).join(", "));

  const missing = mention ? draft.missing(mention) : [];
  for (const button of choices) {
    const { attribute, value } = button.dataset;
    button.disabled = draft.skipped || (!mention && !picked);
    button.setAttribute("aria-pressed", mention?.labels[attribute] === value);
    button.classList.toggle("suggested", Boolean(mention && !draft.work.marks.get(mention.key)?.[attribute]));
    button.classList.toggle("usual", missing.includes(attribute) && USUAL[attribute] === value);
  }
  const sayingNone = draft.blank && !picked && !unread;
  byId("no-mentions").hidden = !draft.blank;
  const usable = {
    proceed: !sayingNone,
    noMentions: sayingNone,
    add: picked,
    rebound: picked && focus && picked.start < focus.end && focus.start < picked.end,
    reject: mention,
    nudge: mention,
    step: draft.mentions.length,
  };
  for (const button of buttons) {
    if (button.dataset.command in usable) button.disabled = !usable[button.dataset.command];
  }
}

function describeMention(draft, mention) {
  const place = `Mention ${number(draft.mentions.indexOf(mention) + 1)} of ${number(draft.mentions.length)}`;
  const missing = draft.missing(mention);
  const unchosen = missing.find((name) => !USUAL[name]);
  let action = mention.settled ? "Next" : "Accept";
  if (unchosen) action = `Choose a ${unchosen}`;
  else if (missing.length) action = `Accept as ${missing.map((name) => USUAL[name]).join(", ")}`;
  return [mention.settled ? `${place} · confirmed` : place, draft.text.slice(mention), reasons(draft, mention), action];
}

/** The cues behind the suggestion, in words. */
function reasons(draft, mention) {
  const hint = draft.hints.get(mention.key);
  if (!hint) return draft.task.aided ? "" : "No suggestions here: label it yourself.";
  const lines = hint.cues.map((cue) => {
    if (cue.overrules) return `The model overruled the rules: it reads this as ${cue.value}.`;
    const source =
      cue.start < cue.end ? `“${draft.text.slice(cue)}”` : draft.task.heading ? "Its section" : "The surrounding text";
    return `${source} suggests ${cue.value}.`;
  });
  const first = Object.entries(hint.suggested).every(([name, value]) => isDefault(name, value));
  if (!lines.length) return first ? "No cue nearby." : `Suggested: ${Object.values(hint.suggested).join(", ")}.`;
  return [...new Set(lines)].join(" ");
}

function describeEnd(draft, unread) {
  const { length } = draft.mentions;
  const place = `${number(length)} ${length === 1 ? "mention" : "mentions"}`;
  const how = draft.task.fixed ? "" : "Select any finding or disease that isn’t marked, and add it.";
  if (!draft.complete) return [place, "Some are still to label", how, "Go to the first"];
  if (draft.work.state === "done") return [place, "Finished", "Choose a mention to change it.", "Next item"];
  if (draft.blank) {
    const marking = byDevice(
      "Select each finding or disease, and press its label’s key.",
      "Tap a finding’s first word, its last, then its label.",
    );
    const title = draft.task.aided ? "Anything missed?" : "Mark the mentions";
    return [place, title, marking, unread ? "Read on" : "Nothing marked yet"];
  }
  if (unread) return [place, "There is more to read", how, "Read on"];
  return [place, draft.task.fixed ? "All labelled" : "Anything missed?", how, "Finish item"];
}

/** In place of an item: "loading", "offline", "finished", "unassigned" or "closed". "" shows the item. */
export function drawPause(reason) {
  byId("item").hidden = reason !== "";
  for (const card of document.querySelectorAll("[data-pause]")) card.hidden = card.dataset.pause !== reason;
  // Over the foot of the note, a message covers no button.
  const home = reason ? byId("main") : byId("reading").parentElement;
  if (byId("message").parentElement !== home) home.append(byId("message"));
}

export function drawSurroundings(around) {
  const more = around && !around.whole ? "…" : "";
  setText("before", around?.before.trim() ? more + around.before.trim() : "");
  setText("after", around?.after.trim() ? around.after.trim() + more : "");
  byId("surroundings")?.setAttribute("aria-pressed", Boolean(around));
}
