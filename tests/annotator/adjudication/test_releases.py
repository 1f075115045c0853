import pytest

from annotator.adjudication.freezing import freeze
from annotator.adjudication.gold import gold_items
from annotator.studies.creating import create_study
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
    assert access.study.releases.get().digest[:32] in signed_in(adjudicator).get(url).text
