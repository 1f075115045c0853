"""From a term list and notes with patients to an imported run's PPV and sensitivity by patient."""

import json
from collections import Counter

from playwright.sync_api import expect

from tests.browser.rating import press, shows
from tests.helpers import run_jobs

TERMS = "term,code,concept\npulmonary embolism,I26,Embolism\nPE,I26,Embolism\n"
# For each kind of patient: how many there are, their first note, its true labels' keys, and the run's status for it.
KINDS = {
    "found": (2, "CT shows a pulmonary embolism.", "1 4 7", "present"),
    "relative": (2, "Her mother has a pulmonary embolism.", "1 4 8", "present"),
    "missed": (2, "We did not expect this pulmonary embolism.", "1 4 7", "absent"),
    "denied": (1, "No pulmonary embolism.", "2 4 7", "absent"),
    "well": (12, "Feels well.", "", None),
}
STRATA = {"present": ("Positive", 3), "absent": ("Mentioned, but not positive", 2), None: ("No mention", 1)}
PATIENTS = {f"{kind}-{number}": kind for kind, (size, *_) in KINDS.items() for number in range(size)}
# The patients who were found have a second note, which says nothing.
NOTES = {f"{name}.1": kind for name, kind in PATIENTS.items()} | {"found-0.2": "well", "found-1.2": "well"}


def upload(page, path, name, content):
    page.goto(f"/studies/trial/{path}")
    page.locator("[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content.encode()})
    page.get_by_role("button", name="Upload and preview").click()


def submit(page, button):
    with page.expect_navigation():
        page.get_by_role("button", name=button, exact=True).click()
    run_jobs()


def rate(page, size, *, careless=False):
    """Gives the notes that came up. A careless rater takes a relative's disease for the patient's."""
    page.goto("/studies/trial/rate/")
    seen = [""]
    for _ in range(size):
        expect(page.locator("#document")).not_to_have_text(seen[-1])
        seen.append(page.locator("#document").text_content())
        keys = KINDS[NOTES[seen[-1]]][2]
        press(page, f"{keys.replace('8', '7') if careless else keys} Space Space" if keys else "z")
    expect(page.get_by_role("heading", name="That’s everything")).to_be_visible()
    shows(page, saved="Saved")
    return seen[1:]


def test_an_imported_run_is_validated_patient_by_patient(
    transactional_db, study, lead, ann, ben, adjudicator, page_for, serious_findings
):
    study.unaided_share = 0
    study.save()
    page = page_for(lead)
    upload(page, "notes/preannotation/", "terms.csv", TERMS)
    submit(page, "Use it, and pre-annotate")
    rows = [f"{name},{name[:-2]},{KINDS[kind][1]} Visit {name}." for name, kind in NOTES.items()]
    upload(page, "notes/", "notes.csv", "\n".join(["id,patient,text", *rows]))
    submit(page, "Import")
    said = {name: [{"text": "pulmonary embolism", "status": KINDS[kind][3]}] for name, kind in NOTES.items()}
    run = [{"id": name, "mentions": quotes if quotes[0]["status"] else []} for name, quotes in said.items()]
    upload(page, "notes/", "model.jsonl", "\n".join(map(json.dumps, run)))
    page.get_by_label("Another system's").check()
    page.get_by_label("Name of the rater or system").fill("model")
    submit(page, "Import")

    page.goto("/studies/trial/assign/")
    page.get_by_label("A sample by a system's result").check()
    page.get_by_label("Whole patients").check()
    page.get_by_label("System", exact=True).select_option("model")
    page.locator("[name=sample-concept]").fill("Embolism")
    for name, size in STRATA.values():
        page.get_by_label(name, exact=True).fill(str(size))
    submit(page, "Draw the sample")
    page.goto("/studies/trial/assign/")
    for user in lead, ann, ben:
        page.locator("#raters").get_by_role("checkbox", name=user.username).set_checked(user != lead)
    page.get_by_label("Overlap (%)").fill("100")
    submit(page, "Assign")

    size = study.tasks.filter(rater=ann).count()
    rated = rate(page_for(ann), size)
    assert sorted(rate(page_for(ben), size, careless=True)) == sorted(rated)
    drawn = Counter(PATIENTS[patient] for patient in {name[:-2] for name in rated})
    judge = page_for(adjudicator)
    judge.goto("/studies/trial/adjudicate/")
    expect(judge.locator("tbody th")).to_have_count(drawn["relative"])
    judge.get_by_role("link", name="Start adjudicating").click()
    for _ in range(drawn["relative"]):
        address = judge.url
        judge.locator("[data-side]", has_text="other").click()
        expect(judge).not_to_have_url(address)

    def in_corpus(kind):
        """How many patients those of this kind in the sample stand for."""
        status = KINDS[kind][3]
        return drawn[kind] * sum(each[0] for each in KINDS.values() if each[3] == status) / STRATA[status][1]

    tp, fp, fn = map(in_corpus, ["found", "relative", "missed"])
    assert (drawn.total(), min(tp, fp, fn) > 0) == (6, True)
    page.goto("/studies/trial/reports/")
    expect(page.get_by_label("Level")).to_have_value("patient")
    assert serious_findings(page) == []
    expect(page.locator("#headline")).to_contain_text(f"a PPV of {tp / (tp + fp):.1%}")
    page.locator("#concepts summary").click()
    columns = page.locator("#concepts thead th").all_text_contents()
    row = page.locator("#concepts tbody tr", has_text="weighted").locator("th, td")
    expect(row.nth(columns.index("PPV"))).to_contain_text(f"{tp / (tp + fp):.3f}")
    expect(row.nth(columns.index("Sensitivity"))).to_contain_text(f"{tp / (tp + fn):.3f}")
    expect(page.locator("#prevalence tbody tr")).to_contain_text(f"{(tp + fn) / len(PATIENTS):.3f}")

    study.documents.update(split="development")
    row.nth(columns.index("FP")).get_by_role("link").click()
    expect(page.locator(".unit")).to_have_count(drawn["relative"])
    expect(page.locator(".unit").first).to_contain_text("Her mother has a pulmonary embolism.")
