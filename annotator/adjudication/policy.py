"""Combining several raters' work on one item, under each gold policy. No database here."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from annotator.adjudication.models import Source
from annotator.studies.models import Study
from assertion import Mention
from assertion.records import Span

Policy = Study.GoldPolicy
# A mention's span and each of its labels have a source. The mention takes whichever comes last in this list.
WAYS = [Source.AGREED, Source.SINGLE, Source.MAJORITY, Source.RULE]
BY_POLICY = {Source.MAJORITY, Source.RULE}


class Verdict(NamedTuple):
    """The result of applying the gold policy to one span."""

    kept: bool | None  # whether there is a mention here; None where the policy can't say
    mention: Mention  # with the labels that the policy could settle
    disputed: list[str]  # the attributes that it could not
    source: Source

    @property
    def settled(self) -> bool:
        return self.kept is False or (self.kept is True and not self.disputed)


def by_span(ratings: Sequence[Sequence[Mention]]) -> dict[Span, list[Mention]]:
    """Every span that some rater marked, in order, with the mentions of those who did."""
    marked: dict[Span, list[Mention]] = {}
    for mentions in ratings:
        for mention in mentions:
            marked.setdefault(mention.span, []).append(mention)
    return dict(sorted(marked.items()))


def vote(name: str, values: Iterable[str | None], policy: str) -> tuple[str | None, Source] | None:
    """The label for one attribute or question, or None if it needs an adjudicator. A missing label is no vote."""
    counts = Counter(filter(None, values))
    value, most = counts.most_common(1)[0] if counts else (None, 0)
    if most == counts.total():
        return value, Source.SINGLE if most == 1 else Source.AGREED
    if policy == Policy.MAJORITY and 2 * most > counts.total():
        return value, Source.MAJORITY
    if policy == Policy.AMBIGUOUS and name == "status":
        return "ambiguous", Source.RULE
    return None


def verdicts(ratings: Sequence[Sequence[Mention]], attributes: Collection[str], policy: str) -> dict[Span, Verdict]:
    """A verdict for each span that a rater marked, in order; none without `attributes`, which may include "code"."""
    marked, raters, found = by_span(ratings) if attributes else {}, len(ratings), {}
    for span, votes in marked.items():
        mention = Mention(*span, code=min((each.code for each in votes if each.code), default=None))
        ways = [Source.SINGLE if raters == 1 else Source.AGREED if len(votes) == raters else Source.MAJORITY]
        disputed = []
        for name in attributes:
            if result := vote(name, (each.get(name) for each in votes), policy):
                mention.set(name, result[0])
                ways.append(result[1])
            else:
                mention.set(name, None)
                disputed.append(name)
        found[span] = Verdict(_kept(span, marked, raters, policy), mention, disputed, max(ways, key=WAYS.index))
    return found


def combine(
    ratings: Sequence[Sequence[Mention]], attributes: Collection[str], policy: str
) -> list[tuple[Mention, Source]] | None:
    """The item's gold, or None if any of it needs an adjudicator."""
    found = verdicts(ratings, attributes, policy).values()
    if not all(verdict.settled for verdict in found):
        return None
    return [(verdict.mention, verdict.source) for verdict in found if verdict.kept]


def combine_answers(
    answers: Sequence[Mapping[str, str]], questions: Iterable[str], policy: str
) -> tuple[dict[str, str], list[str]]:
    """The answers that the policy settles, and the questions that need an adjudicator."""
    results = {name: vote(name, (each.get(name) for each in answers), policy) for name in questions}
    settled = {name: result[0] for name, result in results.items() if result and result[0]}
    return settled, [name for name, result in results.items() if result is None]


def _kept(span: Span, marked: dict[Span, list[Mention]], raters: int, policy: str) -> bool | None:
    votes = len(marked[span])
    if votes == raters:
        return True
    if policy != Policy.MAJORITY or 2 * votes == raters:
        return None
    if 2 * votes > raters:
        return True
    # If most raters marked something here but with different bounds, an adjudicator must look.
    near = [len(others) for (start, end), others in marked.items() if start < span[1] and span[0] < end]
    return None if 2 * sum(near) >= raters and 2 * max(near) <= raters else False
