// The adjudication screen: binds keys, buttons and the pointer to the draft, and saves it.

import { send } from "../common/server.js";
import { Keypad } from "../rating/keypad.js";
import { onKeys } from "../rating/keys.js";
import { byDevice, byId, howTo, setup } from "../rating/page.js";
import { conceptNames } from "../rating/schema.js";
import { selectedSpan } from "../rating/selection.js";
import { NoteText } from "../rating/text.js";
import { Draft } from "./draft.js";
import { drawNote, drawPanel } from "./draw.js";

const form = byId("decision");
const text = new NoteText(setup.text);
const draft = new Draft(setup);
// A link from the check of the gold names the place that is in doubt, and the page to go back to.
const query = new URLSearchParams(location.search);
if (query.has("at")) draft.goTo(query.get("at"));
const back = Object.assign(document.createElement("a"), { href: query.get("then") });
if (query.has("then") && back.origin === location.origin) byId("later").href = back.href;
// Picking the last side saves at once, unless there is a comment or an earlier decision to read first.
const savesItself = setup.state === "disputed" && !setup.raters.some((rater) => rater.comment);
let saving = false;
for (const [code, name] of Object.entries(setup.concepts)) conceptNames.set(code, name);

function choose(name, value) {
  if (saving || !draft.current) return;
  draft.label(name, value);
  draw();
}

const keypad = new Keypad({
  label: choose,
  answer: choose,
  turnTo(name) {
    draft.current = draft.questions.find((point) => point.question === name);
    draw();
  },
});
let drawn = null;

function draw(message = "") {
  draft.unseen.delete(draft.current);
  if (drawn !== draft.current) keypad.close();
  drawn = draft.current;
  drawNote(draft, text);
  drawPanel(draft, text, keypad);
  byId("fault").textContent = message;
  byId("note").querySelector(".focus")?.scrollIntoView({ block: "center" });
}

function proceed(saysNone = false) {
  if (draft.unseen.size) {
    [draft.current] = draft.unseen;
    return draw();
  }
  if (draft.open.length) {
    [draft.current] = draft.open;
    return draw(`Settle this ${draft.current.question ? "question" : "mention"} first.`);
  }
  if (!saysNone && !draft.places.length && !setup.fixed && setup.state !== "gold") {
    return draw(`Nothing is marked here. Add the mentions, ${howTo("Z", "No mentions")} if there are none, or exclude the item.`);
  }
  return save();
}

async function save(instead = {}) {
  saving = true;
  const mentions = draft.mentions.map((mention) => ({ ...mention, text: text.slice(mention) }));
  const { number, basis } = setup;
  const { answers, rejected } = draft;
  const decision = { number, basis, mentions, rejected, answers, reason: form.reason.value, ...instead };
  const answer = await send("PUT", form.action, decision);
  if (answer.ok) {
    draft.touched = false;
    return location.assign(byId("later").href);
  }
  draw(`Not saved. ${answer.data.detail}${answer.lost ? " Your choices are still here, so try again." : ""}`);
  // Changing a settled item needs a reason. Outside its box, the reason's letters would act as commands.
  if (answer.status === 400 && !decision.reason && ["gold", "excluded"].includes(setup.state)) form.reason.focus();
  saving = false;
}

function withSelection(change) {
  const span = selectedSpan(byId("note"), text);
  if (!span) return draw("Select the words in the note first.");
  change(span);
  return draw();
}

const commands = {
  side({ side }) {
    if (!draft.current?.sides[side]) return;
    const wasOpen = !draft.isSettled(draft.current);
    draft.pick(side);
    if (draft.isSettled(draft.current)) draft.step(1, draft.open);
    draw();
    if (savesItself && wasOpen && !draft.open.length) save();
  },
  usual() {
    for (const label of draft.usual) draft.label(...label);
    draw();
  },
  drop() {
    if (draft.current) draft.drop();
    draw();
  },
  step({ by, among }) {
    draft.step(Number(by), among === "all" || !draft.disputed.length ? draft.points : draft.disputed);
    draw();
  },
  fit: () => draft.current && withSelection((span) => draft.fit(span)),
  add: () => withSelection((span) => draft.add(span)),
  none: () => draft.places.length || proceed(true),
  exclude: () => byId("excluding").showModal(),
};

const keys = {
  Enter: () => form.requestSubmit(),
  r: () => form.reason.focus(),
  "Shift+ArrowLeft": () => commands.step({ by: -1, among: "all" }),
  "Shift+ArrowRight": () => commands.step({ by: 1, among: "all" }),
};
for (const control of document.querySelectorAll("[aria-keyshortcuts]")) {
  keys[control.getAttribute("aria-keyshortcuts")] = () => control.click();
}
onKeys(keys, keypad);
for (const button of document.querySelectorAll("[data-command]")) {
  button.addEventListener("click", ({ detail }) => {
    // The second click of a double click would land on the next difference, which nobody has read.
    const twice = detail > 1 && button.dataset.command !== "step";
    if (!saving && !twice) commands[button.dataset.command](button.dataset);
  });
}
for (const button of document.querySelectorAll("[data-command], [data-value], .opener")) {
  // A pressed button takes neither the selection nor the focus, so that Enter goes on meaning "save".
  button.addEventListener("mousedown", (event) => event.preventDefault());
}
byId("note").addEventListener("click", ({ target }) => {
  if (!target.dataset.point || !document.getSelection().isCollapsed) return;
  draft.current = draft.places[target.dataset.point];
  draw();
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!saving) proceed();
});
byId("exclusion").addEventListener("submit", ({ submitter, target }) => {
  if (submitter.value === "exclude" && !saving) save({ mentions: [], answers: {}, exclude: true, reason: target.reason.value });
});
form.reason.placeholder += byDevice(" (R)", "");
form.reason.addEventListener("input", () => {
  draft.touched = true;
});
window.addEventListener("beforeunload", (event) => draft.touched && event.preventDefault());

draw();
