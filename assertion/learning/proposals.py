"""Mine cues from a rule set's errors: count where phrases stand to find likely ones, then try each for real."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from assertion.errors import InputError
from assertion.learning.evidence import THEMES
from assertion.learning.features import Setting, settings
from assertion.learning.gold import Progress, Steps, labelled, verdicts
from assertion.learning.sentence import STOPWORDS
from assertion.records import ATTRIBUTES, Document, Mention
from assertion.rules import RuleSet
from assertion.text.headings import NO_HEADINGS
from assertion.text.tokens import fold

LONGEST = 3  # words in a phrase
REACH = 10  # tokens on each side of a mention
LEAST_SENTENCES = 2  # one sentence is no pattern
TRIALS = 24
_EMPTY_WORDS = STOPWORDS - THEMES.keys()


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
Place = tuple[int, int]  # a document's index, and a mention's in it


def propose_cues(
    documents: Iterable[Document], rules: RuleSet, *, limit: int = 10, progress: Progress | None = None
) -> list[Proposal]:
    """The cues that would gain most, the best first. Each is measured by itself, so their gains don't add up."""
    documents = labelled(documents)
    ruled = [verdicts(document, rules) for document in documents]
    likely = likely_cues(documents, ruled)
    steps = Steps(progress, len(likely))
    folded = [b" %b " % b" ".join(fold(document.text).split()) for document in documents] if likely else []
    tried: list[tuple[Proposal, set[Place]]] = []
    for cue in likely:
        steps.advance()
        try:
            changed = rules.with_cue(*cue)
        except InputError:
            continue  # the rule set is at one of its limits, or its algorithm takes no such cue
        wanted = b" " + fold(cue[0])
        fixed, broken = effect_of(changed, documents, ruled, (n for n, text in enumerate(folded) if wanted in text))
        if len(fixed) > max(broken, 1):
            tried.append((Proposal(*cue, len(fixed), broken), set(fixed)))

    best: list[tuple[Proposal, set[Place]]] = []
    for proposal, places in sorted(tried, key=lambda trial: (-trial[0].gain, trial[0].broken)):
        if not any(places <= earlier and proposal.value == other.value for other, earlier in best):
            best.append((proposal, places))
    return [proposal for proposal, _ in best[:limit]]


def effect_of(
    changed: RuleSet, documents: Sequence[Document], ruled: Sequence[list[Mention]], touched: Iterable[int]
) -> tuple[list[Place], int]:
    """Where the `changed` rules fix a label, and how many they break, in the documents at the `touched` indices."""
    fixed: list[Place] = []
    broken = 0
    for number in touched:
        document = documents[number]
        labels = zip(document.mentions or (), ruled[number], verdicts(document, changed), strict=True)
        for index, (gold, old, new) in enumerate(labels):
            if old.labels() != new.labels():
                fixed += [(number, index)] * len(errors_of(gold, old) - errors_of(gold, new))
                broken += len(errors_of(gold, new) - errors_of(gold, old))
    return fixed, broken


def errors_of(gold: Mention, verdict: Mention) -> set[tuple[str, str]]:
    """The gold's labels that the verdict contradicts."""
    return {(name, value) for name, value in gold.labels().items() if verdict.get(name) not in (None, value)}


def _phrases(tokens: list[str]) -> Iterator[tuple[str, int, int]]:
    """Each run of words that could be a cue, with its token range. Numbers are too particular, and "to a" is empty."""
    for first in range(len(tokens)):
        for last in range(first + 1, min(first + LONGEST, len(tokens)) + 1):
            if not (tokens[last - 1].isalpha() and tokens[last - 1].isascii()):
                break
            if not _EMPTY_WORDS.issuperset(words := tokens[first:last]):
                yield " ".join(words), first, last


def _nearby(setting: Setting) -> dict[tuple[str, str], int]:
    """The phrases near a mention, each with the direction in which it would look, and its distance."""
    tokens = setting.sentence.tokens
    before = tokens[max(setting.first - REACH, 0) : setting.first]
    near = {(phrase, "forward"): len(before) - last for phrase, _, last in _phrases(before)}
    after = list(_phrases(tokens[setting.last : setting.last + REACH]))
    return near | {(phrase, "backward"): first for phrase, first, _ in reversed(after)}


def likely_cues(documents: list[Document], ruled: list[list[Mention]], sentences: int = LEAST_SENTENCES) -> list[_Cue]:
    """The cues most worth a trial, supposing that a cue governs every mention near it."""
    fixes: dict[_Cue, dict[Place, int]] = defaultdict(dict)  # the distance to each error that a cue might fix
    sentence_of: dict[Place, tuple[int, int]] = {}
    right: Counter[_Cue] = Counter()  # how many right labels of each value stand near a phrase
    for number, document in enumerate(documents):
        gold = document.mentions or []
        for index, setting in settings(document.text, [mention.span for mention in gold], NO_HEADINGS):
            near, verdict = _nearby(setting), ruled[number][index]
            for attribute, value in errors_of(gold[index], verdict) if near else ():
                sentence_of[number, index] = number, setting.sentence.ends[0]
                for (phrase, direction), distance in near.items():
                    fixes[phrase, attribute, value, direction][number, index] = distance
            agreed = gold[index].labels().items() & verdict.labels().items()
            right.update((phrase, name, value, direction) for phrase, direction in near for name, value in agreed)

    def promise(cue: _Cue) -> tuple[float, float, int]:
        """The lower, the better: the likely loss, and then the nearer and shorter phrase."""
        phrase, attribute, value, direction = cue
        harmed = sum(right[phrase, attribute, other, direction] for other in ATTRIBUTES[attribute] if other != value)
        distances = fixes[cue].values()
        # Scopes often stop short of a mention, so the harm counts by half.
        return harmed / 2 - len(distances), sum(distances) / len(distances), len(phrase.split())

    patterns = [cue for cue, places in fixes.items() if len({sentence_of[p] for p in places}) >= sentences]
    chosen: list[_Cue] = []
    for (loss, *_), cue in sorted(zip(map(promise, patterns), patterns, strict=True)):
        if len(chosen) == TRIALS or loss >= 0:
            break
        # The same errors get a second trial, since a longer phrase of the lexicon may mask the first.
        if sum(other[2] == cue[2] and fixes[cue].keys() <= fixes[other].keys() for other in chosen) < 2:
            chosen.append(cue)
    return chosen
