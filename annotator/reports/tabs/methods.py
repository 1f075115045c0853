"""A methods paragraph, from the study's settings and from what was really done."""

from collections.abc import Iterator

import numpy as np

from annotator.adjudication.models import Decision
from annotator.common.wording import counted
from annotator.corpus.models import Algorithm
from annotator.corpus.storing import DEVELOPMENT_SHARE
from annotator.reports.exhibits import Exhibit, Remark
from annotator.reports.gold import WEIGHTED
from annotator.reports.layers import UNAIDED
from annotator.reports.options import ALL
from annotator.reports.report import Report
from annotator.reports.systems import System
from annotator.reports.tabs.common import listed
from annotator.studies.models import Study
from assertion import ATTRIBUTES, __version__
from assertion.stats.arrays import renumber

POLICIES: dict[str, str] = {
    Study.GoldPolicy.ADJUDICATED: "An item became gold if all its raters agreed, and otherwise went to an adjudicator",
    Study.GoldPolicy.MAJORITY: "The majority of an item's raters decided its gold, and ties went to an adjudicator",
    Study.GoldPolicy.AMBIGUOUS: "An item became gold when all its raters agreed; a disagreement on status made the "
    "mention ambiguous, and any other went to an adjudicator",
}


def exhibits(report: Report) -> Iterator[Exhibit]:
    parts = _corpus(report), _rating(report), _gold(report), _analysis(report)
    yield Remark("methods", "Methods", " ".join(sentence for part in parts for sentence in part))


def _corpus(report: Report) -> Iterator[str]:
    study = report.study
    unit = "sentence" if study.unit == Study.Unit.SENTENCE else "whole document"
    yield f"The study held {counted(study.documents.count(), 'document')}, and each item was a {unit}."
    if strata := list(study.strata.order_by("pk")):
        sizes = [f"{each.size:,} of {each.population:,} items" for each in strata]
        if len(strata) > 1:
            sizes = [f"{size} {each.name[:1].lower()}{each.name[1:]}" for size, each in zip(sizes, strata, strict=True)]
        kind = "stratified" if len(strata) > 1 else "simple"
        yield f"We drew a {kind} random sample (seed {study.seed}) of {listed(sizes)}."
    asked = [f"{name} ({', '.join(values)})" for name, values in ATTRIBUTES.items() if name in study.attributes]
    yield f"Mentions of findings and diseases were labelled for {listed(asked)}."


def _rating(report: Report) -> Iterator[str]:
    ratings = report.ratings
    finished = renumber(ratings.task_item[ratings.eligible])[0]

    def distinct(column: str) -> list[int]:
        return [value for value in np.unique(ratings.tasks[column][ratings.eligible]).tolist() if value]

    if ratings.pilot:
        yield f"A pilot round of {counted(ratings.pilot, 'item')} was left out of agreement."
    if not len(finished):
        return
    shared = int(ratings.shared.sum())
    overlap = f", {shared:,} of them rated by two or more who were blind to each other's answers" if shared else ""
    yield f"In all, {counted(len(distinct('rater')), 'rater')} finished {counted(len(finished), 'item')}{overlap}."
    if searched := int(ratings.items["searched"][finished].sum()):
        yield f"Raters chose the spans of the mentions{f' in {searched:,} of these' * (searched < len(finished))}."
    else:
        yield "The spans of the mentions were fixed beforehand."
    if versions := distinct("guidelines"):
        numbers = listed([*map(str, versions)])
        yield f"Raters worked to written guidelines (version{'s' * (len(versions) > 1)} {numbers})."
    imported = ratings.tasks["imported"][ratings.eligible]
    if aided := int(ratings.aided[finished].sum()):
        names = sorted(set(report.study.runs.filter(pk__in=distinct("run")).values_list("name", flat=True)))
        spans = "spans and " * bool((ratings.aided[finished] & ratings.items["searched"][finished]).any())
        yield f"On {counted(aided, 'item')} they saw {spans}labels suggested by {listed(names)}."
        if unaided := int((ratings.arms[finished] == 1).sum()):
            yield f"Another {unaided:,}, drawn at random, were rated with no suggestions, to measure anchoring."
    elif not imported.all():
        yield "No suggested labels were shown."
    if imported.any():
        yield f"We imported {counted(int(imported.sum()), 'rating')} from files."
    if ratings.exposed:
        yield f"Agreement left out {counted(ratings.exposed, 'rating')} made after the rater had seen other answers."


def _gold(report: Report) -> Iterator[str]:
    study, gold, release = report.study, report.gold, report.release
    decisions = Decision.objects.filter(item__study=study)
    if release:
        decisions = decisions.filter(at__lte=release.created_at)
    if len(np.unique(report.ratings.tasks["rater"])) > 1:
        adjudicated = decisions.filter(imported=False).values("item").distinct().count()
        yield f"{POLICIES[study.gold_policy]} ({counted(adjudicated, 'item')} adjudicated)."
    elif len(report.ratings.tasks):
        yield "The single rater's labels served as the gold."
    if imported := decisions.filter(imported=True).count():
        yield f"The gold of {counted(imported, 'item')} was imported."
    whose = "The gold" if report.part == ALL else f"The {report.part} part of the gold"
    frozen = f" (release “{release}”, SHA-256 {release.digest[:12]})" if release else ""
    yield f"{whose}{frozen} held {counted(len(gold.kept), 'mention')} in {counted(int(gold.chosen.sum()), 'item')}."
    if unsettled := report.unsettled:
        yield f"We left out {counted(unsettled, 'item')} whose disagreement was not settled."
    if hidden := int((gold.items.hidden & gold.items["gold"] & gold.in_part).sum()):
        yield f"We also left out {counted(hidden, 'item')} that the author of this report had yet to rate."
    if study.merge_repeated_terms and "status" in study.attributes:
        yield (
            "A term repeated in a sentence counted as ambiguous where its gold labels differed, and as negated where "
            "an algorithm negated any occurrence."
        )


def _named(system: System) -> str:
    if isinstance(system.source, Algorithm):
        return f"{system.name} ({system.source.get_kind_display()} {system.fingerprint[:8]})"
    return system.name if system.imported else f"{system.name} (rules {system.fingerprint[:8]})"


def _analysis(report: Report) -> Iterator[str]:
    study, gold = report.study, report.gold
    if report.ratings.shared.any():
        yield (
            "Agreement was measured on mentions with identical spans by Cohen's kappa (averaged over pairs of raters, "
            "weighted by shared mentions), Fleiss' kappa, Krippendorff's alpha and Gwet's AC1."
        )
    ours = [_named(system) for system in report.loaded if not system.imported]
    yield f"We ran {listed(ours)} on the gold's spans, with the whole document as context."
    if theirs := [system.name for system in report.loaded if system.imported]:
        yield f"The output of {listed(theirs)} was imported, and a gold mention that it lacked counted as a miss."
    tuned = [system.name for system in report.loaded if system.tuned]
    if tuned or report.part != ALL:
        yield f"Clusters were split at random into a development part ({DEVELOPMENT_SHARE:.0%}) and a test part."
    if tuned:
        yield f"Having been made from the development part, {listed(tuned)} had only the test part to be scored on."
    if UNAIDED in gold.views and gold.views[UNAIDED].any():
        yield "Scores are also given for the gold that was made without suggestions."
    if WEIGHTED in gold.views:
        yield "Weighted estimates count each mention by its stratum's size in the corpus over its size in the gold."
    grouped = study.documents.exclude(group__startswith="document:").exists()
    yield (
        f"Intervals are 95% score intervals on an effective sample size that allows for clustering by "
        f"{study.group_by if grouped else 'document'}. Algorithms were compared by a two-sided sign-flip test over "
        f"clusters. All figures come from Pertinent {__version__}."
    )
