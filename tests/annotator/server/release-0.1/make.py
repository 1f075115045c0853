"""Made the files beside it, which stand for what users have stored. It runs on release 0.1 (commit 199f0a5) alone.

In a checkout of that commit, with an empty database:
PYTHONPATH=. python make.py FOLDER                   # data.tar.xz, sqlite.backup.xz, sqlite.json
PYTHONPATH=. DATABASE_URL=... python make.py FOLDER  # postgresql.backup.xz, postgresql.json
"""

import json
import lzma
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

TEXT = "Sans fever. No edema. Her father had gout. History of asthma."
RULE = "sans"


def command(*arguments):
    done = subprocess.run([sys.executable, "manage.py", *map(str, arguments)], check=True, stdout=subprocess.PIPE)
    return done.stdout.decode().strip()


def fill():
    """Gives what a later release must find."""
    from annotator.adjudication.releases import start_freezing
    from django.core.files.uploadedfile import SimpleUploadedFile
    from rest_framework.test import APIClient

    from annotator.accounts.models import User
    from annotator.corpus.engines import labeler
    from annotator.studies.access import Right, access_to
    from annotator.workbench import algorithms, training
    from assertion.rules import RuleSet

    access = access_to(User.objects.get(username="admin"), "demo", Right.MANAGE)
    study = access.study
    source = RuleSet.builtin("negex").source.replace("\nwithout\n", f"\nwithout\n{RULE}\n")
    assert RULE in source
    algorithms.save_rules(access, "site", source, "negex")
    training.train(access, lambda *_: None, "learnt", "pertinent")

    # One job as a killed worker leaves it, and one that waits with its upload.
    start_freezing(access, "second")
    study.jobs.update(state="running", attempt=1)
    client = APIClient(SERVER_NAME="localhost")
    client.force_authenticate(access.user)
    upload = {"file": SimpleUploadedFile("late.jsonl", b'{"id": "late", "text": "No cough."}\n')}
    assert client.post("/api/studies/demo/import/", upload, format="multipart").status_code == 202

    def labels(mentions):
        return [[m.start, m.end, m.status, m.temporality, m.experiencer] for m in mentions]

    assert study.outcomes.filter(state="gold", item__decisions__isnull=False).exists()
    return {
        "states": {each.item_id: each.state for each in study.outcomes.all()},
        "releases": dict(study.releases.values_list("name", "digest")),
        "text": TEXT,
        "algorithms": {str(each): labels(labeler(each).label(TEXT)) for each in study.algorithms.all()},
    }


def main(folder, data):
    import django
    from django.db import connection

    command("account", "admin", "--administrator")
    command("demo")
    token = command("token", "admin")
    django.setup()
    found = fill() | {"token": token}
    layers = ["gold", "gold:first-round", "rater"]
    found["exports"] = {
        layer: [
            [
                note["id"],
                [
                    [m.get(key) for key in ("start", "end", "status", "temporality", "experiencer")]
                    for m in note["mentions"]
                ],
            ]
            for note in map(json.loads, command("export", "demo", "--layer", layer, "--output", "-").splitlines())
        ]
        for layer in layers
    }
    connection.close()
    (folder / f"{connection.vendor}.json").write_text(json.dumps(found) + "\n")
    with tempfile.TemporaryDirectory() as scratch:
        command("backup", backup := Path(scratch, "backup"))
        (folder / f"{connection.vendor}.backup.xz").write_bytes(lzma.compress(backup.read_bytes()))
    if connection.vendor == "sqlite":
        with tarfile.open(folder / "data.tar.xz", "w:xz") as archive:
            archive.add(data, "data")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as data:
        os.environ.update(PERTINENT_DATA=data, DJANGO_SETTINGS_MODULE="annotator.settings")
        main(Path(sys.argv[1]), data)
