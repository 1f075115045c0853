"""A sample of patients, after the patients are corrected."""

from dataclasses import replace

from annotator.assignment.starting import draw_sample
from annotator.assignment.stratifying import SamplePlan
from tests.annotator.reports.figures import report_json
from tests.helpers import correct, load, note


def visits(patient):
    return [note(f"n{n}", f"Day {n}. No [gout|absent].", patient=patient(n)) for n in range(24)]


def drawn(study):
    return set(study.items.exclude(stratum=None).values_list("document__name", flat=True))


def draw_and_rate(access, size):
    draw_sample(access, [size], SamplePlan("patient"))
    names = drawn(access.study)
    load(access, *(replace(each, meta={}) for each in visits(str) if each.id in names), rater="ann")
    return names


def test_renamed_patients_stay_in_a_sample_that_grows(access):
    load(access, *visits(str))
    samples = [draw_and_rate(access, 4)]
    correct(access, *visits(lambda n: f"pseudonym {n}"))
    samples += [draw_and_rate(access, size) for size in (5, 8)]
    assert samples[0] < samples[1] < samples[2]
    assert [*map(len, samples)] == [4, 5, 8]


def test_only_the_new_sample_stands_for_the_corpus(access):
    load(access, *visits(str))
    first = draw_and_rate(access, 8)
    correct(access, *visits(lambda n: f"p{n // 2}"))
    assert "prevalence" not in report_json(access, level="patient")
    second = draw_and_rate(access, 2)
    report = report_json(access)
    sizes = [report[key]["negex"]["status"]["absent"]["tp"] for key in ("evaluation", "evaluation_unweighted")]
    assert sizes == [4, len(first | second)]
