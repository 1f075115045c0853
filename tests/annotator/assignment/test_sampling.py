import pytest

from annotator.assignment.assigning import assign
from annotator.assignment.estimating import estimate
from annotator.assignment.sampling import clear_sample
from annotator.assignment.starting import draw_pilot, draw_sample
from assertion import InputError
from tests.annotator.assignment.support import fill, finish, queue, shares


def sampled(study):
    return set(study.items.exclude(stratum=None).values_list("document__name", flat=True))


def test_a_stratified_sample_keeps_each_stratums_size_and_is_what_gets_assigned(access, study, ann, ben):
    fill(access, 90)
    draw_sample(access, [20, 20])
    with_phrase, without = study.strata.order_by("pk")
    assert [(each.population, each.size) for each in (with_phrase, without)] == [(30, 20), (60, 20)]
    assert [item.text for item in with_phrase.items.all()] == ["No edema."] * 20
    assert not without.items.filter(document__text="No edema.").exists()

    assign(access, [ann, ben], overlap=0.5)
    assert not study.tasks.filter(item__stratum=None).exists()
    for stratum in (with_phrase, without):
        assert shares(study, item__stratum=stratum)["ann+ben"] == 10
        assert stratum.items.filter(unaided=True).count() == 4


def test_a_sample_larger_than_its_stratum_is_refused(access, study):
    fill(access, 9)
    with pytest.raises(InputError, match="With a negation phrase: there are only 3"):
        draw_sample(access, [4, 2])
    assert not study.strata.exists()


def test_a_sample_can_grow_after_rating_begins_but_never_loses_work(access, study, ann):
    fill(access, 50)
    draw_sample(access, [10])
    first = sampled(study)
    assert first != {f"n{n}" for n in range(10)}
    assign(access, [ann])
    finish(queue(study, ann))
    with pytest.raises(InputError, match="10 or more"):
        draw_sample(access, [9])
    with pytest.raises(InputError, match="has begun"):
        clear_sample(access)
    draw_sample(access, [15])
    assert len(sampled(study)) == study.strata.get().size == 15
    assert first < sampled(study)


def test_a_sample_takes_back_unstarted_work_outside_it(access, study, ann):
    fill(access, 20)
    assign(access, [ann])
    draw_sample(access, [5])
    assert set(study.tasks.values_list("item__document__name", flat=True)) == sampled(study)


def test_everyone_rates_the_pilot_first_and_it_stays_out_of_the_sample(access, study, ann, ben, cat):
    fill(access, 40)
    draw_pilot(access, [ann, ben], 4)
    assert shares(study) == {"ann+ben": 4}
    assert set(study.items.filter(pilot=True).values_list("document__split", flat=True)) == {"development"}
    draw_sample(access, [30])
    assert study.strata.get().population == 36
    assign(access, [ann, ben, cat], overlap=0)
    assert shares(study) == {"ann+ben+cat": 4, "ann": 10, "ben": 10, "cat": 10}
    assert list(queue(study, cat).values_list("item__pilot", flat=True)) == [True] * 4 + [False] * 10


def test_a_pilot_drawn_after_assignment_still_comes_first(access, study, ann, ben):
    fill(access, 20)
    assign(access, [ann, ben], overlap=0)
    draw_pilot(access, [ann], 3)
    for rater in (ann, ben):
        assert list(queue(study, rater).values_list("item__pilot", flat=True)[:4]) == [True, True, True, False]


def test_a_pilot_shrinks_only_as_far_as_it_is_unstarted(access, study, ann, ben):
    fill(access, 20)
    draw_pilot(access, [ann, ben], 5)
    done = finish(queue(study, ann)[:2])
    with pytest.raises(InputError, match="started on 2"):
        draw_pilot(access, [], 0)
    draw_pilot(access, [ann, ben], 2)
    assert shares(study) == {"ann+ben": 2}
    assert study.tasks.filter(pk__in=done).count() == 2


def test_expected_intervals_narrow_with_size_and_overlap(access):
    fill(access, 240)
    small, large, shared = estimate(access, [60], 0.2), estimate(access, [], 0.2), estimate(access, [], 1)
    assert (small["mentions"], large["mentions"], large["prevalence"]) == (60, 240, pytest.approx(1 / 3))
    assert large["sensitivity"] == pytest.approx(1.96 * (0.8 * 0.2 / 80) ** 0.5, abs=0.005)
    assert small["sensitivity"] > 1.7 * large["sensitivity"]
    assert shared["kappa"] < large["kappa"] < small["kappa"]
    assert estimate(access, [], 0)["kappa"] is None


def test_a_lead_who_has_read_the_pilots_answers_is_not_given_it(access, study, lead, ann):
    fill(access, 6)
    draw_pilot(access, [ann], 2)
    finish(queue(study, ann))
    access.saw(study.items.filter(pilot=True).values_list("pk", flat=True), answers=True)
    assign(access, [ann, lead], overlap=0)
    assert shares(study, item__pilot=True) == {"ann": 2}
