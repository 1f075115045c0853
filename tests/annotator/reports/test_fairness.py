"""What the reports do about a look at the test part, and about hard items that were rated first."""

import pytest

from annotator.adjudication.freezing import freeze
from annotator.reports.tabs.caveats import caveats
from annotator.workbench.ordering import start_ordering
from tests.annotator.reports.figures import add_rules, exhibits, report_json, report_of, tally
from tests.helpers import load, note


@pytest.fixture
def split(access, study, ann):
    """In each part, a denial that NegEx finds."""
    load(access, note("development", "No [rash|absent]."), note("test", "No [gout|absent]."), rater=ann)
    for name in "development", "test":
        study.documents.filter(name=name).update(split=name)
    return access


def said(access, **options):
    """The caveats and the methods."""
    return " ".join(caveats(report_of(access, **options))), exhibits(access, "methods", **options)["methods"].meaning


def test_the_report_names_what_was_saved_after_the_test_part_was_opened(split, study, lead, signed_in):
    client, sentences = signed_in(lead), "/studies/trial/reports/mentions/"
    client.get(sentences)
    add_rules(study, "early")
    load(split, note("test", "No [gout|absent]."), run="rival")
    freeze(split, "before")
    assert "gout" in client.post(sentences).text
    assert not any("had been opened" in words for words in said(split))
    add_rules(study, "late")
    load(split, note("test", "No [gout|present]."), run="rival")
    freeze(split, "after")
    for options in {}, {"release": "after"}:
        assert all("before late v1 and rival were saved" in words for words in said(split, **options))
        assert report_json(split, **options)["made_after_opening_test_part"] == ["late v1", "rival"]
    assert not any("had been opened" in words for words in said(split, release="before"))


def test_the_test_part_is_scored_until_the_items_served_hardest_first_are_all_rated(split, study, ann):
    model = add_rules(study, "ours")
    model.kind = "model"
    start_ordering(split, model)
    hard, easy = note("hard", "No [mumps|absent]."), note("easy", "No [fever|absent].")
    load(split, hard, easy)
    study.documents.exclude(name="test").update(split="development")
    assert tally(split)[0] == 2

    load(split, hard, rater=ann)
    study.tasks.update(imported=False)
    assert (tally(split)[0], report_json(split)["part"], tally(split, part="all")[0]) == (1, "test", 3)
    assert all("scored on the test part alone" in words for words in said(split))
    assert all("may be lower" in words for words in said(split, part="all"))

    load(split, easy, rater=ann)
    assert (tally(split)[0], "least certain of first" in said(split)[1]) == (4, True)
