"""Giving a concept's code to the mentions that people mark, and to imported ones."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from django.db import transaction

from annotator.common.bulk import insert_rows
from annotator.common.progress import Progress
from annotator.corpus.batching import document_batches
from annotator.corpus.concept_list import ConceptList
from annotator.corpus.engines import labeler, labeler_of
from annotator.corpus.models import Output
from annotator.corpus.runs import preannotator
from annotator.studies.models import Study
from assertion import Mention


def add_codes(study: Study, mentions: Iterable[Mention], text: str, offset: int = 0) -> None:
    """Code those that have no code, where their words hold just one concept. `text` starts at `offset`."""
    if uncoded := [mention for mention in mentions if not mention.code]:
        labeler_of(preannotator(study)).vocabulary.add_codes(uncoded, text, offset)


class Recoder:
    """Gives labels the codes of today's vocabulary, so that it doesn't matter which came first.

    It fills in a missing code, and replaces one that only the default vocabulary or an earlier one gives those words.
    Any other code is the file's own, and stays.
    """

    def __init__(self, study: Study) -> None:
        self._vocabulary = ConceptList(study).vocabulary
        self._stored = study.vocabularies.defer("content")
        self.code = cache(self._code)

    def mention(self, mention: Mention, text: str) -> Mention:
        return replace(mention, code=self.code(mention.code, text[mention.start : mention.end]))

    def _code(self, code: str | None, words: str) -> str | None:
        if (code and code in self._vocabulary.concepts) or not (current := self._vocabulary.code_of(words)):
            return code
        earlier = (labeler(vocabulary=each).vocabulary.code_of(words) for each in (None, *self._stored))
        return current if not code or code in earlier else code


def recode_runs(study: Study, progress: Progress) -> None:
    """Bring the imported runs' codes up to date with the vocabulary."""
    runs, recoder = study.runs.filter(imported=True), Recoder(study)
    documents = study.documents.filter(pk__in=Output.objects.filter(run__in=runs).values("document"))
    names = [field.attname for field in Output._meta.fields if not field.primary_key]
    for batch in document_batches(documents, progress):
        texts, changed = dict(batch.values_list("pk", "text")), {}
        for output in Output.objects.filter(run__in=runs, document__in=list(texts)):
            mentions = [recoder.mention(each, texts[output.document_id]) for each in output.mentions]
            quotes = [each | {"code": recoder.code(each["code"], each["text"])} for each in output.unplaced]
            if (mentions, quotes) != (output.mentions, output.unplaced):
                output.mentions, output.unplaced = mentions, quotes
                changed[output.pk] = [getattr(output, name) for name in names]
        with transaction.atomic():  # new rows, since the reports' cache notices a change by the rows' keys
            Output.objects.filter(pk__in=list(changed)).delete()
            insert_rows(Output, names, changed.values())
