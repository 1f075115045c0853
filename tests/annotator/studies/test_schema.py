"""A study's own attributes and questions, its presets, and work that was done before they changed."""

from io import StringIO

import pytest
from django.core.management import call_command

from annotator.adjudication.label_use import unlabelled
from annotator.adjudication.models import Outcome
from annotator.adjudication.reviewing import review
from annotator.common.errors import Conflict
from annotator.rating.choices import screen_choices
from annotator.studies.designing import change_design
from annotator.studies.guidelines import current_guidelines
from annotator.studies.schemas import with_part, without_parts
from assertion import InputError
from assertion.schema import Attribute, Question
from tests.annotator.adjudication.support import CASES
from tests.helpers import give_task, item_of, load, note

PART, DESIGN, NEXT = "/studies/trial/design/schema/", "/api/studies/trial/design/", "/api/studies/trial/next/"
SEVERITY = Attribute("severity", ("mild", "severe", "unstated"))
EMBOLISM = Question("embolism", "Is there an embolism?", ("yes", "no"))
USUAL = {"status": "present", "temporality": "recent", "experiencer": "patient"}


def add(access, *parts):
    for part in parts:
        result = change_design(access, schema=with_part(access.study.schema, part))
    return result["message"]


def finish(client, answers=None, **labels):
    task = client.get(NEXT).json()[0]
    body = {"version": task["version"], "mentions": [each | labels for each in task["mentions"]], "done": True}
    return client.put(f"/api/tasks/{task['id']}/", body | {"answers": answers or {}})


def test_a_lead_adds_corrects_and_removes_on_the_page(study, lead, signed_in):
    client = signed_in(lead)
    form = {"name": "Pain grade", "values": "mild, bad,none", "default": "mild", "follows": "absent = none"}
    assert client.post(f"{PART}?add=attribute", form).status_code == 302
    assert "has “pain_grade” already" in client.post(f"{PART}?add=attribute", form | {"default": "bad"}).text
    assert "two or more values" in client.post(f"{PART}?add=type", {"values": "drug"}).text
    client.post(f"{PART}?add=type", {"values": "finding\r\ndrug"})
    client.post(f"{PART}?add=question", {"name": "clot", "text": "A <b>clot</b>?", "values": "yes\nno"})
    assert "absent = none" in client.get(f"{PART}?name=pain_grade").text
    client.post(f"{PART}?name=pain_grade", form | {"name": "grade"})
    study.refresh_from_db()
    assert study.schema["grade"] == Attribute("grade", ("mild", "bad", "none"), "mild", (("absent", "none"),))
    assert (study.attributes[3:], study.questions) == (["grade", "type"], ["clot"])
    assert "A &lt;b&gt;clot" in client.get("/studies/trial/guidelines/").text
    client.post(f"{PART}?name=clot", {"remove": "1"})
    study.refresh_from_db()
    assert study.questions == []
    assert client.get(f"{PART}?name=status").status_code == 404


def test_adding_in_mid_study_keeps_work_and_reopens_what_lacks_it(access, study, lead, ann, api):
    load(access, note("a", "Has [gout]."), note("b", "Seen today, [well]."), rater=ann)
    load(access, note("c", "No [rash|absent]."), gold=True)
    said = add(access, SEVERITY, EMBOLISM)
    assert "severity in 2 finished tasks; embolism in 2 finished tasks; severity in 1 item of imported gold" in said
    assert set(Outcome.objects.values_list("state", flat=True)) == {"gold"}
    assert api(lead).get(f"{DESIGN}unlabelled/").json()["tasks"] == {"severity": 2, "embolism": 2}

    assert api(lead).post(f"{DESIGN}unlabelled/").json()["message"] == "Tasks reopened: 2."
    assert api(ann).get(NEXT).json()[0]["reopen_reason"] == "Please add severity, embolism."
    assert finish(api(ann), severity="mild").status_code == 400
    for _ in range(2):
        assert finish(api(ann), {"embolism": "no"}, severity="mild").status_code == 200
    assert unlabelled(study).tasks == {}
    gold = Outcome.objects.get(item=item_of(study, "a"))
    assert (gold.mentions[0].labels(), gold.answers) == (USUAL | {"severity": "mild"}, {"embolism": "no"})


def test_what_work_rests_on_stays_but_need_not_be_asked(access, study, ann, api):
    add(access, SEVERITY, EMBOLISM)
    load(access, note("a", "Has [gout]."))
    give_task(item_of(study, "a"), ann)
    finish(api(ann), {"embolism": "yes"}, severity="mild")
    for part in (
        Attribute("severity", ("slight", "severe")),
        Question("embolism", EMBOLISM.text, ("sure", "no")),
        Question("embolism", "Is there none?", EMBOLISM.values),
    ):
        with pytest.raises(Conflict, match="Work rests on"):
            change_design(access, schema=with_part(study.schema, part, part.name))
    with pytest.raises(Conflict, match="Work rests on “severity”"):
        change_design(access, schema=without_parts(study.schema, ["severity"]))
    with pytest.raises(Conflict, match="asking questions alone"):
        change_design(access, attributes=[])
    change_design(access, schema=with_part(study.schema, Attribute("severity", ("mild", "grave")), "severity"))
    change_design(access, schema=with_part(study.schema, Question("embolism", EMBOLISM.text, ("yes", "x")), "embolism"))

    change_design(access, questions=[])
    assert Outcome.objects.get().answers == {}
    task = api(ann).get(f"/api/tasks/{study.tasks.get().pk}/").json()
    assert api(ann).put(f"/api/tasks/{task['id']}/", task | {"done": True, "comment": "Hm"}).status_code == 200
    change_design(access, questions=["embolism"])
    assert Outcome.objects.get().answers == {"embolism": "yes"}


def test_the_api_takes_a_whole_schema_and_versions_the_positive_rule(study, lead, api):
    client = api(lead)
    schema = client.get(DESIGN).json()["schema"]
    schema["attributes"].append({"name": "side", "values": ["left", "right"]})
    assert client.patch(DESIGN, {"schema": schema, "not_positive": {"side": ["left"]}}).status_code == 200
    study.refresh_from_db()
    assert (study.attributes[-1], study.positive_rule.excluded) == ("side", {("side", "left")})
    rules = [each.settings["not_positive"] for each in study.designs.order_by("version")]
    assert (rules[0]["status"], rules[-1]) == (["absent", "ambiguous"], {"side": ["left"]})
    for wrong in (
        {"not_positive": {"side": ["left", "right"]}},
        {"not_positive": {"colour": ["red"]}},
        {"questions": ["none"]},
        {"schema": {"attributes": schema["attributes"][1:], "questions": []}},
        {"schema": {"attributes": [{"name": "side"}]}},
        {"schema": schema | {"attributes": [*schema["attributes"], {"name": "confirmed", "values": ["a", "b"]}]}},
    ):
        assert client.patch(DESIGN, wrong).status_code == 400, wrong


def test_the_engine_suggests_i2b2s_assertions(access, study, ann, api):
    change_design(access, preset="i2b2-2010")
    load(access, note("a", "No [rash]. Possible [gout]. Mother had [asthma]. Return if [fever] develops. Has [pain]."))
    give_task(item_of(study, "a"), ann)
    mentions = api(ann).get(NEXT).json()[0]["mentions"]
    suggested = [each["suggested"]["assertion"] for each in mentions]
    assert suggested == ["absent", "possible", "associated_with_someone_else", "hypothetical", "present"]
    assert {(cue["attribute"], cue["value"]) for cue in mentions[1]["cues"]} == {("assertion", "possible")}
    assert [each["key"] for each in screen_choices(study)["attributes"][0]["values"]] == list("123456")
    assert "| conditional |" in current_guidelines(study).text


def test_a_preset_keeps_the_leads_own_parts_and_takes_its_own_away(access, study):
    add(access, SEVERITY)
    change_design(access, preset="i2b2-2010")
    assert study.attributes == ["assertion", "severity"]
    change_design(access, preset="chart-review")
    assert (study.attributes, study.questions, study.schema.names[3:]) == ([], ["condition"], ("severity",))
    change_design(access, preset="general")
    assert (study.questions, "assertion" in study.not_positive) == ([], False)


def test_chart_review_asks_of_every_note_and_adjudicates_answers(access, study, ann, ben, adjudicator, api, signed_in):
    load(access, note("a", "No edema.", date="2020-01-02", mrn="7"), note("b", "Seen today."))
    change_design(access, mentions="fixed")
    assert study.items.filter(ratable=True).count() == 1
    add(access, EMBOLISM)
    assert study.items.filter(ratable=True).count() == 2
    with pytest.raises(InputError, match="No note has a field 'day'"):
        change_design(access, shown_fields=["day"])
    change_design(access, preset="chart-review", shown_fields=["date"])
    item = item_of(study, "a")
    for rater, answer in (ann, "yes"), (ben, "no"):
        give_task(item, rater)
        task = api(rater).get(NEXT).json()[0]
        assert (task["mentions"], task["highlights"], task["answers"]) == ([], [{"start": 3, "end": 8}], {})
        assert task["metadata"] == [{"name": "date", "value": "2020-01-02"}]
        finish(api(rater), {"embolism": answer})
    case = api(adjudicator).get(f"{CASES}{item.pk}/").json()
    assert (case["state"], case["points"], case["metadata"]) == ("disputed", [], task["metadata"])
    body = {"number": 0, "basis": case["basis"], "mentions": [], "answers": {"embolism": "no"}}
    assert api(adjudicator).put(f"{CASES}{item.pk}/", body).status_code == 200
    assert Outcome.objects.get().answers == {"embolism": "no"}
    page = signed_in(adjudicator).post(f"/studies/trial/notes/{item.document_id}/", {"layer": "gold"}).text
    assert "Is there an embolism? <strong>no</strong>" in page
    [reviewed] = review(access, [item])
    assert reviewed["questions"] == [{"text": EMBOLISM.text, "sides": ["yes", "no"], "differ": True}]
    study.items.update(pilot=True)
    assert "They differ" in signed_in(adjudicator).get("/studies/trial/pilot/").text


def test_a_notes_page_leaves_usual_own_labels_unwritten(access, study, lead, signed_in):
    add(access, Attribute("side", ("unstated", "left"), "unstated"))
    record = note("a", "Has [gout] and [pain].")
    for mention, side in zip(record.mentions, ("unstated", "left"), strict=True):
        mention.set("side", side)
    load(access, record, gold=True)
    page = signed_in(lead).post(f"/studies/trial/notes/{study.documents.get().pk}/", {"layer": "gold"}).text
    assert (">left<" in page, "unstated" in page) == (True, False)


def test_the_command_changes_and_shows_the_design(access, study, ann, tmp_path):
    load(access, note("a", "Has [gout].", kind="clinic"), rater=ann)
    (path := tmp_path / "schema.toml").write_text(
        '[attributes.negated]\nvalues = ["no", "yes"]\ndefault = "no"\nfollows = {absent = "yes"}'
    )
    out = StringIO()
    call_command(
        "design", "trial", schema=path, ask=["negated"], show=["kind"], not_positive=["negated=yes"], stdout=out
    )
    for line in "experiencer: patient, other (not asked)", "Not positive: negated=yes", "negated in 1 finished task":
        assert line in out.getvalue()
    call_command("design", "trial", reopen=True, stdout=out)
    assert study.tasks.get().state == "open"
