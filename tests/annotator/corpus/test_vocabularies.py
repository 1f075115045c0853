import io

import pytest
from django.core.management import call_command

from annotator.corpus.models import Exposure
from annotator.corpus.runs import preannotator
from annotator.jobs.models import Job
from tests.helpers import give_task, item_of, load, note, run_jobs

pytestmark = pytest.mark.usefixtures("transfers")

PAGE, API = "/studies/trial/notes/preannotation/", "/api/studies/trial/"
CONCEPTS = "C1|ENG|P|L|PF|S|Y|A||||ICD10|PT|X|zorp|0|N||\nC1|ENG|P|L|PF|S|Y|A||||MSH|PT|X|blick|0|N||\n"
TYPES = "C1|T047|B|Disease or Syndrome|AT||\n"


def words(mentions, text="No edema, zorp or blick."):
    return [text[mention.start : mention.end] for mention in mentions]


def suggested(study, name="n1"):
    return words(preannotator(study).outputs.get(document__name=name).mentions)


def test_a_vocabulary_is_used_until_the_default_is_chosen_again(access, lead, signed_in, upload, transfers):
    load(access, note("n1", "No edema, zorp or blick."))
    client = signed_in(lead)
    preview = client.post(PAGE, {"action": "upload", "file": upload("terms.csv", "term;code\nzorp;Z1\n")}).url
    for _ in "twice":
        client.post(preview, {"action": "load"})
    assert Job.objects.count() == 1
    run_jobs()
    assert (suggested(access.study), transfers()) == (["zorp"], [])
    assert "terms.csv: 1 term," in client.get(PAGE).text
    client.post(PAGE, {"action": "choose", "algorithm": "negex", "vocabulary": ""})
    run_jobs()
    assert (preannotator(access.study).name, suggested(access.study)) == ("negex", ["edema"])


@pytest.mark.parametrize(("changed", "found"), [({}, ["zorp"]), ({"sources": ""}, ["zorp", "blick"])])
def test_umls_is_filtered_as_the_paper_did_unless_told_otherwise(access, lead, api, upload, changed, found):
    load(access, note("n1", "No edema, zorp or blick."))
    files = [upload("MRCONSO.RRF", CONCEPTS), upload("MRSTY.RRF", TYPES)]
    api(lead).post(API + "vocabularies/", {"file": files, **changed}, format="multipart")
    run_jobs()
    assert suggested(access.study) == found


def test_fixed_mentions_are_found_again_only_where_nobody_has_used_them(access, ann, tmp_path):
    study = access.study
    study.mentions = "fixed"
    study.save()
    load(access, *(note(name, "No edema, zorp or blick.") for name in ("free", "assigned", "sampled")))
    load(access, note("given", "No edema, zorp or [blick]."))
    give_task(item_of(study, "assigned"), ann)
    study.items.filter(document__name="sampled").update(stratum=study.strata.create(name="all", population=1, size=1))
    access.saw([item_of(study, "free").pk], runs=True)
    (tmp_path / "terms.txt").write_text("zorp\n")
    call_command("vocabulary", "trial", str(tmp_path / "terms.txt"), stdout=(out := io.StringIO()))
    expected = {"free": ["zorp"], "assigned": ["edema"], "sampled": ["edema"], "given": ["blick"]}
    assert {name: words(item_of(study, name).spans) for name in expected} == expected
    assert {name: suggested(study, name) for name in expected} == expected
    assert Exposure.objects.get().item == item_of(study, "free")
    assert "assigned or rated: 2." in out.getvalue()

    call_command("vocabulary", "trial", "--default", stdout=out)
    assert words(item_of(study, "free").spans) == suggested(study, "free") == ["edema"]


def test_a_bad_vocabulary_changes_nothing(study, lead, api, upload, transfers):
    api(lead).post(API + "vocabularies/", {"file": upload("MRCONSO.RRF", CONCEPTS)}, format="multipart")
    run_jobs()
    assert "MRSTY.RRF is missing" in Job.objects.get().message
    assert (study.vocabularies.count(), transfers()) == (0, [])


def test_another_studys_vocabulary_cannot_be_chosen(study, outsider, api):
    key = study.vocabularies.create(name="ours", size=1, content=b"zorp\n").pk
    given = {"algorithm": "negex", "vocabulary": key}
    assert api(outsider).put("/api/studies/elsewhere/preannotation/", given).status_code == 400


TABLE = "No.,Ours,Meaning,Family\n1,zorp,Feeling odd.,Oddness\n2,blick,Feeling odder.,Oddness\n"


def test_the_page_previews_takes_corrections_and_then_searches_the_concepts(access, lead, signed_in, upload, transfers):
    load(access, note("n1", "No edema, zorp or blick."))
    client = signed_in(lead)
    preview = client.post(PAGE, {"action": "upload", "file": upload("terms.csv", TABLE)}).url
    assert "choose the columns" in client.post(preview, {"action": "load"}).text
    chosen = {"term_column": "Ours", "concept_column": "Family", "code_column": "(guess)"}
    assert "2 terms for 1 concept<" in client.post(preview, chosen).text
    assert not Job.objects.exists()
    client.post(preview, {"action": "load", **chosen})
    run_jobs()
    assert [mention.code for mention in preannotator(access.study).outputs.get().mentions] == ["Oddness"] * 2
    assert "Columns that were not read: No., Meaning." in client.get(preview, follow=True).text
    assert [each.name for each in client.get("/studies/trial/notes/vocabulary/?words=ZOR").context["page"]] == [
        "Oddness"
    ]
    assert "No concept has those words" in client.get("/studies/trial/notes/vocabulary/?words=edema").text

    client.post(client.post(PAGE, {"action": "upload", "file": upload("terms.csv", TABLE)}).url, {"action": "discard"})
    assert transfers() == []


def test_the_api_and_the_command_preview_and_choose_alike(study, lead, api, upload, transfers, tmp_path):
    client, chosen = api(lead), {"term_column": "Ours", "concept_column": ""}

    def post(route, **given):
        return client.post(API + route, {"file": upload("terms.csv", TABLE), **given}, format="multipart").json()

    assert "choose the columns" in post("vocabularies/preview/")["error"]
    found = post("vocabularies/preview/", **chosen)
    assert (found["roles"], found["terms"], found["error"], transfers()) == ({"Ours": "term"}, 2, None, [])
    assert client.get(API + "concepts/?words=R50.9").json()["results"][0]["name"] == "fever"
    post("vocabularies/", **chosen)
    run_jobs()
    assert client.get(API + "concepts/").json()["results"] == found["first"][::-1]

    (path := tmp_path / "terms.csv").write_text(TABLE)
    flags = ["trial", str(path), "--term-column", "Ours"]
    call_command("vocabulary", *flags, "--preview", stdout=(out := io.StringIO()))
    assert "zorp [zorp]: zorp" in out.getvalue()
    call_command("vocabulary", *flags, stdout=out)
    assert study.vocabularies.count() == 1
