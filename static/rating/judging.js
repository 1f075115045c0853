// The commands that act on the item on screen. Keys and buttons call the same functions.

import { askComment, askSkipReason } from "./dialogs.js";
import { byDevice, byId, howTo, say } from "./page.js";
import { drawSurroundings } from "./panel.js";
import { aOrAn, attributes, CODE, USUAL } from "./schema.js";
import { request, taskUrl } from "./server.js";
import { keyOf } from "./text.js";

const fixedHint = () =>
  attributes.length
    ? `The mentions here are fixed. If one is not a mention at all, ${howTo("X", "Wrong concept")}.`
    : "Nothing is marked in this study: only answer its questions.";

/** The mention in focus, if it is on screen. Otherwise scroll to it and return nothing, so it isn't judged unseen. */
function inSight(desk) {
  if (!desk.focus)
    say(`Choose a mention first, ${byDevice("with the arrow keys or by clicking it", "by tapping it")}.`);
  else if (desk.view.inView) return desk.focus;
  else desk.view.reveal();
}

/** Space, or the main button: add, accept, read on or finish, whichever is due. */
export function proceed(desk) {
  if (desk.draft.skipped) return desk.advance();
  if (desk.picker.span) return add(desk);
  if (desk.focus) return accept(desk, {}, USUAL);
  if (!desk.draft.labelled) return moveOn(desk);
  if (desk.draft.unanswered.length && !desk.unread) return finish(desk);
  if (desk.draft.blank && !desk.unread) {
    return say(`Nothing is marked here. If there is nothing to mark, ${howTo("Z", "No mentions")}.`);
  }
  return finish(desk);
}

/** This has a key of its own, so that one Space too many can't finish a note that has just arrived. */
export function noMentions(desk) {
  if (desk.draft.blank) return finish(desk);
  if (desk.draft.task.fixed) return say(fixedHint());
  if (desk.draft.mentions.length)
    say(`This item has mentions. To remove one, choose it and ${howTo("X", "Not a mention")}.`);
}

function finish(desk) {
  if (desk.unread) {
    desk.view.readOn();
    return desk.drawPanel();
  }
  if (desk.draft.unanswered.length) {
    desk.focusOn(null);
    return say("Answer the question first.");
  }
  if (desk.draft.work.state !== "done") desk.edit((draft) => draft.change({ state: "done" }));
  return desk.advance();
}

function accept(desk, chosen, usual) {
  const mention = inSight(desk);
  if (!mention) return;
  const changes = !mention.settled || Object.keys(chosen).length > 0;
  if (!changes) return decide(desk, mention);
  const labels = { ...usual, ...mention.labels, ...chosen };
  const unchosen = desk.draft.missing({ labels })[0];
  if (!unchosen) return decide(desk, mention, labels);
  const { draft } = desk;
  if (Object.keys(chosen).length) desk.edit(() => draft.mark({ [mention.key]: labels }));
  desk.draw();
  say(`Choose ${aOrAn(unchosen)} first.`);
  // Once the missing label is chosen, try to accept the mention again.
  desk.keypad.ask(unchosen, () => desk.focus?.key === mention.key && desk.draft === draft && proceed(desk));
}

/** Give the mention these labels and move on. Null rejects it, and undefined leaves it as it is. */
function decide(desk, mention, labels) {
  const { draft } = desk;
  const last = draft.mentions.every((each) => each.settled || each === mention) && !draft.unanswered.length;
  const finishing = last && draft.task.fixed && !desk.revising;
  if (labels !== undefined || (finishing && draft.work.state !== "done")) {
    desk.edit(() => {
      if (labels !== undefined) draft.mark({ [mention.key]: labels });
      if (finishing) draft.change({ state: "done" });
    });
  }
  if (desk.revising) return step(desk, 1);
  return finishing ? desk.advance() : moveOn(desk, mention);
}

/** Go to the next mention that needs a decision, wrapping round to the first. */
function moveOn(desk, from) {
  const pending = desk.draft.mentions.filter((mention) => !mention.settled);
  const later = from && pending.find(({ start, end }) => (start - from.start || end - from.end) > 0);
  desk.focusOn((later ?? pending[0])?.key);
}

/** Choosing one label confirms the others on screen. With several attributes, the focus stays for another change. */
export function label(desk, attribute, value) {
  const chosen = { [attribute]: value };
  if (desk.picker.span) return add(desk, chosen);
  if (attribute !== CODE && desk.draft.task.attributes.length === 1) return accept(desk, chosen);
  const mention = inSight(desk);
  if (!mention) return;
  // Choosing the concept says nothing of the labels.
  const kept = attribute === CODE ? desk.draft.work.marks.get(mention.key) : mention.labels;
  desk.edit((draft) => draft.mark({ [mention.key]: { ...kept, ...chosen } }));
  desk.draw();
}

/** Answer, and go to the next unanswered question. The last one stays current, so that a slip can be corrected. */
export function answer(desk, question, value) {
  desk.edit((draft) => draft.change({ answers: { ...draft.work.answers, [question]: value } }));
  desk.chosenQuestion = desk.draft.unanswered.length ? null : question;
  desk.draw();
}

/** Called before a choice of several keys. A dialog would clear the selection, so add it as a mention first. */
export function aim(desk) {
  if (desk.picker.span) add(desk);
  else desk.view.reveal();
}

export function turnTo(desk, question) {
  desk.picker.clear();
  desk.focusOn(null, question);
}

export function add(desk, chosen = {}) {
  const { span } = desk.picker;
  const how = byDevice("drag over them, or press W", "tap the first, then the last");
  if (!span) return say(desk.draft.task.fixed ? fixedHint() : `Select the words first: ${how}.`);
  const key = keyOf(span);
  desk.picker.clear();
  if (!desk.draft.find(key) || Object.keys(chosen).length) {
    desk.edit((draft) => draft.mark({ [key]: { ...draft.work.marks.get(key), ...chosen } }));
  }
  desk.focusOn(key);
}

export function reject(desk) {
  if (!attributes.length) return say(fixedHint());
  if (desk.picker.span) return letGo(desk);
  const mention = inSight(desk);
  if (!mention) return;
  if (mention.rejected) {
    desk.edit((draft) => draft.mark({ [mention.key]: undefined }));
    return desk.draw();
  }
  const words = desk.draft.text.slice(mention).slice(0, 60);
  if (desk.draft.task.fixed) {
    say(`Rejected “${words}” as the wrong concept. To take that back, ${howTo("U", "Undo")}.`);
    return decide(desk, mention, null);
  }
  desk.edit((draft) => draft.mark({ [mention.key]: null }));
  moveOn(desk, mention);
  say(`Removed “${words}”. To bring it back, ${howTo("U", "Undo")}.`);
}

/** Move the mention's "start" or "end" by a word. */
export function nudge(desk, edge, direction) {
  if (desk.draft.task.fixed) return say(fixedHint());
  const mention = inSight(desk);
  if (!mention) return;
  const { text } = desk.draft;
  const [first, last] = text.wordsOf(mention);
  const span = edge === "start" ? text.spanOf(first + direction, last) : text.spanOf(first, last + direction);
  if (span) reshape(desk, mention, span);
}

/** Give the mention in focus the bounds of the picked words. */
export function rebound(desk) {
  const { focus, picker } = desk;
  const { span } = picker;
  if (desk.draft.task.fixed) return say(fixedHint());
  if (!span || !focus || span.end <= focus.start || focus.end <= span.start) {
    return say("Choose a mention, and then select the words that it should cover.");
  }
  picker.clear();
  reshape(desk, focus, span);
}

function reshape(desk, mention, span) {
  const key = keyOf(span);
  const { hints, work } = desk.draft;
  if (desk.draft.find(key)) {
    if (key !== mention.key) say("Those words are a mention already.");
    return desk.draw();
  }
  if (hints.has(mention.key) && !hints.has(key)) desk.draft.hint(key, hints.get(mention.key));
  desk.draft.learnConcept(key, mention.labels);
  desk.edit((draft) => draft.mark({ [mention.key]: null, [key]: work.marks.get(mention.key) ?? {} }));
  desk.focusOn(key);
}

/** Go to the next or previous mention without deciding. After the last, nothing is in focus and Space finishes. */
export function step(desk, direction) {
  const { mentions, task } = desk.draft;
  if (task.highlights.length) {
    const reached = task.highlights.findIndex(({ start }) => start === desk.highlight?.start);
    const next = reached < 0 ? Math.min(direction, 0) : reached + direction;
    desk.highlight = task.highlights.at(next % task.highlights.length);
    return desk.draw({ reveal: true });
  }
  const place = desk.focus ? mentions.indexOf(desk.focus) : mentions.length;
  desk.picker.clear();
  desk.focusOn(mentions[place === mentions.length && direction > 0 ? 0 : Math.max(place + direction, 0)]?.key);
}

export function pickWords(desk) {
  if (desk.draft.task.fixed) return say(fixedHint());
  if (desk.picker.drawn) return letGo(desk);
  desk.picker.startAt(desk.focus && desk.view.inView ? desk.focus.start : desk.view.firstOffsetInView);
  desk.draw({ reveal: true });
  say(
    byDevice(
      "Arrows move by word and line. Shift with ← or → takes in more words. Esc clears the selection.",
      "Tap another word to stretch the selection, or this one to clear it.",
    ),
  );
}

export function letGo(desk) {
  desk.picker.clear();
  desk.draw();
}

/** A click on a mention chooses it, or the next one that covers the same words. A finger also picks words. */
export function point(desk, event, byFinger) {
  const { picker, draft } = desk;
  const key = event.target.closest("[data-key]")?.dataset.key;
  const at = Number(event.target.closest("[data-start]")?.dataset.start);
  const here = draft.mentions.filter((mention) => mention.start <= at && at < mention.end);
  // A tap on the one mention in focus picks its word, so that a shorter mention can be marked inside it.
  const onFocus = here.length === 1 && here[0] === desk.focus;
  if (byFinger && !key && !draft.task.fixed && (picker.drawn || !here.length || onFocus)) picker.tap(event);
  else {
    picker.clear();
    const chosen = key ?? here[(here.indexOf(desk.focus) + 1) % here.length]?.key;
    if (chosen) return desk.focusOn(chosen);
  }
  desk.draw();
}

export function comment(desk) {
  const { draft, saver } = desk;
  let begun = false; // one undo takes back the whole comment, however often it was saved
  const keep = (text) => {
    if (draft === desk.draft && text !== draft.work.comment) {
      desk[begun ? "amend" : "edit"](() => draft.change({ comment: text }));
      begun = true;
      desk.draw();
    }
    saver.typing = false;
  };
  const onType = () => {
    saver.typing = true;
  };
  return askComment(draft.work.comment, { onType, keep });
}

export async function skip(desk) {
  const { draft } = desk;
  const reason = await askSkipReason();
  if (draft !== desk.draft || !reason) return;
  desk.edit(() => draft.change({ state: "skipped", skip: reason }));
  desk.advance();
}

/** Take back a skip. No other command does, so that a stray key can't erase the reason. */
export function unskip(desk) {
  if (!desk.draft.skipped) return;
  desk.edit((draft) => draft.change({ state: "open" }));
  moveOn(desk);
}

/** Leave a revisited item as it is. */
export function resume(desk) {
  if (desk.draft.work.state === "open") say(`Finish this item first, or ${howTo("S", "Skip")}.`);
  else desk.advance();
}

export async function surroundings(desk) {
  const { draft } = desk;
  const button = byId("surroundings");
  if (!button) return;
  if (button.getAttribute("aria-pressed") === "true") return drawSurroundings(null);
  const answer = await request("GET", taskUrl(draft.id, "surroundings/"));
  if (draft !== desk.draft) return;
  if (!answer.ok) return say("The surrounding text can’t be fetched just now.");
  if (!(answer.data.before + answer.data.after).trim()) return say("This sentence is the whole note.");
  drawSurroundings(answer.data);
  byId("note").scrollIntoView({ block: "center" });
}
