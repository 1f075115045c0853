from playwright.sync_api import expect

from tests.annotator.adjudication.support import rate
from tests.browser.rating import press, shows
from tests.helpers import load, note, run_jobs


def test_a_team_is_qualified_given_feedback_and_its_gold_checked(access, lead, ann, cat, page_for, serious_findings):
    texts = {"n1": "She has [gout]. She denies [fever].", "n2": "He is well. She denies [fever|absent]."}
    for rater in None, "ann":
        load(access, *(note(*each) for each in texts.items()), rater=rater)
    rate(access.study, ann, "n1", texts["n1"], comment="Does “denies” count?", seconds=4000)
    access.study.documents.update(split="development")

    page = page_for(lead)
    page.goto("/studies/trial/coaching/check/")
    page.get_by_role("button", name="Check the gold").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs()
    expect(page.get_by_text("The same words, with different gold")).to_be_visible()
    assert serious_findings(page) == []
    page.get_by_role("link", name="Raters", exact=True).click()
    page.get_by_role("button", name="Open feedback").click()
    expect(page.get_by_text("Feedback is open.")).to_be_visible()

    page.get_by_role("link", name="Check the gold").click()
    disputed = page.locator("section", has_text="Disputed by neural")
    page.goto(disputed.get_by_role("link", name="Correct or confirm it").get_attribute("href"))
    expect(page.locator("#note .focus")).to_contain_text("fever")
    press(page, "2 Enter")
    expect(page.get_by_role("alert")).to_contain_text("give a reason")
    page.keyboard.type("A denial is absent.")
    press(page, "Enter")
    expect(disputed).to_contain_text("Corrected")
    page.goto("/studies/trial/coaching/comments/")
    page.get_by_label("Your reply").fill("Yes, always.")
    page.get_by_role("button", name="Save the reply").click()
    expect(page.get_by_text("Answered", exact=True)).to_be_visible()
    page.get_by_role("link", name="Raters", exact=True).click()
    page.get_by_label("Rater", exact=True).select_option(label="cat")
    page.get_by_role("button", name="Give the qualification").click()
    expect(page.get_by_text("2 of 2 left")).to_be_visible()
    assert serious_findings(page) == []

    page = page_for(cat)
    page.goto("/studies/trial/")
    page.get_by_role("link", name="Start the qualification").click()
    shows(page, term="gout")
    press(page, "1 Space 2 Space")
    shows(page, document="n2")
    press(page, "1 Space")
    page.get_by_role("button", name="See where you differed").click()
    expect(page.locator(".figures")).to_contain_text("2 of 3")
    expect(page.locator(".difference")).to_contain_text("She denies fever.")
    assert not cat.tasks.exists()

    page = page_for(ann, viewport={"width": 360, "height": 740})
    page.goto("/studies/trial/coaching/")
    expect(page.locator("section.card")).to_contain_text("A denial is absent.")
    expect(page.locator("section.card")).to_contain_text("Yes, always.")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
