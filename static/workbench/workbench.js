// The rule editor: each edit is kept as a draft, and tried on the gold.

import { send } from "../common/server.js";
import { inTurn, keepDraft } from "./draft.js";
import { offerFinding } from "./finding.js";
import { Sheet } from "./sheet.js";

const PAUSE_MS = 200; // in typing, before an edit is tried
const POLL_MS = 500;

const byId = (id) => document.getElementById(id);
const data = byId("bench").dataset;
const sheet = new Sheet(byId("source"), byId("rows"));
const [results, proposals, adding, mistakes] = ["results", "proposals", "add", "mistakes"].map(byId);
const rules = () => ({ base: data.base, source: sheet.text });
let listed = { mentions: "", page: 1 };
let mistakesPage = 1;
let pause;

function report(message) {
  byId("trouble").hidden = !message;
  byId("trouble").firstChild.textContent = message ?? "";
}

// Says what became of the last change. On a phone, and far down the mistakes, nothing else in view shows it.
function tell(message, ok = true) {
  Object.assign(byId("added"), { textContent: message, className: ok ? "notice success" : "notice error" });
  byId("added").scrollIntoView({ block: "nearest" });
}

// Fills `element` with the server's HTML, and returns the status. An error in the rules is a 400, also with HTML.
async function fill(element, url, fields) {
  const { ok, status, text, data: refusal } = await send("POST", url, new URLSearchParams(fields));
  const notice = Object.assign(document.createElement("p"), { className: "notice error", textContent: refusal.detail });
  if (ok || status === 400) element.innerHTML = text;
  else element.replaceChildren(notice);
  return status;
}

const keep = keepDraft(sheet, data, report);
const score = inTurn(async () => {
  const tried = rules();
  await fill(results, data.trial, { ...tried, ...listed });
  results.ariaBusy = tried.source !== sheet.text;
});

// Loads the kinds of mistake, and then each one's sentences and fix. A fix replaces the whole text, so after an edit
// the list is disabled until it has been loaded again.
const findMistakes = inTurn(async () => {
  const [tried, page] = [rules(), mistakesPage];
  const wanted = () => !mistakes.hidden && tried.source === sheet.text && page === mistakesPage;
  if (!wanted()) return;
  await fill(mistakes, data.mistakes, { ...tried, page });
  mistakes.inert = !wanted();
  for (const part of mistakes.querySelectorAll("[data-mistake]")) {
    if (wanted()) await fill(part, data.mistakes, { ...tried, mistake: part.dataset.mistake });
  }
});

function showView(name) {
  for (const button of document.querySelectorAll("[data-view]")) {
    button.ariaPressed = button.dataset.view === name;
    byId(button.dataset.view).hidden = button.dataset.view !== name;
  }
  findMistakes();
}

function showLine(line) {
  showView("lexicon");
  sheet.goTo(Number(line));
}

sheet.area.addEventListener("input", () => {
  results.ariaBusy = mistakes.inert = true;
  clearTimeout(pause);
  pause = setTimeout(() => Promise.all([keep(), score().then(findMistakes)]), PAUSE_MS);
});

sheet.onMove = () => {
  const text = sheet.lines[sheet.line - 1].trim();
  const phrases = text.includes("|") ? " · to drop one phrase of several, delete it and its |" : "";
  byId("place").textContent = `Line ${sheet.line} ${sheet.groupOf(sheet.line)}${phrases}`;
  byId("remove").hidden = !text || text.startsWith("[");
};
byId("remove").addEventListener("click", () => sheet.removeLine());
byId("undo").addEventListener("click", () => {
  tell("");
  sheet.undo();
});

// Returns whether the entry was added. The text is locked meanwhile, since the answer replaces it.
async function add(entry) {
  if (sheet.area.readOnly) return false;
  sheet.area.readOnly = true;
  const { ok, data: answer } = await send("POST", data.entry, { ...entry, source: sheet.text });
  sheet.area.readOnly = false;
  tell(ok ? `Added “${entry.phrase}” on line ${answer.line}.` : answer.detail, ok);
  if (!ok) return false;
  sheet.replace(answer.source);
  sheet.goTo(answer.line);
  return true;
}

function showFields() {
  for (const fields of adding.querySelectorAll("[data-kind]")) {
    fields.hidden = fields.disabled = fields.dataset.kind !== adding.kind.value;
  }
}

adding.kind.addEventListener("change", showFields);
adding.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (await add(Object.fromEntries(new FormData(adding)))) adding.phrase.value = "";
  adding.phrase.focus();
});

byId("propose").addEventListener("click", async ({ target }) => {
  target.disabled = true;
  let fields = rules();
  while ((await fill(proposals, data.proposals, fields)) === 202) {
    fields = { base: data.base, job: proposals.querySelector("[data-job]").dataset.job };
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
  target.disabled = false;
});

byId("bench").addEventListener("click", async ({ target }) => {
  const button = target.closest("button");
  const { line, list, page, phrase, view, fixed, turn } = button?.dataset ?? {};
  if (view) showView(view);
  if (line) showLine(line);
  if (fixed && !sheet.area.readOnly) {
    sheet.replace(fixed);
    tell(`Done: ${button.dataset.advice} Save a new version when you have finished.`);
  }
  if (turn) {
    mistakesPage = Number(turn);
    findMistakes();
    mistakes.scrollIntoView({ block: "start" });
  }
  if (list !== undefined) {
    listed = { mentions: list, page: page ?? 1 };
    await score();
    byId(list)?.scrollIntoView({ block: "start" });
  }
  if (phrase && (await add({ ...button.dataset, kind: "cue" }))) button.replaceWith("Added");
});

byId("save").addEventListener("submit", async (event) => {
  event.preventDefault();
  await keep();
  const answer = await send("POST", data.save, { ...rules(), name: byId("name").value, only_after_base: true });
  if (answer.ok) location.assign(`${data.home}?saved=${answer.data.id}`);
  else report(`Not saved. ${answer.data.detail}`);
});

offerFinding(sheet);
showFields();
if (data.line) showLine(data.line);
score().then(findMistakes);
