// The tasks ahead, fetched before they are needed, and the trail of those behind.

import { setup } from "./page.js";
import { insist, request, taskUrl } from "./server.js";
import { Sheet } from "./sheet.js";

const AHEAD = 4;
const LOW = 2;
const KEPT = 50; // finished sheets, for undo and for going back without a connection

export class Queue {
  #ahead = [];
  #trail = []; // ids, oldest first
  #sheets = new Map();
  #filling = null;

  /** `held()` gives the sheets that are on screen or unsaved, of which the server's copies may be out of date. */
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
    const ids = () => [...this.held(), ...this.#ahead].map((sheet) => sheet.id);
    // The longest list that the server takes; with more unsaved than that, the rest are sifted out below.
    const excluded = ids().slice(-500);
    const query = new URLSearchParams([["limit", AHEAD], ...excluded.map((id) => ["exclude", id])]);
    const answer = await insist("GET", `${setup.urls.next}?${query}`, undefined, this.onLost);
    if (!answer.ok) return answer.data.detail;
    const known = new Set(ids());
    this.#ahead.push(...answer.data.filter((task) => !known.has(task.id)).map((task) => this.#adopt(task)));
  }

  #adopt(task) {
    const sheet = this.#sheets.get(task.id);
    if (!sheet) this.#sheets.set(task.id, new Sheet(task));
    else if (!sheet.dirty && task.version >= sheet.version) sheet.load(task);
    return this.#sheets.get(task.id);
  }

  /** A sheet by id, as the server has it now; or, without a connection, as it was here. */
  async reread(id) {
    const known = this.#sheets.get(id);
    const answer = known?.dirty ? { lost: true } : await request("GET", taskUrl(id));
    return answer.ok ? this.#adopt(answer.data) : answer.lost ? known : undefined;
  }

  /** The screen is showing a sheet out of turn. */
  withdraw(sheet) {
    this.#ahead = this.#ahead.filter((each) => each !== sheet);
  }

  /** The screen is done with a sheet for now. An unfinished one comes next. */
  leave(sheet) {
    if (sheet.work.state === "open") this.#ahead.unshift(sheet);
    else if (!this.#trail.includes(sheet.id)) this.#trail.push(sheet.id);
    const old = this.#sheets.get(this.#trail.at(-KEPT));
    if (old && !old.dirty && old.work.state !== "open") this.#sheets.delete(old.id);
  }

  /** Forget what was fetched ahead, which another tab may have rated since. */
  refresh() {
    this.#ahead = this.#ahead.filter((sheet) => sheet.dirty);
    this.fill();
  }

  /** The id of the finished or skipped task before this one, reaching into earlier sittings. */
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
