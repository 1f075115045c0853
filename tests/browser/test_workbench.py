from playwright.sync_api import expect

from tests.helpers import run_jobs
from tests.workbench_gold import load_gold, site_notes

EDITOR = "/studies/trial/workbench/rule/?algorithm=negex"


def test_taking_versus_out_of_negex_raises_ppv(access, lead, page_for, serious_findings):
    load_gold(access, "Atelectasis versus [pneumonia].", "No [fever|absent].", "Denies [cough|absent].")
    page = page_for(lead)
    page.goto("/studies/trial/workbench/")
    page.get_by_role("link", name="negex").click()
    ppv = page.locator("[data-label=absent] td").nth(1)
    expect(ppv).to_contain_text("0.667")

    page.get_by_role("button", name="All the rules").click()
    page.get_by_role("searchbox").fill("versus")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Take this line out").click()
    expect(ppv).to_contain_text("0.667 → 1.000")
    expect(page.locator("#fixed")).to_contain_text("Atelectasis versus pneumonia")
    assert serious_findings(page) == []

    page.get_by_role("button", name="Save as a new version").click()
    expect(page.get_by_role("heading", name="my negex v1")).to_be_visible()
    assert b"versus" not in bytes(access.study.algorithms.get().content)
    expect(page.locator(".saved")).to_contain_text("Saved as my negex v1. Raters don’t get it yet")
    page.locator(".saved").get_by_role("button", name="Give it to raters").click()
    expect(page.get_by_text("pre-annotator", exact=True)).to_be_visible()


def test_the_editor_opens_on_the_commonest_mistake_and_fits_a_phone(access, lead, page_for, serious_findings):
    load_gold(access, *site_notes(3), "No [fever|absent] although [cough] persists.")
    page = page_for(lead)
    page.goto("/studies/trial/workbench/rule/")
    first = page.locator(".mistake").first
    expect(first).to_contain_text("Add the cue “zilch”, so that mentions after it are absent. That fixes 3 labels")
    expect(first).to_contain_text("Zilch edema tonight")
    expect(page.locator("#source")).to_be_hidden()
    assert serious_findings(page) == []

    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    first.get_by_role("button", name="Use this fix").click()
    expect(page.locator("#verdict")).to_have_text("3 fixed, 0 broken")
    expect(page.locator("#mistakes")).not_to_contain_text("Zilch")
    page.get_by_role("button", name="Undo").click()
    expect(first).to_contain_text("Zilch")
    page.get_by_role("button", name="All the rules").click()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_edits_outlast_a_reload_a_fault_and_a_lost_connection(access, lead, page_for):
    load_gold(access, *site_notes(3))
    page = page_for(lead)
    page.goto(EDITOR)
    page.get_by_role("button", name="Propose cues").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs()
    page.get_by_role("button", name="Add the cue").first.click()
    expect(page.locator("#verdict")).to_have_text("3 fixed, 0 broken")
    expect(page.locator("#kept")).to_have_text("Kept as your draft")
    page.reload()
    expect(page.locator("#verdict")).to_have_text("3 fixed, 0 broken")

    page.get_by_role("button", name="All the rules").click()
    page.locator("#source").press("Control+End")
    page.keyboard.insert_text("(a+)+")
    expect(page.locator("#results")).to_contain_text("not a regular expression")
    page.get_by_role("searchbox").press_sequentially("zz")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("searchbox")).to_have_value("zz")
    expect(page.locator("#verdict")).to_have_text("3 fixed, 0 broken")

    page.context.set_offline(True)
    page.keyboard.insert_text("gone")
    expect(page.locator("#kept")).to_have_text("Changes not kept")
    # By its event, since Chromium may crash when a page is closed just after the real dialog.
    assert not page.evaluate("dispatchEvent(new Event('beforeunload', { cancelable: true }))")


def test_cancelling_a_job_stays_on_the_page(access, lead, page_for):
    load_gold(access, *site_notes(15))
    page = page_for(lead)
    page.goto("/studies/trial/workbench/experiments/")
    page.get_by_role("button", name="Run the experiment").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Cancelled.")).to_be_visible()
    expect(page.get_by_role("button", name="Run the experiment")).to_be_enabled()
