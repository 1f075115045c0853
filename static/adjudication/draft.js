// The decision as it is being made: for each point of the case, the mentions that will be gold there.

export class Draft {
  touched = false;

  constructor({ points, attributes }) {
    Object.assign(this, { points, attributes });
    // What has changed since an earlier decision is shown once before that decision can be saved again.
    this.unseen = new Set(points.filter((point) => point.changed));
    this.current = this.unseen.values().next().value ?? this.open[0] ?? this.disputed[0] ?? points[0];
  }

  /** An answer of null is no choice yet, and an empty one is "no mention here". */
  isSettled({ answer }) {
    return answer?.every((mention) => this.attributes.every((name) => mention[name])) ?? false;
  }

  get open() {
    return this.points.filter((point) => !this.isSettled(point));
  }

  get disputed() {
    return this.points.filter((point) => point.difference !== "none" || point.changed || point.edited || !this.isSettled(point));
  }

  get mentions() {
    return this.points.flatMap((point) => point.answer ?? []);
  }

  #answer(mentions) {
    Object.assign(this.current, { answer: mentions, edited: true });
    this.touched = true;
  }

  /** The answer so far, or else the first span that a rater marked, with the labels that are settled. */
  get #base() {
    const { answer, sides, agreed, ruled, start, end } = this.current;
    const marked = sides.flat()[0] ?? { start, end };
    return answer?.length ? answer : [{ start: marked.start, end: marked.end, ...agreed, ...ruled }];
  }

  /** A side settles only what the study's policy has left open. */
  pick(side) {
    const { sides, agreed, ruled } = this.current;
    // A rater whose file lacked an attribute has no view on it.
    const given = (mention) => Object.fromEntries(Object.entries(mention).filter(([, value]) => value !== null));
    this.#answer(sides[side].map((mention) => ({ ...agreed, ...given(mention), ...ruled })));
  }

  label(attribute, value) {
    this.#answer(this.#base.map((mention) => ({ ...mention, [attribute]: value })));
  }

  drop() {
    this.#answer([]);
  }

  fit(span) {
    this.#answer([{ ...this.#base[0], ...span }]);
  }

  add(span) {
    const same = ({ start, end }) => start === span.start && end === span.end;
    this.current = this.points.find((point) => point.answer?.some(same));
    if (this.current) return;
    this.current = { ...span, difference: "none", differing: [], agreed: {}, ruled: {}, sides: [] };
    this.points.push(this.current);
    this.points.sort((one, other) => one.start - other.start);
    this.#answer([span]);
  }

  step(by, among = this.points) {
    const here = this.points.indexOf(this.current);
    const ahead = among.filter((point) => Math.sign(this.points.indexOf(point) - here) === by);
    this.current = (by > 0 ? (ahead[0] ?? among[0]) : (ahead.at(-1) ?? among.at(-1))) ?? this.current;
  }
}
