import pytest

from annotator.workbench.editing import add_entry
from annotator.workbench.versioning import save_rules
from assertion import InputError, Labeler
from assertion.rules import RuleSet
from tests.helpers import member

API, EDITOR = "/api/studies/trial/workbench/", "/studies/trial/workbench/rule/"
DRAFT = API + "draft/?algorithm=negex"
NEGEX, CONTEXT = (RuleSet.builtin(name).source for name in ("negex", "context"))


def labels(source, text):
    return [(text[m.start : m.end], *m.labels().values()) for m in Labeler(rules=RuleSet.parse(source)).label(text)]


@pytest.mark.parametrize(
    ("entry", "text", "expected"),
    [
        (("cue", "(zilch)", "absent", "backward"), "Fever (zilch).", [("Fever", "absent", "recent", "patient")]),
        (("stop", "plus"), "No pallor plus fever.", [("fever", "present", "recent", "patient")]),
        (("pseudo", "no wonder"), "No wonder fever came.", [("fever", "present", "recent", "patient")]),
        (("heading", "Kin", "other"), "Kin:\nfever", [("fever", "present", "historical", "other")]),
        (("term", "wobbles = W1"), "Has wobbles.", [("wobbles", "present", "recent", "patient")]),
        (("unwanted", "fever"), "Has fever.", []),
    ],
)
def test_each_kind_of_entry_takes_effect_from_the_line_that_is_named(entry, text, expected):
    added = add_entry(CONTEXT, *entry)
    assert labels(added.source, text)[-1:] == expected != labels(CONTEXT, text)[-1:]
    assert added.source.split("\n")[added.line - 1].replace("\\", "") == entry[1]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (("cue", "Versus"), r"line \d+: that phrase is here already"),
        (("heading", "Kin", "other"), "negex reads no headings"),
        (("heading", "Kin", "absent"), "but not absent"),
        (("term", "# ribs"), "starts with #"),
    ],
)
def test_an_entry_that_would_do_nothing_is_refused(entry, message):
    with pytest.raises(InputError, match=message):
        add_entry(NEGEX, *entry)


def test_a_draft_is_kept_even_if_faulty_and_is_its_authors_alone(client, page, api, study):
    assert client.put(DRAFT, {"source": NEGEX + "(half typed"}).json()["edited"]
    assert "(half typed" in page.get(EDITOR, {"algorithm": "negex"}).text
    assert [each["base"] for each in client.get(API + "drafts/").json()["results"]] == ["negex"]
    assert api(member(study, "colead", "lead")).get(DRAFT).json()["source"] == NEGEX
    page.post(EDITOR + "?algorithm=negex")
    assert client.get(DRAFT).json()["source"] == NEGEX


def test_a_second_window_does_not_overwrite_the_first_unawares(client):
    opened = client.get(DRAFT).json()["revision"]
    edits = [NEGEX + "first", NEGEX + "first", NEGEX + "second"]
    assert [client.put(DRAFT, {"source": edit, "revision": opened}).status_code for edit in edits] == [200, 200, 409]
    assert client.get(DRAFT).json()["source"] == edits[0]


def test_saving_a_version_ends_the_draft_unless_it_holds_other_edits(access, client):
    client.put(DRAFT, {"source": NEGEX + "later"})
    save_rules(access, "site", NEGEX + "earlier", "negex")
    assert access.study.drafts.exists()
    save_rules(access, "site", NEGEX + "later", "negex")
    assert not access.study.drafts.exists()


def test_a_cue_leads_to_its_line_in_the_draft(client, page):
    rule = Labeler("negex").label("Atelectasis versus pneumonia.")[-1].cues[0].rule
    line = NEGEX.split("\n").index("versus") + 1
    assert page.get(EDITOR, {"algorithm": "negex", "rule": rule}).context["line"] == line
    client.put(DRAFT, {"source": "# ours\n" + NEGEX})
    assert client.get(API + "draft/", {"algorithm": "negex", "rule": rule}).json()["line"] == line + 1
    client.put(DRAFT, {"source": NEGEX.replace("\nversus\n", "\n")})
    assert "is not in your copy" in page.get(EDITOR, {"algorithm": "negex", "rule": rule}).text


def test_an_unknown_algorithm_leads_back_to_the_list(client, page):
    assert "no rules here to edit" in page.get(EDITOR, {"algorithm": "theirs"}, follow=True).text
    assert client.get(API + "draft/?algorithm=theirs").status_code == 404
