"""Import, save, next task, export and idle memory, beside Label Studio's in one run.

    python -m tests.benchmarks.label_studio PEER_SCRIPT LABEL_STUDIO_BIN SENTENCES.jsonl

PEER_SCRIPT takes the other two arguments and a new folder, times Label Studio over HTTP, and prints JSON. Pertinent is
then timed in the same way, on the same 10,000 sentences. Label Studio is handed its pre-annotation; Pertinent is handed
the spans, and its import is timed until the engine has labelled them all. The exit code is 1 if a target is missed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.calls import signed_in, time_rating
from tests.benchmarks.exchange import write_corpus
from tests.benchmarks.load import STUDY
from tests.servers import Server, wait_for

SENTENCES, SAMPLES, SETTLE_SECONDS = 10_000, 100, 3
TIMES_FASTER = 5
API = f"/api/studies/{STUDY}"


def time_import(lead, path):
    began = time.perf_counter()
    job = lead("POST", f"{API}/import/", files={"file": (path.name, path.read_bytes())})[0].json()

    def ended():
        job.update(lead("GET", f"/api/jobs/{job['id']}/")[0].json())
        return job["state"] not in ("queued", "running")

    wait_for(ended)
    assert job["state"] == "done", job
    return time.perf_counter() - began


def time_export(lead):
    response, seconds = lead("POST", f"{API}/export/", json={"layer": "run:pertinent"})
    documents = [json.loads(line) for line in response.content.splitlines()]
    assert len(documents) == SENTENCES
    assert all(document["mentions"][0]["status"] for document in documents)
    return seconds


def time_pertinent(folder, corpus):
    """The figures, under the names that the peer's script gives them."""
    server = Server(folder)
    path = write_corpus(folder / "sentences.jsonl", map(json.loads, corpus.read_bytes().splitlines()), SENTENCES)
    server.command("account", "lead", "--administrator")
    with server:
        [lead] = signed_in(server, ["lead"])
        lead("POST", "/api/studies/", json={"name": STUDY, "unaided_share": 0})
        figures = {"import_s": time_import(lead, path)}
        server.command("assign", STUDY, "--rater=rater1", "--rater=rater2", "--raters-per-item=2")
        figures |= time_rating(signed_in(server, ["rater1"]), SAMPLES)
        figures["export_all_s"] = time_export(lead)
        time.sleep(SETTLE_SECONDS)
        figures["used_rss_mb"] = server.memory() / 2**20
    with server:
        time.sleep(SETTLE_SECONDS)
        assert server.workers()
        figures["idle_rss_mb"] = server.memory() / 2**20
    return figures


def compare(theirs, ours):
    """Print the table, and say whether every target is met."""
    met = []

    def line(title, their, our, ratio, passed=None):
        verdict = {None: "", True: "met", False: "MISSED"}[passed]
        print(f"{title:40}{their:14.2f}{our:11.2f}{ratio:>8}  {verdict}")
        met.append(passed is not False)

    def speed(title, their, our, *, judged=True):
        line(title, their, our, f"{their / our:.1f}x", their / our >= TIMES_FASTER if judged else None)

    print(f"{'':40}{'Label Studio':>14}{'Pertinent':>11}   (Label Studio {theirs['version']})")
    speed("import with pre-annotation, s", theirs["import_s"], ours["import_s"])
    for title, name in ("save", "save_ms"), ("next task", "next_ms"):
        speed(f"{title}, median ms", theirs[name]["median"], ours[name]["median"])
        speed(f"{title}, 95th percentile ms", theirs[name]["p95"], ours[name]["p95"], judged=False)
    speed("export of all, s", theirs["export_all_s"], ours["export_all_s"])
    share = ours["idle_rss_mb"] / theirs["idle_rss_mb"]
    line("idle memory after a restart, MiB", theirs["idle_rss_mb"], ours["idle_rss_mb"], f"{share:.0%}")
    print(f"Pertinent's memory includes its worker. Before the restart it was {ours['used_rss_mb']:.0f} MiB.")
    return all(met)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in "peer_script", "label_studio_bin", "sentences":
        parser.add_argument(name, type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        peer = [sys.executable, given.peer_script, given.label_studio_bin, given.sentences, Path(folder, "theirs")]
        theirs = json.loads(subprocess.run(peer, stdout=subprocess.PIPE, check=True).stdout)
        ours = time_pertinent(Path(folder, "ours"), given.sentences)
    sys.exit(not compare(theirs, ours))


if __name__ == "__main__":
    main()
