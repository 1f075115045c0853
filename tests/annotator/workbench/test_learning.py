import json

from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.assignment.models import Task
from annotator.corpus.models import Item
from annotator.jobs.running import cancel_job
from annotator.workbench.versioning import save_rules
from assertion import STANDARD, Attribute, Labeler, Schema
from assertion.learning import certainty
from assertion.papers.grounding import classifiers
from assertion.rules import RuleSet
from tests.helpers import give_task, load, member, note, run_jobs
from tests.workbench_gold import load_gold, site_notes

API, PAGES = "/api/studies/trial/workbench/", "/studies/trial/workbench/"


def trained(client):
    assert client.post(API + "training/", {"name": "ward"}).status_code == 202
    run_jobs()
    return client.get(API + "algorithms/").json()["results"][0]


def model_file(client, model, folder):
    (path := folder / "ward.model").write_bytes(client.get(f"{API}algorithms/{model['id']}/file/").content)
    return path


def test_a_model_learns_the_sites_way_and_travels_as_a_file(access, client, page, tmp_path):
    load_gold(access, *site_notes(20))
    model = trained(client)
    learned = {each["attribute"]: each["learned"] for each in model["training"]["attributes"]}
    assert learned == {"status": True, "temporality": False, "experiencer": False}
    assert "Left to the rules" in page.get(PAGES + "models/").text
    path = model_file(client, model, tmp_path)
    assert Labeler(model=path).label("Zilch fever tonight.")[0].status == "absent"
    page.post(PAGES + "models/", {"file": SimpleUploadedFile("theirs.model", path.read_bytes())})
    assert access.study.algorithms.get(name="theirs").fingerprint == model["fingerprint"]
    assert (
        "already the name of a model"
        in client.post(API + "algorithms/", {"name": "ward", "source": RuleSet.builtin("negex").source}).json()[
            "detail"
        ]
    )


def test_neural_is_adapted_with_the_studys_own_attribute(access, study, client, page, tmp_path):
    study.schema = Schema((*STANDARD.attributes, Attribute("time", ("night", "day"))))
    study.attributes = list(study.schema.names)
    study.save()
    notes = [note(f"n{n}", f"{text} Note {n}.", patient=n) for n, text in enumerate(site_notes(20))]
    for each in notes:
        for mention in each.mentions:
            mention.set("time", "night" if each.text.startswith(" tonight", mention.end) else "day")
    load(access, *notes, gold=True)
    page.post(PAGES + "training/", {"name": "ward", "base": "neural"})
    run_jobs()
    (model,) = client.get(API + "algorithms/").json()["results"]
    assert model["training"]["mentions"] == 5 * study.documents.filter(split="development").count() < 100
    assert [each["attribute"] for each in model["training"]["attributes"] if each["learned"]][-1] == "time"
    path = model_file(client, model, tmp_path)
    assert [Labeler(model=path).label("Zilch gout tonight.")[0].get(name) for name in ("status", "time")] == [
        "absent",
        "night",
    ]
    study.schema, study.attributes = STANDARD, list(STANDARD.names)
    study.save()
    refused = page.post(PAGES + "models/", {"file": SimpleUploadedFile("theirs.model", path.read_bytes())}, follow=True)
    assert "it labels time (day, night); first give the study that attribute" in refused.text


def test_training_leaves_out_the_test_part_and_what_the_lead_is_blind_to(access, client, lead, api):
    first, second, *_ = load_gold(access, *site_notes(12))
    load_gold(access, *site_notes(3), part="test")
    give_task(first, lead)
    assert trained(client)["training"]["mentions"] == 55
    give_task(second, colead := member(access.study, "colead", "lead"))
    assert api(colead).get(API + "algorithms/").json()["results"][0]["training"] is None


def test_too_little_gold_says_what_is_lacking_before_any_job(access, client, page):
    load_gold(access, *site_notes(2))
    assert "at least 30 mentions" in client.post(API + "training/", {}).json()["detail"]
    assert "at least 50 mentions" in page.post(PAGES + "experiments/", follow=True).text
    assert not access.study.jobs.exists()


def test_two_clicks_start_one_experiment_and_a_cancelled_one_stores_nothing(access, page):
    load_gold(access, *site_notes(15))
    for _ in range(2):
        page.post(PAGES + "experiments/")
    cancel_job(access.study.jobs.get())
    run_jobs()
    assert not access.study.experiments.exists()


def test_the_experiment_gives_the_papers_tables_and_holds_no_note_text(access, client, page, lead, api, monkeypatch):
    # The library's tests cover the slow forest.
    monkeypatch.setitem(classifiers.CLASSIFIERS, "random_forest", classifiers.CLASSIFIERS["knn"])
    first, second, *_ = load_gold(access, *site_notes(16))
    load_gold(access, *site_notes(3), part="test")
    give_task(first, lead)
    client.post(API + "experiments/")
    run_jobs()
    key = client.get(API + "experiments/").json()["results"][0]["id"]
    whole = client.get(f"{API}experiments/{key}/").json()
    attribution = whole["result"]["tasks"]["condition_attribution"]
    assert (attribution["n"], attribution["test"]["n"]) == (75, 15)
    assert not any(word in json.dumps(whole).lower() for word in ("zilch", "asthma", first.document.name))

    assert "Table 5. Temporal grounding" in page.get(PAGES + "experiments/").text
    assert "Table 4. Condition" in page.get(f"{PAGES}experiments/{key}/?task=condition_attribution").text
    for exhibit in whole["exhibits"]:
        for suffix in exhibit["formats"]:
            assert client.get(f"{API}experiments/{key}/{exhibit['key']}.{suffix}").status_code == 200
    assert "\nConText,1.0," in page.get(f"{PAGES}experiments/{key}/table-5.csv").text
    assert page.get(f"{PAGES}experiments/{key}/table-5.svg").status_code == 404

    colead = member(access.study, "colead", "lead")
    assert api(colead).get(f"{API}experiments/{key}/").status_code == 200
    give_task(second, colead)
    assert api(colead).get(f"{API}experiments/{key}/").status_code == 404


def test_least_certain_first_moves_only_unstarted_development_tasks(access, client, ann, tmp_path):
    load_gold(access, *site_notes(20))
    model = trained(client)
    texts = ["She has [fever|] today.", "No [rash|].", "Zilch [gout|]."]
    sure, fairly, unsure, started, pilot = load_gold(access, *texts, texts[2], texts[2], prefix="new")
    [held_out] = load_gold(access, texts[2], part="test")
    Item.objects.filter(pk=pilot.pk).update(pilot=True)
    for position, item in enumerate([sure, held_out, fairly, started, unsure, pilot]):
        Task.objects.filter(pk=give_task(item, ann).pk).update(position=10 * position, version=item == started)

    assert client.post(f"{API}algorithms/{model['id']}/ordering/").status_code == 202
    run_jobs()
    engine = Labeler(model=model_file(client, model, tmp_path))
    one, two, three = sorted([sure, fairly, unsure], key=lambda item: certainty(engine.label(item.text)))
    assert one == unsure
    queue = [(task.position, task.item) for task in ann.tasks.order_by("position")]
    assert queue == list(zip(range(0, 60, 10), [one, held_out, two, started, three, pilot], strict=True))


def test_rules_cannot_order_tasks(access, client):
    rules = save_rules(access, "site", RuleSet.builtin("negex").source)
    assert "Only a model" in client.post(f"{API}algorithms/{rules.pk}/ordering/").json()["detail"]
