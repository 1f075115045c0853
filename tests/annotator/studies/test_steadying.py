import pytest
from django.db import OperationalError

from annotator.adjudication import gold, settling
from annotator.adjudication.freezing import freeze
from annotator.common.errors import Conflict
from annotator.common.locks import exclusive
from annotator.studies import reshaping
from annotator.studies.access import command_access
from annotator.studies.designing import change_design
from tests.helpers import load, note, run_jobs


@pytest.fixture
def disputed(access):
    """Two disagreements, which the 2001 rule has made gold."""
    change_design(access, gold_policy="ambiguous")
    load(access, note("a", "No [edema|absent]."), note("b", "No [rash|absent]."), rater="one")
    load(access, note("a", "No [edema|present]."), note("b", "No [rash|present]."), rater="two")


@pytest.fixture
def cut_short(access, disputed, monkeypatch):
    def fail_half_way(study, progress):
        settling.settle(study, [study.items.earliest("pk").pk])
        raise OperationalError("database or disk is full")

    with monkeypatch.context() as patched, pytest.raises(OperationalError):  # noqa: PT012
        patched.setattr(reshaping, "settle_study", fail_half_way)
        change_design(access, gold_policy="adjudicated")


def states(study):
    return sorted(study.outcomes.values_list("state", flat=True))


def test_half_changed_gold_is_neither_read_nor_frozen(study, cut_short, lead, signed_in):
    access = command_access("trial")
    assert states(study) == ["disputed", "gold"]
    for read in (gold.gold_items, lambda who: gold.show_gold(who, study.items.all()), lambda who: freeze(who, "v1")):
        with pytest.raises(Conflict, match="still being applied"):
            read(access)
    browser = signed_in(lead)
    assert [browser.get(f"/studies/trial/{page}").status_code for page in ("", "design/", "adjudicate/")] == [
        200,
        200,
        409,
    ]


def test_saving_the_same_design_again_finishes_the_change(study, cut_short):
    assert "gold is worked out afresh" in change_design(command_access("trial"), gold_policy="adjudicated")["message"]
    assert states(study) == ["disputed", "disputed"]
    assert change_design(command_access("trial"), gold_policy="adjudicated") == {"message": "Nothing has changed."}


def test_the_worker_takes_up_a_change_that_was_cut_short(study, cut_short):
    reshaping.resume_changes()
    reshaping.resume_changes()
    run_jobs()
    assert (states(study), study.jobs.count()) == (["disputed", "disputed"], 1)
    assert not gold.gold_items(command_access("trial")).exists()


def test_a_change_made_while_another_is_applied_is_not_struck_off_with_it(access, study, disputed, monkeypatch):
    def overtaken(study, progress):
        monkeypatch.undo()
        settling.settle_study(study)
        with monkeypatch.context() as patched:
            patched.setattr("annotator.jobs.running.SMALL_STUDY", 0)
            change_design(command_access("trial"), gold_policy="ambiguous")

    monkeypatch.setattr(reshaping, "settle_study", overtaken)
    change_design(access, gold_policy="adjudicated")
    assert (states(study), study.unapplied) == (["gold", "gold"], {})


def test_a_change_in_a_busy_study_waits_in_a_job(access, study, disputed):
    with exclusive(f"study-{study.pk}"):
        assert change_design(access, gold_policy="adjudicated").active
    run_jobs()
    assert states(study) == ["disputed", "disputed"]


def test_a_save_that_began_under_the_old_policy_is_settled_under_the_new(study, disputed):
    before = command_access("trial").study
    change_design(command_access("trial"), gold_policy="adjudicated")
    settling.settle(before, study.items.values_list("pk", flat=True))
    assert states(study) == ["disputed", "disputed"]
