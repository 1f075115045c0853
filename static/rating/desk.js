// The Desk is the rating screen's state: the item on screen, the mention in focus, and next, back and undo.

import { takeSeconds } from "./clock.js";
import { checkGuidelines, noticeGuidelines, versionShown } from "./guidelines.js";
import { Keypad } from "./keypad.js";
import { NoteView } from "./note.js";
import { byId, say, setText, setup } from "./page.js";
import { drawCounts, drawItem, drawPause, drawSubject, drawSurroundings } from "./panel.js";
import { Picker } from "./picker.js";
import { Queue } from "./queue.js";
import { Saver } from "./saver.js";
import { concepts, token } from "./schema.js";
import { request, taskUrl } from "./server.js";
import { copiesLeft } from "./unsaved.js";

const UNDO_STEPS = 200;

export class Desk {
  draft = null;
  focusKey = null; // null between the last mention and finishing
  chosenQuestion = null; // if null, the first unanswered question is the current one
  highlight = null; // the highlighted term that the arrows have reached
  busy = false; // an item is being fetched, and keys are ignored so that they don't act on the wrong one
  revising = false; // the item came with every mention labelled, so labelling one doesn't finish it
  counts = setup.counts;
  view = new NoteView(byId("note"), byId("reading"));
  picker = new Picker(this.view);
  saver = new Saver({
    onChange: (draft) => this.#onServerChange(draft),
    onGone: (draft) => {
      if (draft === this.draft) this.advance({ keep: false });
      this.#onServerChange(null);
    },
  });
  queue = new Queue(
    () => [...this.saver.waiting, this.draft].filter(Boolean),
    () => this.draft || drawPause("offline"),
  );
  #steps = [];
  #prelabelled = new WeakMap();
  #timesShown = 0; // lets `advance` notice that another item was shown while it waited

  /** `actions` is passed on to the Keypad. */
  constructor(actions) {
    this.keypad = new Keypad(actions);
  }

  /** The question that the digits answer. Questions come after the last mention. */
  get question() {
    if (this.focus || this.picker.span) return null;
    return this.chosenQuestion ?? this.draft.unanswered[0] ?? this.draft.task.questions.at(-1) ?? null;
  }

  get focus() {
    return this.draft.find(this.focusKey);
  }

  show(draft, focusKey) {
    this.#timesShown += 1;
    this.#addTime();
    this.draft = draft;
    this.highlight = null;
    this.picker.clear();
    drawSurroundings(null);
    if (!draft) {
      this.keypad.draw({ locked: true });
      return this.view.close();
    }
    drawPause("");
    this.view.open(draft);
    this.revising = draft.complete;
    this.focusOn(focusKey ?? (draft.skipped ? null : draft.mentions.find((mention) => !mention.settled)?.key));
    byId("reading").focus({ preventScroll: true });
    // A reload comes back to a revisited item; an open one is at the head of the queue anyway.
    if (draft.work.state !== "open" || location.search) {
      history.replaceState(null, "", draft.work.state === "open" ? location.pathname : `?task=${draft.id}`);
    }
    noticeGuidelines(draft.task.guidelines_version);
    this.queue.fill();
  }

  focusOn(key, question = null) {
    this.focusKey = key ?? null;
    this.chosenQuestion = question;
    this.keypad.close();
    this.draw({ reveal: true });
    this.#prelabel(this.draft, this.focus);
  }

  /** Whether the study's labels or questions have changed since the page, with its buttons, was loaded. */
  get outdated() {
    return this.draft.task.choices_token !== token;
  }

  draw({ reveal = false } = {}) {
    if (this.outdated) {
      this.busy = true;
      this.saver.idle.then(() => location.reload());
      return;
    }
    drawItem(this.draft, this.view.brief);
    this.view.draw(this.focus, this.picker.drawn ?? this.highlight);
    if (reveal) this.view.reveal();
    this.drawPanel();
  }

  drawPanel() {
    if (this.outdated) return;
    const { draft, focus, question } = this;
    const picked = this.picker.span;
    drawSubject(draft, focus, picked, !focus && this.unread, this.highlight);
    this.keypad.draw({
      labels: picked || focus?.rejected ? {} : focus?.labels,
      confirmed: draft.work.marks.get(focus?.key) ?? {},
      answers: draft.work.answers,
      question,
      locked: draft.skipped,
    });
  }

  /** Where raters mark spans, finishing says that nothing was missed, so all the text must have been on screen. */
  get unread() {
    return !this.draft.task.fixed && this.view.unseen >= 0;
  }

  async #prelabel(draft, mention) {
    if (!mention) return;
    const wantsLabels = !mention.settled && draft.task.aided && !draft.hints.has(mention.key);
    const wantsConcept = concepts && !mention.labels.code && !draft.offered.has(mention.key);
    if (!wantsLabels && !wantsConcept) return;
    const asked = this.#prelabelled.get(draft) ?? new Set();
    if (asked.has(mention.key)) return;
    this.#prelabelled.set(draft, asked.add(mention.key));
    const { start, end, key } = mention;
    const text = draft.text.slice(mention);
    const answer = await request("POST", taskUrl(draft.id, "prelabel/"), { start, end, text });
    asked.delete(key);
    // A suggestion that arrives after the rater has chosen was never shown, so it must not be recorded as shown.
    if (answer.data.suggested && !draft.find(key)?.settled) draft.hint(key, answer.data);
    if (wantsConcept) draft.learnConcept(key, answer.data);
    if (draft === this.draft) this.draw();
  }

  /** Make a change to the draft that is saved at once, and that one undo takes back. */
  edit(change) {
    const { draft, focusKey } = this;
    this.#steps.push({ draft, focusKey, work: draft.work, epoch: draft.epoch });
    if (this.#steps.length > UNDO_STEPS) this.#steps.shift();
    this.amend(change);
  }

  /** A change that is saved at once, as part of the last step. */
  amend(change) {
    const { draft, counts } = this;
    counts[draft.work.state] -= 1;
    change(draft);
    draft.guidelinesVersion = versionShown;
    this.revising &&= draft.complete;
    counts[draft.work.state] += 1;
    drawCounts(counts);
    this.#addTime();
    this.saver.save(draft);
  }

  #addTime() {
    const seconds = takeSeconds();
    if (this.draft) this.draft.seconds += seconds;
  }

  #onServerChange(draft) {
    if (draft && draft === this.draft) this.draw();
    this.saver.idle.then(() => (this.draft ? this.recount() : this.catchUp()));
  }

  /** Fetch the counts. This also notices an expired session, and hides the note. False if the server didn't answer. */
  async recount() {
    const settled = () => !this.saver.waiting.size;
    const [before, step] = [settled(), this.#steps.at(-1)];
    const answer = await request("GET", setup.urls.counts);
    if (answer.ok && before && settled() && step === this.#steps.at(-1)) this.counts = answer.data;
    drawCounts(this.counts);
    if (answer.ok) checkGuidelines();
    return answer.ok;
  }

  /** Save the work that a closed tab could not, and say so. */
  async recover() {
    let found = false;
    for await (const { task, copy } of copiesLeft()) {
      const draft = this.queue.adopt(task);
      draft.restore(copy);
      this.saver.save(draft);
      found = true;
    }
    await this.saver.idle;
    if (found && (await this.recount())) say("The work that was left unsaved last time has been sent.");
  }

  async advance({ keep = true } = {}) {
    if (this.draft && keep) this.queue.leave(this.draft);
    if (this.queue.ready) return this.show(this.queue.take());
    this.show(null);
    drawPause("loading");
    history.replaceState(null, "", location.pathname);
    const timesShown = this.#timesShown;
    const refusal = await this.queue.fill();
    if (timesShown !== this.#timesShown) return;
    if (this.queue.ready) return this.show(this.queue.take());
    setText("closed-reason", refusal ?? "");
    drawPause(refusal ? "closed" : this.counts.done + this.counts.skipped ? "finished" : "unassigned");
  }

  /** Show a task as it now stands. `find` gives its id. False if it can't be fetched. */
  async revisit(find, focusKey) {
    this.busy = true;
    const id = await find();
    const draft = id === undefined ? undefined : await this.queue.reread(id);
    this.busy = false;
    if (!draft) {
      say(id === undefined ? "There is no earlier item." : "That item can’t be opened just now.");
      return false;
    }
    if (this.draft && this.draft !== draft) this.queue.leave(this.draft);
    this.queue.withdraw(draft);
    this.show(draft, focusKey);
    return true;
  }

  back() {
    return this.revisit(() => this.queue.before(this.draft?.id));
  }

  async undo() {
    const step = this.#steps.at(-1);
    if (!step) return say("Nothing to undo.");
    if (step.draft !== this.draft) {
      if (!(await this.revisit(() => step.draft.id, step.focusKey))) return this.#steps.pop();
      if (this.draft.exposed) return say("Undo once more to change it all the same.");
    }
    this.#steps.pop();
    if (step.draft !== this.draft || step.epoch !== this.draft.epoch) {
      return say("This item has been changed elsewhere since, so that step can’t be undone.");
    }
    this.amend((draft) => draft.change(step.work));
    this.picker.clear();
    this.focusOn(step.focusKey);
  }

  /** Refresh the tasks, since in another window the rater may have rated them or seen other answers. */
  async catchUp() {
    const { draft } = this;
    if (!(await this.recount()) || this.busy || this.saver.waiting.size || draft !== this.draft) return;
    if (!draft) return this.advance();
    this.queue.refresh();
    await this.queue.reread(draft.id);
    if (draft === this.draft) this.draw();
  }
}
