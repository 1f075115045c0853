"""What the adjudication screen opens with: the answer so far at each point, and what has changed since a decision."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from annotator.adjudication.comparing import Difference, Point, compare
from annotator.adjudication.models import Decision
from annotator.adjudication.policy import Verdict, by_span, combine_answers, verdicts, vote
from annotator.adjudication.upholding import uphold
from annotator.assignment.models import Task
from annotator.corpus.spans import bare, in_order
from annotator.rating.models import Judgment, QuestionJudgment
from annotator.studies.models import Study
from assertion import Mention
from assertion.records import Span
from assertion.schema import CODE


@dataclass
class Filled:
    """A point with its answer so far. None is no choice yet, and an empty list is "no mention here"."""

    point: Point
    answer: list[Mention] | None
    ruled: dict[str, str] = field(default_factory=dict)  # labels that the policy settles, where it leaves others open
    by_policy: bool = False  # the policy gave the whole answer, though the raters differ
    changed: bool = False  # since the latest decision


def prefill(
    study: Study, done: Sequence[Task], decision: Decision | None, fixed: Sequence[Mention] | None
) -> tuple[list[Filled], dict[str, str]]:
    """The points and the answers to the questions: from the latest decision, or else by the study's policy."""
    ratings = [task.mentions for task in done]
    found = verdicts(ratings, study.compared, study.gold_policy)
    filled = [_by_policy(point, found, study.gold_policy) for point in compare(ratings, study.compared)]
    if decision is None or decision.excluded:
        answers, _ = combine_answers([task.answers for task in done], study.questions, study.gold_policy)
    elif decision.imported:
        _place(decision.mentions, filled, len(done))
        answers = decision.answers
    else:
        upheld = uphold(study, decision, done, found)
        earlier = _ratings_at(decision.at, done)
        asked = by_span(earlier).keys() - upheld.undecided
        _place([m for m, _ in upheld.gold if m.span not in upheld.undecided], filled, len(done), asked)
        changed = upheld.undecided | _changed_spans(earlier, ratings, study.compared)
        for each in filled:
            each.changed = not changed.isdisjoint([*each.point.spans, *(m.span for m in each.answer or ())])
        answers = upheld.answers
    covered = {span for each in filled for span in (*each.point.spans, *(m.span for m in each.answer or ()))}
    rejected = {tuple(span) for task in done for span in task.rejected}
    for mention in fixed or () if study.attributes else ():
        if mention.span not in covered:
            filled.append(point := _unrated(bare(mention), len(done)))
            point.point.agreed = {CODE: mention.code} if mention.code and CODE in study.compared else {}
            if mention.span in rejected or (decision and not decision.excluded):
                point.answer = []
    return sorted(filled, key=lambda each: (each.point.start, each.point.end)), answers


def _by_policy(point: Point, found: Mapping[Span, Verdict], policy: str) -> Filled:
    here = [found[span] for span in point.spans]
    answer = None if any(each.kept is None for each in here) else [each.mention for each in here if each.kept]
    if all(each.settled for each in here):
        return Filled(point, answer, by_policy=point.difference != Difference.NONE)
    if any(len(side) > 1 for side in point.sides):
        return Filled(point, answer)  # a rater marked several mentions here, so there is nothing to vote on
    results = {
        name: vote(name, (m.get(name) for side in point.sides for m in side), policy) for name in point.differing
    }
    return Filled(point, answer, {name: result[0] for name, result in results.items() if result and result[0]})


def _unrated(mention: Mention, raters: int) -> Filled:
    return Filled(Point(*mention.span, [[] for _ in range(raters)], Difference.NONE, [], {}), [mention])


def _place(
    decided: Sequence[Mention], filled: list[Filled], raters: int, asked: Collection[Span] | None = None
) -> None:
    """Replace the policy's answers by the decision's, except at points that the adjudicator was not `asked` about."""
    exact = {span: index for index, each in enumerate(filled) for span in each.point.spans}
    taken = {exact[mention.span] for mention in decided if mention.span in exact}
    placed: dict[int | None, list[Mention]] = defaultdict(list)
    for mention in in_order(decided):
        # A mention whose bounds were fitted belongs to the point that it came from.
        overlapping = (
            index
            for index, each in enumerate(filled)
            if index not in taken and each.point.start < mention.end and mention.start < each.point.end
        )
        placed[exact[mention.span] if mention.span in exact else next(overlapping, None)].append(mention)
    for index, each in enumerate(filled):
        if index in placed or asked is None or all(span in asked for span in each.point.spans):
            each.by_policy &= _labels(each.answer or ()) == _labels(placed[index])
            each.answer = placed[index]
    filled += [_unrated(mention, raters) for mention in placed[None]]


def _labels(mentions: Iterable[Mention]) -> list[tuple[Span, dict[str, str], str | None]]:
    return [(mention.span, mention.labels(), mention.code) for mention in mentions]


def _ratings_at(when: datetime, done: Sequence[Task]) -> list[list[Mention]]:
    """What those who had finished by then had marked, from the history of their judgments."""
    marked: dict[int, dict[Span, Mention | None]] = {
        task.pk: {} for task in done if task.finished_at and task.finished_at <= when
    }
    # The history has a concept only where the rater could choose it.
    codes = {(task.pk, mention.span): mention.code for task in done for mention in task.mentions}
    history = Judgment.objects.filter(task__in=marked, at__lte=when).order_by("pk")
    for task, start, end, labels, code in history.values_list("task", "start", "end", "labels", "code"):
        concept = code or codes.get((task, (start, end)))
        marked[task][start, end] = None if labels is None else Mention.labelled(start, end, labels, concept)
    return [[mention for mention in theirs.values() if mention] for theirs in marked.values()]


def changed_questions(done: Sequence[Task], decision: Decision | None) -> set[str]:
    """Those that a rater has answered since the latest decision."""
    if decision is None or decision.imported or decision.excluded:
        return set()
    return set(QuestionJudgment.objects.filter(task__in=done, at__gt=decision.at).values_list("question", flat=True))


def _changed_spans(
    earlier: Sequence[Sequence[Mention]], now: Sequence[Sequence[Mention]], attributes: Collection[str]
) -> set[Span]:
    """The spans on which the share of raters who give each set of labels has changed."""

    def views(ratings: Sequence[Sequence[Mention]]) -> dict[Span, dict[tuple[str | None, ...], float]]:
        return {
            span: {
                view: count / len(ratings)
                for view, count in Counter(tuple(map(m.get, attributes)) for m in votes).items()
            }
            for span, votes in by_span(ratings).items()
        }

    before, after = views(earlier), views(now)
    return {span for span in before.keys() | after.keys() if before.get(span) != after.get(span)}
