"""What a rater waits for takes few queries, however much the study or the note holds."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

USUAL = {"status": "present", "temporality": "recent", "experiencer": "patient"}


def counted(call, *arguments):
    with CaptureQueriesContext(connection) as queries:
        answer = call(*arguments)
    assert answer.status_code == 200
    return answer.json(), sum("SAVEPOINT" not in query["sql"] for query in queries)


def costs(client):
    _, handing_out = counted(client.get, "/api/studies/trial/next/")
    tasks, fetching = counted(client.get, "/api/studies/trial/next/")
    url, mentions = f"/api/tasks/{tasks[0]['id']}/", [each | USUAL for each in tasks[0]["mentions"]]
    client.put(url, {"version": 0, "mentions": []})
    _, one_key = counted(client.put, url, {"version": 1, "mentions": mentions})
    _, finishing = counted(client.put, url, {"version": 2, "mentions": mentions, "done": True})
    _, listing = counted(client.get, "/api/studies/trial/my-tasks/")
    return {"handing out": handing_out, "fetching": fetching, "key": one_key, "finishing": finishing, "list": listing}


def test_query_counts_are_small_and_do_not_grow(client, task_on):
    task_on("No [edema].")
    small = costs(client)
    for _ in range(8):
        task_on("No [edema]. " * 40)
    assert costs(client) == small
    assert (small["fetching"], small["key"]) == (3, 6)
