import pytest
from playwright.sync_api import expect

from annotator.adjudication.models import Decision, Outcome
from annotator.studies.designing import change_design
from tests.annotator.adjudication.support import rate
from tests.helpers import give_task, item_of, load, note

SELECT = """word => {
    const node = [...document.getElementById("note").childNodes].find(each => each.data?.includes(word));
    const at = node.data.indexOf(word);
    getSelection().setBaseAndExtent(node, at + 1, node, at + 3);
}"""


def gold(study, name):
    outcome = Outcome.objects.get(item=item_of(study, name))
    text = outcome.item.text
    return [(text[m.start : m.end], m.status, m.temporality) for m in outcome.mentions]


def side_with(page, words):
    return page.locator("[data-side]", has_text=words).get_attribute("aria-keyshortcuts")


@pytest.fixture
def page(transactional_db, access, ann, ben, adjudicator, page_for):
    first = note("n1", "No [rash|absent]."), note("n2", "🙂 <b>\r\n[Bad knee pain]; [cough]; old gout.")
    second = note("n1", "No [rash]."), note("n2", "🙂 <b>\r\nBad [knee pain]; cough; old gout.")
    load(access, *first, rater=ann)
    load(access, *second, rater=ben)
    page = page_for(adjudicator)
    page.goto("/studies/trial/adjudicate/")
    page.get_by_role("link", name="Start adjudicating").click()
    expect(page.locator("#term")).to_have_text("rash")
    return page


def test_one_key_picks_a_side_and_any_other_answer_can_be_given(page, study, serious_findings):
    assert serious_findings(page) == []
    page.keyboard.press(side_with(page, "absent"))
    expect(page.locator("#term")).to_have_text("Bad knee pain")
    assert gold(study, "n1") == [("rash", "absent", "recent")]

    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("Settle this mention first.")
    page.keyboard.press(side_with(page, "Bad knee pain"))
    expect(page.locator("#term")).to_have_text("cough")
    page.keyboard.press("3")
    page.evaluate(SELECT, "gout")
    for key in "n15":
        page.keyboard.press(key)
    page.get_by_role("button", name="patient", exact=True).click()
    page.keyboard.press("r")
    page.keyboard.type("Both missed the gout")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Nothing to settle")).to_be_visible()
    assert gold(study, "n2") == [
        ("Bad knee pain", "present", "recent"),
        ("cough", "ambiguous", "recent"),
        ("gout", "present", "historical"),
    ]
    assert Decision.objects.latest("pk").reason == "Both missed the gout"


def test_a_failed_save_says_so_and_keeps_the_choices(page, study):
    page.context.set_offline(True)
    page.keyboard.press(side_with(page, "absent"))
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    page.context.set_offline(False)
    page.keyboard.press("Enter")
    expect(page.locator("#document")).to_have_text("n2")
    assert gold(study, "n1") == [("rash", "absent", "recent")]


def test_one_raters_answer_is_not_called_agreement(transactional_db, access, study, ann, adjudicator, page_for):
    load(access, note("n1", "No [rash|absent]."), rater=ann)
    page = page_for(adjudicator)
    page.goto(f"/studies/trial/adjudicate/{item_of(study, 'n1').pk}/")
    expect(page.locator("#what")).to_contain_text("One rater")


def test_nothing_is_decided_unseen(transactional_db, access, study, ann, ben, adjudicator, page_for):
    change_design(access, gold_policy="ambiguous")
    load(access, note("n1", "[Gout|absent], [rash|absent], [cough|historical]."), rater=ann)
    load(access, note("n1", "[Gout], [rash|historical], [cough]."), rater=ben)
    load(access, note("n2", "Seen today."), note("n3", "Seen again."))
    for name in ("n2", "n3"):
        give_task(item_of(study, name), ann)
        rate(study, ann, name, done=False, skip="Wrong patient")
    page = page_for(adjudicator)
    page.goto("/studies/trial/adjudicate/next/")
    expect(page.locator("#left")).to_have_text("2 to settle")
    page.locator("[data-side]", has_text="historical").dblclick()
    expect(page.locator("#left")).to_have_text("1 to settle")
    page.keyboard.press(side_with(page, "recent"))

    expect(page.locator("#document")).to_have_text("n2")
    expect(page.locator("#left")).to_have_text("Nothing marked")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Nothing is marked here")
    page.keyboard.press("z")
    expect(page.locator("#document")).to_have_text("n3")
    expect(page.locator("#left")).to_have_text("Nothing marked")
    page.keyboard.press("o")
    page.keyboard.type("Wrong patient")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Nothing to settle")).to_be_visible()
    assert list(study.outcomes.order_by("item").values_list("state", flat=True)) == ["gold", "gold", "excluded"]
    assert [each[1:] for each in gold(study, "n1")] == [
        ("ambiguous", "recent"),
        ("ambiguous", "historical"),
        ("present", "recent"),
    ]

    rate(study, ben, "n1", "[Gout], [rash|hypothetical], [cough|other].")
    page.goto("/studies/trial/adjudicate/next/")
    expect(page.locator("#term")).to_have_text("rash")
    page.keyboard.press("Enter")
    expect(page.locator("#term")).to_have_text("cough")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Nothing to settle")).to_be_visible()
