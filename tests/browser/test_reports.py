import re

from playwright.sync_api import expect

from tests.helpers import load, note


def test_a_lead_goes_from_a_score_to_its_sentences(access, study, lead, ann, ben, page_for, serious_findings):
    texts = {"tuning": "Gout versus [sepsis|ambiguous].", "held": "Not just [mumps|present].", "c": "No [rash|absent]."}
    for rater in ann, ben:
        load(access, *(note(name, text) for name, text in texts.items()), rater=rater)
    study.documents.update(split="development")
    study.documents.filter(name="held").update(split="test")

    page = page_for(lead, color_scheme="dark")
    page.goto("/studies/trial/reports/")
    expect(page.locator("#headline")).to_contain_text("“pertinent” got status right")
    page.get_by_label("Ours is").select_option("context")
    page.get_by_label("baseline", exact=True).uncheck()
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#headline")).to_contain_text("“context” got status right")
    page.locator("#agreement summary").click()
    expect(page.locator("#agreement tbody tr").first).to_contain_text("1.000")
    assert serious_findings(page) == []
    page.get_by_role("link", name="Algorithms", exact=True).click()
    page.get_by_role("link", name="Negation phrases").click()
    menu = page.get_by_role("combobox", name="Algorithm")
    menu.press("End")
    expect(page.locator("#table-3 h2")).to_have_text("Table 3. Performance of negex")
    expect(menu).to_be_focused()
    expect(page).to_have_url(re.compile("algorithm=negex"))
    page.locator("#table-3").get_by_role("row", name="FP").get_by_role("link").last.click()
    expect(page.locator(".example .note")).to_have_text(["Gout versus sepsis."])
    expect(page.locator(".example .cue")).to_have_text("versus")
    page.get_by_role("button", name="Open the test part").click()
    expect(page.locator(".example .note")).to_have_text(["Not just mumps."])
    assert serious_findings(page) == []
