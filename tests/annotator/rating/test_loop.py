import pytest

from annotator.assignment.models import Task
from annotator.audit.models import Event
from annotator.common.errors import Conflict
from annotator.corpus.runs import set_preannotator
from annotator.rating.models import Judgment
from annotator.rating.reading import own_task
from annotator.rating.saving import save_task
from annotator.studies.access import access_to
from annotator.studies.guidelines import save_guidelines
from annotator.studies.models import Membership
from assertion import Mention
from tests.helpers import give_task, load, note

NEXT = "/api/studies/trial/next/"
USUAL = {"status": "present", "temporality": "recent", "experiencer": "patient"}
ABSENT = USUAL | {"status": "absent"}


def url(task):
    return f"/api/tasks/{task.pk}/"


def put(client, task, version, mentions, **rest):
    return client.put(url(task), {"version": version, "mentions": mentions, **rest})


def at(start, end, labels=USUAL):
    return {"start": start, "end": end, **labels}


def history(task):
    return list(task.judgments.order_by("pk").values_list("version", "start", "labels", "suggested"))


def test_a_plain_client_rates_everything_and_makes_gold(client, task_on, study):
    for number in range(9):
        task_on("No [edema]. Has [gout].", unaided=number % 2 == 0)
    while tasks := client.get(NEXT).json():
        task = tasks[0]
        body = {"version": task["version"], "mentions": [m | ABSENT for m in task["mentions"]], "done": True}
        saved = client.put(f"/api/tasks/{task['id']}/", body)
        assert (saved.status_code, saved.json()["version"]) == (200, 1)
    gold = [[(m.span, m.labels()) for m in outcome.mentions] for outcome in study.outcomes.filter(state="gold")]
    assert gold == [[((3, 8), ABSENT), ((14, 18), ABSENT)]] * 9


def test_a_task_may_be_sent_back_as_it_came(client, task_on):
    task = task_on("No edema.")
    assert client.put(url(task), client.get(NEXT).json()[0] | {"done": True}).json()["state"] == "done"


def test_suggestions_come_with_cue_and_scope_and_are_not_judgments(client, task_on):
    task = task_on("No [edema].")
    [mention] = client.get(NEXT).json()[0]["mentions"]
    [cue] = mention["cues"]
    assert (mention["status"], mention["confirmed"], cue["start"], cue["end"]) == ("absent", False, 0, 2)
    assert cue["scope_start"] <= 3 < 8 <= cue["scope_end"]
    task.refresh_from_db()
    assert (task.mentions, task.version, history(task)) == ([], 0, [])


def test_a_sentence_counts_from_its_own_start_and_is_stored_by_the_document(client, access, study, ann):
    study.unit = "sentence"
    study.save()
    load(access, note("n", "FAMILY HISTORY:\n😀 Reviewed today. Also [gout]. The end."))
    task = give_task(study.items.get(ratable=True), ann)
    [served] = client.get(NEXT).json()
    assert (served["text"], served["offset"], served["heading"].rstrip(":")) == ("Also gout.", 34, "FAMILY HISTORY")
    assert all(0 <= cue["start"] <= cue["end"] <= 10 for cue in served["mentions"][0]["cues"])
    assert put(client, task, 0, [at(5, 9) | {"text": "gout"}], done=True).status_code == 200
    task.refresh_from_db()
    assert [m.span for m in task.mentions] == [(39, 43)]
    around = client.get(url(task) + "surroundings/").json()
    assert around == {"before": "FAMILY HISTORY:\n😀 Reviewed today. ", "after": " The end.", "whole": True}


def test_serving_pins_the_run_and_guidelines_and_is_logged(client, task_on, access):
    task = task_on("Gout, but [fever] is unlikely; his mother had [asthma].")
    first = client.get(NEXT).json()
    set_preannotator(access, "baseline", None)
    save_guidelines(access, "New rules.")
    assert client.get(NEXT).json() == first
    later = task_on("No [edema].")
    assert client.get(url(later)).json()["mentions"][0]["suggested"] == {"status": "absent"}
    pinned = Task.objects.order_by("pk").values_list("run__name", "guidelines_version")
    assert list(pinned) == [("pertinent", 1), ("baseline", 2)]
    assert Event.objects.filter(actor="ann", action="viewed items to rate", detail=f"item {task.item_id} of n1")


def test_next_honours_order_limit_and_exclusions(client, task_on):
    first, second, third = (task_on("No [edema].") for _ in range(3))
    Task.objects.filter(pk=third.pk).update(position=-1)
    assert [t["id"] for t in client.get(NEXT, {"limit": 2, "exclude": [first.pk]}).json()] == [third.pk, second.pk]
    assert Task.objects.get(served_at=None) == first


@pytest.mark.parametrize(("marked", "spans"), [("No [edema].", [(3, 8)]), ("No edema.", [])])
def test_an_unaided_task_carries_nothing_of_the_engine(client, task_on, marked, spans):
    task = task_on(marked, unaided=True)
    answers = [
        client.get(NEXT),
        client.get(url(task)),
        client.post(url(task) + "prelabel/", {"start": 3, "end": 8}),
        put(client, task, 0, []),
        client.get("/api/studies/trial/my-tasks/"),
    ]
    assert [(m["start"], m["end"]) for m in answers[0].json()[0]["mentions"]] == spans
    for answer in answers:
        assert answer.status_code == 200
        assert not [word for word in (b"absent", b"recent", b"cue", b"scope", b"suggested") if word in answer.content]
    put(client, task, 1, [at(3, 8) | {"suggested": ABSENT}], done=True)
    task.refresh_from_db()
    assert (task.run, history(task)) == (None, [(2, 3, USUAL, None)])


def test_an_added_mention_is_prelabelled_in_its_context(client, task_on):
    task = task_on("Denies zorbosis.")
    client.get(NEXT)
    mention = client.post(url(task) + "prelabel/", {"start": 7, "end": 15, "text": "zorbosis"}).json()
    assert mention["suggested"] == ABSENT
    put(client, task, 0, [mention | USUAL])
    assert history(task) == [(1, 7, USUAL, ABSENT)]


def test_history_has_each_change_with_what_was_suggested(client, task_on):
    task = task_on("No edema. Has gout. Has asthma.")
    client.get(NEXT)
    put(client, task, 0, [at(3, 8, ABSENT)], seconds=1.5)
    put(client, task, 1, [at(3, 8)], rejected=[{"start": 14, "end": 18}], seconds=2)
    shown = client.get(url(task)).json()
    assert [(m["text"], m["confirmed"]) for m in shown["mentions"]] == [("edema", True), ("asthma", False)]
    put(client, task, 2, [at(3, 8)], done=True)
    assert history(task) == [(1, 3, ABSENT, ABSENT), (2, 3, USUAL, ABSENT), (2, 14, None, USUAL), (3, 24, None, USUAL)]
    assert [m["text"] for m in client.get(url(task)).json()["mentions"]] == ["edema"]
    task.refresh_from_db()
    assert (task.seconds, task.blind) == (3.5, task.mentions)
    assert task.mentions[0].code


def test_only_the_asked_attributes_are_shown_and_kept(client, task_on, study):
    study.attributes = ["status"]
    study.save()
    task = task_on("His mother had no [edema].")
    assert b"other" not in client.get(NEXT).content.replace(b"mother", b"")
    put(client, task, 0, [at(18, 23)], done=True)
    task.refresh_from_db()
    assert task.mentions[0].labels() == {"status": "present"}


def test_a_stale_save_is_refused_and_a_repeated_one_is_harmless(client, task_on):
    task = task_on("No [edema].")
    for _ in range(2):
        assert put(client, task, 0, [at(3, 8)], save_id="a", seconds=2).json()["version"] == 1
    for other in ({"save_id": "b"}, {}):
        assert put(client, task, 0, [at(3, 8, ABSENT)], **other).status_code == 409
    task.refresh_from_db()
    assert (task.version, task.seconds, task.mentions[0].status, Judgment.objects.count()) == (1, 2, "present", 1)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"mentions": [at(3, 8)], "done": True}, "from 14 to 18 is fixed"),
        ({"mentions": [at(3, 8), at(14, 18, {"status": "absent"})], "done": True}, "no temporality or experiencer"),
        ({"mentions": [at(0, 2)]}, "not one of this item's fixed"),
        ({"mentions": [at(3, 8), at(3, 8)]}, "twice"),
        ({"mentions": [at(3, 2**62)]}, "outside the text"),
        ({"mentions": [at(8, 3)]}, "must end after"),
        ({"mentions": [at(True, 8)]}, "whole numbers"),
        ({"mentions": [at(3, 8) | {"text": "edem"}]}, "code points"),
        ({"mentions": [at(3, 8, {"status": ["absent"]})]}, "must be one of"),
        ({"mentions": [1]}, "must be an object"),
        ({"mentions": None}, "must be a list"),
        ({"mentions": [{}] * 50_001}, "limit is 50,000"),
        ({"version": "0"}, "`version`"),
        ({"done": "yes"}, "`done`"),
        ({"seconds": -1}, "`seconds`"),
        ({"save_id": "\0"}, "`save_id`"),
        ({"comment": "x" * 2001}, "limit is 2,000"),
        ({"comment": "\0"}, "Null characters"),
        ({"skip": " "}, "reason"),
        ({"skip": "Why", "done": True}, "not both"),
        ({"rejected": [[3, 8]]}, "must be an object"),
    ],
)
def test_a_bad_save_names_its_cause_and_changes_nothing(client, task_on, body, cause):
    task = task_on("No [edema]. Has [gout].")
    answer = client.put(url(task), {"version": 0, "mentions": []} | body)
    assert answer.status_code == 400
    assert cause in answer.json()["detail"]
    assert Task.objects.get().version == 0


def test_a_task_is_closed_to_everyone_but_its_rater(client, api, task_on, ann, ben, lead, outsider):
    task = task_on("No [edema].")

    def answers(caller, pk=task.pk):
        address = f"/api/tasks/{pk}/"
        return {
            caller.get(address).status_code,
            caller.put(address, {"version": 0, "mentions": []}).status_code,
            caller.get(address + "surroundings/").status_code,
            caller.post(address + "prelabel/", {"start": 3, "end": 8}).status_code,
        }

    assert [answers(api(person)) for person in (ben, lead, outsider)] == [{404}] * 3
    assert api(ben).get(NEXT).json() == []
    assert answers(client, 10**30) == {404}
    Membership.objects.filter(user=ann).update(role="viewer")
    assert answers(client) == {403}
    Membership.objects.filter(user=ann).delete()
    assert answers(client) == {404}


def test_a_change_after_seeing_answers_is_marked_and_leaves_the_blind_answer(api, task_on, lead):
    task, client = task_on("No [edema].", rater=lead), api(lead)
    put(client, task, 0, [at(3, 8, ABSENT)], done=True)
    put(client, task, 1, [at(3, 8)], done=True)
    access_to(lead, "trial", "read").saw([task.item_id], answers=True)
    assert client.get(url(task)).json()["exposed"]
    put(client, task, 2, [at(3, 8)], done=True, comment="A remark alone is no change.")
    assert not Task.objects.get().exposed

    put(client, task, 3, [at(3, 8, ABSENT)], done=True)
    task.refresh_from_db()
    assert (task.exposed, task.blind[0].status, task.mentions[0].status) == (True, "present", "absent")
    assert list(task.judgments.order_by("pk").values_list("exposed", flat=True)) == [False, False, True]
    assert Event.objects.latest("pk").action == "judged after seeing other answers"
    assert task.item.outcome.mentions[0].status == "absent"


def test_skipping_and_reopening_reach_the_gold(client, task_on, study):
    task = task_on("No [edema].")
    states = []
    for version, rest in enumerate([{"skip": "Unreadable"}, {"done": True}, {"done": False}]):
        put(client, task, version, [at(3, 8)], **rest)
        states.append((study.outcomes.get().state, Task.objects.get().skip_reason))
    assert states == [("skipped", "Unreadable"), ("gold", ""), ("waiting", "")]


def test_going_back_to_imported_work_shows_no_suggestions(client, access, ann):
    load(access, note("n", "No [edema]."), rater="ann")
    [mention] = client.get(url(Task.objects.get())).json()["mentions"]
    assert mention == at(3, 8) | {"text": "edema", "confirmed": True}
    assert Task.objects.get().run is None


def test_a_rater_lists_their_own_tasks(client, signed_in, task_on, ann, ben):
    first, second, unseen = task_on("No [edema]."), task_on("<b>[gout]</b>"), task_on("Unseen [rash].")
    task_on("Secret [cough].", rater=ben)
    client.get(NEXT, {"limit": 2})
    put(client, first, 0, [at(3, 8)], done=True)
    put(client, second, 0, [], skip="Garbled")
    mine = "/api/studies/trial/my-tasks/"
    listed = [(line["id"], line["excerpt"]) for line in client.get(mine).json()["results"]]
    assert listed == [(second.pk, "<b>gout</b>"), (first.pk, "No edema."), (unseen.pk, "")]
    finished = client.get(mine, {"state": ["done"]}).json()["results"]
    assert [line["id"] for line in finished] == [first.pk]
    assert client.get(mine + "counts/").json() == {"open": 1, "done": 1, "skipped": 1}
    page = signed_in(ann).get("/studies/trial/rate/list/?state=skipped").text
    assert ("&lt;b&gt;gout" in page, "No edema" in page, "Secret" in page) == (True, False, False)


def test_a_screen_opened_by_one_rater_does_not_go_on_as_another(signed_in, task_on, ann, ben):
    task_on("No [edema].", rater=ben)
    browser = signed_in(ben)
    assert browser.get(NEXT, headers={"X-Rater": str(ann.pk)}).status_code == 401
    assert browser.get(NEXT, headers={"X-Rater": str(ben.pk)}).status_code == 200


def test_of_two_saves_from_one_reading_only_the_first_lands(task_on, ann):
    access = access_to(ann, "trial", "rate")
    read = own_task(access, task_on("No [edema].").pk)
    save_task(access, read, version=0, mentions=[Mention(3, 8, "absent")], done=False)
    with pytest.raises(Conflict):
        save_task(access, read, version=0, mentions=[Mention(3, 8, "present")], done=False)
    assert (Task.objects.get().mentions[0].status, Judgment.objects.count()) == ("absent", 1)


def test_answers_seen_after_skipping_leave_no_blind_answer(api, task_on, lead):
    task, client = task_on("No [edema].", rater=lead), api(lead)
    put(client, task, 0, [], skip="Unsure")
    access_to(lead, "trial", "read").saw([task.item_id], answers=True)
    put(client, task, 1, [at(3, 8)], done=True)
    assert Task.objects.values_list("exposed", "blind").get() == (True, None)
