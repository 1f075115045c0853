"""Applying a stored decision under the study's current design. No database here."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from annotator.adjudication.models import Source
from annotator.adjudication.policy import BY_POLICY, Policy, Verdict, combine_answers, verdicts
from annotator.corpus.spans import bare
from annotator.studies.models import Study
from assertion import Mention
from assertion.records import Span


class Judged(Protocol):
    """The labels and answers of a finished task, or of a decision."""

    @property
    def mentions(self) -> list[Mention]: ...

    @property
    def answers(self) -> dict[str, str]: ...


class Decided(Judged, Protocol):
    @property
    def policy(self) -> str: ...


class Upheld(NamedTuple):
    gold: list[tuple[Mention, Source]]
    answers: dict[str, str]
    # The spans and questions that the adjudicator was never asked about, and that the current policy leaves open or
    # changes.
    undecided: set[Span]
    unanswered: set[str]


def uphold(study: Study, decision: Decided, finished: Sequence[Judged], found: Mapping[Span, Verdict]) -> Upheld:
    """The gold from a decision. A label that was filled in, and that the adjudicator kept, keeps its own source.

    `found` are the verdicts on the `finished` tasks, under the study's current policy.
    """
    policy_then = decision.policy or Policy.ADJUDICATED  # release 0.1 filled in only what raters agreed on
    ratings, same = [each.mentions for each in finished], policy_then == study.gold_policy
    found_then = found if same else verdicts(ratings, study.compared, policy_then)
    gold, undecided = _mentions(study, decision.mentions, found_then, found)
    given = [each.answers for each in finished]
    then, _ = combine_answers(given, study.questions, policy_then)
    now, disputed = combine_answers(given, study.questions, study.gold_policy)
    overruled = {
        name: value for name, value in decision.answers.items() if name in study.questions and value != then.get(name)
    }
    return Upheld(gold, now | overruled, undecided, set(disputed) - overruled.keys())


def _mentions(
    study: Study, decided: Sequence[Mention], then: Mapping[Span, Verdict], now: Mapping[Span, Verdict]
) -> tuple[list[tuple[Mention, Source]], set[Span]]:
    attributes = study.compared
    mentions = {mention.span: bare(mention, attributes) for mention in decided}

    def gives(verdict: Verdict, mention: Mention | None) -> bool:
        if mention is None:
            return verdict.kept is False
        same = all(verdict.mention.get(name) == mention.get(name) for name in attributes)
        return bool(verdict.kept) and verdict.settled and same

    undecided = set()
    for span, verdict in now.items():
        if mention := mentions.get(span):
            # An attribute that was not asked for at the time is taken from the raters.
            for name in (name for name in attributes if not mention.get(name)):
                mention.set(name, verdict.mention.get(name))
                if name in verdict.disputed:
                    undecided.add(span)
        if then[span].source in BY_POLICY and gives(then[span], mention) and not gives(verdict, mention):
            undecided.add(span)

    def source(mention: Mention) -> Source:
        filled_in = mention.span in then and gives(then[mention.span], mention)
        return now[mention.span].source if filled_in else Source.ADJUDICATED

    return [(mention, source(mention)) for mention in mentions.values()], undecided
