import json

from playwright.sync_api import expect

from tests.helpers import load, note, run_jobs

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
    page.get_by_placeholder("Filter by tag").fill("label")  # a long list is drawn only as it scrolls into view
    page.locator("[data-path='/api/label/']").click()
    page.get_by_role("button", name="Try it out").click()
    page.locator("textarea.body-param__text").fill('{"text": "No edema."}')
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"status": "absent"')


def test_a_faulty_file_goes_in_part_and_comes_out_again(page_for, access, lead, serious_findings):
    load(access, note("n1", "Fever and cough.", patient="p1"), note("n2", "Well.", patient="p1"))
    records = [
        {"id": "n1", "mentions": [{"text": "cough", "status": "present"}, {"text": "gout", "status": "absent"}]},
        {"id": "n2", "text": "Changed.", "mentions": []},
        {"id": "n3", "text": "Well.", "mentions": []},
    ]
    content = "\n".join(map(json.dumps, records)).encode()
    page = page_for(lead)
    page.goto("/studies/trial/notes/")
    page.get_by_label("Files").set_input_files({"name": "llm.jsonl", "mimeType": "text/plain", "buffer": content})
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.get_by_role("alert")).to_contain_text("'n2' is in the study with a different text")
    page.get_by_label("Another system's").check()
    page.get_by_label("Name of the rater or system").fill("llm")
    page.get_by_label("Leave out faulty documents").check()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Importing llm.jsonl")).to_be_visible()
    run_jobs()
    expect(page.get_by_text("Left out 1 faulty record")).to_be_visible()

    page.get_by_label("Search the notes").fill("cough FEVER")
    page.get_by_role("button", name="Search").click()
    page.get_by_role("link", name="n1").click()
    page.go_back()
    expect(page.get_by_text("1 document found")).to_be_visible()

    page.get_by_role("link", name="Imports and runs").click()
    assert serious_findings(page) == []
    page.get_by_role("link", name="1", exact=True).click()
    expect(page.get_by_text("“gout”")).to_be_visible()
    page.go_back()
    page.get_by_text("Undo…").first.click()
    page.get_by_role("button", name="Remove what it brought").click()
    expect(page.get_by_text("It took 1 document with it")).to_be_visible()
