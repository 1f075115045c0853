"""Comparing one rater's work with the gold, using the same scorer as for algorithms."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotator.corpus.concept_list import ConceptList
from annotator.corpus.models import Item
from annotator.reports.quoting import MOST_CONTEXT, sentence_around
from annotator.studies.models import Study
from assertion import Mention
from assertion.records import Span
from assertion.schema import CODE
from assertion.scoring import MentionRows, encode_labels, score
from assertion.stats import MISSING, Estimate
from assertion.stats.accuracy import Evaluation
from assertion.text import sections

CONCEPT = "concept"


class Pair(NamedTuple):
    """What a rater said of an item, and its gold."""

    item: int
    group: str
    mentions: Sequence[Mention]
    answers: Mapping[str, str]
    gold: Sequence[Mention]
    gold_answers: Mapping[str, str]
    sought: Collection[Span] | None = None  # where the rater could be expected to mark a mention; None is anywhere

    @property
    def expected(self) -> Sequence[Mention]:
        """The gold, without the mentions that the rater was not asked to mark and did not."""
        if self.sought is None:
            return self.gold
        return [gold for gold in self.gold if gold.span in self.sought or overlaps_any(gold, self.mentions)]


class Mismatch(StrEnum):
    LABEL = "label"
    BOUNDS = "bounds"  # and perhaps labels too
    MISSED = "missed"
    EXTRA = "extra"
    ANSWER = "answer"


class Labels(NamedTuple):
    name: str  # of an attribute or a question
    given: str | None
    gold: str | None


class Difference(NamedTuple):
    kind: Mismatch
    given: Mention | None
    gold: Mention | None
    labels: list[Labels]


@dataclass
class Quoted:
    """A difference as it is shown. Offsets count from the start of `text`: a sentence, or a question."""

    kind: Mismatch
    text: str
    start: int
    end: int
    given_words: str
    gold_words: str
    labels: list[Labels]
    heading: str = ""  # of the sentence's section, which may be the only reason for a label

    @property
    def marked(self) -> list[Mention]:
        return [Mention(self.start, self.end)]


class Confusion(NamedTuple):
    name: str
    given: str
    gold: str
    times: int


class Comparison:
    """Mentions are matched by overlap. A label is compared only if both sides have one that the study still offers."""

    def __init__(self, study: Study, pairs: Sequence[Pair]) -> None:
        self.study, self.schema, self.pairs = study, study.asked, pairs
        self.values, self.concepts = self.schema.values, ConceptList(study)
        gold = [self._asked(pair.expected) for pair in pairs]
        given = [self._asked(pair.mentions) for pair in pairs]
        self.gold, self.given = ([mention for some in side for mention in some] for side in (gold, given))
        self.clusters = np.unique([pair.group for pair in pairs], return_inverse=True)[1]
        sides = MentionRows.of(self.schema, gold), MentionRows.of(self.schema, given)
        self.scores = score(self.schema, *sides, self.clusters, end_to_end=True)

    def _asked(self, mentions: Sequence[Mention]) -> list[Mention]:
        return [self._as_offered(mention) for mention in mentions] if self.values else []

    def _as_offered(self, mention: Mention) -> Mention:
        """With only the labels and the concept that the study offers now."""
        labels, listed = mention.labels(), self.concepts.listed
        offered = {name: value for name, value in labels.items() if value in self.values.get(name, ())}
        code = mention.code if not listed or mention.code in listed else None
        return mention if (offered, code) == (labels, mention.code) else Mention.labelled(*mention.span, offered, code)

    @cached_property
    def differences(self) -> dict[int, list[Difference]]:
        """By item, in the order of the text."""
        found: dict[int, list[Difference]] = {pair.item: [] for pair in self.pairs}
        for gold, partner, owner in zip(self.gold, self.scores.partner, self.scores.gold.owner, strict=True):
            if difference := self._difference(None if partner == MISSING else self.given[partner], gold):
                found[self.pairs[owner].item].append(difference)
        for row in self.scores.invented:
            labels = [Labels(name, value, None) for name, value in self.given[row].labels().items()]
            extra = Difference(Mismatch.EXTRA, self.given[row], None, labels)
            found[self.pairs[self.scores.system.owner[row]].item].append(extra)
        for pair in self.pairs:
            found[pair.item].sort(key=lambda each: (each.gold or each.given or Mention(0, 0)).span)
            wrong = (labels for labels in self._answers(pair) if labels.given != labels.gold)
            found[pair.item] += [Difference(Mismatch.ANSWER, None, None, [labels]) for labels in wrong]
        return found

    def _difference(self, given: Mention | None, gold: Mention) -> Difference | None:
        if given is None:
            return Difference(Mismatch.MISSED, None, gold, [Labels(n, None, v) for n, v in gold.labels().items()])
        if given == gold:
            return None
        both = (Labels(name, given.get(name), gold.get(name)) for name in self.study.compared)
        labels = [each for each in both if each.given and each.gold and each.given != each.gold]
        if given.span != gold.span:
            return Difference(Mismatch.BOUNDS, given, gold, labels)
        return Difference(Mismatch.LABEL, given, gold, labels) if labels else None

    def _answers(self, pair: Pair) -> Iterator[Labels]:
        for question in self.schema.questions:
            both = Labels(question.name, pair.answers.get(question.name), pair.gold_answers.get(question.name))
            if both.given in question.values and both.gold in question.values:
                yield both

    @property
    def size(self) -> int:
        return len(self.pairs)

    @cached_property
    def points(self) -> int:
        """The mentions of either side, and the answers, that were compared."""
        return len(self.gold) + len(self.scores.invented) + sum(len([*self._answers(pair)]) for pair in self.pairs)

    @property
    def matched(self) -> int:
        return self.points - sum(map(len, self.differences.values()))

    @property
    def mismatches(self) -> dict[str, int]:
        counts = Counter(each.kind for some in self.differences.values() for each in some)
        return {kind.value: counts[kind] for kind in Mismatch}

    @property
    def accuracy(self) -> dict[str, Estimate]:
        """By attribute, on the mentions that both sides have; and by question."""
        evaluations = dict(self.scores.attributes)
        for question in self.schema.questions:
            sides = [[getattr(p, side).get(question.name) for p in self.pairs] for side in ("gold_answers", "answers")]
            gold, given = (encode_labels(question, (v if v in question.values else None for v in s)) for s in sides)
            evaluations[question.name] = Evaluation(gold, given, self.clusters, n_labels=len(question.values))
        return {
            name: each.where((each.gold >= 0) & (each.predicted != MISSING)).accuracy()
            for name, each in evaluations.items()
        }

    @property
    def confusions(self) -> list[Confusion]:
        """The commonest first."""
        labels = (one for some in self.differences.values() for each in some for one in each.labels)
        counts = Counter(self._named(one) for one in labels if one.given and one.gold)
        return [Confusion(name, str(given), str(gold), times) for (name, given, gold), times in counts.most_common()]

    def quoted(self, item: Item) -> list[Quoted]:
        """An item's differences. Nothing outside it is quoted, since the reader may have the next item to rate."""
        text, shown = item.document.text, []
        parts = sections(text)
        questions = {question.name: question.text for question in self.schema.questions}
        for kind, given, gold, labels in self.differences.get(item.pk, ()):
            if not (mention := gold or given):
                shown.append(Quoted(kind, questions[labels[0].name], 0, 0, "", "", labels))
                continue
            # Only the nearby text is split into sentences, or a long note would be split whole for each difference.
            near = max(item.start, mention.start - 2 * MOST_CONTEXT), min(item.end, mention.end + 2 * MOST_CONTEXT)
            inside = mention.start - near[0], mention.end - near[0]
            first, last = (near[0] + edge for edge in sentence_around(text[slice(*near)], inside))
            given_words, gold_words = (text[each.start : each.end] if each else "" for each in (given, gold))
            place, named = (mention.start - first, mention.end - first), [*map(self._named, labels)]
            heading = next((part.heading for part in parts if part.start < first < part.end), "")
            shown.append(Quoted(kind, text[first:last], *place, given_words, gold_words, named, heading))
        return shown

    def text_to_reread(self, item: Item) -> str:
        """The whole item where an answer to a question differs, since no one sentence explains that. Otherwise ""."""
        return item.text if any(each.kind == Mismatch.ANSWER for each in self.differences.get(item.pk, ())) else ""

    def _named(self, labels: Labels) -> Labels:
        if labels.name != CODE:
            return labels
        return Labels(CONCEPT, self.concepts.name(labels.given or ""), self.concepts.name(labels.gold or ""))


def overlaps_any(mention: Mention, others: Sequence[Mention]) -> bool:
    return any(other.start < mention.end and mention.start < other.end for other in others)


def spans_of(fixed: Sequence[Mention] | None) -> set[Span] | None:
    return None if fixed is None else {mention.span for mention in fixed}
