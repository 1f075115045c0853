import json

from playwright.sync_api import expect

from tests.helpers import run_jobs

TABLE = b"id;text;start;end;status\nn1;No edema.;3;8;absent\nn2;Has gout.;4;8;yep-ish\n"


def test_a_table_goes_in_by_its_preview_and_out_as_gold(page_for, lead, study, serious_findings):
    page = page_for(lead)
    page.goto("/studies/trial/notes/")
    page.get_by_label("Files").set_input_files({"name": "old.csv", "mimeType": "text/csv", "buffer": TABLE})
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.get_by_role("alert")).to_contain_text("status=yep-ish")
    assert serious_findings(page) == []
    page.get_by_label("They are the gold").check()
    page.get_by_label("status=yep-ish").select_option("ambiguous")
    expect(page.get_by_role("alert")).to_have_count(0)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Importing old.csv")).to_be_visible()
    run_jobs()
    expect(page.get_by_text("2 items became gold")).to_be_visible()

    page.goto("/studies/trial/export/")
    page.get_by_role("button", name="Export").click()
    expect(page.get_by_text("Exporting gold")).to_be_visible()
    run_jobs()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    records = map(json.loads, download.value.path().read_text().splitlines())
    assert [record["mentions"][0]["status"] for record in records] == ["absent", "ambiguous"]


def test_the_api_docs_make_a_request_under_the_content_security_policy(page_for, lead):
    page = page_for(lead)
    page.goto("/api/docs/")
    page.locator("[data-path='/api/label/']").click()
    page.get_by_role("button", name="Try it out").click()
    page.locator("textarea.body-param__text").fill('{"text": "No edema."}')
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"status": "absent"')
