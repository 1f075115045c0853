"""Whatever a team does, in whatever order, the gold, the counts and each release are what the model says.

For a longer search: LIFETIMES=200 pytest tests/annotator/lifetime
"""

import os
from collections import Counter
from random import Random

import pytest
from django.core.cache import cache

from annotator.adjudication.gold import show_gold
from annotator.studies.summarising import summarise
from tests.annotator.lifetime.team import Team, as_labels

ACTIONS = 120
API = "/api/studies/trial/"


def gold_of(access, release=None):
    names = dict(access.study.items.values_list("pk", "document__name"))
    gold = show_gold(access, access.study.items.all(), release)
    return {names[item]: as_labels(mentions) for item, mentions in gold.items()}


def check_gold_and_counts(team):
    access, model = team.access(), team.model
    expected = {
        name: (outcome[0], model.queued(note)) for name, note in model.notes.items() if (outcome := model.outcome(note))
    }
    rows = access.study.outcomes.values_list("item__document__name", "state", "queued")
    assert {name: (state, queued) for name, state, queued in rows} == expected
    assert gold_of(access) == model.gold()
    facts = summarise(access)
    assert (facts["gold"], facts["to_adjudicate"]) == (
        len(model.gold()),
        sum(queued for _, queued in expected.values()),
    )
    standing = access.study.releases.filter(withdrawn_at=None)
    assert {each.name: gold_of(access, each) for each in standing} == {
        name: each.gold for name, each in team.releases.items()
    }


def check_scored_labels(report, gold):
    """Each gold label is scored once: as a hit or as a miss."""
    scores = report["evaluation"].get("pertinent", {})
    scored = Counter(
        {(name, value): cell["tp"] + cell["fn"] for name in scores for value, cell in scores[name].items()}
    )
    assert +scored == Counter(pair for note in gold.values() for labels in note.values() for pair in labels.items())


def check_reports(team, client, first_seen):
    check_scored_labels(client.get(f"{API}report/?wait=true").json(), team.model.gold())
    for release in team.study.releases.all():
        cache.clear()
        pages = [client.get(f"{API}{page}/?wait=true&release={release}") for page in ("report", "reports/methods")]
        if release.name in team.releases:
            check_scored_labels(pages[0].json(), team.releases[release.name].gold)
            whole = pages[0].json(), pages[1].json()["exhibits"], release.digest
            assert first_seen.setdefault(release.name, whole) == whole
        else:
            assert [page.status_code for page in pages] == [400, 400]


@pytest.mark.parametrize("seed", range(int(os.environ.get("LIFETIMES", 3))))
def test_the_study_stays_true(seed, study, lead, adjudicator, ann, ben, cat, api):
    team, client, first_seen = Team(study, lead, adjudicator, [ann, ben, cat], Random(seed)), api(lead), {}
    for number in range(1, ACTIONS + 1):
        print(number, action := team.act())
        check_gold_and_counts(team)
        if action == "freeze" or number % 15 == 0:  # a report costs as much as ten actions
            check_reports(team, client, first_seen)
