from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.adjudication.systems import systems_of
from annotator.studies.creating import create_study
from annotator.workbench.versioning import download, save_model, save_rules, summaries, upload
from assertion.learning import train
from assertion.rules import RuleSet
from tests.helpers import note
from tests.workbench_gold import load_gold, site_notes

PAGES = "/studies/trial/"
NEGEX = RuleSet.builtin("negex")
TEXTS = [f"{text} Visit {number}." for number, text in enumerate(site_notes(12))]


def scored(access):
    """Each version's origin, and whether reports and releases have it."""
    listed = summaries(access, list(access.study.algorithms.all()))
    return {each["title"]: (each["origin"], each["title"] in systems_of(access.study)) for each in listed}


def test_a_model_that_learned_the_test_part_is_not_scored_though_the_notes_came_later(access, page):
    for name, texts in ("all", TEXTS), ("fair", TEXTS[:7]):
        save_model(access, name, train([note(str(n), text) for n, text in enumerate(texts)], rules=NEGEX))
    load_gold(access, *TEXTS[:7])
    assert scored(access) == {"all v1": ("unknown", True), "fair v1": ("unknown", True)}
    load_gold(access, *TEXTS[7:], part="test")
    assert scored(access) == {"all v1": ("test part", False), "fair v1": ("unknown", True)}
    assert "the reports don’t score it" in page.get(PAGES + "workbench/models/").text
    assert "may not be a fair test of fair v1" in page.get(PAGES + "reports/accuracy/", {"algorithm": "fair v1"}).text
    assert "could not confirm" in page.get(PAGES + "reports/methods/").text


def test_rules_tuned_in_another_study_of_the_same_notes_are_not_scored_nor_are_their_copies(access, lead):
    load_gold(other := create_study(lead, "other"), *TEXTS[:4])
    file = download(other, save_rules(other, "site", NEGEX.source, "negex")).content
    load_gold(access, *TEXTS[:4], part="test")
    moved = upload(access, "", "rules", SimpleUploadedFile("moved.txt", file.replace(b"\n", b"\r\n")))
    assert bytes(moved.content).decode() == NEGEX.source
    save_rules(access, "copy", NEGEX.source + "nil", "moved v1")
    save_rules(access, "fresh", NEGEX.source, "negex")
    assert scored(access) == {
        "moved v1": ("test part", False),
        "copy v1": ("test part", False),
        "fresh v1": ("development", True),
    }
