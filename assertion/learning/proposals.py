"""Propose cues for a rule set's errors: find the phrases that often stand near them, then try each as a cue."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from assertion.errors import InputError
from assertion.learning.edits import LEAST_PATIENTS, Place, RuledGold, errors_of
from assertion.learning.evidence import THEMES
from assertion.learning.features import Setting, settings
from assertion.learning.gold import Progress, Steps, labelled
from assertion.learning.sentence import STOPWORDS
from assertion.records import ATTRIBUTES, Document
from assertion.rules import RuleSet
from assertion.text.headings import NO_HEADINGS

LONGEST = 3  # words in a phrase
REACH = 10  # tokens on each side of a mention
TRIALS = 24
FUNCTION_WORDS = STOPWORDS - THEMES.keys()  # "no", "if" and "but" have a theme, and can be cues or terminators


class Proposal(NamedTuple):
    """A cue to add with `rules.with_cue(*proposal[:4])`, and the gold labels that doing so fixes and breaks."""

    phrase: str
    attribute: str
    value: str
    direction: str
    fixed: int
    broken: int

    @property
    def gain(self) -> int:
        return self.fixed - self.broken


_Cue = tuple[str, str, str, str]  # the first four fields of a proposal


def propose_cues(
    documents: Iterable[Document],
    rules: RuleSet,
    *,
    limit: int = 10,
    group_by: str = "patient",
    progress: Progress | None = None,
) -> list[Proposal]:
    """The cues that clearly help several patients, the best first. Each is tried alone, so gains don't add up."""
    gold = RuledGold(labelled(documents), rules, group_by)
    errors = (
        ((number, index), error)
        for number, document in enumerate(gold.documents)
        for index, pair in enumerate(zip(document.mentions or (), gold.verdicts[number], strict=True))
        for error in errors_of(*pair)
    )
    likely = likely_cues(gold, errors, range(len(gold.documents)))
    steps = Steps(progress, len(likely))
    tried: list[tuple[Proposal, set[Place]]] = []
    for cue in likely:
        steps.advance()
        try:
            effect = gold.effect_of(rules.with_cue(*cue))
        except InputError:
            continue  # the rule set is at one of its limits, or its algorithm takes no such cue
        if effect.is_clear_gain:
            tried.append((Proposal(*cue, len(effect.fixed), effect.broken), set(effect.fixed)))

    best: list[tuple[Proposal, set[Place]]] = []
    for proposal, places in sorted(tried, key=lambda trial: (-trial[0].gain, trial[0].broken)):
        if not any(places <= earlier and proposal.value == other.value for other, earlier in best):
            best.append((proposal, places))
    return [proposal for proposal, _ in best[:limit]]


def _phrases(tokens: list[str]) -> Iterator[tuple[str, int, int]]:
    """Each run of words that could be a cue, with its token range. It has no number, and not only function words."""
    for first in range(len(tokens)):
        for last in range(first + 1, min(first + LONGEST, len(tokens)) + 1):
            if not (tokens[last - 1].isalpha() and tokens[last - 1].isascii()):
                break
            if not FUNCTION_WORDS.issuperset(words := tokens[first:last]):
                yield " ".join(words), first, last


def _nearby(setting: Setting) -> dict[tuple[str, str], int]:
    """The phrases near a mention, each with the direction in which it would look, and its distance."""
    tokens = setting.sentence.tokens
    before = tokens[max(setting.first - REACH, 0) : setting.first]
    near = {(phrase, "forward"): len(before) - last for phrase, _, last in _phrases(before)}
    after = list(_phrases(tokens[setting.last : setting.last + REACH]))
    return near | {(phrase, "backward"): first for phrase, first, _ in reversed(after)}


def likely_cues(gold: RuledGold, errors: Iterable[tuple[Place, tuple[str, str]]], numbers: Iterable[int]) -> list[_Cue]:
    """The cues most likely to fix these errors, each given with the gold's label, in the documents with these indices.

    It is a quick guess, which supposes that a cue governs every mention near it.
    """
    wanted = defaultdict(set)
    for place, label in errors:
        wanted[place].add(label)
    fixes: dict[_Cue, dict[Place, int]] = defaultdict(dict)  # the distance to each error that a cue might fix
    right: Counter[_Cue] = Counter()  # how many right labels of each value stand near a phrase
    for number in numbers:
        mentions = gold.documents[number].mentions or []
        for index, setting in settings(gold.documents[number].text, [each.span for each in mentions], NO_HEADINGS):
            near = _nearby(setting)
            for attribute, value in wanted.get((number, index), ()):
                for (phrase, direction), distance in near.items():
                    fixes[phrase, attribute, value, direction][number, index] = distance
            agreed = mentions[index].labels().items() & gold.verdicts[number][index].labels().items()
            right.update((phrase, name, value, direction) for phrase, direction in near for name, value in agreed)

    def rank(cue: _Cue) -> tuple[float, float, int]:
        """The lower, the better: the likely loss, and then the nearer and shorter phrase."""
        phrase, attribute, value, direction = cue
        harmed = sum(right[phrase, attribute, other, direction] for other in ATTRIBUTES[attribute] if other != value)
        distances = fixes[cue].values()
        # Scopes often stop short of a mention, so the harm counts by half.
        return harmed / 2 - len(distances), sum(distances) / len(distances), len(phrase.split())

    patterns = [cue for cue, places in fixes.items() if gold.count_patients(places) >= LEAST_PATIENTS]
    chosen: list[_Cue] = []
    for (loss, *_), cue in sorted(zip(map(rank, patterns), patterns, strict=True)):
        if len(chosen) == TRIALS or loss >= 0:
            break
        # Two cues are tried for the same errors, since a longer phrase in the lexicon may hide the first.
        if sum(other[2] == cue[2] and fixes[cue].keys() <= fixes[other].keys() for other in chosen) < 2:
            chosen.append(cue)
    return chosen
