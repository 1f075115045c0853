import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.corpus.runs import outputs, preannotator
from annotator.studies.models import Study
from annotator.workbench.versioning import save_rules
from assertion import Labeler
from assertion.rules import RuleSet
from tests.helpers import load, note, run_jobs

API, PAGES = "/api/studies/trial/workbench/", "/studies/trial/workbench/"
NEGEX = RuleSet.builtin("negex")
OURS = NEGEX.with_cue("zilch", "status", "absent", "forward").source


def test_each_change_is_a_new_version_that_can_be_edited_again(client, page):
    sources = [NEGEX.source, OURS, OURS]
    saved = [client.post(API + "algorithms/", {"name": "site", "source": source}).json() for source in sources]
    assert [each["title"] for each in saved] == ["site v1", "site v2", "site v2"]
    assert client.get(API + "draft/", {"algorithm": "site v1"}).json()["source"] == NEGEX.source
    assert page.get(PAGES + "rule/", {"algorithm": "site v2"}).context["name"] == "site"
    assert [each["title"] for each in page.get(PAGES).context["versions"]] == ["site v2", "site v1"]


@pytest.mark.parametrize(
    ("name", "source", "message"), [("NegEx", OURS, "built-in"), ("..", OURS, "a letter"), ("site", "[x", "line 1")]
)
def test_a_bad_name_or_rule_set_is_not_saved(client, study, name, source, message):
    assert message in client.post(API + "algorithms/", {"name": name, "source": source}).json()["detail"]
    assert not study.algorithms.exists()


def test_a_download_is_what_the_library_takes(access, page, tmp_path):
    response = page.get(f"{PAGES}algorithms/{save_rules(access, 'site', OURS).pk}/file/")
    assert 'filename="site-v1.txt"' in response["Content-Disposition"]
    (path := tmp_path / "rules.txt").write_bytes(response.content)
    assert Labeler(rules=path).label("Zilch fever.")[0].status == "absent"
    assert access.study.events.filter(action="exported rule set").exists()


def test_an_upload_saved_on_windows_is_the_same_rule_set(page, study):
    page.post(PAGES, {"file": SimpleUploadedFile("ward.txt", OURS.replace("\n", "\r\n").encode("utf-16"))})
    assert [(str(each), bytes(each.content)) for each in study.algorithms.all()] == [("ward v1", OURS.encode())]


@pytest.mark.parametrize(("kind", "message"), [("rules", "ward.txt, line 1: "), ("model", "not a Pertinent model")])
def test_a_faulty_upload_is_named(client, kind, message):
    fields = {"kind": kind, "file": SimpleUploadedFile("ward.txt", b"hello")}
    assert message in client.post(API + "algorithms/upload/", fields, format="multipart").json()["detail"]


def test_a_version_becomes_the_preannotator_and_its_run_names_it(access, page):
    load(access, note("n", "Zilch fever."))
    page.post(f"{PAGES}algorithms/{save_rules(access, 'site', OURS).pk}/preannotator/")
    run_jobs()
    run = preannotator(access.study)
    assert (run.name, run.outputs.count()) == ("site v1", 1)
    assert [mentions[0].status for mentions in outputs(run, access.documents()).values()] == ["absent"]


def test_a_version_made_before_the_study_was_split_anew_is_flagged(access, page):
    save_rules(access, "site", OURS, "negex")
    assert "split anew" not in page.get(PAGES).text
    Study.objects.update(group_by="ward")
    access.study.refresh_from_db()
    save_rules(access, "copy", OURS, "site v1")
    save_rules(access, "fresh", OURS, "negex")
    assert [each["split_changed"] for each in page.get(PAGES).context["versions"]] == [False, True, True]


def test_another_studys_versions_are_out_of_reach(access, api, outsider):
    key = save_rules(access, "site", OURS).pk
    assert api(outsider).get(f"/api/studies/elsewhere/workbench/algorithms/{key}/file/").status_code == 404
    assert api(outsider).get("/api/studies/elsewhere/workbench/draft/?algorithm=site v1").status_code == 404


def test_only_a_lead_may_enter(signed_in, api, adjudicator):
    assert signed_in(adjudicator).get(PAGES).status_code == 403
    assert api(adjudicator).post(API + "trial/", {"source": OURS}).status_code == 403


def test_a_fresh_copy_does_not_take_the_place_of_earlier_changes(access, client, page):
    def save(name, source, base):
        return client.post(API + "algorithms/", {"name": name, "source": source, "base": base, "only_after_base": True})

    assert save("my negex", OURS, "negex").status_code == 201
    assert page.get(PAGES + "rule/", {"algorithm": "negex"}).context["name"] == "my negex 2"
    assert "lacks the changes in my negex v1" in save("my negex", NEGEX.source + "nil", "negex").json()["detail"]
    assert [save("my negex", OURS + "nil", "my negex v1").json()["title"] for _ in range(2)] == ["my negex v2"] * 2
    assert access.study.algorithms.count() == 2
