"""Scores and agreement for documents, as files hold them. They are joined by id."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace

from assertion.deriving import derive_labels
from assertion.errors import InputError
from assertion.positivity import POSITIVE_RULE, PositiveRule
from assertion.records import Document
from assertion.schema import Schema
from assertion.scoring.levels import LevelScores, score_notes
from assertion.scoring.notes import Level, NoteLabels, PairedNote
from assertion.scoring.raters import RaterAgreement, agree, agree_on_questions
from assertion.scoring.rows import MentionRows
from assertion.stats.arrays import encode

DEFAULT_GROUP = "patient"


class _Corpus:
    """The mentions that several sources give for the same documents. It keeps no note's text.

    Documents are clustered by the metadata field `group_by`, which must then occur; by default, by patient if given.
    """

    def __init__(self, group_by: str | None) -> None:
        self.group_by = group_by
        self.labels: dict[str, dict[str, NoteLabels]] = {}  # by source, then by id
        self._texts: dict[str, tuple[int, str]] = {}  # by id: the hash of its text, and its first source
        self._groups: dict[str, str] = {}

    def add(self, source: str, document: Document, *, decides: bool = True) -> None:
        """With `decides`, a group that differs from another source's is refused. Without it, the other's is kept."""

        def refuse(cause: str) -> InputError:
            return InputError(f"document “{document.id}” {cause}", document.file, document.line)

        known = self.labels.setdefault(source, {})
        if document.id in known:
            raise refuse("occurs twice, or has the labels of more than one rater")
        text, first = self._texts.setdefault(document.id, (hash(document.text), source))
        if text != hash(document.text):
            raise refuse(f"has a different text in {first}")
        by = self.group_by or DEFAULT_GROUP
        if document.meta.get(by) not in (None, ""):
            group = document.group(by)
            if self._groups.setdefault(document.id, group) != group and decides:
                raise refuse(f"has a different “{by}” in another rater's copy")
        spans = [mention.span for mention in document.mentions or ()]
        if len(set(spans)) < len(spans):
            start, end = Counter(spans).most_common(1)[0][0]
            raise refuse(f"has two mentions at {start} to {end}")
        known[document.id] = NoteLabels(document.mentions, document.answers, document.unplaced)

    def groups(self, ids: Iterable[str]) -> list[Hashable]:
        if self.group_by and not self._groups:
            raise InputError(f"no document has “{self.group_by}” in its metadata, so there is nothing to group by")
        return [self._groups.get(each) or (each,) for each in ids]


def score_documents(
    schema: Schema,
    gold: Iterable[Document],
    predicted: Iterable[Document],
    *,
    level: Level = Level.MENTION,
    group_by: str | None = None,
    end_to_end: bool = True,
    rule: PositiveRule = POSITIVE_RULE,
) -> LevelScores:
    """`score_notes` on documents. Predictions are not judged in a document that has no gold.

    The predicted mentions are given, in place, any labels that follow from those that they have.
    """
    corpus = _Corpus(group_by)
    for document in gold:
        corpus.add("the gold", document)
    truth = corpus.labels.get("the gold", {})
    by_mention = level == Level.MENTION
    # A gold in which nobody is positive still shows a system's false positives by note or patient.
    if not any(
        each.answers or (any(m.labels() for m in each.mentions or ()) if by_mention else each.mentions is not None)
        for each in truth.values()
    ):
        raise InputError("the gold has no labelled mention and no answer, so there is nothing to score")
    for document in predicted:
        derive_labels(schema, document.mentions or ())
        corpus.add("the predictions", document, decides=False)
    said = corpus.labels.get("the predictions", {})
    if truth.keys().isdisjoint(said):
        raise InputError("the gold and the predictions have no document id in common")
    ids, nothing = list(truth | said), NoteLabels()
    notes = (
        PairedNote(each, group, truth.get(each, nothing), said.get(each, nothing))
        for each, group in zip(ids, corpus.groups(ids), strict=True)
    )
    return score_notes(schema, notes, level, rule=rule, end_to_end=end_to_end)


def agree_documents(
    schema: Schema, sources: Mapping[str, Iterable[Document]], *, group_by: str | None = None
) -> tuple[RaterAgreement, list[str]]:
    """Agreement on each attribute and question, and the raters' names by number.

    Each source is a rater, unless its documents name their raters.
    """
    corpus = _Corpus(group_by)
    for name, documents in sources.items():
        empty = True
        for document in documents:
            corpus.add(f"{name} ({document.rater})" if document.rater else name, document)
            empty = False
        if empty:
            raise InputError("there is no document in it", name)
    raters = list(corpus.labels.values())
    if len(raters) < 2:
        raise InputError("agreement needs two or more raters: give a file for each, or one that names its raters")
    if sum(map(len, raters)) == len(set().union(*raters)):
        raise InputError("no two raters have a document id in common")
    rater, ids, labels = zip(*((n, *each) for n, rated in enumerate(raters) for each in rated.items()), strict=True)
    judgments = MentionRows.of(schema, (each.mentions or () for each in labels))
    if not judgments.labelled and not any(each.answers for each in labels):
        raise InputError("no rater has a labelled mention or an answer, so there is nothing to compare")
    tasks = encode(ids)[0], rater, encode(corpus.groups(ids))[0]
    questions = agree_on_questions(schema, [each.answers for each in labels], *tasks)
    return replace(agree(schema, judgments, *tasks), questions=questions), list(corpus.labels)
