// The next tasks, fetched before they are needed, and the ids of the finished ones, for going back.

import { setup } from "./page.js";
import { insist, request, taskUrl } from "./server.js";
import { Draft } from "./draft.js";

const AHEAD = 4;
const LOW = 2;
const KEPT = 50; // finished drafts, for undo and for going back without a connection

export class Queue {
  #ahead = [];
  #trail = []; // ids, oldest first
  #drafts = new Map();
  #filling = null;

  /** `held()` gives the drafts that are on screen or unsaved, of which the server's copies may be out of date. */
  constructor(held, onLost) {
    Object.assign(this, { held, onLost });
  }

  get ready() {
    return this.#ahead.length > 0;
  }

  take() {
    return this.#ahead.shift();
  }

  /** Fetch more if few are left. Resolves to the server's refusal, if there is one. */
  fill() {
    if (this.#ahead.length > LOW) return Promise.resolve();
    this.#filling ??= this.#fetch().finally(() => {
      this.#filling = null;
    });
    return this.#filling;
  }

  async #fetch() {
    const ids = () => [...this.held(), ...this.#ahead].map((draft) => draft.id);
    // The server accepts 500 ids at most. Any others that it sends again are filtered out below.
    const excluded = ids().slice(-500);
    const query = new URLSearchParams([["limit", AHEAD], ...excluded.map((id) => ["exclude", id])]);
    const answer = await insist("GET", `${setup.urls.next}?${query}`, undefined, this.onLost);
    if (!answer.ok) return answer.data.detail;
    const known = new Set(ids());
    this.#ahead.push(...answer.data.filter((task) => !known.has(task.id)).map((task) => this.adopt(task)));
  }

  /** The one draft of this task, brought up to date unless it has unsaved work. */
  adopt(task) {
    const draft = this.#drafts.get(task.id);
    if (!draft) this.#drafts.set(task.id, new Draft(task));
    else if (!draft.dirty && task.version >= draft.version) draft.load(task);
    return this.#drafts.get(task.id);
  }

  /** A draft by id, as the server has it now; or, without a connection, as it was here. */
  async reread(id) {
    const known = this.#drafts.get(id);
    const answer = known?.dirty ? { lost: true } : await request("GET", taskUrl(id));
    return answer.ok ? this.adopt(answer.data) : answer.lost ? known : undefined;
  }

  /** Remove a draft from the upcoming ones, since the rater has opened it directly. */
  withdraw(draft) {
    this.#ahead = this.#ahead.filter((each) => each !== draft);
  }

  /** Call when a draft leaves the screen. If it is unfinished, it goes to the front of the queue. */
  leave(draft) {
    if (draft.work.state === "open") this.#ahead.unshift(draft);
    else if (!this.#trail.includes(draft.id)) this.#trail.push(draft.id);
    const old = this.#drafts.get(this.#trail.at(-KEPT));
    if (old && !old.dirty && old.work.state !== "open") this.#drafts.delete(old.id);
  }

  /** Forget what was fetched ahead, which another tab may have rated since. */
  refresh() {
    this.#ahead = this.#ahead.filter((draft) => draft.dirty);
    this.fill();
  }

  /** The id of the finished or skipped task before this one. The server knows those of earlier visits. */
  async before(id) {
    const earlier = () => {
      const place = this.#trail.indexOf(id);
      return place < 0 ? this.#trail.at(-1) : this.#trail[place - 1];
    };
    if (earlier() === undefined) {
      const answer = await request(
        "GET",
        `${setup.urls.tasks}?state=done&state=skipped&limit=${this.#trail.length + 20}`,
      );
      const ids = answer.ok ? answer.data.results.map((task) => task.id).reverse() : [];
      this.#trail.unshift(...ids.filter((each) => !this.#trail.includes(each)));
    }
    return earlier();
  }
}
