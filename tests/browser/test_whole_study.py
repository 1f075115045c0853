"""A study from the first-run link to the dashboard, on a real server with its worker."""

import json

import pytest
from playwright.sync_api import expect
from sklearn.metrics import cohen_kappa_score

from tests.helpers import PASSWORD, note
from tests.servers import Server

# Ann's label, Ben's label, and in the comment what NegEx's published rules say against the gold.
NOTES = {
    "No [edema|].": ("absent", "absent"),  # true positive
    "She denies [cough|].": ("absent", "absent"),  # true positive
    "Lungs without [rales|].": ("absent", "absent"),  # true positive
    "The [rash|] has cleared.": ("absent", "present"),  # settled as absent: false negative
    "Asthma versus [bronchitis|].": ("ambiguous", "ambiguous"),  # false positive
    "We did not treat the [anemia|].": ("present", "absent"),  # settled as present: false positive
    "He has [gout|].": ("present", "present"),  # true negative
    "[Fever|] since Monday.": ("present", "present"),  # true negative
    "Mild [nausea|] today.": ("present", "present"),  # true negative
    "Maybe a [murmur|].": ("present", "ambiguous"),  # left unsettled, so not scored
}
DOCUMENTS = [note(f"n{number}", marked) for number, marked in enumerate(NOTES)]
KEYS = {"present": "1", "absent": "2", "ambiguous": "3"}


def sign_up(page, link, name):
    page.goto(link)
    page.locator("[name=username]").first.fill(name)
    page.locator("[name=password1]").fill(PASSWORD)
    page.locator("[name=password2]").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    return page


def tab(page, name):
    page.get_by_role("navigation", name="Study").get_by_role("link", name=name).click()
    expect(page.get_by_role("link", name=name, exact=True).first).to_have_attribute("aria-current", "page")


def invitation(lead, role):
    lead.locator(f"[type=radio][value={role}]").check()
    with lead.expect_navigation():
        lead.get_by_role("button", name="Make invitation link").click()
    return lead.get_by_label("The link").input_value()


def upload(lead, path):
    rows = [{"id": each.id, "text": each.text, "mentions": [m.to_json() for m in each.mentions]} for each in DOCUMENTS]
    path.write_text("\n".join(map(json.dumps, rows)))
    tab(lead, "Notes")
    lead.locator("[type=file]").set_input_files(path)
    lead.get_by_role("button", name="Upload and preview").click()
    lead.get_by_label("have raters label these spans").check()
    lead.get_by_role("button", name="Import").click()
    expect(lead.get_by_role("heading", name="10 documents")).to_be_visible()


def rate(page, column):
    answers = {each.id: labels[column] for each, labels in zip(DOCUMENTS, NOTES.values(), strict=True)}
    tab(page, "Rate")
    shown = ""
    for _ in DOCUMENTS:
        expect(page.locator("#document")).not_to_have_text(shown)
        shown = page.locator("#document").text_content()
        page.keyboard.press(KEYS[answers.pop(shown)])
        page.keyboard.press("Space")
    expect(page.get_by_role("heading", name="That’s everything")).to_be_visible()
    expect(page.locator("#saved")).to_have_text("Saved")


def figures(row):
    """Each estimate's value, having checked that it has its n and lies in an interval that is more than a point."""
    row.page.wait_for_load_state()
    values = []
    for cell in row.locator("td:has(b)").all():
        value, low, _, high, *size = cell.inner_text().split()
        assert size[:2] == ["n", "="] or any(count.isdigit() for count in row.locator("td").all_inner_texts())
        assert float(low) <= float(value) <= float(high)
        assert float(low) < float(high)
        values.append(float(value))
    return values


@pytest.mark.process
def test_a_team_goes_from_the_first_run_link_to_the_right_numbers(new_page, tmp_path):
    with Server(tmp_path) as server:
        lead = sign_up(new_page(server.url), server.first_run_link, "lead")
        lead.get_by_role("link", name="New study").click()
        lead.get_by_label("Name").fill("Trial")
        lead.get_by_role("button", name="Create study").click()
        upload(lead, tmp_path / "notes.jsonl")

        tab(lead, "Team")
        team = {"ann": "rater", "ben": "rater", "judge": "adjudicator"}
        ann, ben, judge = (sign_up(new_page(server.url), invitation(lead, role), name) for name, role in team.items())
        tab(lead, "Assign")
        form = lead.locator("#raters")
        for name in ["lead", *team]:
            form.get_by_role("checkbox", name=name).set_checked(team.get(name) == "rater")
        form.get_by_label("Overlap (%)").fill("100")
        form.get_by_role("button", name="Assign", exact=True).click()
        expect(lead.get_by_text("Items assigned: 10")).to_be_visible()

        rate(ann, 0)
        rate(ben, 1)

        tab(judge, "Adjudicate")
        expect(judge.locator("tbody th")).to_have_text(["n3", "n5", "n9"])
        judge.get_by_role("link", name="Start adjudicating").click()
        for term, status in [("rash", "absent"), ("anemia", "present")]:
            expect(judge.locator("#term")).to_have_text(term)
            judge.locator("[data-side]", has_text=status).click()
        expect(judge.locator("#term")).to_have_text("murmur")

        tab(lead, "Reports")
        expect(lead.get_by_text("1 unsettled disagreement")).to_be_visible()
        kappa = cohen_kappa_score(*zip(*NOTES.values(), strict=True))
        lead.locator("#agreement summary").click()
        assert figures(lead.locator("#agreement tbody tr", has_text="status"))[0] == round(kappa, 3)

        lead.goto("/studies/trial/reports/accuracy/?algorithm=negex")
        absent = lead.locator("#labels-status tbody tr", has_text="absent").first
        expect(absent.locator("td:not(:has(b))")).to_have_text(["3", "2", "1", "3"])  # TP, FP, FN, TN
        sensitivity, specificity, ppv, npv, f1 = figures(absent)
        assert (sensitivity, specificity, ppv, npv, f1) == (3 / 4, 3 / 5, 3 / 5, 3 / 4, round(6 / 9, 3))
        assert ann.goto("/studies/trial/reports/").status == 403
