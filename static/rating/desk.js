// Which item is on the screen, and moving between items: next, back and undo.

import { takeSeconds } from "./clock.js";
import { checkGuidelines, noticeGuidelines, versionShown } from "./guidelines.js";
import { NoteView } from "./note.js";
import { byId, say, setText, setup } from "./page.js";
import { drawCounts, drawItem, drawPause, drawSubject, drawSurroundings } from "./panel.js";
import { Picker } from "./picker.js";
import { Queue } from "./queue.js";
import { Saver } from "./saver.js";
import { attributes } from "./schema.js";
import { request, taskUrl } from "./server.js";

const UNDO_STEPS = 200;

export class Desk {
  sheet = null;
  focusKey = null; // null between the last mention and finishing
  busy = false; // fetching an item, so that keys would fall on the wrong one
  revising = false; // the item came with every mention labelled, so labelling one doesn't finish it
  counts = setup.counts;
  view = new NoteView(byId("note"), byId("reading"));
  picker = new Picker(this.view);
  saver = new Saver({
    onChange: (sheet) => this.#altered(sheet),
    onGone: (sheet) => {
      if (sheet === this.sheet) this.advance({ keep: false });
      this.#altered(null);
    },
  });
  queue = new Queue(
    () => [...this.saver.waiting, this.sheet].filter(Boolean),
    () => this.sheet || drawPause("offline"),
  );
  #steps = [];
  #prelabelled = new WeakMap();
  #turn = 0;

  get focus() {
    return this.sheet.find(this.focusKey);
  }

  show(sheet, focusKey) {
    this.#turn += 1;
    this.#charge();
    this.sheet = sheet;
    this.picker.clear();
    drawSurroundings(null);
    if (!sheet) return this.view.close();
    drawPause("");
    this.view.open(sheet);
    this.revising = sheet.complete;
    this.focusOn(focusKey ?? (sheet.skipped ? null : sheet.mentions.find((mention) => !mention.settled)?.key));
    byId("reading").focus({ preventScroll: true });
    // A reload comes back to a revisited item; an open one is at the head of the queue anyway.
    if (sheet.work.state !== "open" || location.search) {
      history.replaceState(null, "", sheet.work.state === "open" ? location.pathname : `?task=${sheet.id}`);
    }
    noticeGuidelines(sheet.task.guidelines_version);
    this.queue.fill();
  }

  focusOn(key) {
    this.focusKey = key ?? null;
    this.draw({ reveal: true });
    this.#prelabel(this.sheet, this.focus);
  }

  draw({ reveal = false } = {}) {
    // The buttons are those of the attributes that were asked when the page loaded.
    if (String(this.sheet.task.attributes.toSorted()) !== String(attributes.map((each) => each.name).sort())) {
      this.busy = true;
      this.saver.idle.then(() => location.reload());
    }
    drawItem(this.sheet, this.view.brief);
    this.view.draw(this.focus, this.picker.drawn);
    if (reveal) this.view.reveal();
    this.drawPanel();
  }

  drawPanel() {
    drawSubject(this.sheet, this.focus, this.picker.span, !this.focus && this.unread);
  }

  /** Where raters mark spans, finishing says that nothing was missed, so all the text must have been on screen. */
  get unread() {
    return !this.sheet.task.fixed && this.view.unseen >= 0;
  }

  async #prelabel(sheet, mention) {
    if (!mention || mention.settled || !sheet.task.aided || sheet.hints.has(mention.key)) return;
    const asked = this.#prelabelled.get(sheet) ?? new Set();
    if (asked.has(mention.key)) return;
    this.#prelabelled.set(sheet, asked.add(mention.key));
    const { start, end, key } = mention;
    const text = sheet.text.slice(mention);
    const answer = await request("POST", taskUrl(sheet.id, "prelabel/"), { start, end, text });
    asked.delete(key);
    // Labels that come after the rater has given their own were never on screen.
    if (!answer.data.suggested || sheet.find(key)?.settled) return;
    sheet.hint(key, answer.data);
    if (sheet === this.sheet) this.draw();
  }

  /** Make a change to the sheet that is saved at once, and that one undo takes back. */
  edit(change) {
    const { sheet, focusKey } = this;
    this.#steps.push({ sheet, focusKey, work: sheet.work, epoch: sheet.epoch });
    if (this.#steps.length > UNDO_STEPS) this.#steps.shift();
    this.amend(change);
  }

  /** A change that is saved at once, as part of the last step. */
  amend(change) {
    const { sheet, counts } = this;
    counts[sheet.work.state] -= 1;
    change(sheet);
    sheet.guidelinesVersion = versionShown;
    this.revising &&= sheet.complete;
    counts[sheet.work.state] += 1;
    drawCounts(counts);
    this.#charge();
    this.saver.save(sheet);
  }

  #charge() {
    const seconds = takeSeconds();
    if (this.sheet) this.sheet.seconds += seconds;
  }

  #altered(sheet) {
    if (sheet && sheet === this.sheet) this.draw();
    this.saver.idle.then(() => (this.sheet ? this.recount() : this.catchUp()));
  }

  /** Also finds out that the session has ended, which hides the note. False if the server didn't answer. */
  async recount() {
    const settled = () => !this.saver.waiting.size;
    const [before, step] = [settled(), this.#steps.at(-1)];
    const answer = await request("GET", setup.urls.counts);
    if (answer.ok && before && settled() && step === this.#steps.at(-1)) this.counts = answer.data;
    drawCounts(this.counts);
    if (answer.ok) checkGuidelines();
    return answer.ok;
  }

  async advance({ keep = true } = {}) {
    if (this.sheet && keep) this.queue.leave(this.sheet);
    if (this.queue.ready) return this.show(this.queue.take());
    this.show(null);
    drawPause("loading");
    history.replaceState(null, "", location.pathname);
    const turn = this.#turn;
    const refusal = await this.queue.fill();
    if (turn !== this.#turn) return;
    if (this.queue.ready) return this.show(this.queue.take());
    setText("closed-reason", refusal ?? "");
    drawPause(refusal ? "closed" : this.counts.done + this.counts.skipped ? "finished" : "unassigned");
  }

  /** Show a task as it now stands. `find` gives its id. False if it can't be had. */
  async revisit(find, focusKey) {
    this.busy = true;
    const id = await find();
    const sheet = id === undefined ? undefined : await this.queue.reread(id);
    this.busy = false;
    if (!sheet) {
      say(id === undefined ? "There is no earlier item." : "That item can’t be opened just now.");
      return false;
    }
    if (this.sheet && this.sheet !== sheet) this.queue.leave(this.sheet);
    this.queue.withdraw(sheet);
    this.show(sheet, focusKey);
    return true;
  }

  back() {
    return this.revisit(() => this.queue.before(this.sheet?.id));
  }

  async undo() {
    const step = this.#steps.at(-1);
    if (!step) return say("Nothing to undo.");
    if (step.sheet !== this.sheet) {
      if (!(await this.revisit(() => step.sheet.id, step.focusKey))) return this.#steps.pop();
      if (this.sheet.exposed) return say("Undo once more to change it all the same.");
    }
    this.#steps.pop();
    if (step.sheet !== this.sheet || step.epoch !== this.sheet.epoch) {
      return say("This item has been changed elsewhere since, so that step can’t be undone.");
    }
    this.amend((sheet) => sheet.change(step.work));
    this.picker.clear();
    this.focusOn(step.focusKey);
  }

  /** On coming back from another window, where the rater may have rated, or seen other answers. */
  async catchUp() {
    const { sheet } = this;
    if (!(await this.recount()) || this.busy || this.saver.waiting.size || sheet !== this.sheet) return;
    if (!sheet) return this.advance();
    this.queue.refresh();
    await this.queue.reread(sheet.id);
    if (sheet === this.sheet) this.draw();
  }
}
