"""Label notes, keeping their order. Where a note has mentions, exactly those are labelled; otherwise they are found."""

import argparse
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple, TypeVar

from assertion import ALGORITHMS, DEFAULT_ALGORITHM, Document, InputError, Labeler
from assertion.cli.files import add_file_arguments, output_format, prepare_output, report, totals, with_progress
from assertion.concepts import Vocabulary, VocabularyOptions
from assertion.formats import Summary, jsonl, options_from, write
from assertion.formats.common.file_reading import FileReading
from assertion.formats.common.json_items import parse_line
from assertion.formats.common.outputs import atomic_file
from assertion.formats.common.own_field import by_note
from assertion.formats.common.reading import check, mapped_documents, open_reading
from assertion.formats.common.repeats import Repeats, Signature, signature

T = TypeVar("T")
Result = TypeVar("Result")
BATCH_CHARACTERS = 250_000


class Line(NamedTuple):
    """A document's finished output."""

    data: bytes
    mentions: int


def add_arguments(parser: argparse.ArgumentParser) -> None:
    engine = parser.add_mutually_exclusive_group()
    engine.add_argument("--algorithm", choices=ALGORITHMS, help=f"a built-in one (default: {DEFAULT_ALGORITHM})")
    engine.add_argument("--model", metavar="FILE", help="a model made by `train`")
    engine.add_argument("--rules", metavar="FILE", help="a rule set of your own")
    parser.add_argument("--vocabulary", metavar="FILE", help="the terms to find: a list, CSV, OBO or UMLS")
    parser.add_argument("--jobs", type=_job_count, default=1, metavar="N", help="processes to use (default: 1)")
    purpose = "note or patient: write a table of who is positive for each concept, in place of the mentions"
    parser.add_argument("--level", choices=("mention", "note", "patient"), default="mention", help=purpose)
    parser.add_argument("--group-by", metavar="FIELD", default="patient", help="the field that names the patient")
    add_file_arguments(parser)


def _job_count(given: str) -> int:
    if not given.isdecimal() or not 1 <= int(given) <= 256:
        raise argparse.ArgumentTypeError("must be a whole number from 1 to 256")
    return int(given)


def run(args: argparse.Namespace) -> None:
    prepare_output(args.output, args.input, args.model, args.rules, args.vocabulary)
    algorithm = args.algorithm or DEFAULT_ALGORITHM
    by_concept = args.level != "mention"
    vocabulary = Vocabulary.load(args.vocabulary, VocabularyOptions(code_all=by_concept)) if args.vocabulary else None
    if vocabulary and vocabulary.notes:
        report("\n  ".join([f"Loaded {len(vocabulary):,} terms.", *vocabulary.notes]))
    labeler = Labeler(algorithm, vocabulary=vocabulary, rules=args.rules, model=args.model)
    format = output_format(args) or "jsonl"
    options = options_from(vars(args))
    options.label_map.setdefault("*=*", "ignore")  # the input's labels are replaced, so none needs explaining
    with open_reading(args.input, args.format, options) as reading:
        if by_concept:
            from assertion.cli.tabulating import write_table  # here, so that plain labelling starts sooner

            batches = _map(partial(_label_all, labeler), _document_batches(reading), args.jobs)
            documents = chain.from_iterable(with_progress(batches, reading.summary))
            written = write_table(documents, labeler.vocabulary, args, format)
        elif format == "jsonl":
            written = _write_lines(with_progress(_labelled_lines(reading, labeler, args), reading.summary), args.output)
        else:
            batches = _map(partial(_label_all, labeler), _document_batches(reading), args.jobs)
            written = write(chain.from_iterable(with_progress(batches, reading.summary)), args.output, format)
    report(f"Labelled {totals(written)} with {labeler.name}.", reading.summary, written)


def _labelled_lines(reading: FileReading, labeler: Labeler, args: argparse.Namespace) -> Iterator[list[Line]]:
    """Plain JSON Lines go to the workers unparsed, since parsing them all here would be the bottleneck."""
    entry = reading.entries[0]
    plain = not (args.map or args.skip_faulty or args.rater_column)
    if reading.summary.format == "jsonl" and len(reading.entries) == 1 and plain and jsonl.is_lines(entry):
        lines = jsonl.numbered_lines(entry)
        if not (first := next(lines, None)):
            return
        parser = jsonl.Parser(reading, entry, parse_line(first[1], first[0], entry.label))
        if "rater" not in reading.columns:
            batches, repeats = _batches(chain([first], lines), lambda line: len(line[1])), Repeats()
            for done in _map(partial(_label_lines, labeler, parser), batches, args.jobs):
                kept = [line for note, line in done if not _is_repeat(repeats, note, entry.label)]
                reading.summary.count(Repeats.LEFT_OUT, len(done) - len(kept))
                reading.summary.documents += len(kept)
                reading.summary.progress = reading.source.progress()
                yield kept
            return
        lines.close()
    yield from _map(partial(_label_to_lines, labeler), _document_batches(reading), args.jobs)


def _is_repeat(repeats: Repeats, note: Signature, file: str) -> bool:
    """The output names no rater, so it can hold an id only once, whoever marked it."""
    if not note.rater:
        return repeats.is_repeat(note, file)
    try:
        return repeats.is_repeat(note._replace(rater=None), file)
    except InputError:
        cause = f"the id “{note.id}” came before; to join several raters' spans, add --rater-column rater"
        raise InputError(cause, file, note.line) from None


def _write_lines(batches: Iterable[list[Line]], output: str) -> Summary:
    written = Summary()
    with atomic_file(output) as stream:
        for batch in batches:
            stream.write(b"".join([line.data for line in batch]))
            written.documents += len(batch)
            written.mentions += sum([line.mentions for line in batch])
    return written


def _document_batches(reading: FileReading) -> Iterator[list[Document]]:
    return _batches(map(_pooled, by_note(mapped_documents(reading))), lambda document: len(document.text))


def _pooled(group: list[Document]) -> Document:
    """Merge a note's raters into one document that has all their spans."""
    note = group[0]
    if len(group) > 1 and any(document.mentions is not None for document in group):
        by_span = {mention.span: mention for document in group for mention in document.mentions or ()}
        note.mentions = [by_span[span] for span in sorted(by_span)]
    return note


def _batches(items: Iterable[T], size: Callable[[T], int]) -> Iterator[list[T]]:
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size(item) + 50  # so that a batch of empty notes also ends
        if total >= BATCH_CHARACTERS:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def _map(function: Callable[[T], Result], batches: Iterable[T], jobs: int) -> Iterator[Result]:
    if jobs == 1:
        return map(function, batches)
    from assertion.cli.workers import map_in_order

    return map_in_order(function, batches, jobs)


def _label_lines(labeler: Labeler, parser: jsonl.Parser, lines: list[tuple[int, str]]) -> list[tuple[Signature, Line]]:
    records = ((parse_line(line, number, parser.file), number) for number, line in lines)
    documents = [check(parser.document(*record, spans_only=True)) for record in records]
    signatures = list(map(signature, documents))  # before labelling changes the documents
    return list(zip(signatures, _label_to_lines(labeler, documents), strict=True))


def _label_to_lines(labeler: Labeler, documents: list[Document]) -> list[Line]:
    return [Line(jsonl.dump(document), len(document.mentions or ())) for document in _label_all(labeler, documents)]


def _label_all(labeler: Labeler, documents: list[Document]) -> list[Document]:
    notes = [(d.text, None if d.mentions is None else [mention.span for mention in d.mentions]) for d in documents]
    for document, mentions in zip(documents, labeler.label_many(notes), strict=True):
        for old, new in zip(document.mentions or (), mentions, strict=False):
            new.code = old.code
        document.mentions, document.rater = mentions, None  # the labels are no longer that person's
    return documents
