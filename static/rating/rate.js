// The rating screen: binds keys, buttons and the pointer to commands.

import { Desk } from "./desk.js";
import { ask } from "./dialogs.js";
import { noticeGuidelines, showGuidelines } from "./guidelines.js";
import * as judging from "./judging.js";
import { onKeys } from "./keys.js";
import { byId, howTo, say } from "./page.js";
import { drawCounts } from "./panel.js";

const RECOUNT_MS = 60_000;

const desk = new Desk({
  label: (...choice) => run("label", ...choice),
  answer: (...choice) => run("answer", ...choice),
  aim: () => run("aim"),
  turnTo: (question) => run("turnTo", question),
});
const { picker } = desk;
const commands = { ...judging };

// Commands that also work when no item is on screen.
const general = {
  undo: () => desk.undo(),
  back: () => desk.back(),
  guidelines: showGuidelines,
  keys: () => ask("keys"),
  leave: (url) => desk.saver.idle.then(() => location.assign(url)),
};

// The commands allowed on a skipped item. None of them changes its labels.
const WHILE_SKIPPED = ["proceed", "unskip", "resume", "skip", "comment", "surroundings", "step", "point", "letGo"];

const followSelection = () => desk.draft && !desk.draft.task.fixed && picker.follow();

function run(name, ...parameters) {
  if (desk.busy) return;
  say("");
  followSelection();
  if (name in general) general[name](...parameters);
  else if (desk.draft?.skipped && !WHILE_SKIPPED.includes(name)) {
    say(`You skipped this item. To rate it, first ${howTo("R", "Rate it after all")}.`);
  } else if (desk.draft) commands[name](desk, ...parameters);
}

const command =
  (...parts) =>
  () =>
    run(...parts);

/** While words are being picked by key, an arrow moves the cursor. */
const arrow = (move, otherwise) => () => {
  if (!picker.drawn) return otherwise();
  move();
  desk.draw({ reveal: true });
};
const scroll = () => false;

const keys = {
  Space: command("proceed"),
  Enter: command("proceed"),
  ArrowLeft: arrow(() => picker.step(-1, false), command("step", -1)),
  ArrowRight: arrow(() => picker.step(1, false), command("step", 1)),
  ArrowUp: arrow(() => picker.stepLine(-1), scroll),
  ArrowDown: arrow(() => picker.stepLine(1), scroll),
  "Shift+ArrowLeft": arrow(() => picker.step(-1, true), command("nudge", "end", -1)),
  "Shift+ArrowRight": arrow(() => picker.step(1, true), command("nudge", "end", 1)),
  "Shift+ArrowUp": arrow(() => picker.step(-1, true), command("nudge", "start", -1)),
  "Shift+ArrowDown": arrow(() => picker.step(1, true), command("nudge", "start", 1)),
  Escape: command("letGo"),
  Delete: command("reject"),
  x: command("reject"),
  z: command("noMentions"),
  r: command("unskip"),
  a: command("add"),
  w: command("pickWords"),
  m: command("rebound"),
  u: command("undo"),
  "Control+z": command("undo"),
  b: command("back"),
  n: command("resume"),
  s: command("skip"),
  c: command("comment"),
  t: command("surroundings"),
  g: command("guidelines"),
  l: () => byId("own-items")?.click(),
  "?": command("keys"),
};
for (const button of document.querySelectorAll("[data-command]")) {
  const parameters = JSON.parse(button.dataset.with ?? "[]");
  button.addEventListener("click", command(button.dataset.command, ...parameters));
}
onKeys(keys, desk.keypad);

// A pressed button takes neither the selection nor the focus, so that Space goes on meaning "accept".
byId("main").addEventListener("mousedown", (event) => {
  if (event.target.closest("button") && !event.target.closest("dialog")) event.preventDefault();
});

// The second click of a double click must not act on the next item, which the first click may have opened.
let firstClickedOn = null;
byId("item").addEventListener(
  "click",
  (event) => {
    if (event.detail > 1 && firstClickedOn !== desk.draft) event.stopPropagation();
    firstClickedOn = desk.draft;
  },
  { capture: true },
);

let byFinger = false;
byId("note").addEventListener("pointerdown", (event) => {
  byFinger = event.pointerType !== "mouse";
});
byId("note").addEventListener("click", (event) => {
  if (document.getSelection().isCollapsed) run("point", event, byFinger);
});
document.addEventListener("selectionchange", () => followSelection() && desk.drawPanel());
byId("reading").addEventListener("scroll", () => desk.draft && !desk.focus && desk.drawPanel(), { passive: true });

let wasAway = false;
window.addEventListener("blur", () => {
  wasAway = true;
});
window.addEventListener("focus", () => {
  if (wasAway && !document.querySelector("dialog[open]")) desk.catchUp();
  wasAway = false;
});
setInterval(() => desk.recount(), RECOUNT_MS);

drawCounts(desk.counts);
await desk.recover();
noticeGuidelines();
const wanted = Number.parseInt(new URLSearchParams(location.search).get("task"), 10);
if (!(wanted > 0 && (await desk.revisit(() => wanted)))) desk.advance();
