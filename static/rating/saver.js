// Sends each change as it is made, one save at a time, and keeps it until the server has it.

import { ask } from "./dialogs.js";
import { noticeGuidelines } from "./guidelines.js";
import { byId, say, setText } from "./page.js";
import { insist, taskUrl } from "./server.js";

export class Saver {
  waiting = new Set();
  #failing = false;
  #typing = false;

  /** `onChange(sheet)` is called when the server's answer alters a sheet; `onGone(sheet)` when it is given up. */
  constructor({ onChange, onGone }) {
    Object.assign(this, { onChange, onGone });
    this.idle = Promise.resolve();
    window.addEventListener("beforeunload", (event) => {
      if (this.waiting.size || this.#typing) event.preventDefault();
    });
  }

  /** Whether there are typed words that no sheet holds yet. */
  set typing(value) {
    this.#typing = value;
    this.#show();
  }

  save(sheet) {
    const running = this.waiting.size > 0;
    this.waiting.add(sheet);
    if (!running) this.idle = this.#run();
    this.#show();
  }

  async #run() {
    // A Set's iterator also visits what is added meanwhile.
    for (const sheet of this.waiting) {
      while (sheet.dirty) await this.#send(sheet);
      this.waiting.delete(sheet);
      this.#show();
    }
  }

  async #send(sheet) {
    const onLost = ({ data }) => this.#fail(data.detail);
    const submission = sheet.submission();
    const saved = await insist("PUT", taskUrl(sheet.id), submission.body, onLost);
    if (saved.ok) {
      const wasExposed = sheet.exposed;
      sheet.acknowledge(submission, saved.data);
      if (sheet.exposed !== wasExposed) this.onChange(sheet);
      noticeGuidelines(saved.data.latest_guidelines);
    } else {
      // The task may have changed elsewhere, or the study may have begun to ask for another attribute.
      const { ok, data } = await insist("GET", taskUrl(sheet.id), undefined, onLost);
      const changed = ok && (saved.status === 409 || String(data.attributes) !== String(sheet.task.attributes));
      await (changed ? this.#merge(sheet, data) : this.#refused(sheet, saved));
    }
    this.#failing = false;
  }

  async #merge(sheet, task) {
    let oursWin = true;
    if (sheet.clashes(task)) {
      this.#fail();
      setText("conflict-note", task.document);
      oursWin = (await ask("conflict")) === "ours";
    }
    sheet.merge(task, oursWin);
    this.onChange(sheet);
    say(`${task.document} was also changed elsewhere. Your work here is joined with that.`);
  }

  async #refused(sheet, { status, data }) {
    this.#fail();
    const reason =
      status === 404 ? "It was given to someone else or deleted, or you have left the study." : data.detail;
    setText("refused-reason", `The server won’t take your work on ${sheet.task.document}. ${reason}`);
    if ((await ask("refused")) === "drop") {
      sheet.work = sheet.saved;
      this.onGone(sheet);
    }
  }

  #fail(reason) {
    this.#failing = true;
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
