import pytest
from django.core.exceptions import PermissionDenied
from django.core.management import CommandError, call_command
from django.utils import timezone

from annotator.accounts.models import User
from annotator.assignment import starting
from annotator.assignment.assigning import assign, release_rater
from annotator.assignment.changing import take_back
from annotator.assignment.tracking import team_progress
from annotator.studies.access import Access
from annotator.studies.creating import create_study
from assertion import InputError
from tests.annotator.assignment.support import fill, finish, loads, queue, shares, snapshot, teams
from tests.helpers import load, note, run_jobs


def test_the_command_gives_a_quarter_to_two_raters_and_makes_their_accounts(access, study, capsys):
    fill(access, 40)
    call_command("assign", "trial", "--rater", "A", "--rater", "B", "--overlap", "0.25")
    assert shares(study) == {"A": 15, "B": 15, "A+B": 10}
    assert study.items.filter(unaided=True).count() == 8
    assert not User.objects.get(username="A").has_usable_password()
    assert "A: 25 to rate" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--rater", "B", "--overlap", "25"], "from 0 to 1"),
        (["--rater", "B", "--overlap", "nan"], "from 0 to 1"),
        (["--rater", "a", "--overlap", "0.5"], "needs two raters"),
        (["--rater", "B", "--raters-per-item", "3"], "more than the 2"),
        (["--rater", "B", "--scheme", "each", "--overlap", "0.5"], "not both"),
        (["--rater", "viewer"], "is a viewer"),
        (["--rater", "no/good"], "can't be an account's name"),
    ],
)
def test_a_refused_command_changes_nothing(access, study, viewer, arguments, cause):
    fill(access, 4)
    before = User.objects.count(), study.memberships.count(), study.events.count()
    with pytest.raises(CommandError, match=cause):
        call_command("assign", "trial", "--rater", "A", *arguments)
    assert (User.objects.count(), study.memberships.count(), study.events.count()) == before
    assert not study.tasks.exists()


def test_only_a_lead_assigns_and_only_to_members(access, study, ann, outsider):
    fill(access, 2)
    with pytest.raises(PermissionDenied):
        assign(Access(study, ann, "rater"), [ann])
    with pytest.raises(InputError, match="not an active member"):
        assign(access, [outsider])


def test_an_item_with_nothing_to_rate_goes_to_nobody(access, study, ann):
    empty = note("empty", "All is well.")
    empty.mentions = []
    load(access, empty)
    with pytest.raises(InputError, match="no item has a mention"):
        assign(access, [ann])
    fill(access, 1)
    assign(access, [ann])
    assert teams(study) == {"n0": {"ann"}}


def test_the_chain_is_the_papers(access, study, ann, ben, cat):
    fill(access, 1000)
    assign(access, [ann, ben, cat], scheme="chain", overlap=0.2)
    assert shares(study) == {"ann": 300, "ann+ben": 100, "ben": 200, "ben+cat": 100, "cat": 300}


def test_every_item_can_go_to_k_raters(access, study, ann, ben, cat):
    fill(access, 12)
    assign(access, [ann, ben, cat], raters_per_item=2)
    assert shares(study) == {"ann+ben": 4, "ann+cat": 4, "ben+cat": 4}


def test_the_seed_decides_everything(lead, ann, ben):
    def outcome(name, seed):
        access = create_study(lead, name, seed=seed)
        for rater in (ann, ben):
            access.study.memberships.create(user=rater, role="rater")
        fill(access, 30)
        assign(access, [ann, ben])
        return list(queue(access.study, ann).values_list("item__document__name", "item__unaided"))

    assert outcome("One", 1) == outcome("Two", 1) != outcome("Three", 2)


def test_neither_order_nor_task_numbers_reveal_the_overlap(access, study, ann, ben):
    fill(access, 200)
    assign(access, [ann, ben], overlap=0.5)
    raters = teams(study)
    ids, names = zip(*queue(study, ann).values_list("pk", "item__document__name"), strict=True)
    halves = [sum(len(raters[name]) == 2 for name in half) for half in (names[:75], names[75:])]
    assert min(halves) >= 40
    assert sorted(ids) == list(range(min(ids), min(ids) + 150))
    assert list(names) != sorted(names, key=lambda name: int(name[1:]))


def test_running_again_changes_nothing_and_new_notes_get_their_share(access, study, ann, ben):
    fill(access, 40)
    assign(access, [ann, ben], overlap=0.25)
    finish(queue(study, ann)[:7])
    before = snapshot(study)
    assert assign(access, [ben, ann], overlap=0.25)["added"] == 0
    assert snapshot(study) == before

    fill(access, 40, first=40)
    assign(access, [ann, ben])
    assert shares(study) == {"ann": 30, "ben": 30, "ann+ben": 20}
    assert {row[:4] for row in before} <= {row[:4] for row in snapshot(study)}
    assert study.items.filter(unaided=True).count() == 16


def test_a_new_rater_takes_only_unstarted_work_and_the_overlap_stays(access, study, ann, ben, cat):
    fill(access, 60)
    assign(access, [ann, ben], overlap=0.5)
    touched = finish(queue(study, ann)[:10]) + list(queue(study, ben).values_list("pk", flat=True)[:5])
    study.tasks.filter(pk__in=touched).update(served_at=timezone.now())
    kept = [row for row in snapshot(study) if row[0] in touched]
    shared = {name for name, raters in teams(study).items() if len(raters) == 2}

    assign(access, [ann, ben, cat])
    assert [row for row in snapshot(study) if row[0] in touched] == kept
    assert loads(study) == {"ann": 30, "ben": 30, "cat": 30}
    assert {name for name, raters in teams(study).items() if len(raters) == 2} == shared


def test_a_rater_who_is_left_out_keeps_what_they_finished(access, study, ann, ben, cat):
    fill(access, 30)
    assign(access, [ann, ben, cat], overlap=0.2)
    done = finish(queue(study, cat)[:4])
    assign(access, [ann, ben])
    assert set(study.tasks.filter(rater=cat).values_list("pk", flat=True)) == set(done)
    assert loads(study) == {"ann": 16, "ben": 16, "cat": 4}


@pytest.mark.parametrize("small_study", [5000, 0])
def test_a_leavers_work_is_shared_out_and_none_is_lost(access, study, ann, ben, cat, small_study, monkeypatch):
    monkeypatch.setattr("annotator.jobs.running.SMALL_STUDY", small_study)
    fill(access, 30)
    assign(access, [ann, ben, cat], overlap=0.4)
    finish(queue(study, cat)[:3])
    half_done = queue(study, cat).first()
    study.tasks.filter(pk=half_done.pk).update(version=1)
    sizes = {name: len(raters) for name, raters in teams(study).items()}
    others = [row for row in snapshot(study) if row[2] != cat.pk]

    release_rater(access, cat)
    run_jobs()
    assert {name: len(raters) for name, raters in teams(study).items()} == sizes
    assert set(others) <= set(snapshot(study))
    assert sorted(study.tasks.filter(rater=cat).values_list("state", flat=True)) == ["done"] * 3 + ["skipped"]
    assert study.outcomes.filter(item=half_done.item).exists()


def test_an_item_that_was_shown_stays_aided_after_its_task_is_taken_back(access, study, ann):
    fill(access, 10)
    study.unaided_share = 0
    study.save()
    assign(access, [ann])
    shown = queue(study, ann).first()
    study.tasks.filter(pk=shown.pk).update(served_at=timezone.now())
    take_back(access)
    assert not study.tasks.exists()
    study.unaided_share = 1
    study.save()
    assign(access, [ann])
    assert list(study.items.filter(unaided=False)) == [shown.item]


def test_imported_work_counts_as_a_rating(access, study, ben):
    load(access, *(note(f"n{n}", "No [edema|absent].") for n in range(10)), rater="old")
    assign(access, [ben], overlap=0.5)
    assert shares(study) == {"old": 5, "ben+old": 5}
    assert study.outcomes.filter(state="waiting").count() == 5
    assert study.items.filter(unaided=True).count() == study.tasks.filter(rater=ben, item__unaided=True).count() == 1


def test_work_saved_during_an_assignment_is_not_moved(access, study, ann, ben):
    fill(access, 10)
    assign(access, [ann])
    saved = []

    def rater_saves_meanwhile(done, total):
        saved.extend(() if saved else finish(queue(study, ann)[:3]))

    assign(access, [ben], overlap=0, progress=rater_saves_meanwhile)
    assert set(study.tasks.filter(rater=ann).values_list("pk", flat=True)) == set(saved)
    assert shares(study) == {"ann": 3, "ben": 7}


def test_reopened_work_leaves_the_gold_and_is_on_the_record(access, study, ann):
    fill(access, 3)
    assign(access, [ann])
    finish(queue(study, ann))
    with pytest.raises(InputError, match="reason"):
        starting.reopen(access, ann, " ")
    with pytest.raises(InputError, match="finished nothing in a document named 'n9'"):
        starting.reopen(access, ann, "New guidelines", "n9")
    starting.reopen(access, ann, "New guidelines", "n1")
    task = queue(study, ann).get()
    assert (task.item.document.name, task.version, task.mentions[0].status) == ("n1", 2, "absent")
    assert study.outcomes.filter(state="gold").count() == 2
    assert study.events.get(action="reopened work").detail == f"ann, because: New guidelines (tasks {task.pk})"
    take_back(access)
    assert queue(study, ann).get() == task


def test_progress_has_each_raters_pace_and_time_left(access, study, ann, ben):
    fill(access, 20)
    assign(access, [ann, ben], overlap=0)
    finish(queue(study, ann)[:2], seconds=10)
    finish(queue(study, ann)[:2], seconds=20)
    rows = [(row.rater, row.done, row.left, row.seconds_per_item, row.seconds_left) for row in team_progress(access)]
    assert rows == [(ann, 4, 6, 15, 90), (ben, 0, 10, None, None)]
