"""What several raters' answers to one item come to, under each gold policy. No database here."""

from collections import Counter
from collections.abc import Collection, Sequence

from annotator.adjudication.models import Source
from annotator.studies.models import Study
from assertion import Mention
from assertion.records import Span

Policy = Study.GoldPolicy


def by_span(answers: Sequence[Sequence[Mention]]) -> dict[Span, list[Mention]]:
    """Every span that some rater marked, in order, with the mentions of those who did."""
    marked: dict[Span, list[Mention]] = {}
    for mentions in answers:
        for mention in mentions:
            marked.setdefault(mention.span, []).append(mention)
    return dict(sorted(marked.items()))


def combine(
    answers: Sequence[Sequence[Mention]], attributes: Collection[str], policy: str
) -> list[tuple[Mention, Source]] | None:
    """The item's gold, or None if any of it needs an adjudicator."""
    gold, raters = [], len(answers)
    marked = by_span(answers)
    for votes in marked.values():
        if len(votes) < raters:
            if policy != Policy.MAJORITY or 2 * len(votes) == raters:
                return None
            if 2 * len(votes) < raters:
                # Raters who differ only on the bounds all found something, so it must not vanish unseen.
                if _found_by_most(votes[0], marked, raters):
                    return None
                continue
        settled = combine_mention(votes, raters, attributes, policy)
        if settled is None:
            return None
        gold.append(settled)
    return gold


def combine_mention(
    votes: Sequence[Mention], raters: int, attributes: Collection[str], policy: str
) -> tuple[Mention, Source] | None:
    """One span's gold. A rater who left an attribute unlabelled has no vote on it."""
    mention = Mention(*votes[0].span, code=next((vote.code for vote in votes if vote.code), None))
    source = Source.SINGLE if raters == 1 else Source.AGREED if len(votes) == raters else Source.MAJORITY
    for name in attributes:
        counts = Counter(value for vote in votes if (value := vote.get(name)))
        if not counts:
            continue
        value, most = counts.most_common(1)[0]
        if len(counts) > 1:
            if policy == Policy.MAJORITY and 2 * most > counts.total():
                source = Source.MAJORITY
            elif policy == Policy.AMBIGUOUS and name == "status":
                value, source = "ambiguous", Source.RULE
            else:
                return None
        mention.set(name, value)
    return mention, source


def _found_by_most(mention: Mention, marked: dict[Span, list[Mention]], raters: int) -> bool:
    """Whether half the raters marked something here, though no bounds have a majority."""
    counts = [len(votes) for (start, end), votes in marked.items() if start < mention.end and mention.start < end]
    return 2 * sum(counts) >= raters and 2 * max(counts) <= raters
