"""Own attributes, questions and concepts, by keys alone, from rating to gold."""

from playwright.sync_api import expect

from annotator.adjudication.models import Outcome
from annotator.studies.designing import change_design
from assertion import STANDARD, Schema
from assertion.schema import Attribute, Question
from tests.annotator.adjudication.test_concepts import TERMS, use_terms
from tests.browser.rating import assign, press, shows, start
from tests.browser.test_adjudication import side_with
from tests.helpers import give_task, item_of

OWN = [
    Attribute("severity", ("mild", "moderate", "severe")),
    Attribute("segment", tuple(f"S{n}" for n in range(1, 13)), "S1"),
    *(
        Attribute(name, ("not stated", "yes", "no"), "not stated")
        for name in ("acute", "new", "treated", "imaged", "sure")
    ),
]
QUESTIONS = Question("embolism", "Is there an embolism?", ("yes", "no")), Question("scan", "A scan?", ("yes", "no"))


def fits(page):
    """Nothing in the panel runs out of its card, and the page doesn't scroll sideways."""
    return page.evaluate(
        """() => [document.documentElement, ...document.querySelectorAll(".panel, .panel button")]
            .every(each => each.scrollWidth <= each.clientWidth + 1)"""
    )


def test_ten_attributes_twenty_concepts_and_questions(
    transactional_db, access, study, ann, ben, cat, adjudicator, page_for, serious_findings, tmp_path
):
    change_design(access, schema=Schema((*STANDARD.attributes, *OWN), QUESTIONS), mentions="fixed")
    use_terms(access, tmp_path, TERMS + "".join(f"malady {n},M{n},Malady {n}\n" for n in range(18)))
    assign(access, ann, "PE: lungs clear. CT shows a small PE.")
    item = item_of(study, "n1")
    give_task(item, ben), give_task(item, cat)

    page = start(page_for(ann))
    expect(page.locator("#concept strong")).to_have_text("Pulmonary embolism")
    assert serious_findings(page) == []
    expect(page.locator("#proceed")).to_be_in_viewport(ratio=1)
    press(page, "x v 1 2 k")
    page.keyboard.type("pleu")
    press(page, "Enter")
    expect(page.locator("#concept strong")).to_have_text("Pleural effusion")
    press(page, "Space 3 Space")
    shows(page, message="Answer the question first.")
    expect(page.locator("#labels")).to_be_hidden()
    press(page, "1 1 2 Space")
    expect(page.get_by_text("That’s everything")).to_be_visible()
    shows(page, saved="Saved")
    for rater, keys in (ben, "x v 1 2 Space 3 2 2 Space"), (cat, "6 Space 1 v 1 2 q 3 Space 2 2 Space"):
        press(other := start(page_for(rater)), keys)
        expect(other.get_by_text("That’s everything")).to_be_visible()
        shows(other, saved="Saved")

    page = page_for(adjudicator)
    page.goto(f"/studies/trial/adjudicate/{item.pk}/")
    shows(page, what="Rejected by some · 1 of 3")
    assert serious_findings(page) == []
    for width in 390, 768, 1280:
        page.set_viewport_size({"width": width, "height": 800})
        assert fits(page)
    press(page, "x ArrowRight")
    shows(page, what="Concepts differ · 2 of 3")
    press(page, side_with(page, "Pleural effusion"))
    shows(page, term="Is there an embolism?")
    press(page, "1 Enter")
    page.wait_for_url("**/adjudicate/")
    gold = Outcome.objects.get()
    [mention] = gold.mentions
    labels = [mention.get(name) for name in ("code", "severity", "segment", "acute")]
    assert (mention.start, labels) == (34, ["J90", "severe", "S12", "not stated"])
    assert gold.answers == {"embolism": "yes", "scan": "no"}


def test_chart_review_takes_a_key_for_the_answer_and_one_to_finish(transactional_db, access, study, ann, page_for):
    change_design(access, preset="chart-review")
    assign(access, ann, "No edema. Has a cough.", "Seen today.", unaided=True)
    page = start(page_for(ann))
    expect(page.locator("#note .term")).to_have_text(["edema", "cough"])
    expect(page.locator("#wrong")).to_be_hidden()
    press(page, "ArrowRight ArrowRight")
    shows(page, place="2 of 2 highlighted terms")
    press(page, "1 3 Space")
    shows(page, document="n2")
    press(page, "Space 2 Space")
    expect(page.get_by_text("That’s everything")).to_be_visible()
    shows(page, saved="Saved")
    assert [each.answers["condition"] for each in Outcome.objects.order_by("item")] == ["unclear", "no"]
