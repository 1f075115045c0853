"""The labelled notes, and their three parts: for training, for validation, and set aside.

A line of labels/*.jsonl has a note's `sha256`, or its `text` if we wrote it, and `mentions` as [start, end, labels].
Only the labels that are not the defaults are named. A file whose name ends in "-train" is all for training.
"""

import hashlib
import json
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, get_args

from assertion.formats import read
from assertion.learning.gold import verdicts
from assertion.records import ATTRIBUTES, Document, Mention
from assertion.rules import DEFAULT_ALGORITHM, RuleSet

LABELS = Path(__file__).parent / "labels"
Part = Literal["training", "validation", "set aside"]
_SHORTEST_SENTENCE = 30  # letters; shorter ones recur in unrelated notes
_SHARED = 0.3  # near-duplicates share more than this part of the shorter note's sentences


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def our_labels(texts: Iterable[str], folder: Path = LABELS) -> Iterator[Document]:
    """The labelled notes that are among these texts, and those that we wrote. `meta` gives the corpus and the part."""
    by_digest = {digest(text): text for text in texts}
    for path in sorted(folder.glob("*.jsonl")):
        for record in map(json.loads, path.read_bytes().splitlines()):
            if text := record.get("text") or by_digest.get(record["sha256"]):
                sixth = None if path.stem.endswith("-train") else int(digest(text), 16) % 6
                part: Part = "set aside" if sixth == 0 else "validation" if sixth == 1 else "training"
                mentions = [_mention(*each) for each in record["mentions"]]
                yield Document(f"{path.stem}/{digest(text)[:12]}", text, {"corpus": path.stem, "part": part}, mentions)


def _mention(start: int, end: int, named: str) -> Mention:
    labels = {name: next((v for v in values if v in named.split()), values[0]) for name, values in ATTRIBUTES.items()}
    return Mention.labelled(start, end, labels)


def other_labels(path: Path) -> list[Document]:
    """A corpus with labels of its own. These are small, so a third is for validation, and none is set aside."""
    corpus = []
    for document in read(path):
        third = zlib.crc32(str(document.meta.get("report", document.id)).encode()) % 3
        part: Part = "training" if third else "validation"
        if document.mentions:
            corpus.append(replace(document, id=f"{path.stem}/{document.id}", meta={"corpus": path.stem, "part": part}))
    return _without_foreign_conventions(corpus, RuleSet.builtin(DEFAULT_ALGORITHM))


def _without_foreign_conventions(corpus: list[Document], rules: RuleSet) -> list[Document]:
    """Remove the status from mentions where the corpus seems to follow another labelling convention than ours.

    A corpus that never uses "ambiguous" labels uncertain findings "present". One without temporality labels
    hypothetical findings "ambiguous".
    """
    has_doubt = any(mention.status == "ambiguous" for document in corpus for mention in document.mentions or ())

    def ours(gold: Mention, ruled: Mention) -> Mention:
        doubt = not has_doubt and (gold.status, ruled.status) == ("present", "ambiguous")
        risk = (gold.status, gold.temporality, ruled.temporality) == ("ambiguous", None, "hypothetical")
        return replace(gold, status=None) if doubt or risk else gold

    return [replace(each, mentions=list(map(ours, each.mentions or (), verdicts(each, rules)))) for each in corpus]


def usable_parts(documents: Sequence[Document]) -> tuple[list[Document], list[Document]]:
    """The training and validation notes, without near-duplicates of the notes held out from each."""
    training, validation, aside = ([d for d in documents if d.meta["part"] == part] for part in get_args(Part))
    held, unseen = Lookalikes(validation + aside), Lookalikes(aside)
    return [d for d in training if d.text not in held], [d for d in validation if d.text not in unseen]


class Lookalikes:
    """Finds near-duplicates of some notes. Public corpora hold many notes twice, lightly edited."""

    def __init__(self, notes: Iterable[Document]) -> None:
        self._sizes = {note.text: len(_sentences(note.text)) for note in notes}
        self._holders = defaultdict(list)
        for text in self._sizes:
            for sentence in _sentences(text):
                self._holders[sentence].append(text)

    def __contains__(self, text: str) -> bool:
        sentences = _sentences(text)
        shared = Counter(holder for sentence in sentences for holder in self._holders.get(sentence, ()))
        return text in self._sizes or any(
            count > max(1, _SHARED * min(len(sentences), self._sizes[holder])) for holder, count in shared.items()
        )


def _sentences(text: str) -> set[str]:
    letters = (re.sub(r"[^a-z]", "", sentence) for sentence in text.lower().split("."))
    return {sentence for sentence in letters if len(sentence) > _SHORTEST_SENTENCE}
