"""Score a system against a gold standard, with 95% intervals: by mention, note or patient, and by concept.

Documents are joined by id, and mentions by overlap. A gold mention that the system lacks is a miss, and a mention of
its own that the gold lacks is a false positive. A note or patient is positive for a concept if it has a mention with
that code that is present, not hypothetical and the patient's.
"""

import argparse
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from assertion.cli.statistics import INTERVALS, add_statistics_arguments, print_notes
from assertion.concepts import Vocabulary, VocabularyOptions
from assertion.errors import InputError
from assertion.exhibits import Cell, Remark, Table, as_text
from assertion.formats import ReadOptions, Summary, options_from, read
from assertion.formats.common.faults import refusal
from assertion.formats.common.file_reading import UNKNOWN_ID
from assertion.records import Document
from assertion.schema import Attribute
from assertion.scoring import Level, LevelScores, Scores, YesNoScores, score_documents
from assertion.stats.accuracy import MEASURES, NOT_PREDICTED, Counts

LISTED_QUOTES = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="the file with the right labels")
    parser.add_argument("predicted", metavar="PREDICTED", help="the file with a system's labels, quotes or answers")
    parser.add_argument("--level", type=Level, choices=Level, default=Level.MENTION, help="what to count")
    parser.add_argument("--by-concept", action="store_true", help="by mention, score each concept, not each attribute")
    parser.add_argument("--concept", action="append", metavar="CODE", help="score only this concept; may be repeated")
    parser.add_argument("--vocabulary", metavar="FILE", help="names the concepts, and codes mentions that have no code")
    purpose = "score only the labels on exactly the gold's spans, as where the gold marks just some of the mentions"
    parser.add_argument("--gold-spans", action="store_true", help=purpose)
    add_statistics_arguments(parser)


def run(args: argparse.Namespace) -> None:
    options = options_from(vars(args))
    gold, predicted = _read_both(args, options)
    by_concept = bool(args.by_concept or args.concept or args.level != Level.MENTION)
    names = _code_mentions(gold, predicted, args.vocabulary) if by_concept else {}
    scores = score_documents(
        options.schema, gold, predicted, level=args.level, group_by=args.group_by, end_to_end=not args.gold_spans
    )
    concepts = _chosen(args.concept, scores.concepts, names) if by_concept else None
    if args.level == Level.PATIENT and len({note.group for note in scores.notes}) == len(scores.notes):
        print_notes([f"no two notes share a {args.group_by or 'patient'}, so each note counts as a patient"])
    print_notes(notes(scores, concepts))
    if args.json:
        print(json.dumps(scores.to_json(concepts), indent=2))
    else:
        print(*map(as_text, tables(scores, concepts, names)), INTERVALS, sep="\n\n")


def _read_both(args: argparse.Namespace, options: ReadOptions) -> tuple[list[Document], list[Document]]:
    """Read the gold and the predictions, which may lack their texts and may cover more notes than the gold."""
    of_gold, of_run = Summary(), Summary()
    gold = list(read(args.gold, args.format, options, of_gold))
    joined = replace(options, text_of={each.id: each.text for each in gold}.get, skip_faulty=True)
    predicted = list(read(args.predicted, args.format, joined, of_run))
    faults = [fault for fault in of_run.faults if UNKNOWN_ID not in fault.cause]
    if faults and not options.skip_faulty:
        raise refusal(faults, can_skip=True)
    of_run.count("Documents that the gold lacks, left out", len(of_run.faults) - len(faults))
    of_run.faults = faults
    print_notes(
        f"{path}: {note}" for path, each in [(args.gold, of_gold), (args.predicted, of_run)] for note in each.notes
    )
    return gold, predicted


def _code_mentions(gold: list[Document], predicted: list[Document], path: str | None) -> Mapping[str, str]:
    """Give mentions that have no code the vocabulary's. Returns its concepts' names."""
    codes = [{m.code for each in side for m in (*(each.mentions or ()), *each.unplaced)} for side in (gold, predicted)]
    vocabulary = Vocabulary.load(path, VocabularyOptions(code_all=True)) if path else Vocabulary.default()
    # The default vocabulary's codes would match none of a file's own.
    if path or all(code in vocabulary.concepts for code in set.union(*codes) if code):
        for document in *gold, *predicted:
            vocabulary.add_codes(document.mentions or (), document.text)
            document.unplaced = [
                q if q.code else q._replace(code=vocabulary.code_of(q.text)) for q in document.unplaced
            ]
    elif {None} in codes:
        side = "the gold's" if codes[0] == {None} else "the predicted"
        raise InputError(f"{side} mentions have no code, so their concepts are unknown; give --vocabulary")
    return vocabulary.concepts


def _chosen(wanted: Sequence[str] | None, found: Sequence[str], names: Mapping[str, str]) -> list[str]:
    """The codes of the concepts that were asked for, by code or by name. The default is all that were found."""
    known = {key.casefold(): code for code in (*names, *found) for key in (names.get(code, code), code)}
    if unknown := [each for each in wanted or () if each.casefold() not in known]:
        raise InputError(f"there is no concept “{unknown[0]}”; the files have {', '.join(found[:20]) or 'none'}")
    return list(dict.fromkeys(known[each.casefold()] for each in wanted)) if wanted else list(found)


def notes(scores: LevelScores, concepts: Sequence[str] | None) -> Iterator[str]:
    if scores.unanswered:
        yield f"{scores.unanswered:,} documents with gold have no prediction, and count as negative"
    predicted = f"of {len(scores.mentions.system):,} predicted mentions"
    if concepts is None:
        for name, each in scores.attributes.items():
            if each.predicts and each.missing:
                yield f"{each.missing:,} of {each.n:,} gold mentions have no predicted {name}, and count as misses"
        if invented := len(scores.mentions.invented):
            yield f"{invented:,} {predicted} are not in the gold, and count as false positives; see --gold-spans"
    elif any(scores.uncoded):
        yield "{:,} gold and {:,} predicted mentions have no code, and count for no concept".format(*scores.uncoded)
    if left_out := len(scores.mentions.not_judged):
        yield f"{left_out:,} {predicted} have no gold, and are not judged"
    if scores.level == Level.PATIENT and scores.partial_patients:
        yield f"{scores.partial_patients:,} patients have gold for only some of their notes, and are scored on those"
    if unplaced := scores.unplaced:
        quotes = ", ".join(f"{quote.text[:60]!r} in {note.id!r}" for note, quote in unplaced[:LISTED_QUOTES])
        yield f"{len(unplaced):,} {predicted} quote words that are not in their note, such as {quotes}"


def tables(scores: LevelScores, concepts: Sequence[str] | None, names: Mapping[str, str]) -> Iterator[Table | Remark]:
    if concepts is None:
        yield from (
            attribute_table(scores, each) for each in scores.schema.attributes if scores.attributes[each.name].n
        )
        yield from span_tables(scores.mentions) if scores.finds_mentions else ()
    elif concepts:
        codes = {f"{names[code]} [{code}]" if names.get(code, code) != code else code: code for code in concepts}
        rows: list[list[Cell]] = [[name, *_cells(scores.concept(code))] for name, code in codes.items()]
        meaning = "Positive means present, not hypothetical and the patient's."
        yield Table("concepts", f"concepts, by {scores.level}", meaning, ["", *Counts._fields, *MEASURES], rows)
    elif not scores.questions:
        yield Remark("concepts", "concepts", "No mention names a concept.")
    for question in scores.schema.questions:
        if question.name in scores.questions:
            answers = {value: scores.answer(question.name, value) for value in question.values}
            yield _value_table(
                question.name, f"{question.name}, by {answers[question.values[0]].level}", question.text, answers
            )


def attribute_table(scores: LevelScores, attribute: Attribute) -> Table | Remark:
    name, whole = attribute.name, scores.attributes[attribute.name]
    baseline = f"Always answering “{attribute.values[whole.majority]}” would give {whole.baseline().accuracy()}."
    labels = {value: scores.label(name, value) for value in attribute.values}
    return _value_table(name, f"{name}: n = {whole.n:,}, accuracy {whole.accuracy()}", baseline, labels)


def _value_table(name: str, title: str, meaning: str, values: Mapping[str, YesNoScores]) -> Table | Remark:
    if not any(each.evaluation.predicts for each in values.values()):
        return Remark(name, name, NOT_PREDICTED)
    rows = list(zip([*Counts._fields, *MEASURES], *map(_cells, values.values()), strict=True))
    return Table(name, title, meaning, ["", *values], rows)


def _cells(scores: YesNoScores) -> list[Cell]:
    counts = scores.counts if scores.evaluation.predicts else [None] * len(Counts._fields)
    return [*counts, *map(scores.measure, MEASURES)]


def span_tables(scores: Scores) -> Iterator[Table]:
    """The scores for finding the spans. There is no table if the two sides' spans are all the same."""
    exact = scores.finding()
    if exact.fp or exact.fn:
        both = exact, scores.finding(overlapping=True)
        names = "tp", "fp", "fn", "precision", "recall", "f1"
        rows = [[name, *(getattr(each, name) for each in both)] for name in names]
        yield Table("spans", "finding the spans", "Labels play no part here.", ["", "exact", "overlapping"], rows)
