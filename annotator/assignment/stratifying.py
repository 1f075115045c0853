"""What a sample is drawn from: the corpus as items, notes or patients, divided into strata."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import orjson
from django.db.models import Exists, OuterRef, QuerySet, TextChoices, TextField
from django.db.models.functions import Cast

from annotator.assignment.checking import begun
from annotator.assignment.models import StratumNote
from annotator.common.progress import Progress, no_progress
from annotator.corpus.batching import document_batches
from annotator.corpus.concept_list import vocabulary_of
from annotator.corpus.engines import labeler
from annotator.corpus.models import Item, Output, Run
from annotator.corpus.runs import runs_of
from annotator.studies.models import Study
from assertion import InputError, Mention
from assertion.concepts import Vocabulary
from assertion.deriving import derive_labels
from assertion.positivity import ConceptResult
from assertion.rules import has_negation_phrase

MOST_STRATA = 20
BY_NEGATION = ("With a negation phrase", "Without a negation phrase")
BY_RESULT = {
    ConceptResult.POSITIVE: "Positive",
    ConceptResult.MENTIONED: "Mentioned, but not positive",
    ConceptResult.UNMENTIONED: "No mention",
}
NOT_IN_RUN = "Not in the run"


class SampleUnit(TextChoices):
    ITEM = "item"
    NOTE = "note"
    PATIENT = "patient"  # a group of notes, by the study's `group_by`


class StratifyBy(TextChoices):
    NOTHING = "nothing"
    CONCEPT = "concept"
    FIELD = "field"
    NEGATION = "negation"


@dataclass(frozen=True)
class SamplePlan:
    """All that is chosen about a sample but its sizes. `check_plan` fills in a `unit` or `run` that is left empty."""

    unit: str = ""
    by: str = StratifyBy.NOTHING.value
    concept: str = ""  # a mention's code
    run: str = ""  # the name of the run whose result for the concept makes the strata
    field: str = ""  # of the notes' metadata

    def __str__(self) -> str:
        strata = {
            StratifyBy.CONCEPT: f", stratified by the result of {self.run} for {self.concept}",
            StratifyBy.FIELD: f", stratified by {self.field}",
            StratifyBy.NEGATION: ", stratified by whether a negation phrase occurs",
        }
        return f"{self.unit}s{strata.get(StratifyBy(self.by), '')}"


class Candidate(NamedTuple):
    """An item, note or patient that can be drawn."""

    name: str  # of its document or group. With `start`, this decides its random number
    documents: list[int]
    item: int | None = None  # None: every item of these documents
    start: int = 0


Frame = dict[str, list[Candidate]]  # by stratum, in the order in which sizes are given


def plan_of(study: Study) -> SamplePlan:
    """The plan by which the study's sample was drawn."""
    if study.sampling:
        return SamplePlan(**{name: study.sampling[name] for name in SamplePlan.__annotations__})
    return _item_plan(study.strata.count())  # release 0.1 drew only these, and recorded no plan


def _item_plan(strata: int) -> SamplePlan:
    return SamplePlan(SampleUnit.ITEM.value, (StratifyBy.NEGATION if strata == 2 else StratifyBy.NOTHING).value)


def check_plan(study: Study, plan: SamplePlan | None, sizes: Sequence[int] = ()) -> SamplePlan:
    """With no plan, a sample of notes or patients keeps its own. Otherwise two sizes stratify items by negation."""
    if plan is None:
        drawn = plan_of(study)
        return _item_plan(len(sizes)) if sizes and drawn.unit == SampleUnit.ITEM else drawn
    whole = plan.by in (StratifyBy.CONCEPT, StratifyBy.FIELD)
    unit = plan.unit or (SampleUnit.NOTE if whole else SampleUnit.ITEM).value
    if whole and unit == SampleUnit.ITEM:
        raise InputError(f"Strata by a {plan.by} hold whole notes or patients. Choose one of those to draw.")
    if plan.by == StratifyBy.NEGATION and unit != SampleUnit.ITEM:
        raise InputError(f"Nearly every {unit} has a negation phrase somewhere, so only items are stratified by it.")
    if unit == SampleUnit.PATIENT and not study.documents.filter(group__startswith=f"{study.group_by}:").exists():
        raise InputError(f"No note has the field “{study.group_by}”, so there are no patients to draw.")
    if whole and not getattr(plan, plan.by):
        raise InputError(f"Name the {plan.by} to stratify by.")
    checked = SamplePlan(unit, plan.by, field=plan.field if plan.by == StratifyBy.FIELD else "")
    if plan.by == StratifyBy.CONCEPT:
        run = run_named(study, plan.run)
        return replace(checked, concept=_code_for(study, run, plan.concept), run=run.name)
    return checked


def vocabulary_for(study: Study, run: Run) -> Vocabulary:
    """The vocabulary that gave the run's mentions their codes. For an imported run, that is the study's."""
    return labeler(vocabulary=vocabulary_of(study) if run.imported else run.vocabulary).vocabulary


def _code_for(study: Study, run: Run, concept: str) -> str:
    """The code of a concept given by code, name or term. Words that the run itself uses as a code stay as they are."""
    vocabulary = vocabulary_for(study, run)
    named = (code for code, name in vocabulary.concepts.items() if name.casefold() == concept.casefold())
    code = next(named, None) or vocabulary.code_of(concept)
    return code if code and code != concept and not _mentioning(run, concept).exists() else concept


def _mentioning(run: Run, code: str) -> QuerySet[Output]:
    """The outputs that may have this code. Searching the stored text is far faster than decoding every output."""
    stored = run.outputs.alias(stored=Cast("mentions", TextField()))
    return stored.filter(stored__contains=orjson.dumps(code).decode())


def run_names(study: Study) -> list[str]:
    """The names of the study's runs, with the pre-annotator first."""
    return list(dict.fromkeys(study.runs.order_by("-suggests", "-pk").values_list("name", flat=True)))


def run_named(study: Study, name: str) -> Run:
    """The latest run of that name. An empty name gives the pre-annotator."""
    runs = runs_of(study).order_by("-suggests", "-pk")
    if run := (runs.filter(name=name) if name else runs).first():
        return run
    raise InputError(f"There is no run named “{name}”. The runs here: {', '.join(run_names(study)) or 'none yet'}.")


def results_basis(study: Study) -> str:
    """A hash of what the run's results for the sample's units depend on, apart from our algorithms' own rules."""
    vocabulary, imports = vocabulary_of(study), study.imports.filter(layer=f"run:{study.sampling['run']}")
    times = [each.timestamp() for each in imports.order_by("pk").values_list("created_at", flat=True)]
    # A patient stays in their stratum when they gain or lose a note, though their result may change.
    by_patient = study.sampling["unit"] == SampleUnit.PATIENT
    notes = by_patient and StratumNote.objects.filter(stratum__study=study).count()
    parts = vocabulary and vocabulary.fingerprint, study.positive_rule.to_json(), times, notes
    return hashlib.sha256(orjson.dumps(parts)).hexdigest()[:16]


def strata_outdated(study: Study) -> bool:
    """Whether the results that made the sample's strata may have changed. The weights hold either way."""
    return "basis" in study.sampling and study.sampling["basis"] != results_basis(study)


def stratify(study: Study, plan: SamplePlan, progress: Progress = no_progress) -> Frame:
    """For a checked plan. The pilot's items can't be drawn singly, but a note or patient that has one can."""
    if plan.unit == SampleUnit.ITEM:
        return _item_frame(study, plan, progress)
    documents = study.documents.filter(Exists(Item.objects.filter(document=OuterRef("pk"))))
    units: dict[str, list[int]] = defaultdict(list)
    for key, name in documents.values_list("pk", "group" if plan.unit == SampleUnit.PATIENT else "name"):
        units[name].append(key)

    frame: Frame = {name: [] for name in BY_RESULT.values()} if plan.by == StratifyBy.CONCEPT else {}
    stratum_of, earlier = _classifier(study, plan), StratumNote.objects.filter(stratum__study=study)
    kept = dict(earlier.values_list("document", "stratum__name")) if keeps_strata(study, plan) else {}
    for name, keys in units.items():
        stratum = next((kept[key] for key in keys if key in kept), None) or stratum_of(keys)
        frame.setdefault(stratum, []).append(Candidate(name, keys))
    if len(frame) > MOST_STRATA:
        raise InputError(f"“{plan.field}” has {len(frame):,} values, and a sample has up to {MOST_STRATA} strata.")
    return dict(sorted(frame.items())) if plan.by == StratifyBy.FIELD else frame


def keeps_strata(study: Study, plan: SamplePlan) -> bool:
    """Whether units stay in their strata, as they must once rating has begun, so that a larger sample contains this."""
    return plan == plan_of(study) and items_to_keep(study).exists()


def items_to_keep(study: Study) -> QuerySet[Item]:
    """The sample's begun items, which the next draw must include. An outdated sample is replaced whole."""
    return study.items.none() if study.sample_outdated else begun(study).filter(stratum__isnull=False, pilot=False)


def _classifier(study: Study, plan: SamplePlan) -> Callable[[list[int]], str]:
    """Gives the stratum of a unit, from its documents."""
    if plan.by == StratifyBy.CONCEPT:
        return _by_result(study, run_named(study, plan.run), plan.concept)
    if plan.by == StratifyBy.FIELD:
        return _by_field(study, plan.field)
    return lambda _: f"All {plan.unit}s"


def _by_result(study: Study, run: Run, code: str) -> Callable[[list[int]], str]:
    if study.attributes and study.items.filter(spans__isnull=False).exists():
        raise InputError(
            "Raters can't add to this study's fixed mentions, so the sample could not show what the system missed. "
            "Make the mentions open on the Design page, or stratify by something else."
        )
    rule = study.positive_rule

    def result_of(mentions: list[Mention]) -> ConceptResult:
        derive_labels(study.schema, mentions)
        return rule.result(mentions, code)

    reached = run.outputs.filter(has_mentions=True)
    results = dict.fromkeys(reached.values_list("document", flat=True), ConceptResult.UNMENTIONED)
    for document, mentions in _mentioning(run, code).values_list("document", "mentions").iterator():
        results[document] = result_of(mentions)
    if run.imported:  # a quote that isn't in the note still counts towards the run's result
        for document, quotes in reached.exclude(unplaced=[]).values_list("document", "unplaced"):
            mentions = [Mention.labelled(0, 0, quote["labels"], quote["code"]) for quote in quotes]
            results[document] = max(results[document], result_of(mentions))
    if not any(results.values()):
        raise InputError(
            f"The run {run} has no mention of a concept with the code “{code}”. If it uses other codes than the "
            "study's vocabulary, give its code, or upload its vocabulary on Notes."
        )

    def stratum(documents: list[int]) -> str:
        result = max((results[key] for key in documents if key in results), default=None)
        return NOT_IN_RUN if result is None else BY_RESULT[result]

    return stratum


def _by_field(study: Study, field: str) -> Callable[[list[int]], str]:
    metas: Iterator[tuple[int, dict[str, Any]]] = study.documents.values_list("pk", "meta").iterator()
    values = {key: text for key, meta in metas if meta.get(field) is not None and (text := str(meta[field]).strip())}
    if not values:
        raise InputError(f"No note has a value for the field “{field}”.")

    def stratum(documents: list[int]) -> str:
        found = {values[key] for key in documents if key in values}
        value = "(several)" if len(found) > 1 else next(iter(found), "(none)")
        return f"{field[:30]}: {value}"[:100]

    return stratum


def _item_frame(study: Study, plan: SamplePlan, progress: Progress) -> Frame:
    rows = study.items.filter(ratable=True, pilot=False).values_list("document__name", "document", "pk", "start")
    items = [Candidate(name, [document], item, start) for name, document, item, start in rows.iterator(10_000)]
    if plan.by == StratifyBy.NOTHING:
        return {"All items": items}
    negating = set(_negating_items(study, progress))
    return {
        name: [each for each in items if (each.item in negating) == wanted]
        for name, wanted in zip(BY_NEGATION, (True, False), strict=True)
    }


def _negating_items(study: Study, progress: Progress) -> Iterator[int]:
    for batch in document_batches(study.documents.all(), progress):
        texts = dict(batch.values_list("pk", "text"))
        items = Item.objects.filter(document__in=list(texts), ratable=True)
        for pk, document, start, end in items.values_list("pk", "document", "start", "end"):
            if has_negation_phrase(texts[document][start:end]):
                yield pk
