// Draws a note with its mentions. It is cut into lines, and a key redraws only those that it changes.

import { element } from "./page.js";
import { chip, CROWDED, tint, USUAL } from "./schema.js";
import { firstIndex } from "./text.js";

const LONGEST_LINE = 2_000; // a longer paragraph is cut, since the browser lays out each one whole
const REACH = 4_000; // lines are marked up only within this many characters of the view or the focus
const LONG_NOTE = 100_000; // beyond this, they are also laid out only as they come into view
const SHORT_ITEM = 400; // up to this, there is room to spell out the usual labels too

function cutLines(text) {
  const spans = [];
  for (const match of text.string.matchAll(/[^\r\n]*(?:\r\n|[\r\n])|[^\r\n]+/g)) {
    const end = match.index + match[0].length;
    for (let start = match.index; start < end; ) {
      const next = end - start > LONGEST_LINE ? start + breakIn(text.string.slice(start, start + LONGEST_LINE)) : end;
      spans.push({ start: text.pointAt(start), end: text.pointAt(next) });
      start = next;
    }
  }
  return spans;
}

/** Where to cut a long line: after its last sentence, or else the last word, or else the last whole character. */
function breakIn(stretch) {
  return (/^.*[.;] /s.exec(stretch) ?? /^.* /s.exec(stretch) ?? /^.*[^\ud800-\udbff]/s.exec(stretch))[0].length;
}

export class NoteView {
  #lines = [];
  #visible = { start: 0, end: 0 };
  #shown = {};

  constructor(root, scroller) {
    Object.assign(this, { root, scroller });
    const follow = () => this.#lines.length && this.#look() && this.#paint();
    scroller.addEventListener("scroll", follow, { passive: true });
    window.addEventListener("resize", follow);
  }

  open(draft) {
    this.scroller.scrollTop = 0; // before the text is replaced, when this forces no new layout
    this.draft = draft;
    this.brief = draft.text.length > SHORT_ITEM;
    this.#lines = cutLines(draft.text).map((span) => {
      const words = draft.text.slice(span);
      const empty = !words.trim();
      return { ...span, empty, node: element("div", empty ? "line gap" : "line", words), drawn: "[]" };
    });
    const nodes = document.createDocumentFragment();
    for (const line of this.#lines) nodes.append(line.node);
    this.root.classList.toggle("long", draft.text.length > LONG_NOTE);
    this.scroller.classList.toggle("short", !this.brief);
    this.root.replaceChildren(nodes);
    this.#visible = { start: 0, end: 0 };
    // Lines above the work already done count as read, since the rater read them on an earlier visit.
    const { mentions, work } = draft;
    const reached = (mentions.find((mention) => !mention.settled) ?? mentions.at(-1))?.start;
    const read = work.state === "done" ? Infinity : mentions[0]?.settled ? reached : 0;
    this.#lines.forEach((line, index) => {
      if (line.end <= read) draft.seen.add(2 * index).add(2 * index + 1);
    });
  }

  close() {
    this.#lines = [];
    this.root.replaceChildren();
  }

  #lineAt(offset) {
    return firstIndex(this.#lines.length, (index) => this.#lines[index].end > offset);
  }

  /** `focus` is a mention and `picked` a span; either may be missing. */
  draw(focus, picked) {
    this.#shown = { key: focus?.key, picked };
    this.#paint();
  }

  #paint() {
    const [focus, picked] = [this.draft.find(this.#shown.key), this.#shown.picked];
    const centres = [this.#visible, focus, picked].filter(Boolean);
    const near = ({ start, end }) => centres.some((each) => start < each.end + REACH && end > each.start - REACH);
    const paintsByLine = new Map();
    const paint = (start, end, classes, mention) => {
      for (let index = this.#lineAt(start); start < end && this.#lines[index]?.start < end; index += 1) {
        if (!paintsByLine.has(index)) paintsByLine.set(index, []);
        paintsByLine.get(index).push({ start, end, classes, mention });
      }
    };
    for (const mention of this.draft.mentions) {
      const look = `${mention.settled ? "settled" : "pending"}${mention === focus ? " focus" : ""}`;
      const colour = mention.rejected ? "dropped" : tint(mention.labels);
      paint(mention.start, mention.end, `mention ${colour} ${look}`, mention);
    }
    for (const { start, end } of this.draft.task.highlights) paint(start, end, "term");
    for (const cue of this.draft.hints.get(focus?.key)?.cues ?? []) {
      paint(cue.start, cue.end, "cue");
      paint(cue.scope_start, cue.scope_end, "scope");
    }
    if (picked) paint(picked.start, picked.end, "picked");

    this.#lines.forEach((line, index) => {
      const paints = paintsByLine.get(index) ?? [];
      // A far line that still shows the focus is redrawn too, so that the focus never appears twice.
      if (!near(line) && !line.lit) return;
      line.lit = paints.some((each) => (each.mention ? each.mention === focus : each.classes !== "term"));
      const drawn = JSON.stringify(paints);
      if (drawn !== line.drawn) line.node.replaceChildren(...this.#nodes(line, paints, focus));
      line.drawn = drawn;
    });
  }

  *#nodes(line, paints, focus) {
    const inside = paints.flatMap(({ start, end }) => [start, end]).filter((at) => at > line.start && at < line.end);
    let start = line.start;
    for (const end of [...new Set(inside), line.end].sort((one, other) => one - other)) {
      const over = paints.filter((paint) => paint.start <= start && end <= paint.end);
      const depth = over.filter((paint) => paint.mention).length;
      const classes = over.map((paint) => paint.classes).join(" ") + (depth > 1 ? " overlap" : "");
      const words = this.draft.text.slice({ start, end });
      const node = over.length ? element(depth ? "mark" : "span", classes, words) : words;
      if (depth) node.dataset.start = start;
      yield node;
      for (const { mention } of over) {
        if (mention?.end !== end) continue;
        const chips = this.#chips(mention, mention === focus);
        if (over.some((paint) => paint.classes === "scope" && paint.end > end)) chips.classList.add("scope");
        // With no place to break after its labels, "nausea/vomiting" would be one long word, and be cut anywhere.
        yield* [chips, element("wbr", "")];
      }
      start = end;
    }
  }

  #chips(mention, focused) {
    const group = element("span", `labels ${mention.settled ? "settled" : "pending"}${focused ? " current" : ""}`);
    group.dataset.key = mention.key;
    if (mention.rejected) {
      group.append(element("span", "chip blank", "wrong concept"));
      return group;
    }
    const { attributes } = this.draft.task;
    const given = attributes.filter((name) => mention.labels[name]);
    const telling = given.filter((name) => mention.labels[name] !== USUAL[name]);
    const whole = !this.draft.missing(mention).length;
    for (const name of CROWDED || (this.brief && whole && telling.length) ? telling : given) {
      group.append(chip(name, mention.labels[name]));
    }
    if (!whole) group.append(element("span", "chip blank", given.length ? "…" : "label?"));
    return group;
  }

  /** The picked words, or else the labels of the mention in focus. */
  get #target() {
    return this.root.querySelector(".picked") ?? this.root.querySelector(".labels.current");
  }

  get targetBox() {
    return this.#target?.getBoundingClientRect();
  }

  #within(margin) {
    const [box, frame] = [this.targetBox, this.scroller.getBoundingClientRect()];
    return !box || (box.top >= frame.top + margin * frame.height && box.bottom <= frame.bottom - margin * frame.height);
  }

  get inView() {
    return this.#within(0);
  }

  /** Scroll only when the target nears an edge, and then centre it, so that the text seldom moves. */
  reveal() {
    if (!this.#within(0.12)) this.#target.scrollIntoView({ block: "center" });
    if (this.#look()) this.#paint();
  }

  get firstOffsetInView() {
    return this.#visible.start;
  }

  /** Record which lines are on screen. True if they have changed. */
  #look() {
    const [lines, before, frame] = [this.#lines, this.#visible, this.scroller.getBoundingClientRect()];
    const first = firstIndex(lines.length, (index) => lines[index].node.getBoundingClientRect().bottom > frame.top);
    for (let index = first; index < lines.length; index += 1) {
      const { top, bottom } = lines[index].node.getBoundingClientRect();
      if (top > frame.bottom) break;
      this.#visible = { start: lines[first].start, end: lines[index].end };
      if (top >= frame.top - 1) this.draft.seen.add(2 * index);
      if (bottom <= frame.bottom + 1) this.draft.seen.add(2 * index + 1);
    }
    return before.start !== this.#visible.start || before.end !== this.#visible.end;
  }

  /** The first edge of a line that has never been on screen, or -1. A line's top is even, and its bottom odd. */
  get unseen() {
    if (this.#look()) this.#paint();
    for (let edge = 0; edge < 2 * this.#lines.length; edge += 1) {
      if (!this.draft.seen.has(edge) && !this.#lines[edge >> 1].empty) return edge;
    }
    return -1;
  }

  /** Bring the next unseen text into view, a screenful at a time. */
  readOn() {
    const edge = this.unseen;
    const { node } = this.#lines[edge >> 1];
    const [box, frame] = [node.getBoundingClientRect(), this.scroller.getBoundingClientRect()];
    if (edge % 2 && box.top < frame.top + frame.height / 2 && box.bottom > frame.top) {
      this.scroller.scrollTop += frame.height * 0.85;
    } else node.scrollIntoView({ block: "start" });
  }
}
