import pytest

from annotator.corpus import labelling
from annotator.corpus.preannotating import change_preannotation
from annotator.corpus.vocabularies import add_vocabulary
from annotator.jobs.models import Job
from assertion.rules import RuleSet
from tests.helpers import run_jobs

pytestmark = pytest.mark.usefixtures("transfers")
URL = "/api/label/"
DOCUMENTS = [{"text": "Zilch zorp or fever."}, {"text": "No blick.", "spans": [[3, 8]]}, {"text": ""}]


def labels(answer):
    return [[(each["start"], each["status"]) for each in result["mentions"]] for result in answer["results"]]


@pytest.fixture
def improved(access, tmp_path):
    """A study whose rules know that "zilch" denies, and whose vocabulary knows "zorp"."""
    (tmp_path / "terms.txt").write_text("zorp\n")
    vocabulary, _ = add_vocabulary(access, tmp_path / "terms.txt", "terms.txt")
    source = RuleSet.builtin("pertinent").source + "\n[absent, forward]\nzilch\n"
    access.study.algorithms.create(name="site", version=1, kind="rules", fingerprint="a", content=source.encode())
    change_preannotation(access, "site v1", vocabulary.pk)
    run_jobs()


def test_many_texts_are_labelled_with_a_studys_rules_and_vocabulary(improved, lead, api):
    def label(**given):
        return labels(api(lead).post(URL, {"documents": DOCUMENTS, **given}).json())

    assert label(study="trial") == [[(6, "absent")], [(3, "absent")], []]
    assert label(study="trial", algorithm="negex")[0] == [(6, "present")]
    assert label(study="trial", vocabulary=None)[0] == [(14, "absent")]
    assert label()[0] == [(14, "present")]


def test_only_a_studys_leads_use_its_engine(improved, ann, outsider, api):
    assert [api(user).post(URL, {"text": "a", "study": "trial"}).status_code for user in (ann, outsider)] == [403, 404]
    assert api(outsider).post(URL, {"text": "a", "algorithm": "site v1", "study": "elsewhere"}).status_code == 400


def test_a_slow_labeler_answers_with_a_job_and_the_texts_are_then_gone(improved, lead, ann, api, settings):
    def stored():
        return b"".join(path.read_bytes() for path in (settings.DATA_DIR / "transfers").rglob("*.json"))

    response = api(lead).post(URL, {"documents": DOCUMENTS[1:], "study": "trial", "algorithm": "neural"})
    assert (response.status_code, b"No blick" in stored()) == (202, True)
    run_jobs()
    job = Job.objects.get(pk=response.json()["id"])
    assert labels(api(lead).get(job.result["api_url"]).json()) == [[(3, "absent")], []]
    assert api(ann).get(job.result["api_url"]).status_code == 404
    assert "No blick" not in f"{stored()}{job.arguments}{job.result}"


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"text": "a", "documents": []}, "either"),
        ({"documents": [{"text": "a"}, {"text": "a", "spans": [[0, 2]]}]}, "Text 2: span 1"),
        ({"documents": [{"text": ""}] * (labelling.MAX_TEXTS + 1)}, "1000"),
        ({"documents": [{"text": "a" * labelling.MAX_CHARACTERS}] * 41}, "together"),
        ({"text": "a", "vocabulary": 1}, "give `study`"),
    ],
)
def test_bad_requests_name_the_cause(ann, api, given, words):
    response = api(ann).post(URL, given)
    assert (response.status_code, words in response.text) == (400, True)
