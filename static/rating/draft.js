// One task as the rater has it: what was offered, what they have decided, and how much of that the server holds.
//
// Their `work` is `{marks, answers, state, comment, skip}`, and is replaced whole at each change, which makes undo
// and merging simple. `marks` maps a span's key to the labels that they gave it, or to null if they rejected it.

import { CODE, conceptNames, NEEDS_CONCEPT } from "./schema.js";
import { keyOf, NoteText } from "./text.js";

function spanOf(key) {
  const [start, end] = key.split("-");
  return { start: Number(start), end: Number(end) };
}

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

function overlap(...keys) {
  const [one, other] = keys.map(spanOf);
  return one.start < other.end && other.start < one.end;
}

function changedKeys(before, now) {
  const keys = new Set([...before.marks.keys(), ...now.marks.keys()]);
  return [...keys].filter((key) => !same(before.marks.get(key), now.marks.get(key)));
}

export class Draft {
  hints = new Map(); // by key: the engine's `{suggested, cues}`
  codes = new Map(); // by key: the concept that a mention came with, or that its words have
  seen = new Set(); // the line edges that have been on screen: 2n is the top of line n, and 2n + 1 its bottom
  seconds = 0; // not yet sent
  guidelinesVersion; // the one that the rater had been shown at their last change
  epoch = 0; // counts the changes made in other tabs; undo can't go back past one
  saves = []; // "version save_id" of the last save that the server is known to hold, and of any sent since
  #listed = {};

  constructor(task) {
    this.id = task.id;
    this.text = new NoteText(task.text);
    this.load(task);
  }

  /** Take the task as the server has it, dropping unsaved work. */
  load(task) {
    if (task.version !== this.version) this.epoch += 1;
    this.task = task;
    this.version = task.version;
    this.saves = [`${task.version} ${task.save_id}`];
    this.exposed = task.exposed;
    this.offered = new Set(task.rejected.map(keyOf));
    const marks = new Map(task.rejected.map((span) => [keyOf(span), null]));
    for (const mention of task.mentions) {
      const key = keyOf(mention);
      if (task.fixed || mention.suggested) this.offered.add(key);
      if (mention.suggested) this.hints.set(key, mention);
      this.learnConcept(key, mention);
      if (mention.confirmed) marks.set(key, this.#asked(mention));
    }
    const { answers, state, comment } = task;
    this.work = this.saved = { marks, answers, state, comment, skip: task.skip_reason };
  }

  /** Take up the `copy` of unsaved work that a closed tab left. Saving it then merges any changes made since. */
  restore(copy) {
    const { work, task } = this;
    const revive = ({ marks, answers, state }) => ({ ...work, marks: new Map(marks), answers, state });
    const { version, guidelinesVersion } = copy;
    Object.assign(this, { version, guidelinesVersion, saved: revive(copy.saved), work: revive(copy.work) });
    // If the version has moved on, the last save may have arrived after all, with its seconds.
    if (version === task.version) this.seconds = copy.seconds;
    // A skip has lost its reason, and an item that was sent back since is for the rater to finish again.
    const sentBack = task.reopen_reason && version !== task.version;
    if (this.skipped || sentBack) this.change({ state: work.state });
    if (this.work.state === "done" && !this.complete) this.change({ state: "open" });
  }

  learnConcept(key, { code, concept }) {
    if (code) this.codes.set(key, code);
    if (concept) conceptNames.set(code, concept);
    this.#listed = {};
  }

  #asked(labels) {
    const names = [...this.task.attributes, CODE].filter((name) => labels[name]);
    return Object.fromEntries(names.map((name) => [name, labels[name]]));
  }

  get dirty() {
    return this.work !== this.saved;
  }

  get skipped() {
    return this.work.state === "skipped";
  }

  /** Finishing now would say that the text has no mention at all. */
  get blank() {
    return this.work.state === "open" && !this.task.fixed && !this.mentions.length;
  }

  /**
   * The mentions, in text order. `labels` is what the screen shows: the rater's own, or else the suggested ones.
   * A fixed mention that is `rejected` stays among them, so that it can be brought back.
   */
  get mentions() {
    const { marks } = this.work;
    if (this.#listed.marks !== marks) {
      const all = [...new Set([...this.offered, ...marks.keys()])];
      const keys = this.task.fixed ? all : all.filter((key) => marks.get(key) !== null);
      const mentions = keys.map((key) => {
        const own = marks.get(key) ?? {};
        const labels = this.#asked({ [CODE]: this.codes.get(key), ...this.hints.get(key)?.suggested, ...own });
        const { start, end } = spanOf(key);
        const rejected = marks.get(key) === null;
        const settled = rejected || !this.missing({ labels: { [CODE]: labels[CODE], ...own } }).length;
        return { key, start, end, labels, settled, rejected };
      });
      this.#listed = { marks, mentions: mentions.sort((one, other) => one.start - other.start || one.end - other.end) };
    }
    return this.#listed.mentions;
  }

  get labelled() {
    return this.mentions.every((mention) => mention.settled);
  }

  get unanswered() {
    return this.task.questions.filter((name) => !this.work.answers[name]);
  }

  get complete() {
    return this.labelled && !this.unanswered.length;
  }

  find(key) {
    return this.mentions.find((mention) => mention.key === key);
  }

  /** The asked attributes for which the mention shows no label, and its concept if it needs one and has none. */
  missing(mention) {
    return [...this.task.attributes, ...(NEEDS_CONCEPT ? [CODE] : [])].filter((name) => !mention.labels[name]);
  }

  hint(key, hint) {
    this.hints.set(key, hint);
    this.#listed = {};
  }

  change(fields) {
    this.work = { ...this.work, ...fields };
  }

  /** Set labels by key; null rejects the mention, and undefined forgets it. An incomplete item becomes open. */
  mark(changes) {
    const marks = new Map(this.work.marks);
    for (const [key, labels] of Object.entries(changes)) {
      if (labels || (labels === null && this.offered.has(key))) marks.set(key, labels && this.#asked(labels));
      else marks.delete(key);
    }
    this.change({ marks });
    if (this.work.state !== "done" || !this.complete) this.change({ state: "open" });
  }

  /** The next save: its `work`, and the request's `body`, which leaves out unconfirmed suggestions. */
  submission() {
    const { work } = this;
    const body = {
      version: this.version,
      mentions: [],
      rejected: [],
      answers: work.answers,
      done: work.state === "done",
      skip: work.state === "skipped" ? work.skip : undefined,
      comment: work.comment,
      guidelines_version: this.guidelinesVersion,
      seconds: Math.min(this.seconds, 86_400),
      save_id: crypto.getRandomValues(new Uint32Array(3)).join("-"),
    };
    for (const [key, labels] of work.marks) {
      const span = spanOf(key);
      const suggested = this.offered.has(key) ? undefined : this.hints.get(key)?.suggested;
      const code = this.codes.get(key);
      if (labels) body.mentions.push({ ...span, code, ...labels, text: this.text.slice(span), suggested });
      else body.rejected.push(span);
    }
    this.saves.push(`${this.version + 1} ${body.save_id}`);
    return { work, body };
  }

  acknowledge({ work, body }, { version, exposed }) {
    this.saves = [`${version} ${body.save_id}`];
    Object.assign(this, { saved: work, version, exposed, seconds: this.seconds - body.seconds });
  }

  /** The keys on which the unsaved work and `theirs` disagree, where both have changed the same words. */
  #contested(theirs) {
    const { saved, work } = this;
    // Resizing removes one span and adds another, so it clashes with whatever was done to a span that overlaps either.
    const respanned = (key) =>
      !this.offered.has(key) && [work, theirs].some((w) => w.marks.has(key) !== saved.marks.has(key));
    const meet = (one, other) => one === other || (overlap(one, other) && (respanned(one) || respanned(other)));
    const theirKeys = changedKeys(saved, theirs);
    const pairs = changedKeys(saved, work).flatMap((ours) =>
      theirKeys.filter((key) => meet(ours, key)).map((key) => [ours, key]),
    );
    return new Set(pairs.flat().filter((key) => !same(work.marks.get(key), theirs.marks.get(key))));
  }

  /** Whether the server's current `task` conflicts with any unsaved decision. */
  clashes(task) {
    const theirs = new Draft(task).work;
    const threeWays = (read) => new Set([this.saved, this.work, theirs].map(read)).size > 2;
    return (
      this.#contested(theirs).size > 0 ||
      threeWays((work) => work.comment) ||
      task.questions.some((name) => threeWays((work) => work.answers[name]))
    );
  }

  /** Apply the unsaved decisions to the server's current `task`. `oursWin` says whose decision stands in a conflict. */
  merge(task, oursWin) {
    const { saved, work } = this;
    const contested = this.#contested(new Draft(task).work);
    const uncontested = changedKeys(saved, work).filter((key) => !contested.has(key));
    this.load(task);
    const theirs = this.work;
    const marks = new Map(theirs.marks);
    for (const key of oursWin ? [...uncontested, ...contested] : uncontested) {
      if (work.marks.has(key)) marks.set(key, work.marks.get(key));
      else marks.delete(key);
    }
    const answers = { ...theirs.answers };
    for (const name of task.questions) {
      const ours = work.answers[name] !== saved.answers[name];
      if (ours && (oursWin || saved.answers[name] === answers[name])) answers[name] = work.answers[name];
    }
    this.change({ marks, answers });
    if (work.comment !== saved.comment && (oursWin || saved.comment === theirs.comment)) {
      this.change({ comment: work.comment });
    }
    if (work.state !== saved.state) this.change({ state: work.state, skip: work.skip });
    if (this.work.state === "done" && !this.complete) this.change({ state: "open" });
  }
}
