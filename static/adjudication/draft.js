// The decision as it is being made. A point is a place in the text, or a question. Its `sides` are what each rater
// gave, and its `answer` is what will be gold: lists of mentions for a place, and single values for a question.

import { CODE, NEEDS_CONCEPT, USUAL } from "../rating/schema.js";
import { keyOf } from "../rating/text.js";

function asPoint({ name, ...rest }) {
  return { question: name, difference: new Set(rest.sides.filter(Boolean)).size > 1 ? "label" : "none", ...rest };
}

export class Draft {
  touched = false;

  constructor({ points, questions, attributes }) {
    Object.assign(this, { places: points, questions: questions.map(asPoint), attributes });
    // What has changed since an earlier decision is shown once before that decision can be saved again.
    this.unseen = new Set(this.points.filter((point) => point.changed));
    this.current = this.unseen.values().next().value ?? this.open[0] ?? this.disputed[0] ?? this.points[0];
  }

  get points() {
    return [...this.places, ...this.questions];
  }

  /** The attributes, and perhaps the concept, that a mention in the point's answer still lacks. */
  missing({ answer, differing, sides }) {
    const needsConcept = differing.includes(CODE) || (NEEDS_CONCEPT && !sides.length);
    const names = needsConcept ? [...this.attributes, CODE] : this.attributes;
    return names.filter((name) => answer?.some((mention) => !mention[name]));
  }

  /** An answer of null is no choice yet, and an empty one is "no mention here". */
  isSettled(point) {
    return Boolean(point.answer) && (Boolean(point.question) || !this.missing(point).length);
  }

  get open() {
    return this.points.filter((point) => !this.isSettled(point));
  }

  get disputed() {
    return this.points.filter((point) => point.difference !== "none" || point.changed || point.edited || !this.isSettled(point));
  }

  get mentions() {
    return this.places.flatMap((point) => point.answer ?? []);
  }

  /** The spans that were offered or marked, and are not in the gold. */
  get rejected() {
    const kept = new Set(this.mentions.map(keyOf));
    const spans = this.places.flatMap((point) => [point, ...point.sides.flat()]);
    return spans.filter((span) => !kept.has(keyOf(span))).map(({ start, end }) => ({ start, end }));
  }

  get answers() {
    return Object.fromEntries(this.questions.map(({ question, answer }) => [question, answer]));
  }

  /** The usual value of each attribute that the current point lacks, except those on which the raters differ. */
  get usual() {
    const { current } = this;
    const names = current && !current.question ? this.missing(current) : [];
    return names.filter((name) => USUAL[name] && !current.differing.includes(name)).map((name) => [name, USUAL[name]]);
  }

  #answer(answer) {
    Object.assign(this.current, { answer, edited: true });
    this.touched = true;
  }

  /** The answer so far, or else the first span that a rater marked, with the labels that are settled. */
  get #base() {
    const { answer, sides, agreed, ruled, start, end } = this.current;
    const marked = sides.flat()[0] ?? { start, end };
    return answer?.length ? answer : [{ start: marked.start, end: marked.end, ...agreed, ...ruled }];
  }

  /** Take a rater's answer, apart from any labels that the study's gold policy has already settled. */
  pick(side) {
    const { sides, agreed, ruled, question } = this.current;
    if (question) return this.#answer(sides[side]);
    // A rater whose file lacked an attribute has no value for it.
    const given = (mention) => Object.fromEntries(Object.entries(mention).filter(([, value]) => value !== null));
    this.#answer(sides[side].map((mention) => ({ ...agreed, ...given(mention), ...ruled })));
  }

  label(attribute, value) {
    if (this.current.question) return this.#answer(value);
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
    this.current = this.places.find((point) => point.answer?.some(same));
    if (this.current) return;
    this.current = { ...span, difference: "none", differing: [], agreed: {}, ruled: {}, sides: [] };
    this.places.push(this.current);
    this.places.sort((one, other) => one.start - other.start);
    this.#answer([span]);
  }

  /** To the first mention from this offset on, or else the last; or with "questions", to the first question. */
  goTo(at) {
    const mention = this.places.find((point) => point.start >= Number(at)) ?? this.places.at(-1);
    this.current = (at === "questions" ? this.questions[0] : mention) ?? this.current;
  }

  step(by, among = this.points) {
    const { points } = this;
    const here = points.indexOf(this.current);
    const ahead = among.filter((point) => Math.sign(points.indexOf(point) - here) === by);
    this.current = (by > 0 ? (ahead[0] ?? among[0]) : (ahead.at(-1) ?? among.at(-1))) ?? this.current;
  }
}
