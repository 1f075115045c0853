"""A system against the gold by mention, note or patient: for each concept, each attribute and each question."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from assertion.positivity import POSITIVE_RULE, PositiveRule
from assertion.records import Mention, Quote
from assertion.schema import Schema
from assertion.scoring.notes import Level, PairedNote, Sampling
from assertion.scoring.rows import MentionRows
from assertion.scoring.systems import score
from assertion.scoring.units import YES, ConceptMentions, concept_calls, on_fixed_mentions, score_mentions, score_units
from assertion.scoring.yes_no import DrawnUnits, Evidence, YesNoScores
from assertion.stats.arrays import MISSING, Bools, Ints, encode


class _Side:
    """The gold's or the system's mentions, with what each says of its concept."""

    def __init__(self, schema: Schema, by_note: list[list[Mention]], rule: PositiveRule) -> None:
        self.rows = MentionRows.of(schema, by_note)
        self.mentions = [mention for mentions in by_note for mention in mentions]
        self._rule = rule

    @cached_property
    def positive(self) -> Bools:
        return np.fromiter(map(self._rule.holds, self.mentions), dtype=bool)

    @cached_property
    def by_code(self) -> dict[str | None, list[int]]:
        rows = defaultdict(list)
        for row, mention in enumerate(self.mentions):
            rows[mention.code].append(row)
        return dict(rows)

    def of(self, code: str | None) -> Ints:
        return np.array(self.by_code.get(code, ()), dtype=np.int64)


def score_notes(
    schema: Schema,
    notes: Iterable[PairedNote],
    level: Level = Level.MENTION,
    *,
    rule: PositiveRule = POSITIVE_RULE,
    end_to_end: bool = True,
    sampling: Sampling | None = None,
) -> "LevelScores":
    """Score a system at one level. Nothing is estimated until it is asked for.

    A note or patient is positive for a concept if `rule` holds for any of its mentions with that code, and has an
    answer if any of its notes has. Only notes with gold take part, and where the system is silent on one, that is a no.
    Without `end_to_end`, only the system's mentions on exactly the gold's spans take part.

    >>> from assertion import STANDARD
    >>> from assertion.scoring import NoteLabels
    >>> gout, none = NoteLabels([Mention(0, 4, "present", code="M10")]), NoteLabels([])
    >>> notes = [PairedNote("n1", "ann", gout, none), PairedNote("n2", "ann", none, gout)]
    >>> [score_notes(STANDARD, notes, level).concept("M10").counts for level in (Level.NOTE, Level.PATIENT)]
    [Counts(tp=0, fp=1, fn=1, tn=0), Counts(tp=1, fp=0, fn=0, tn=0)]
    """
    return LevelScores(schema, list(notes), Level(level), rule, end_to_end, sampling)


class LevelScores:
    """What `score_notes` gives. `mentions` holds the matching of spans, whose items are the notes, in order."""

    def __init__(
        self,
        schema: Schema,
        notes: Sequence[PairedNote],
        level: Level,
        rule: PositiveRule,
        end_to_end: bool,
        sampling: Sampling | None,
    ) -> None:
        self.schema, self.notes, self.level, self.sampling = schema, notes, level, sampling
        self._end_to_end = end_to_end
        self._group = encode(note.group for note in notes)[0]
        self._marked = np.array([note.gold.mentions is not None for note in notes], dtype=bool)
        self.finds_mentions = any(note.system.mentions is not None or note.system.unplaced for note in notes)

        self._gold = _Side(schema, [list(note.gold.mentions or ()) for note in notes], rule)
        self._system = _Side(schema, [_with_quotes(note) for note in notes], rule)
        # The mention or quote in each of the system's rows. `refuted` marks those that are wrong even on fixed items.
        self._said: list[Mention | Quote] = []
        for note in notes:
            self._said += [*(note.system.mentions or ()), *note.system.unplaced]
        owners = (notes[owner] for owner in self._system.rows.owner.tolist())
        refuted = [
            note.gold.mentions is not None and (isinstance(each, Quote) or each.span in note.rejected)
            for note, each in zip(owners, self._said, strict=True)
        ]
        self.mentions = score(
            schema,
            self._gold.rows,
            self._system.rows,
            self._group,
            end_to_end=end_to_end,
            searched=self._marked & np.array([note.searched for note in notes], dtype=bool),
            refuted=refuted,
            predicts=None if self.finds_mentions else (),
        )
        self.attributes = self.mentions.attributes
        self._note_of_row = self.mentions.per_row(self._gold.rows.owner, self._system.rows.owner)

    @cached_property
    def concepts(self) -> list[str]:
        """The codes that either side has in the notes with gold, the gold's commonest first."""
        said = (code for code in self._system.by_code if code and len(self._counted(code)))
        return sorted({*filter(None, self._gold.by_code), *said}, key=lambda code: (-len(self._gold.of(code)), code))

    @property
    def questions(self) -> list[str]:
        """The questions that the gold answers."""
        answered = {name for note in self.notes for name in note.gold.answers}
        return [question.name for question in self.schema.questions if question.name in answered]

    @property
    def uncoded(self) -> tuple[int, int]:
        """How many of the gold's mentions, and of the system's, have no code and so count for no concept."""
        return len(self._gold.of(None)), len(self._counted(None))

    @property
    def unplaced(self) -> list[tuple[PairedNote, Quote]]:
        """The system's quotes that are not in their note, among the notes that have gold."""
        return [
            (note, quote) for note in self.notes if note.gold.mentions is not None for quote in note.system.unplaced
        ]

    @property
    def unanswered(self) -> int:
        """How many notes have gold, but nothing from the system."""
        silent = (note for note in self.notes if note.system.mentions is None and not any(note.system))
        return sum(map(_has_gold, silent))

    @property
    def partial_patients(self) -> int:
        """How many patients have some notes with gold, and some without."""
        kinds = {(note.group, _has_gold(note)) for note in self.notes}
        return sum(count == 2 for count in Counter(group for group, _ in kinds).values())

    def label(self, attribute: str, value: str, concept: str | None = None) -> YesNoScores:
        """One value of an attribute against the rest, always by mention. `concept` limits it to that one's."""
        evaluation = self.attributes[attribute]
        if concept is not None:
            sides = (np.isin(np.arange(len(side.mentions)), side.of(concept)) for side in (self._gold, self._system))
            evaluation = evaluation.where(self.mentions.per_row(*sides))
        label = self.schema[attribute].values.index(value)
        return YesNoScores(Level.MENTION, evaluation, label, self._note_of_row, self._mention_evidence, self._drawn)

    def concept(self, code: str) -> YesNoScores:
        """Whether each mention, note or patient is positive for this concept. The code need not occur in the notes."""
        scores = self._concept(code)
        if (self._marked & ~self.mentions.searched).any():
            return replace(scores, evaluation=on_fixed_mentions(scores.evaluation, end_to_end=self._end_to_end))
        return scores

    def _concept(self, code: str) -> YesNoScores:
        gold, system = self._gold.of(code), self._counted(code)
        sides = ConceptMentions(gold, self._gold.positive[gold]), ConceptMentions(system, self._system.positive[system])
        if self.level == Level.MENTION:
            (scores, notes, _), rows = score_mentions(self.mentions, *sides, predicts=self.finds_mentions)
            return YesNoScores(self.level, scores, YES, notes, lambda i: self._mention_evidence(rows[i]), self._drawn)

        def evidence(note: int) -> Evidence:
            ours, theirs = gold[self._gold.rows.owner[gold] == note], system[self._system.rows.owner[system] == note]
            return Evidence(self.notes[note], [self._gold.mentions[i] for i in ours], [self._said[i] for i in theirs])

        real, called, judged = concept_calls(self.mentions, *sides)
        calls = self.sampling.calls.get(code) if self.sampling else None
        return self._by_unit(self._marked, real, called, judged, self.finds_mentions, evidence, self._drawn, calls)

    def answer(self, question: str, value: str) -> YesNoScores:
        """One answer against the rest: by patient at that level, and otherwise by note."""
        gold = np.array([note.gold.answers.get(question, "") for note in self.notes])
        system = np.array([note.system.answers.get(question, "") for note in self.notes])
        asked = gold != ""
        real, called = np.flatnonzero(gold == value), np.flatnonzero(asked & (system == value))
        drawn = DrawnUnits(self.sampling, self.notes, asked) if self.sampling else None
        predicts = bool((system != "").any())
        return self._by_unit(asked, real, called, called, predicts, lambda i: Evidence(self.notes[i], [], []), drawn)

    def to_json(self, concepts: Iterable[str] | None = None) -> dict[str, Any]:
        """{ATTRIBUTE: {VALUE: counts and measures}} by mention, or else {CODE: the same}; and each question likewise.

        `concepts` chooses the codes, and by mention gives them in place of the attributes.
        """
        report: dict[str, Any] = {}
        if self.level == Level.MENTION and concepts is None:
            for name, values in self.schema.values.items():
                if self.attributes[name].n:
                    report[name] = {value: self.label(name, value).to_json() for value in values}
        elif self._marked.any():
            report = {code: self.concept(code).to_json() for code in (self.concepts if concepts is None else concepts)}
        for question in self.schema.questions:
            if question.name in self.questions:  # a concept of the same name keeps its own keys beside the answers
                answers = {value: self.answer(question.name, value).to_json() for value in question.values}
                report[question.name] = report.get(question.name, {}) | answers
        return report

    @cached_property
    def _drawn(self) -> DrawnUnits | None:
        return DrawnUnits(self.sampling, self.notes, self._marked) if self.sampling else None

    def _counted(self, code: str | None) -> Ints:
        """The rows of the system's mentions of a concept that are scored."""
        rows = self._system.of(code)
        judged: Bools = self.mentions.row_of[rows] != MISSING
        return rows[self._marked[self._system.rows.owner[rows]] if self._end_to_end else judged]

    def _mention_evidence(self, row: int) -> list[Evidence]:
        said = self.mentions.said_in_row[row]
        gold = self._gold.mentions[row : row + 1]
        return [Evidence(self.notes[self._note_of_row[row]], gold, [] if said == MISSING else [self._said[said]])]

    def _by_unit(
        self,
        has_gold: Bools,
        real: Ints,
        called: Ints,
        judged: Ints,
        predicts: bool,
        evidence: Callable[[int], Evidence],
        drawn: DrawnUnits | None,
        calls: Sequence[bool] | None = None,
    ) -> YesNoScores:
        """Score by note or patient. `has_gold` to `predicts` are as for `score_units`, with notes as its items."""
        unit = self._group if self.level == Level.PATIENT else np.arange(len(self.notes))
        scores = score_units(unit, self._group, has_gold, real, called, judged, predicts=predicts)

        def evidence_of(row: int) -> list[Evidence]:
            return [evidence(note) for note in np.flatnonzero(has_gold & (unit == row)).tolist()]

        level = self.level
        if level == Level.MENTION and not (self.sampling and self.sampling.level == Level.MENTION):
            level = Level.NOTE  # a question is about a whole note, unless the items are parts of notes
        return YesNoScores(level, scores.evaluation, YES, scores.items, evidence_of, drawn, calls, scores.not_judged)


def _has_gold(note: PairedNote) -> bool:
    return note.gold.mentions is not None or bool(note.gold.answers)


def _with_quotes(note: PairedNote) -> list[Mention]:
    """The system's mentions, and then its unplaced quotes, as spans beyond all the others so that they match none."""
    mentions = list(note.system.mentions or ())
    if note.system.unplaced:
        end = max((mention.end for mention in (*mentions, *(note.gold.mentions or ()))), default=0)
        for start, quote in enumerate(note.system.unplaced, end):
            mentions.append(Mention.labelled(start, start + 1, quote.labels, quote.code))
    return mentions
