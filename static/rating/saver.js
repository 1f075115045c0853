// Sends each change as it is made, one save at a time, and keeps it until the server has it.

import { ask } from "./dialogs.js";
import { noticeGuidelines } from "./guidelines.js";
import { byId, say, setText } from "./page.js";
import { insist, taskUrl } from "./server.js";
import { dropCopy, keepCopy } from "./unsaved.js";

export class Saver {
  waiting = new Set();
  #failing = false;
  #typing = false;

  /** `onChange(draft)` is called when the server's answer alters a draft; `onGone(draft)` when it is given up. */
  constructor({ onChange, onGone }) {
    Object.assign(this, { onChange, onGone });
    this.idle = Promise.resolve();
    window.addEventListener("beforeunload", (event) => {
      if (this.waiting.size || this.#typing) event.preventDefault();
    });
    // A tablet may close a hidden tab with no warning. Closing a tab hides it first, too.
    document.addEventListener("visibilitychange", () => this.waiting.forEach(keepCopy));
  }

  /** Whether a comment has been typed that is not yet in its draft. */
  set typing(value) {
    this.#typing = value;
    this.#show();
  }

  save(draft) {
    const running = this.waiting.size > 0;
    this.waiting.add(draft);
    if (this.#failing) keepCopy(draft);
    if (!running) this.idle = this.#run();
    this.#show();
  }

  async #run() {
    // A Set's iterator also visits what is added meanwhile.
    for (const draft of this.waiting) {
      while (draft.dirty) await this.#send(draft);
      this.waiting.delete(draft);
      dropCopy(draft.id);
      this.#show();
    }
  }

  async #send(draft) {
    const onLost = ({ data }) => this.#fail(data.detail);
    const submission = draft.submission();
    const saved = await insist("PUT", taskUrl(draft.id), submission.body, onLost);
    if (saved.ok) {
      const wasExposed = draft.exposed;
      draft.acknowledge(submission, saved.data);
      if (draft.exposed !== wasExposed) this.onChange(draft);
      noticeGuidelines(saved.data.latest_guidelines);
    } else {
      // The task may have changed elsewhere, or the study may have changed what it asks.
      const { ok, data } = await insist("GET", taskUrl(draft.id), undefined, onLost);
      const changed = ok && (saved.status === 409 || data.choices_token !== draft.task.choices_token);
      await (changed ? this.#merge(draft, data) : this.#refused(draft, saved));
    }
    this.#failing = false;
  }

  async #merge(draft, task) {
    let oursWin = true;
    if (draft.clashes(task)) {
      this.#fail();
      setText("conflict-note", task.document);
      oursWin = (await ask("conflict")) === "ours";
    }
    draft.merge(task, oursWin);
    this.onChange(draft);
    say(`${task.document} was also changed elsewhere. Your work here is joined with that.`);
  }

  async #refused(draft, { status, data }) {
    this.#fail();
    const reason =
      status === 404 ? "It was given to someone else or deleted, or you have left the study." : data.detail;
    setText("refused-reason", `The server won’t take your work on ${draft.task.document}. ${reason}`);
    if ((await ask("refused")) === "drop") {
      draft.work = draft.saved;
      this.onGone(draft);
    }
  }

  #fail(reason) {
    this.#failing = true;
    this.waiting.forEach(keepCopy);
    if (reason)
      setText("trouble", `${reason} Keep this tab open: your work is held here, and saves as soon as it can.`);
    this.#show();
  }

  #show() {
    const [text, tone] =
      !this.waiting.size && !this.#typing ? ["Saved", "good"] : this.#failing ? ["Not saved", "bad"] : ["Saving…", ""];
    setText("saved", text);
    byId("saved").className = `badge ${tone}`;
    if (tone !== "bad") setText("trouble", "");
  }
}
