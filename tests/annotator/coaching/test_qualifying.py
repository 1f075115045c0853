from dataclasses import replace

import pytest

from annotator.adjudication.cases import open_case
from annotator.adjudication.freezing import freeze
from annotator.assignment.assigning import assign
from annotator.coaching.qualifying import give_qualification
from annotator.studies.deleting import delete_document
from annotator.studies.designing import change_design
from annotator.studies.reshaping import start_applying
from assertion import STANDARD, InputError, Schema
from assertion.schema import Attribute, Question
from tests.annotator.adjudication.support import rate
from tests.annotator.adjudication.test_concepts import TERMS, use_terms
from tests.helpers import give_task, item_of, load, note
from tests.workbench_gold import load_gold

API = "/api/studies/trial/coaching/"
OWN = API + "my-qualification/"
USUAL = {"status": "present", "temporality": "recent", "experiencer": "patient"}


@pytest.fixture
def _fixed(access):
    """The study's own work comes with its mentions."""
    load(access, note("later", "Some [pain|]."))


def answer_all(client, labels=USUAL, **more):
    tasks = client.get(OWN + "next/?limit=50").json()
    for task in tasks:
        mentions = [{"start": m["start"], "end": m["end"], **labels} for m in task["mentions"]]
        body = {"version": task["version"], "mentions": mentions, "done": True, "seconds": 6, **more}
        assert client.put(f"{OWN}tasks/{task['id']}/", body, format="json").status_code == 200
    return tasks


@pytest.mark.usefixtures("_fixed")
def test_a_new_rater_sees_where_they_differed_and_the_study_is_as_it_was(access, study, lead, ann, api):
    load_gold(access, "No [fever|absent].", "She has [gout].")
    load_gold(access, "No [rash|absent].", part="test")
    before = freeze(access, "before").digest, list(study.outcomes.values_list("item", "stamp"))
    given = api(lead).post(API + "qualifications/", {"rater": "Ann", "items": 5}, format="json")
    assert (given.status_code, given.json()["items"]) == (201, 2)
    assert api(lead).post(API + "qualifications/", {"rater": "ann"}, format="json").status_code == 409

    client = api(ann)
    assert client.get(OWN + "results/").json() == []
    tasks = answer_all(client)
    assert not any("status" in mention or "suggested" in mention for task in tasks for mention in task["mentions"])
    assert not ann.exposures.exists()
    [result] = client.get(OWN + "results/").json()
    figures = result["round"]["comparison"]
    assert (figures["matched"], figures["points"], figures["accuracy"]["status"]["value"]) == (1, 2, 0.5)
    [[difference]] = (item["differences"] for item in result["items"])
    assert difference["text"][difference["start"] : difference["end"]] == "fever"
    assert difference["labels"] == [{"name": "status", "given": "present", "gold": "absent"}]

    assert ann.exposures.count() == 2
    assert client.put(f"{OWN}tasks/{tasks[0]['id']}/", {"version": 1, "mentions": []}, format="json").status_code == 404
    assert not study.tasks.exists()
    assert (freeze(access, "after").digest, list(study.outcomes.values_list("item", "stamp"))) == before


@pytest.mark.parametrize("scheme", ["overlap", "each", "chain"])
def test_a_qualifying_item_is_never_assigned_to_its_rater(access, study, ann, ben, scheme):
    load(access, *(note(f"n{n}", f"No [fever|absent] on day {n}.") for n in range(6)), rater="ben")
    study.documents.update(split="development")
    give_qualification(access, ann, 4)
    assign(access, [ann, ben], scheme=scheme, overlap=None if scheme == "each" else 1)
    practised = set(study.qualifying_tasks.values_list("item", flat=True))
    assert set(ann.tasks.values_list("item", flat=True)) == set(study.items.values_list("pk", flat=True)) - practised


def test_newcomers_get_the_same_items_but_none_of_their_own(access, study, ann, ben, cat):
    items = load_gold(access, *(f"No [fever|absent] on day {n}." for n in range(8)))
    for item in items[1:]:
        give_task(item, cat)
    for rater in ann, ben, cat:
        give_qualification(access, rater, 3)
    given = [list(study.qualifying_tasks.filter(rater=r).values_list("item", flat=True)) for r in (ann, ben, cat)]
    assert (given[0], given[2]) == (given[1], [items[0].pk])
    with pytest.raises(InputError, match="has a qualification to finish"):
        give_qualification(access, ann)
    delete_document(access, items[0].document, items[0].document.name)
    assert not study.qualifying_tasks.filter(rater=cat).exists()


@pytest.mark.usefixtures("_fixed")
def test_a_save_is_checked_and_may_come_twice_and_the_rest_can_be_taken_back(access, lead, ann, ben, api):
    load_gold(access, "No [fever|absent].", "She has [gout].")
    give_qualification(access, ann)
    client = api(ann)
    url = f"{OWN}tasks/{client.get(OWN + 'next/').json()[0]['id']}/"
    assert api(ben).get(url).status_code == 404
    assert client.put(url, {"version": 0, "mentions": [], "done": True}, format="json").status_code == 400
    skip = {"version": 0, "mentions": [], "skip": "Unsure", "save_id": "a"}
    statuses = [client.put(url, body, format="json").status_code for body in (skip, skip, skip | {"save_id": "b"})]
    assert statuses == [200, 200, 409]
    api(lead).delete(f"{API}qualifications/{ann.pk}/")
    [result] = client.get(OWN + "results/").json()
    assert (result["round"]["comparison"]["points"], result["items"][0]["skip_reason"]) == (0, "Unsure")


@pytest.mark.usefixtures("_fixed")
def test_own_attributes_and_questions_are_compared(access, study, ann, api):
    severity, ill = Attribute("severity", ("mild", "severe")), Question("ill", "Is the patient ill?", ("yes", "no"))
    study.schema = replace(study.schema, attributes=(*study.schema.attributes, severity), questions=(ill,))
    study.attributes = ["severity"]
    study.save()
    gold = replace(note("n1", "Bad [gout]."), answers={"ill": "yes"})
    gold.mentions[0].set("severity", "severe")
    load(access, gold, gold=True)
    study.documents.update(split="development")
    give_qualification(access, ann)
    answer_all(api(ann), {"severity": "mild"}, answers={"ill": "no"})
    [result] = api(ann).get(OWN + "results/").json()
    assert [[*each.values()] for each in result["round"]["comparison"]["confusions"]] == [
        ["severity", "mild", "severe", 1],
        ["ill", "no", "yes", 1],
    ]
    assert [each["text"] for each in result["items"][0]["differences"]] == ["Bad gout.", "Is the patient ill?"]
    assert result["items"][0]["text"] == "Bad gout."


def test_where_raters_mark_spans_those_are_compared_too(access, ann, api):
    load_gold(access, "Has [chest pain] and [gout] but is well.")
    give_qualification(access, ann)
    client = api(ann)
    [task] = client.get(OWN + "next/").json()
    assert (task["fixed"], task["mentions"]) == (False, [])
    marked = [{"start": start, "end": start + 4, **USUAL} for start in map(task["text"].index, ["pain", "well"])]
    client.put(f"{OWN}tasks/{task['id']}/", {"version": 0, "mentions": marked, "done": True}, format="json")
    differences = client.get(OWN + "results/").json()[0]["items"][0]["differences"]
    assert [(each["kind"], each["given_words"], each["gold_words"]) for each in differences] == [
        ("bounds", "pain", "chest pain"),
        ("missed", "", "gout"),
        ("extra", "well", ""),
    ]


@pytest.mark.usefixtures("_fixed")
def test_an_answer_given_with_the_gold_known_is_not_scored(access, lead, api):
    seen, later = load_gold(access, "No [fever|absent].", "She has [gout].")
    give_qualification(access, lead)
    open_case(access, seen.pk)
    assert {task["text"]: task["exposed"] for task in answer_all(api(lead))} == {seen.text: True, later.text: False}
    open_case(access, later.pk)
    [result] = api(lead).get(API + "qualifications/").json()
    assert (result["unscored"], result["comparison"]["matched"], result["comparison"]["points"]) == (1, 1, 1)


def test_gold_from_before_the_list_of_concepts_is_read_by_that_list(access, ann, api, tmp_path):
    load_gold(access, "PAST MEDICAL HISTORY:\nHad [gout], an [effusion] and a [PE].")
    use_terms(access, tmp_path)
    start_applying(access)
    give_qualification(access, ann)
    client = api(ann)
    [task] = client.get(OWN + "next/").json()
    marked = [{"start": (start := task["text"].index("PE")), "end": start + 2, **USUAL}]
    client.put(f"{OWN}tasks/{task['id']}/", {"version": 0, "mentions": marked, "done": True}, format="json")
    [missed] = client.get(OWN + "results/").json()[0]["items"][0]["differences"]
    assert (missed["kind"], missed["gold_words"], missed["heading"]) == ("missed", "effusion", "PAST MEDICAL HISTORY")


def test_a_concept_that_the_golds_raters_never_sought_is_no_mistake(access, study, ann, ben, api, tmp_path):
    use_terms(access, tmp_path)
    load(access, note("n1", "A PE and a clot."))
    study.documents.update(split="development")
    give_task(item_of(study, "n1"), ben)
    rate(study, ben, "n1", "A [PE] and a clot.")
    give_qualification(access, ann)
    use_terms(access, tmp_path, TERMS + "clot,I82,Thrombosis\n")
    marked = [mention.to_json() for mention in note("n1", "A [PE] and a [clot].").mentions]
    body = {"version": 0, "mentions": marked, "done": True}
    api(ann).put(f"{OWN}tasks/{study.qualifying_tasks.get().pk}/", body, format="json")
    figures = api(ann).get(OWN + "results/").json()[0]["round"]["comparison"]
    assert (figures["matched"], figures["points"]) == (1, 1)


@pytest.mark.usefixtures("_fixed")
def test_a_value_that_is_removed_half_way_is_asked_again(access, study, ann, api):
    def offer(*values):
        change_design(
            access, schema=Schema((*STANDARD.attributes, Attribute("size", values)), (Question("ill", "Ill?", values),))
        )

    offer("a", "b", "c")
    load_gold(access, "She has [gout].")
    give_qualification(access, ann)
    answer_all(api(ann), USUAL | {"size": "c"}, answers={"ill": "c"}, done=False)
    offer("a", "b")
    [task] = api(ann).get(OWN + "next/").json()
    assert (task["mentions"][0]["status"], task["mentions"][0].get("size"), task["answers"]) == ("present", None, {})
