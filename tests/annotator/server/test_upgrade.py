"""What release 0.1 stored opens whole. `release-0.1/make.py` made these files, running on that release."""

import json
import lzma
import tarfile
from pathlib import Path

import pytest
import requests
from django.db import connection

from tests.benchmarks.load import query
from tests.servers import Server, wait_for

pytestmark = pytest.mark.process

OLD = Path(__file__).parent / "release-0.1"
LABELS = ["status", "temporality", "experiencer"]
# Settling afresh is what would find a decision stale.
LOOK = """
import json
from annotator.adjudication.settling import settle_study
from annotator.corpus.engines import labeler
from annotator.studies.models import Study
study = Study.objects.get()
settle_study(study)
print(json.dumps({
    "states": {each.item_id: each.state for each in study.outcomes.all()},
    "algorithms": {
        str(each): [[m.start, m.end, m.status, m.temporality, m.experiencer] for m in labeler(each).label(%r)]
        for each in study.algorithms.all()
    },
}))
"""


def check_whole(server, old):
    """Gives the releases' hashes, by name."""
    found = json.loads(server.command("shell", "--verbosity=0", "--no-imports", "--command", LOOK % old["text"]))
    assert found == {"states": old["states"], "algorithms": old["algorithms"]}
    assert "stale" not in found["states"].values()

    study, session = f"{server.url}/api/studies/demo", requests.Session()
    session.headers["Authorization"] = f"Token {old['token']}"
    for layer, expected in old["exports"].items():
        lines = session.post(f"{study}/export/", json={"layer": layer, "format": "jsonl"}).content.splitlines()
        assert expected == [
            [note["id"], [[mention.get(key) for key in ["start", "end", *LABELS]] for mention in note["mentions"]]]
            for note in map(json.loads, lines)
        ]
    assert session.get(f"{study}/report/?release=first-round").json()["agreement"]["status"]["n"] > 0
    return dict(query(server, "SELECT name, digest FROM annotator_release"))


def test_a_data_folder_opens_whole_and_its_jobs_finish(tmp_path):
    old = json.loads((OLD / "sqlite.json").read_text())
    with tarfile.open(OLD / "data.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    with Server(tmp_path) as server:
        jobs = "SELECT name, state, message FROM annotator_job WHERE name IN ('freeze', 'import') ORDER BY id"
        wait_for(lambda: not {state for _, state, _ in query(server, jobs)} & {"queued", "running"})
        assert [row[:2] for row in query(server, jobs)] == [("freeze", "done"), ("import", "done")], query(server, jobs)
        assert query(server, "SELECT text FROM annotator_document WHERE name = 'late'") == [("No cough.",)]
        # The waiting job has frozen the same gold again, so it must come to the same hash.
        assert check_whole(server, old) == dict.fromkeys(["first-round", "second"], old["releases"]["first-round"])
    assert " ERROR " not in server.log


def test_a_backup_restores_whole(new_server, tmp_path):
    old, server = json.loads((OLD / f"{connection.vendor}.json").read_text()), new_server()
    (tmp_path / "backup").write_bytes(lzma.decompress((OLD / f"{connection.vendor}.backup.xz").read_bytes()))
    server.command("restore", tmp_path / "backup")
    with server:
        assert check_whole(server, old) == old["releases"]
