import pytest

from annotator.assignment.assigning import assign
from annotator.studies.access import Right, access_to
from tests.annotator.assignment.support import fill, finish, queue, shares
from tests.helpers import run_jobs

STUDY = "/api/studies/trial/"


def test_a_study_is_created_from_a_preset_with_settings_of_its_own(access, lead, ann, api):
    body = {"name": "Second", "preset": "temporal-2012", "seed": 9}
    assert api(ann).post("/api/studies/", body).status_code == 403
    made = api(lead).post("/api/studies/", body).json()
    assert (made["slug"], made["mentions"], made["seed"], made["locked"]) == ("second", "open", 9, None)
    assert [each["slug"] for each in api(lead).get("/api/studies/").json()["results"]] == ["second", "trial"]
    assert [each["sample"] for each in api(ann).get("/api/presets/").json()] == [[], [], [], [500, 500], [120]]


def test_a_study_is_piloted_sampled_assigned_and_reopened(access, study, lead, ann, ben, api):
    fill(access, 30)
    client = api(lead)
    client.put(f"{STUDY}assignment/pilot/", {"size": 2, "raters": ["ann", "BEN"]})
    client.patch(f"{STUDY}assignment/pilot/", {"review_open": True})
    pilot = client.get(f"{STUDY}assignment/pilot/").json()
    assert pilot == {"size": 2, "left": 4, "finished": False, "review_open": True}
    assert client.get(f"{STUDY}assignment/estimate/?sizes=5&sizes=5&overlap=0.4").json()["shared_mentions"] == 4
    client.put(f"{STUDY}assignment/sample/", {"sizes": [5, 5]})
    assert client.get(f"{STUDY}assignment/sample/").json()["sizes"] == [5, 5]
    client.put(f"{STUDY}assignment/", {"raters": ["ann", "ben"], "overlap": 0.4})
    assert shares(study, item__pilot=False) == {"ann": 3, "ben": 3, "ann+ben": 4}
    assert client.patch(f"{STUDY}design/", {"unit": "sentence"}).status_code == 409

    done = finish(queue(study, ann)[:2])
    client.post(f"{STUDY}assignment/reopen/", {"rater": "ann", "reason": "Slip", "tasks": done[:1]})
    progress = client.get(f"{STUDY}assignment/").json()["progress"]
    assert [(row["rater"], row["done"], row["left"]) for row in progress] == [("ann", 1, 8), ("ben", 0, 9)]
    tasks = client.get(f"{STUDY}assignment/tasks/?rater=ann").json()["results"]
    assert [task["id"] for task in tasks if task["state"] == "done"] == done[1:]
    client.delete(f"{STUDY}assignment/")
    assert study.tasks.count() == 2


def test_tasks_are_listed_by_document_within_the_study(access, lead, ann, ben, outsider, api):
    elsewhere = access_to(outsider, "elsewhere", Right.MANAGE)
    for each, raters in (access, [ann, ben]), (elsewhere, [outsider]):
        fill(each, 2)
        assign(each, raters, raters_per_item=len(raters))

    def listed(query):
        tasks = api(lead).get(f"{STUDY}assignment/tasks/?{query}").json()["results"]
        return sorted((task["document"], task["rater"]) for task in tasks)

    assert listed("document=n1") == [("n1", "ann"), ("n1", "ben")]
    assert listed("document=n1&rater=ben") == [("n1", "ben")]


def test_a_large_study_is_assigned_by_a_job(access, study, lead, ann, api, monkeypatch):
    monkeypatch.setattr("annotator.jobs.running.SMALL_STUDY", 3)
    fill(access, 4)
    response = api(lead).put(f"{STUDY}assignment/", {"raters": ["ann"]})
    assert (response.status_code, study.tasks.count()) == (202, 0)
    run_jobs()
    assert api(lead).get(f"/api/jobs/{response.json()['id']}/").json()["result"]["added"] == 4


def test_a_rater_reads_the_guidelines_and_only_a_lead_changes_them(lead, ann, api):
    assert api(ann).put(f"{STUDY}guidelines/", {"text": "Mine"}).status_code == 403
    api(lead).put(f"{STUDY}guidelines/", {"text": "*Ours*"})
    assert api(lead).put(f"{STUDY}guidelines/", {"text": "Late", "based_on": 1}).status_code == 409
    assert api(ann).get(f"{STUDY}guidelines/").json()["html"] == "<p><em>Ours</em></p>\n"
    assert [each["author"] for each in api(ann).get(f"{STUDY}guidelines/versions/").json()["results"]] == ["lead", None]


BAD_REQUESTS = [
    ("put", "assignment/", {"raters": ["outsider"]}),
    ("put", "assignment/", {"raters": []}),
    ("put", "assignment/", {"raters": ["a\0"]}),
    ("put", "assignment/", {"raters": ["ann"], "overlap": "nan"}),
    ("put", "assignment/", {"raters": ["ann"], "raters_per_item": 2**63}),
    ("put", "assignment/", ["ann"]),
    ("put", "assignment/sample/", {"sizes": []}),
    ("put", "assignment/sample/", {"sizes": [2**63]}),
    ("put", "assignment/pilot/", {"size": -1, "raters": ["ann"]}),
    ("put", "assignment/pilot/", {"size": 9, "raters": ["ann"]}),
    ("patch", "assignment/pilot/", {"review_open": True}),
    ("post", "assignment/reopen/", {"rater": "ann", "reason": "x", "tasks": [2**62]}),
    ("get", "assignment/estimate/?overlap=nan", None),
    ("get", "assignment/tasks/?document=%00", None),
    ("patch", "design/", {"seed": 2**40}),
    ("patch", "design/", {"unaided_share": "nan"}),
    ("patch", "design/", {"attributes": [["status"]]}),
    ("patch", "design/", {"group_by": 'a"b\\'}),
    ("patch", "design/", {"name": "?"}),
    ("put", "guidelines/", {"text": "x" * 50_001}),
]


def test_bad_requests_are_refused_and_change_nothing(access, study, lead, ann, outsider, api):
    fill(access, 3)
    client, events = api(lead), study.events.count()
    for method, path, body in BAD_REQUESTS:
        assert getattr(client, method)(STUDY + path, body).status_code == 400, (path, body)
    assert study.events.count() == events


@pytest.mark.parametrize("part", ["design/", "assignment/", "assignment/tasks/", "assignment/sample/"])
def test_only_a_lead_reads_the_design_and_assignment(lead, ann, outsider, api, part):
    assert [api(user).get(STUDY + part).status_code for user in (lead, ann, outsider)] == [200, 403, 404]


def test_reopened_work_comes_back_through_the_rating_loop(access, study, lead, ann, api):
    fill(access, 1)
    manager, rater = api(lead), api(ann)
    manager.patch(f"{STUDY}design/", {"attributes": ["status"]})
    manager.put(f"{STUDY}assignment/", {"raters": ["ann"]})

    def rate(status):
        (task,) = rater.get(f"{STUDY}next/").json()
        mentions = [{"start": 3, "end": 8, "status": status}]
        rater.put(f"/api/tasks/{task['id']}/", {"version": task["version"], "mentions": mentions, "done": True})
        return task

    rate("present")
    manager.put(f"{STUDY}guidelines/", {"text": "A denial is absent."})
    manager.post(f"{STUDY}assignment/reopen/", {"rater": "ann", "reason": "New guidelines"})
    assert rate("absent")["mentions"][0]["status"] == "present"
    assert study.outcomes.get(state="gold").mentions[0].status == "absent"
    assert study.tasks.get().guidelines_version == 2
