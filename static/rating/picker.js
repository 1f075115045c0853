// The words that are picked to become a mention: by dragging, by tapping, or with a cursor that keys move.

import { offsetAtPoint, selectedSpan } from "./selection.js";

export class Picker {
  #words = null; // `{anchor, head}`, as indexes of words, when picked by key or tap
  #dragged = null;

  constructor(view) {
    this.view = view;
  }

  get #text() {
    return this.view.draft.text;
  }

  /** The span that the note must highlight. The browser shows a dragged one by itself. */
  get drawn() {
    if (!this.#words) return null;
    const { anchor, head } = this.#words;
    return this.#text.spanOf(Math.min(anchor, head), Math.max(anchor, head));
  }

  get span() {
    return this.#dragged ?? this.drawn;
  }

  /** Follow the browser's own selection. True if that changed what is picked. */
  follow() {
    const before = this.#dragged;
    this.#dragged = selectedSpan(this.view.root, this.#text);
    return before?.start !== this.#dragged?.start || before?.end !== this.#dragged?.end;
  }

  clear() {
    this.#words = this.#dragged = null;
    document.getSelection().removeAllRanges();
  }

  #wordAt(offset) {
    const [first] = this.#text.wordsOf({ start: offset, end: offset });
    return Math.min(first, this.#text.words.length - 1);
  }

  #moveTo(head, extend) {
    const anchor = extend && this.#words ? this.#words.anchor : head;
    this.clear();
    this.#words = { anchor, head };
  }

  startAt(offset) {
    if (this.#text.words.length) this.#moveTo(this.#wordAt(offset), false);
  }

  step(words, extend) {
    const head = this.#words.head + words;
    if (head >= 0 && head < this.#text.words.length) this.#moveTo(head, extend);
  }

  /** To the word above or below, passing empty lines. */
  stepLine(direction) {
    const box = this.view.targetBox;
    const height = Number.parseFloat(getComputedStyle(this.view.root).lineHeight);
    for (let lines = 1; lines <= 4; lines += 1) {
      const y = box.top + height / 3 + direction * lines * height;
      const offset = offsetAtPoint(this.view.root, this.#text, box.left + 4, y);
      // A point past a line's end belongs to that line's last word, and not to the next line's first.
      const word = offset === null ? -1 : this.#text.wordsOf({ start: 0, end: offset + 1 })[1];
      if (word >= 0 && Math.sign(word - this.#words.head) === direction) return this.#moveTo(word, false);
    }
    return this.step(direction, false);
  }

  /** A first tap picks a word, a tap on another stretches to it, and a tap on the picked words clears them. */
  tap({ clientX, clientY }) {
    const offset = offsetAtPoint(this.view.root, this.#text, clientX, clientY);
    const touched = offset === null ? null : this.#text.snap({ start: offset - 1, end: offset + 1 });
    const { span } = this;
    if (!touched || (span && span.start <= touched.start && touched.end <= span.end)) this.clear();
    else this.#moveTo(this.#wordAt(touched.start), true);
  }
}
