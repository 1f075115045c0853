"""Shared by training, proposing cues and the experiment: running rules on the gold, and making folds."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from assertion.errors import InputError
from assertion.records import ATTRIBUTES, Document, Mention, mentions_at
from assertion.rules import RuleSet

# Called with the steps done and their total. Whatever it raises cancels the work, and passes to the caller.
Progress = Callable[[int, int], object]


class Steps:
    """Counts finished steps for a `Progress`."""

    def __init__(self, progress: Progress | None, total: int) -> None:
        self._progress, self._total, self._done = progress, total, 0
        self.advance(0)

    def advance(self, steps: int = 1) -> None:
        self._done += steps
        if self._progress:
            self._progress(self._done, self._total)


def labelled(documents: Iterable[Document]) -> list[Document]:
    """The documents that have a label, in an order that doesn't depend on the one given."""
    kept = [document for document in documents if any(mention.labels() for mention in document.mentions or ())]
    raters: dict[tuple[str | None, str], str | None] = {}
    for document in kept:
        if raters.setdefault((document.file, document.id), document.rater) != document.rater:
            cause = f"document {document.id} has labels from several raters; adjudicate them into one gold first"
            raise InputError(cause, document.file, document.line)
        for mention in document.mentions or ():
            for attribute, value in mention.labels().items():
                if attribute in ATTRIBUTES and value not in ATTRIBUTES[attribute]:
                    raise InputError(f"'{value}' is not a value of {attribute}", document.file, document.line)
    return sorted(kept, key=lambda document: (document.id, document.text))


def verdicts(document: Document, rules: RuleSet) -> list[Mention]:
    """The gold's spans as the rules label them. Throughout this package, a verdict is such a label."""
    mentions = mentions_at([mention.span for mention in document.mentions or ()], len(document.text))
    rules.label(document.text, mentions)
    return mentions


def deal_folds(groups: Sequence[str], rare: Sequence[bool], folds: int, seed: int) -> list[int]:
    """A fold for each mention. A group stays whole, and the mentions marked `rare` are spread evenly."""
    sizes = Counter(groups)
    rares = Counter(group for group, is_rare in zip(groups, rare, strict=True) if is_rare)
    shuffled = sorted(sizes, key=lambda group: hashlib.sha256(ascii((seed, group)).encode()).digest())
    fold_sizes, fold_rares = [0] * folds, [0] * folds
    dealt = {}
    for group in sorted(shuffled, key=lambda group: not rares[group]):
        loads = list(zip(fold_rares if rares[group] else fold_sizes, fold_sizes, strict=True))
        fold = dealt[group] = loads.index(min(loads))
        fold_sizes[fold] += sizes[group]
        fold_rares[fold] += rares[group]
    return [dealt[group] for group in groups]


def shortfall(*needs: tuple[int, int, str]) -> str | None:
    """Each need is (how many there are, how many are needed, of what). Gives a phrase naming those that aren't met."""
    unmet = [
        f"{least} {what} (there {'is' if have == 1 else 'are'} {have})" for have, least, what in needs if have < least
    ]
    return f"at least {' and '.join(unmet)}" if unmet else None
