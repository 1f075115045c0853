import pytest

from assertion.rules import RuleSet
from tests.helpers import give_task
from tests.workbench_gold import load_gold

API = "/api/studies/trial/workbench/"
NEGEX = {"base": "negex", "source": RuleSet.builtin("negex").source}


def ask(client, route, **more):
    return client.post(API + route, NEGEX | more, format="json")


@pytest.mark.parametrize(
    ("texts", "advice"),
    [
        (["Zilch [gout|absent].", "Zilch [rash|absent] now.", "So zilch [acne|absent]."], "Add the cue “zilch”"),
        (["No letup in [gout].", "Sadly no letup of [rash].", "Alas no letup from [acne]."], "Treat “no letup”"),
        (
            [f"No [{x}|absent] albeit a [{y}]." for x, y in (("pain", "boil"), ("itch", "rash"), ("acne", "cyst"))],
            "End a cue’s reach at “albeit”",
        ),
        (["Sprain versus [gout].", "Burn versus [rash].", "Bite versus [acne]."], "Take out line"),
    ],
)
def test_each_kind_of_mistake_gets_a_fix_that_does_what_it_says(access, lead, api, texts, advice):
    load_gold(access, *texts, "No [fever|absent].", "She has [edema].")
    client = api(lead)
    assert [kind["count"] for kind in ask(client, "mistakes/").json()] == [3]
    explained = ask(client, "mistakes/fix/", mistake=0).json()
    fix = explained["fix"]
    assert fix["advice"].startswith(advice)
    assert len(explained["sentences"]) == 3
    counts = ask(client, "trial/", source=fix["source"]).json()["counts"]
    assert (counts["fixed"], counts["broken"]) == (fix["fixed"], fix["broken"]) == (3, 0)
    assert ask(client, "mistakes/", source=fix["source"]).json() == []


def test_the_commonest_comes_first_and_nothing_withheld_or_from_the_test_part_counts(access, lead, api):
    *_, blind = load_gold(access, "Burn versus [rash].", *(f"Zilch [{x}|absent]." for x in ("gout", "rash", "pain")))
    load_gold(access, "Zilch [edema|absent].", part="test")
    give_task(blind, lead)
    client = api(lead)
    assert [(kind["cue"], kind["count"]) for kind in ask(client, "mistakes/").json()] == [("", 2), ("versus", 1)]
    assert not lead.exposures.exists()
    assert ask(client, "mistakes/fix/", mistake=2).status_code == 400


def test_no_fix_is_proposed_where_the_gold_contradicts_itself(access, lead, api):
    load_gold(access, *(f"No [gout{label}] {day}." for label in ("", "|absent") for day in ("now", "yet", "here")))
    assert ask(api(lead), "mistakes/fix/", mistake=0).json()["fix"] is None
