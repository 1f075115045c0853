"""`label --level`: labelled notes as a table of patient, or note, by concept."""

import argparse
from collections.abc import Iterable, Iterator

from assertion.concepts import Vocabulary
from assertion.errors import InputError
from assertion.formats import Summary
from assertion.records import Document
from assertion.scoring import Level
from assertion.scoring.concept_table import concept_table, write_concept_table

NO_PATIENT = "Notes with no patient, each of which stands alone"


def write_table(
    documents: Iterable[Document], vocabulary: Vocabulary, args: argparse.Namespace, format: str
) -> Summary:
    written = Summary(format)

    def coded() -> Iterator[Document]:
        for document in documents:
            mentions = document.mentions or []
            vocabulary.add_codes(mentions, document.text)
            written.documents += 1
            written.mentions += len(mentions)
            written.count("Mentions that name no concept, left out", sum(not mention.code for mention in mentions))
            written.count(NO_PATIENT, args.level == Level.PATIENT and document.meta.get(args.group_by) in (None, ""))
            yield document
        if args.group_by != "patient" and written.counts[NO_PATIENT] == written.documents:
            raise InputError(f"no document has “{args.group_by}” in its metadata, so there is nothing to group by")

    rows = concept_table(coded(), Level(args.level), vocabulary.concepts, group_by=args.group_by)
    write_concept_table(rows, args.output, format)
    return written
