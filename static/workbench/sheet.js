// The rule set's text area. Under it lies an invisible copy of each line, which shows the line's number and highlight.

const MOST_MATCHES = 50;
const STEP_MS = 1000; // typing with no pause this long is undone as one step

const isGroup = (text) => text.trim().startsWith("[");

// How many leading and how many trailing members two lists share.
function shared(a, b) {
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && a[head] === b[head]) head++;
  while (tail < shorter - head && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return [head, tail];
}

export class Sheet {
  #rows = [];
  #marked;
  #earlier = [];
  #undone = [];
  #last;
  #typedAt = 0;
  lines = [];
  line = 0;
  onMove = () => {};

  constructor(area, underlay) {
    this.area = area;
    this.underlay = underlay;
    this.#last = this.text;
    area.addEventListener("input", () => this.#remember());
    area.addEventListener("input", () => this.#read());
    area.addEventListener("keydown", (event) => {
      const key = event.key.toLowerCase();
      if (!(event.ctrlKey || event.metaKey) || event.altKey || !["z", "y"].includes(key)) return;
      event.preventDefault();
      if (key === "z" && !event.shiftKey) this.undo();
      else this.#travel(this.#undone, this.#earlier);
    });
    for (const name of ["input", "keyup", "click"]) area.addEventListener(name, () => this.#follow());
    this.#read();
  }

  get text() {
    return this.area.value;
  }

  // Lines count from 1. Any `words` on the line are selected.
  goTo(wanted, words = "") {
    const line = Math.min(Math.max(wanted, 1), this.lines.length);
    const column = this.lines[line - 1].toLowerCase().indexOf(words.toLowerCase());
    const start = this.lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, Math.max(column, 0));
    this.area.setSelectionRange(start, column < 0 ? start : start + words.length);
    this.area.focus({ preventScroll: true });
    const frame = this.area.closest(".sheet");
    frame.scrollTop = this.#rows[line - 1].offsetTop - frame.clientHeight / 2;
    frame.scrollIntoView({ block: "nearest" });
    this.#follow();
  }

  replace(text) {
    this.#typedAt = 0;
    this.area.value = text;
    this.area.dispatchEvent(new Event("input"));
    this.#typedAt = 0;
  }

  removeLine() {
    const { line } = this;
    this.replace(this.lines.toSpliced(line - 1, 1).join("\n"));
    this.goTo(line);
  }

  undo() {
    this.#travel(this.#earlier, this.#undone);
  }

  // Keeps an undo history. The browser's covers the whole page and would also undo typing in the search box.
  #remember() {
    if (this.text === this.#last) return;
    if (Date.now() - this.#typedAt > STEP_MS) this.#earlier.push(this.#last);
    [this.#last, this.#typedAt, this.#undone] = [this.text, Date.now(), []];
  }

  #travel(from, to) {
    if (!from.length || this.area.readOnly) return;
    to.push(this.text);
    this.#last = from.pop();
    const [same] = shared(this.lines, this.#last.split("\n"));
    this.replace(this.#last);
    this.goTo(same + 1);
  }

  // The bracketed line that starts this line's group.
  groupOf(line) {
    return this.lines.slice(0, line).findLast(isGroup) ?? "";
  }

  groups() {
    return this.lines.flatMap((text, index) => (isGroup(text) ? [{ line: index + 1, text }] : []));
  }

  // The lines that hold these words: first those where they are a whole phrase, and comments last.
  find(words) {
    const wanted = words.toLowerCase();
    const phrases = (text) => text.replace(/\(.*\)|<[^>]*>/g, "…").split("|");
    const rank = (text) => (text.startsWith("#") ? 2 : phrases(text).some((one) => one.trim() === wanted) ? 0 : 1);
    return this.lines
      .map((text, index) => ({ line: index + 1, text, folded: text.toLowerCase() }))
      .filter(({ folded }) => folded.includes(wanted))
      .sort((a, b) => rank(a.folded) - rank(b.folded))
      .slice(0, MOST_MATCHES);
  }

  #read() {
    const lines = this.text.split("\n");
    const [head, tail] = shared(this.lines, lines);
    const fresh = document.createDocumentFragment();
    for (const text of lines.slice(head, lines.length - tail)) {
      const row = Object.assign(document.createElement("li"), { textContent: text });
      row.classList.toggle("group", isGroup(text));
      fresh.append(row);
    }
    for (const row of this.#rows.slice(head, this.lines.length - tail)) row.remove();
    this.underlay.insertBefore(fresh, this.#rows[this.lines.length - tail] ?? null);
    this.#rows = [...this.underlay.children];
    this.lines = lines;
  }

  #follow() {
    this.line = this.text.slice(0, this.area.selectionStart).split("\n").length;
    this.#marked?.classList.remove("current");
    this.#marked = this.#rows[this.line - 1];
    this.#marked.classList.add("current");
    this.onMove();
  }
}
