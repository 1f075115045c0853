from playwright.sync_api import expect

from tests.helpers import run_jobs

TERMS = """Ours,Family,SNOMED CT code,Abbreviations,Description
pulmonary embolism,Pulmonary embolism,59282003,PE,A clot in the lung.
lung clot,Pulmonary embolism,,,What patients call it.
Asthma (disorder),Asthma,195967001,,Narrowed airways that wheeze.
"""


def test_a_lead_corrects_a_vocabulary_searches_it_and_tries_neural(study, lead, page_for, serious_findings):
    page = page_for(lead)
    page.goto("/studies/trial/notes/preannotation/")
    page.get_by_label("Vocabulary file").set_input_files({"name": "t.csv", "mimeType": "", "buffer": TERMS.encode()})
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.get_by_role("alert")).to_contain_text("no column holds the terms")
    page.get_by_label("Term").select_option("Ours")
    expect(page.get_by_role("heading", name="4 terms for 3 concepts")).to_be_visible()
    page.get_by_label("Concept").select_option("Family")
    expect(page.get_by_role("heading", name="4 terms for 2 concepts")).to_be_visible()
    assert serious_findings(page) == []
    page.get_by_role("button", name="Use it").click()
    page.wait_for_url("**/preannotation/")
    run_jobs()

    expect(page.get_by_text("Pre-annotated with")).to_be_visible()
    page = page_for(lead)  # the other one reloads itself when its job ends
    page.goto("/studies/trial/notes/vocabulary/")
    page.get_by_label("Search the terms").fill("clo")
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr")).to_have_count(1)
    expect(page.locator("tbody tr")).to_contain_text("59282003")
    assert serious_findings(page) == []

    page.goto("/try/")
    page.get_by_role("button", name="Label it").click()
    page.get_by_role("button", name="Add neural").click()
    expect(page.get_by_text("Waiting for neural")).to_be_visible()
    run_jobs()
    expect(page.get_by_role("columnheader", name="neural")).to_be_visible()
