"""Scores and agreement for documents, as files hold them. They are joined by id."""

from collections import Counter
from collections.abc import Iterable, Mapping

from assertion.errors import InputError
from assertion.records import Document, Mention
from assertion.schema import Schema
from assertion.scoring.raters import RaterAgreement, agree
from assertion.scoring.rows import MentionRows
from assertion.scoring.systems import Scores, score
from assertion.stats.arrays import Ints, encode

DEFAULT_GROUP = "patient"


class _Corpus:
    """The mentions that several sources give for the same documents. It keeps no note's text.

    Documents are clustered by the metadata field `group_by`, which must then occur; by default, by patient if given.
    """

    def __init__(self, group_by: str | None) -> None:
        self.group_by = group_by
        self.mentions: dict[str, dict[str, list[Mention] | None]] = {}  # by source, then by id
        self._texts: dict[str, tuple[int, str]] = {}  # by id: the hash of its text, and its first source
        self._groups: dict[str, str] = {}

    def add(self, source: str, document: Document, *, groups: bool = True) -> None:
        """With `groups`, the document's metadata helps to decide its cluster."""

        def refuse(cause: str) -> InputError:
            return InputError(f"document “{document.id}” {cause}", document.file, document.line)

        known = self.mentions.setdefault(source, {})
        if document.id in known:
            raise refuse("occurs twice, or has the labels of more than one rater")
        text, first = self._texts.setdefault(document.id, (hash(document.text), source))
        if text != hash(document.text):
            raise refuse(f"has a different text in {first}")
        by = self.group_by or DEFAULT_GROUP
        if groups and document.meta.get(by) not in (None, ""):
            group = document.group(by)
            if self._groups.setdefault(document.id, group) != group:
                raise refuse(f"has a different “{by}” in another rater's copy")
        spans = [mention.span for mention in document.mentions or ()]
        if len(set(spans)) < len(spans):
            start, end = Counter(spans).most_common(1)[0][0]
            raise refuse(f"has two mentions at {start} to {end}")
        known[document.id] = document.mentions

    def clusters(self, ids: Iterable[str]) -> Ints:
        if self.group_by and not self._groups:
            raise InputError(f"no document has “{self.group_by}” in its metadata, so there is nothing to group by")
        return encode(self._groups.get(each) or (each,) for each in ids)[0]


def score_documents(
    schema: Schema,
    gold: Iterable[Document],
    predicted: Iterable[Document],
    *,
    group_by: str | None = None,
    end_to_end: bool = True,
) -> Scores:
    """The gold alone decides the clusters. Predictions are not judged in a document that has no gold."""
    corpus = _Corpus(group_by)
    for document in gold:
        corpus.add("the gold", document)
    truth = corpus.mentions.get("the gold", {})
    gold_rows = MentionRows.of(schema, (mentions or () for mentions in truth.values()))
    if not gold_rows.labelled:
        raise InputError("the gold has no labelled mention, so there is nothing to score")
    for document in predicted:
        corpus.add("the predictions", document, groups=False)
    answers = corpus.mentions.get("the predictions", {})
    if truth.keys().isdisjoint(answers):
        raise InputError("the gold and the predictions have no document id in common")
    ids = list(truth | answers)
    system = MentionRows.of(schema, (answers.get(each) or () for each in ids))
    searched = [truth.get(each) is not None for each in ids]
    return score(schema, gold_rows, system, corpus.clusters(ids), end_to_end=end_to_end, searched=searched)


def agree_documents(
    schema: Schema, sources: Mapping[str, Iterable[Document]], *, group_by: str | None = None
) -> tuple[RaterAgreement, list[str]]:
    """Each source is a rater, unless its documents name their raters. Gives the raters' names too, by number."""
    corpus = _Corpus(group_by)
    for name, documents in sources.items():
        empty = True
        for document in documents:
            corpus.add(f"{name} ({document.rater})" if document.rater else name, document)
            empty = False
        if empty:
            raise InputError("there is no document in it", name)
    raters = list(corpus.mentions.values())
    if len(raters) < 2:
        raise InputError("agreement needs two or more raters: give a file for each, or one that names its raters")
    if sum(map(len, raters)) == len(set().union(*raters)):
        raise InputError("no two raters have a document id in common")
    tasks = [(rater, each) for rater, rated in enumerate(raters) for each in rated if rated[each] is not None]
    judgments = MentionRows.of(schema, (raters[rater][each] or () for rater, each in tasks))
    if not judgments.labelled:
        raise InputError("no rater has a labelled mention, so there is nothing to compare")
    ids = [each for _, each in tasks]
    agreement = agree(schema, judgments, encode(ids)[0], [rater for rater, _ in tasks], corpus.clusters(ids))
    return agreement, list(corpus.mentions)
