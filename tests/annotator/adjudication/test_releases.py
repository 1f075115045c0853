import pytest
from django.db.models import TextField, Value
from django.db.models.functions import Cast, Replace

from annotator.adjudication.freezing import freeze, record_of
from annotator.adjudication.gold import gold_items
from annotator.adjudication.hashing import evidence_hash
from annotator.adjudication.models import Release, ReleaseDocument, ReleaseItem
from annotator.common.progress import no_progress
from annotator.exchange.archive.validating import find_fault
from annotator.studies.creating import create_study
from annotator.studies.designing import change_design
from assertion import InputError
from tests.helpers import load, note, run_jobs

NOTES = [note("a", "No [rash|absent]."), note("b", "[Gout|historical].")]


def test_a_release_stays_as_it_was_when_the_gold_moves_on(access, ann, ben):
    load(access, *NOTES, rater=ann)
    release = freeze(access, "v1")
    load(access, note("a", "No [rash]."), rater=ben)
    assert (gold_items(access).count(), gold_items(access, release).count()) == (1, 2)
    later = freeze(access, "v2")
    assert (later.item_count, later.unsettled_count) == (1, 1)
    assert later.digest != release.digest


def test_the_hash_is_of_the_content_alone(access, lead):
    twin, other = create_study(lead, "Twin"), create_study(lead, "Other")
    load(access, *NOTES, rater=lead)
    load(twin, *NOTES[::-1], gold=True)
    load(other, NOTES[0], note("b", "[Gout]."), gold=True)
    assert freeze(access, "x").digest == freeze(twin, "y").digest != freeze(other, "x").digest


def test_the_hash_covers_concepts_only_where_they_are_asked_for(lead):
    def frozen(code, asks):
        access = create_study(lead, f"{code} {asks}", asks_concepts=asks)
        gold = note("a", "A [PE].")
        gold.mentions[0].code = code
        load(access, gold, gold=True)
        return access, freeze(access, "v1")

    (asking, coded), (other, plain) = frozen("I26", True), frozen("I26", False)
    assert plain.digest == frozen("J90", False)[1].digest
    assert len({plain.digest, coded.digest, frozen("J90", True)[1].digest}) == 3

    # An archive's check follows what was asked at the time, also in a release of 0.1 that got its record later.
    change_design(asking, asks_concepts=False)
    change_design(other, asks_concepts=True)
    plain.documents.all().delete()
    other.study.releases.update(record=None, evidence_digest="")
    assert record_of(other.study.releases.get(), no_progress).design["asks_concepts"]
    assert (find_fault(asking.study), find_fault(other.study)) == (None, None)


@pytest.mark.parametrize(
    ("rows", "column", "old", "new"),
    [
        (Release.objects, "record", '"adjudicated"', '"majority"'),
        (ReleaseDocument.objects, "evidence", '"exposed":false', '"exposed":true'),
        (ReleaseItem.objects, "sources", '"single"', '"agreed"'),
    ],
)
def test_the_second_hash_covers_what_the_first_leaves_out(access, ann, rows, column, old, new):
    load(access, *NOTES, rater=ann)
    release = freeze(access, "v1")
    assert (evidence_hash(release), find_fault(access.study)) == (release.evidence_digest, None)
    edited = Replace(Cast(column, TextField()), Value(old), Value(new))
    rows.update(**{column: Cast(edited, rows.model._meta.get_field(column))})
    assert find_fault(access.study) == "the evidence of the release 'v1' is not what its hash says"


def test_the_form_of_the_second_hash_never_changes(access):
    load(access, *NOTES, gold=True)
    release = freeze(access, "v1")
    release.record = {"version": "0.2.0", "design": {"seed": 1, "overlap": 0.5}}
    release.documents.update(evidence='{"items":[]}')
    release.entries.update(design_version=1)
    assert evidence_hash(release) == "d120714ea98c98f7e7d92af64175da011fd9d18180a00f83bc002091ddb12727"


def test_a_name_is_used_once_and_there_must_be_gold(access):
    with pytest.raises(InputError, match="no gold"):
        freeze(access, "v1")
    load(access, *NOTES, gold=True)
    freeze(access, "v1")
    with pytest.raises(InputError, match="already"):
        freeze(access, "v1")


def test_a_lead_freezes_from_the_page_and_an_adjudicator_cannot(signed_in, access, lead, adjudicator):
    load(access, *NOTES, gold=True)
    url = "/studies/trial/adjudicate/releases/"
    assert signed_in(adjudicator).post(url, {"name": "theirs"}).status_code == 403
    signed_in(lead).post(url, {"name": "v1"})
    run_jobs()
    release, listing = access.study.releases.get(), signed_in(adjudicator).get(url).text
    assert (release.digest[:32] in listing, release.evidence_digest[:32] in listing) == (True, True)
