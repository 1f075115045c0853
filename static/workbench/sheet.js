// The rule set's text, with line numbers and a mark on the current line.

const MOST_MATCHES = 50;

export class Sheet {
  constructor(area, numbers, marker) {
    Object.assign(this, { area, numbers, marker });
    this.lineHeight = Number.parseFloat(getComputedStyle(area).lineHeight);
    this.onMove = () => {};
    this.lines = [];
    this.line = 0;
    area.addEventListener("input", () => this.#read());
    area.addEventListener("scroll", () => this.#align());
    for (const name of ["input", "keyup", "click"]) area.addEventListener(name, () => this.#follow());
    this.#read();
  }

  get text() {
    return this.area.value;
  }

  // Lines count from 1. Given `words`, the caret goes to them.
  goTo(wanted, words = "") {
    const line = Math.min(Math.max(wanted, 1), this.lines.length);
    const column = Math.max(this.lines[line - 1].toLowerCase().indexOf(words.toLowerCase()), 0);
    const start = this.#startOf(line) + column;
    this.area.setSelectionRange(start, start);
    this.area.focus({ preventScroll: true });
    this.area.scrollIntoView({ block: "nearest" });
    this.area.scrollTop = (line - 0.5) * this.lineHeight - this.area.clientHeight / 2;
    const letterWidth = 0.6 * Number.parseFloat(getComputedStyle(this.area).fontSize);
    this.area.scrollLeft = Math.max((column + words.length + 8) * letterWidth - this.area.clientWidth, 0);
    this.#follow();
  }

  // Changes only the part that differs, as typing would, so that Undo takes it back.
  replace(text) {
    const old = this.text;
    const shorter = Math.min(old.length, text.length);
    let start = 0;
    while (start < shorter && old[start] === text[start]) start++;
    start = old.slice(0, start).lastIndexOf("\n") + 1;
    let kept = 0;
    while (kept < shorter - start && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
    this.area.focus({ preventScroll: true });
    this.area.setSelectionRange(start, old.length - kept);
    const typed = text.slice(start, text.length - kept);
    document.execCommand(typed ? "insertText" : "delete", false, typed);
  }

  removeLine() {
    const { line } = this;
    this.replace(this.lines.toSpliced(line - 1, 1).join("\n"));
    this.goTo(line);
  }

  undo() {
    this.area.focus({ preventScroll: true });
    document.execCommand("undo");
  }

  // The bracketed line that governs this one.
  groupOf(line) {
    return this.lines.slice(0, line).findLast((text) => text.trim().startsWith("[")) ?? "";
  }

  // The lines that hold these words: first those where they are a whole phrase, and comments last.
  find(words) {
    const wanted = words.toLowerCase();
    const rank = (text) => (text.startsWith("#") ? 2 : text.split("|").some((one) => one.trim() === wanted) ? 0 : 1);
    return this.lines
      .map((text, index) => ({ line: index + 1, text, folded: text.toLowerCase() }))
      .filter(({ folded }) => folded.includes(wanted))
      .sort((a, b) => rank(a.folded) - rank(b.folded))
      .slice(0, MOST_MATCHES);
  }

  #startOf(line) {
    return this.lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  }

  #read() {
    const count = this.lines.length;
    this.lines = this.text.split("\n");
    if (this.lines.length !== count) this.numbers.textContent = this.lines.map((_, index) => index + 1).join("\n");
  }

  #follow() {
    this.line = this.text.slice(0, this.area.selectionStart).split("\n").length;
    this.marker.hidden = false;
    this.#align();
    this.onMove();
  }

  #align() {
    this.numbers.style.translate = `0 ${-this.area.scrollTop}px`;
    this.marker.style.translate = `0 ${(this.line - 1) * this.lineHeight - this.area.scrollTop}px`;
  }
}
