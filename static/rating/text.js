// A note's text by Unicode code points, as the server counts it. JavaScript's own strings count UTF-16 units.

// An emoji, a Han character, a run of letters and digits with its accents, or a sign that may end a finding ("HIV+").
const WORD = /\p{RGI_Emoji}|\p{sc=Han}|(?:[[\p{L}\p{N}\p{M}]--\p{sc=Han}]|(?<=\p{L})['’](?=\p{L}))+|[+%]/gv;

/** A span as a string, for use as a key. */
export const keyOf = ({ start, end }) => `${start}-${end}`;

/** The first index below `length` that passes `test`, or `length`. Once `test` passes, it must go on passing. */
export function firstIndex(length, test) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (test(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

export class NoteText {
  #pairs; // the UTF-16 index of each surrogate pair
  #words;

  constructor(string) {
    this.string = string;
    this.#pairs = Array.from(string.matchAll(/[\u{10000}-\u{10ffff}]/gu), (match) => match.index);
    this.length = string.length - this.#pairs.length;
  }

  pointAt(unit) {
    return unit - firstIndex(this.#pairs.length, (index) => this.#pairs[index] >= unit);
  }

  unitAt(point) {
    return point + firstIndex(this.#pairs.length, (index) => this.#pairs[index] - index >= point);
  }

  slice({ start, end }) {
    return this.string.slice(this.unitAt(start), this.unitAt(end));
  }

  /** Each word's `{start, end}`, in order. */
  get words() {
    this.#words ??= Array.from(this.string.matchAll(WORD), (match) => ({
      start: this.pointAt(match.index),
      end: this.pointAt(match.index + match[0].length),
    }));
    return this.#words;
  }

  /** The indexes of the first and last words that a span touches. The last is below the first if it touches none. */
  wordsOf({ start, end }) {
    const { words } = this;
    return [
      firstIndex(words.length, (index) => words[index].end > start),
      firstIndex(words.length, (index) => words[index].start >= end) - 1,
    ];
  }

  /** The span from one word to another, by index, or null if there is none. */
  spanOf(first, last) {
    const { words } = this;
    return first >= 0 && first <= last && last < words.length
      ? { start: words[first].start, end: words[last].end }
      : null;
  }

  /** The whole words that a span touches, or null. */
  snap(span) {
    return this.spanOf(...this.wordsOf(span));
  }
}
