"""A paper's methods, from the record of what was really done. Every item is counted once."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from annotator.adjudication.evidence import BLANK, Way
from annotator.adjudication.fairness import HardFirst
from annotator.adjudication.models import Outcome
from annotator.adjudication.origins import Origin
from annotator.adjudication.systems import System, SystemKind
from annotator.assignment.stratifying import StratifyBy
from annotator.common.wording import counted
from annotator.corpus.storing import DEVELOPMENT_SHARE
from annotator.reports.exhibits import Exhibit, Remark
from annotator.reports.reporting import Report
from annotator.reports.scoring import ALL, WEIGHTED
from annotator.reports.tabs.caveats import (
    coverage,
    fixed_mentions,
    gold_size,
    hard_first,
    made_after_opening,
    recorded_late,
)
from annotator.reports.tabs.coaching import coaching
from annotator.reports.tabs.common import listed
from annotator.reports.tabs.corrections import corrections
from annotator.reports.tabs.levels import definitions
from annotator.studies.models import Study
from assertion.scoring import Level

State = Outcome.State
MOST_NAMED = 10  # concepts
POLICIES: dict[str, str] = {
    Study.GoldPolicy.ADJUDICATED: "An item became gold if all its raters agreed, and otherwise went to an adjudicator.",
    Study.GoldPolicy.MAJORITY: "The majority of an item's raters decided its gold, and ties went to an adjudicator.",
    Study.GoldPolicy.AMBIGUOUS: "An item became gold when all its raters agreed; a disagreement on status made the "
    "mention ambiguous, and any other went to an adjudicator.",
}
WAYS: dict[str, str] = {
    Way.SINGLE: "took the labels of a single rater",
    Way.AGREED: "had raters who all agreed",
    Way.MAJORITY: "went by the majority of raters",
    Way.RULE: "had a disagreement made ambiguous",
    Way.ADJUDICATED: "had a disagreement settled by an adjudicator",
    Way.CONFIRMED: "had undisputed labels confirmed by an adjudicator",
    Way.OVERRULED: "had undisputed labels overruled by an adjudicator",
    Way.UNRATED: "had labels from an adjudicator after every rater skipped",
    Way.IMPORTED: "had imported gold",
}
LEFT_OUT: dict[str, str] = {
    State.WAITING: "waiting for a rater",
    State.DISPUTED: "with a disagreement that was not settled",
    State.SKIPPED: "skipped by a rater and not yet decided",
    State.STALE: "changed since an adjudicator's decision",
    State.EXCLUDED: "excluded by an adjudicator",
}
ORIGINS: dict[str, str] = {
    Origin.DEVELOPMENT: "We made {} from the development part, and used only the test part for scoring.",
    Origin.EARLIER_SPLIT: "We scored {} on the test part, which may hold notes that were used in development before "
    "the study was split anew.",
    Origin.UNKNOWN: "We scored {} on the test part, but could not confirm that its notes were kept out of development, "
    "which took place outside this study.",
}


def exhibits(report: Report) -> Iterator[Exhibit]:
    yield paragraph(report)


def paragraph(report: Report) -> Remark:
    parts = recorded_late, _corpus, _rating, _gold, _agreement, _algorithms, _statistics
    paragraphs = (" ".join(part(report)) for part in parts)
    return Remark("methods", "Methods", "\n\n".join(filter(None, paragraphs)), formats=("tex",))


def _corpus(report: Report) -> Iterator[str]:
    record, design = report.record, report.record.design
    unit = "sentence" if design["unit"] == Study.Unit.SENTENCE else "whole document"
    yield f"The study held {counted(sum(record.documents.values()), 'document')}, and each item was a {unit}."
    if strata := design["sample"]:
        sizes = [f"{each['size']:,} of {counted(each['population'], record.sampled_unit)}" for each in strata]
        if len(strata) > 1:
            names = [_stratum(report, each["name"], number) for number, each in enumerate(strata, 1)]
            sizes = [f"{size} ({name})" for size, name in zip(sizes, names, strict=True)]
        kind = "stratified" if len(strata) > 1 else "simple"
        yield f"We drew a {kind} random sample (seed {design['seed']}) of {listed(sizes)}."
        if (plan := record.sampling).get("by") == StratifyBy.CONCEPT:
            concept = record.concepts.get(plan["concept"], plan["concept"])
            yield f"The strata were the results of {plan['run']} for {concept}."
            if record.strata_outdated:
                yield "Those results may have changed since the draw, and the strata were kept as drawn."
    yield from corrections(record)
    schema = report.schema.only(report.gold.attributes if record.recorded_late else design["attributes"])
    asked = [f"{name} ({', '.join(values)})" for name, values in schema.values.items()]
    if asked:
        names = list(record.concepts.values())
        named = listed(names) if len(names) <= MOST_NAMED else counted(len(names), "concept")
        subject = named or listed(schema.types) or "findings and diseases"
        yield f"Mentions of {subject} were labelled for {listed(asked)}."
        if design["asks_concepts"]:
            yield "Raters checked the concept of each mention."
    for question in schema.questions:
        yield f"For each item, raters answered “{question.text}” ({', '.join(question.values)})."
    if report.part != ALL or any(system.tuned for system in report.loaded):
        by = f", by {design['group_by']}," * record.grouped
        yield f"Documents were split at random{by} into a development part ({DEVELOPMENT_SHARE:.0%}) and a test part."
    if record.hard_first == HardFirst.UNFINISHED:
        yield hard_first(report, scores=True)
    elif record.hard_first:
        yield "The development part was served to raters with the items that a model was least certain of first."
    if report.part != ALL:
        size = counted(record.documents.get(report.part, 0), "document")
        yield f"What follows is of the {report.part} part, which held {size}."


def _stratum(report: Report, name: str, number: int) -> str:
    """Strata by a metadata field are named after its values, which may identify someone."""
    by_field = report.record.sampling.get("by") == StratifyBy.FIELD
    return f"stratum {number}" if by_field else name[:1].lower() + name[1:]


def _rating(report: Report) -> Iterator[str]:
    ratings, items = report.ratings, report.evidence.items
    tasks = report.gold.in_part[ratings.tasks["item"]]
    raters = ratings.per_item(tasks)
    if not (finished := int((raters > 0).sum())):
        return

    def distinct(column: str) -> list[Any]:
        return sorted(filter(None, set(ratings.tasks[column][tasks])))

    overlap = f", {several:,} of them rated by two or more" if (several := int((raters > 1).sum())) else ""
    yield f"In all, {counted(len(distinct('rater')), 'rater')} finished {counted(finished, 'item')}{overlap}."
    if pilot := int(items["pilot"][raters > 0].sum()):
        yield f"That includes a pilot round of {counted(pilot, 'item')}."
    searched = int(items["searched"][raters > 0].sum())
    if not report.record.design["attributes"]:
        yield "Raters marked no mentions."
    elif searched:
        yield f"Raters chose the spans of the mentions{f' in {searched:,} of the items' * (searched < finished)}."
    else:
        yield "The spans of the mentions were fixed beforehand."
    if versions := [*map(str, distinct("guidelines_version"))]:
        yield f"Raters worked to written guidelines (version{'s' * (len(versions) > 1)} {listed(versions)})."
    imported, aided = ratings.tasks["imported"][tasks], ratings.aided & (raters > 0)
    if aided.any():
        spans, names = "spans and " * bool(items["searched"][aided].any()), listed(distinct("suggested_by"))
        yield f"On {counted(int(aided.sum()), 'item')} they saw {spans}labels suggested by {names}."
        if unaided := int(items["unaided"][(raters > 0) & ~aided].sum()):
            yield f"Another {unaided:,}, drawn at random, had no suggestions, to measure anchoring."
        if rest := finished - int(aided.sum()) - unaided:
            yield f"The remaining {rest:,} had none on record."
    elif not imported.all():
        yield "No suggested labels were shown."
    if imported.any():
        yield f"We imported {int(imported.sum()):,} of the {counted(len(imported), 'rating')} from files."
    if several and not report.record.recorded_late:
        yield POLICIES[report.record.design["gold_policy"]]


def _counts(counts: Mapping[str, int], wording: Mapping[str, str]) -> str:
    return listed([f"{counts[key]:,} {words}" for key, words in wording.items() if counts.get(key)])


def _gold(report: Report) -> Iterator[str]:
    gold, items, release = report.gold, report.evidence.items, report.release
    whose = "The gold" if report.part == ALL else f"The {report.part} part of the gold"
    frozen = (
        f" (release “{release}”, SHA-256 {release.digest[:12]}; with all its evidence, {release.evidence_digest[:12]})"
        if release
        else ""
    )
    pilot = f", {size:,} of them from the pilot" if (size := int(items["pilot"][gold.chosen].sum())) else ""
    yield f"{whose}{frozen} held {gold_size(report)}{pilot}."
    if rejected := len(gold.rejected["item"]):
        yield f"It rejected {counted(rejected, 'fixed mention')} as the wrong concept."
    if release and report.record.recorded_late:
        if release.unsettled_count:
            yield f"The release as a whole left out {counted(release.unsettled_count, 'item')} for want of a decision."
    else:
        if gold.chosen.any():
            yield f"Of these items, {_counts(Counter(items['way'][gold.chosen]), WAYS)}."
        if others := Counter(items["state"][gold.in_part & ~gold.chosen & (items["state"] != BLANK)]):
            yield f"We left out {counted(others.total(), 'item')}: {_counts(others, LEFT_OUT)}."
        if reasons := Counter(items["excluded_for"][gold.in_part & (items["state"] == State.EXCLUDED.value)]):
            named = [f"{reason.lower() or 'another reason'} ({size:,})" for reason, size in reasons.most_common()]
            yield f"The reasons for exclusion were {listed(named)}."
    if hidden := int(report.evidence.hidden.sum()):
        yield f"No count here includes the {counted(hidden, 'item')} that the author of this report had yet to rate."
    yield from coaching(report.record)
    if gold.merges:
        yield (
            "A term repeated in a sentence counted as ambiguous where its gold labels differed, and as negated where "
            "an algorithm negated any occurrence."
        )


def _named(system: System) -> str:
    return (
        f"{system.name} ({'version' if system.kind == SystemKind.BUILT_IN else system.kind} {system.fingerprint[:8]})"
    )


def _agreement(report: Report) -> Iterator[str]:
    record, ratings = report.record, report.ratings
    if shared := int(ratings.shared.sum()):
        compared = ["mentions with identical spans"] * bool(record.design["attributes"])
        compared += ["each question"] * bool(record.schema.questions)
        both = " of both parts" * (report.part != ALL)
        yield (
            f"Agreement was measured in the {counted(shared, 'item')}{both} that two or more raters finished blind to "
            f"each other's answers{', leaving out the pilot' * bool(ratings.pilot)}, on {listed(compared)}, by "
            "Cohen's kappa (averaged over pairs of raters, weighted by shared mentions), Fleiss' kappa, "
            "Krippendorff's alpha and Gwet's AC1."
        )
    if ratings.exposed:
        yield f"Agreement left out {counted(ratings.exposed, 'rating')} made after the rater had seen other answers."


def _algorithms(report: Report) -> Iterator[str]:
    if report.record.design["attributes"]:
        yield from _of_mentions(report)
    if answering := [system.name for system in report.scorers if system.answers]:
        yield f"The answers of {listed(answering)} were imported, and a missing one counted as none of the answers."
    if report.by_target:
        yield from _of_levels(report)
    yield from made_after_opening(report, [*report.loaded, *report.scorers])
    if report.gold.has_unaided and not report.by_target:
        yield "Scores by label are also given for the gold that was made without suggestions."


def _statistics(report: Report) -> Iterator[str]:
    record, gold = report.record, report.gold
    if WEIGHTED in gold.views:
        yield (
            f"Weighted estimates are ratios of totals, in which each drawn {record.sampled_unit} that was fully rated "
            "or excluded stood for an equal share of its stratum. They have mid-p beta intervals on an effective "
            "sample size."
        )
    yield (
        f"{'Other intervals' if WEIGHTED in gold.views else 'Intervals'} are 95% score intervals on an effective "
        "sample size that allows for clustering by "
        f"{record.design['group_by'] if record.grouped else 'document'}."
    )
    test = (
        "the interval of their weighted difference"
        if WEIGHTED in gold.views
        else "a two-sided sign-flip test over clusters"
    )
    yield f"Algorithms were compared by {test}. The study was run in Pertinent {record.version}."


def _of_levels(report: Report) -> Iterator[str]:
    yield f"We scored by {report.level}."
    yield from definitions(report, report.targets)
    finding = [system.name for system in report.systems if not system.stored and report.levels.end_to_end(system)]
    if finding and report.record.design["attributes"]:
        yield f"For those scores, {listed(finding)} found the mentions with the study's term list."
    if report.level != Level.MENTION:
        yield from coverage(report, report.level)
    yield from fixed_mentions(report)


def _of_mentions(report: Report) -> Iterator[str]:
    gold, ours = report.gold, [_named(system) for system in report.loaded if not system.stored]
    yield f"We ran {listed(ours)} on the gold's spans, with the whole document as context."
    if derived := [each.name for each in report.schema.attributes if each.follows]:
        yield f"Their labels for {listed(derived)} were derived from status, temporality and experiencer."
    if theirs := [system.name for system in report.loaded if system.imported]:
        yield f"The output of {listed(theirs)} was imported, and a gold mention that it lacked counted as a miss."
        yield (
            "It was scored on exactly the gold's spans, and its other mentions were not judged."
            if gold.gold_spans
            else "It was scored end to end: spans were matched one to one by overlap, and a mention that the gold "
            "lacked counted as a false positive, except in items whose spans were fixed beforehand."
        )
        if gold.fixed and not gold.gold_spans:
            yield f"In {counted(gold.fixed, 'item')}, its scores for labels are among those fixed mentions alone."
        if not gold.gold_spans and any(gold.output(each)["refuted"].any() for each in report.loaded if each.imported):
            yield "A quote that its note lacked, or a mention that the gold rejected, was always a false positive."
    for origin, sentence in ORIGINS.items():
        if names := [system.name for system in report.loaded if system.origin == origin]:
            yield sentence.format(listed(names))
