"""Making the demo studies."""

from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from django.db import transaction

from annotator.accounts.models import User
from annotator.adjudication.freezing import freeze
from annotator.assignment.assigning import assign
from annotator.assignment.sampling import draw_sample
from annotator.common.progress import no_progress
from annotator.corpus.vocabularies import adopt_vocabulary, options_from
from annotator.demo import patients
from annotator.demo.acting import add_notes, adjudicate, free_name, join, rate
from annotator.demo.notation import demo_notes
from annotator.exchange.importing import ImportOptions, import_documents
from annotator.exchange.layers import Layer, LayerKind
from annotator.studies.access import Access
from annotator.studies.creating import create_study
from annotator.studies.models import Role, Study

MENTIONS, PATIENTS = "mentions", "patients"
NAMES = {MENTIONS: "Demo", PATIENTS: "Patient demo"}  # by kind
RATERS = ["simulated-rater-1", "simulated-rater-2", "simulated-rater-3"]
PILOT_NOTES, NOTES_LEFT, DISPUTES_LEFT = 2, 4, 5
SEED = 482  # chosen so that the development part has enough patients for the 2012 experiment
COMMENTS = {"ds-04": "The guidelines could say more about findings that have resolved."}
PATIENTS_DRAWN = 15  # from each stratum


def load_demo(lead: User | None, kind: str = MENTIONS) -> Study:
    return _patient_demo(lead) if kind == PATIENTS else _mention_demo(lead)


def _patient_demo(lead: User | None) -> Study:
    """An imported system, and a stratified sample of patients that two raters and an adjudicator have finished."""
    (notes, run), random = patients.make_corpus(), Random(2012)
    truth = {note.id: note.mentions or [] for note in notes}
    with transaction.atomic(), TemporaryDirectory() as folder:
        study = create_study(lead, free_name(NAMES[PATIENTS]), mentions=Study.Mentions.OPEN).study
        operator, raters = Access(study, lead), [join(study, name, Role.RATER) for name in RATERS[:2]]
        (terms := Path(folder, "terms.csv")).write_text(patients.term_list(), encoding="utf-8", newline="")
        adopt_vocabulary(operator, terms, terms.name, options_from({}))
        add_notes(operator, notes)
        import_documents(operator, run, ImportOptions(Layer(LayerKind.RUN, patients.SYSTEM)))
        plan = {"unit": "patient", "by": "concept", "concept": patients.EMBOLISM, "run": patients.SYSTEM}
        draw_sample(operator, no_progress, [PATIENTS_DRAWN], plan)
        assign(operator, [rater.user for rater in raters if rater.user], overlap=1)
        for rater in raters:
            rate(rater, truth, random, {})
        adjudicate(study, truth)
    return study


def _mention_demo(lead: User | None) -> Study:
    """About thirty notes, mostly rated and adjudicated, with a few of each left for the lead to try."""
    notes, random = demo_notes(), Random(2012)
    truth = {note.id: note.mentions or [] for note in notes}
    with transaction.atomic():
        study = create_study(
            lead, free_name(NAMES[MENTIONS]), mentions=Study.Mentions.OPEN, unaided_share=0.3, seed=SEED
        ).study
        operator, raters = Access(study, lead), [join(study, name, Role.RATER) for name in RATERS]
        users = [rater.user for rater in raters if rater.user]
        add_notes(operator, notes[NOTES_LEFT:])
        pilot = study.items.order_by("pk").values_list("pk", flat=True)[:PILOT_NOTES]
        study.items.filter(pk__in=list(pilot)).update(pilot=True)
        Study.objects.filter(pk=study.pk).update(pilot_review_open=True)
        assign(operator, users, overlap=0.75)
        unsaid = dict(COMMENTS)
        for rater in raters:
            rate(rater, truth, random, unsaid)
        adjudicate(study, truth, leaving=DISPUTES_LEFT)
        freeze(operator, "first-round")
        add_notes(operator, notes[:NOTES_LEFT])
        if lead:
            # Not by `assign`, which would give them the pilot too, and so hide its review.
            for item in study.items.filter(tasks=None):
                study.tasks.create(item=item, rater=lead)
    return study
