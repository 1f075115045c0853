"""Every route, with each method, for everyone, against the table in rules.py."""

import re
from collections import defaultdict
from itertools import zip_longest

import pytest

from annotator.accounts.models import User
from tests.annotator.access import planted as words
from tests.annotator.access import rules
from tests.annotator.access.planted import BLIND, rolled_back
from tests.annotator.access.rules import MEMBERS, PERSONAL, READ, TABLE, WITHHELD
from tests.annotator.access.walking import IN_A_STUDY, Walker, routes

METHODS = {"GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}  # HEAD is a GET, wherever it is taken
REDIRECTS = {"reset-password"}  # to take its secret out of the address, whatever the method
CALLS = [(rule, method) for rule in TABLE for method in rule.methods.split()]
# A route's further rows vary what it is asked for, which matters only to those who get part of what there is.
FIRST_CALLS = list({(rule.name, method): (rule, method) for rule, method in CALLS[::-1]}.values())
THOROUGH = BLIND | {"lead", "adjudicator", "viewer"}

MAY_REACH = {
    words.STUDY: MEMBERS,
    words.TEXT: READ,
    words.ASSIGNED: READ | {"rater"},
    words.UNAIDED: READ | {"rater"},
    words.ANSWER: READ,
    words.HIDDEN: READ - BLIND,
    words.PRIVATE: {"lead"},
}
# These send back whoever has no such file.
PAGES_OF_FILES = {"upload", "upload-correction", "download", "vocabulary-upload"}
# What differs between any two requests: secrets, times, and the ids of new rows.
PASSING = re.compile(
    r'[\w-]{32,}|"id":\d+|data-(job|room)="\d+"|/jobs/\d+|^\d+(?=,)'
    r"|\d{4}-\d\d-\d\d[T ][\d:.]+|\b\d\d?:\d\d(:\d\d)?\b"
    r"|\bnow\b|\b(\d+|an?)\s(second|minute|hour|day)s?\b,?( ago)?",
    re.MULTILINE,
)


def describe(rule, method):
    return f"{method} {rule.name} {rule.parts} {rule.query} {str(rule.data or '')[:60]}"


def walk(walker):
    """Each call with the lead's own task, job and files, and again with the person's own if they have any."""
    planted, name = walker.planted, walker.name
    for rule, method in CALLS if name in THOROUGH else FIRST_CALLS:
        owners = {"lead", name} if rule.parts in PERSONAL and rule.parts in planted.own.get(name, ()) else {"lead"}
        for owner in sorted(owners):
            yield rule, method, owner, walker.visit(rule, method, planted.ids | planted.own[owner])


def refusal(rule, name, owner):
    """The status with which the person must be turned away, if they must."""
    if name == "visitor" and name not in rule.who:
        return 401 if rule.name.startswith("api-") and rule.name != "api-docs" else 302
    if rule.name in IN_A_STUDY and name not in MEMBERS:
        return 404
    if rule.parts in PERSONAL and rule.name not in IN_A_STUDY and (owner != name or name not in rule.who):
        return 404
    if name not in rule.who:
        return 403
    if rule.parts in PERSONAL and owner != name:
        return 404 if rule.name.startswith("api-") else 302
    if name in BLIND:
        return 404 if WITHHELD & set(rule.parts.split()) else rules.REFUSED_TO_THE_BLIND.get(rule.name)
    return None


def faults(planted, name, rule, owner, visit):
    status, headers, content = visit.response.status_code, visit.response.headers, visit.content.lower()
    if refused := refusal(rule, name, owner):
        if status != refused or (name == "visitor" and status == 302 and "/login/" not in headers["Location"]):
            yield f"answered {status}, not {refused}"
        if visit.changed:
            yield f"was refused, but changed {visit.changed}"
    elif status != rule.status and (rule.status or status >= 400):
        yield f"answered {status}: {visit.content[-120:]!r}"

    if headers.get("Cache-Control") != "no-store":
        yield "may be cached"
    policy = headers.get("Content-Security-Policy", "")
    if "default-src 'none'" not in policy or "unsafe" in policy:
        yield f"has the policy {policy!r}"

    for word, readers in MAY_REACH.items():
        invited = word == words.STUDY and rule.name == "join"
        archived = word == words.PRIVATE and rules.DRAFTS in rule.shows
        if word in content and name not in readers and not invited and not archived:
            yield f"leaked {word}"
    if name in BLIND and words.UNAIDED in content and rules.NOTES not in rule.shows:
        yield "quoted an item that is yet to be rated unaided"
    if any(word in link for link in re.findall(r'(?:href|action|hx-\w+)="[^"]*', content) for word in MAY_REACH):
        yield "put a note's words in an address"

    quotes = any(word in content for word in (words.TEXT, words.ASSIGNED, words.UNAIDED))
    if quotes and not visit.logged:
        yield "showed note text, and logged nothing"
    yield from unrecorded(planted, name, rule, visit)


def unrecorded(planted, name, rule, visit):
    """Answers that reach someone go on record. Showing nothing must cost nobody their blindness."""
    kinds = {kind for _, kind in visit.seen}
    meant = {rules.ANSWERS, rules.RUNS} & set(rule.shows.split())
    told = words.ANSWER in visit.content and rule.parts not in PERSONAL and rule.name not in rules.OWN_ANSWERS
    if (told or (name == "lead" and meant)) and not (kinds and meant and meant <= kinds):
        yield "showed labels, and didn't put that on record"
    if kinds and not meant:
        yield "ended someone's blindness, but is not meant to show labels"
    if kinds and not visit.logged and visit.response.status_code != 302:
        yield "showed labels, and logged nothing"
    if name in BLIND and visit.seen & {(item.pk, rules.ANSWERS) for item in planted.blind}:
        yield "recorded a sight of what is withheld"


@pytest.mark.parametrize("name", sorted(rules.ANYONE))
def test_each_person_gets_what_the_rules_allow_and_no_more(planted, name):
    walker = Walker(planted, name)
    visits = list(walk(walker))
    found = [
        f"{describe(rule, method)} (of {owner}) {fault}"
        for rule, method, owner, visit in visits
        for fault in faults(planted, name, rule, owner, visit)
    ]
    assert not found, "\n".join(found)

    # The walk would prove nothing if the planted words could reach nobody.
    everything = "".join(visit.content for *_, visit in visits)
    assert {word for word, readers in MAY_REACH.items() if name in readers and word not in everything} == set()

    # Labels can't carry a word. So change them, and see that the blind notice nothing, not even in a figure.
    if name in BLIND:
        found = changes_seen(walker, visits)
        assert not found, "\n".join(found)


def changes_seen(walker, visits):
    planted, found = walker.planted, []
    with rolled_back():
        planted.change_what_is_hidden()
        for rule, method, owner, visit in visits:
            if visit.response.status_code < 400 and rule.who <= MEMBERS:
                again = walker.visit(rule, method, planted.ids | planted.own[owner])
                before, after = (PASSING.sub("", each.content).split() for each in (visit, again))
                if differing := next((pair for pair in zip_longest(before, after) if pair[0] != pair[1]), None):
                    found.append(f"{describe(rule, method)} changed: {str(differing)[:200]}")
    return found


def test_someone_who_is_not_blind_does_notice_changed_labels(planted):
    walker, names = Walker(planted, "lead"), {"api-report", "api-document-labels", "api-export", "api-trial"}
    ids = planted.ids | planted.own["lead"]
    visits = [(rule, method, "lead", walker.visit(rule, method, ids)) for rule, method in CALLS if rule.name in names]
    assert {line.split()[1] for line in changes_seen(walker, visits)} == names


def test_every_route_has_a_rule():
    assert sorted(route.name or str(route.pattern) for route in routes()) == sorted({rule.name for rule in TABLE})


def test_a_method_with_no_rule_is_refused_even_to_someone_who_may_do_everything(planted):
    User.objects.filter(username="lead").update(is_superuser=True)
    walker, ruled = Walker(planted, "lead"), defaultdict(set)
    for rule, method in CALLS:
        ruled[rule.name].add(method)
    found = []
    for rule in {rule.name: rule for rule in TABLE}.values():
        for method in METHODS - ruled[rule.name]:
            visit = walker.visit(rule, method, planted.ids | planted.own["lead"])
            status = visit.response.status_code
            if visit.changed or (status != 405 and (method, status) != ("OPTIONS", 200) and rule.name not in REDIRECTS):
                found.append(f"{describe(rule, method)} answered {status}, and changed {visit.changed}")
    assert not found, "\n".join(found)


def test_another_studys_lead_reaches_nothing_of_ours_through_their_own_address(planted):
    walker, found = Walker(planted, "neighbour"), []
    ids = planted.ids | planted.own["lead"] | {"study": "elsewhere"}
    for rule, method in FIRST_CALLS:
        if rule.name in IN_A_STUDY:
            visit = walker.visit(rule, method, ids)
            status, ours = visit.response.status_code, ids.keys() & set(rule.parts.split())
            turned_away = status == (302 if rule.name in PAGES_OF_FILES else 404) and not visit.changed
            if status >= 500 or (ours and not turned_away):
                found.append(f"{describe(rule, method)} answered {status}, and changed {visit.changed}")
            found += [f"{describe(rule, method)} leaked {word}" for word in MAY_REACH if word in visit.content.lower()]
    assert not found, "\n".join(found)


def test_no_other_site_can_write_with_a_persons_session(planted):
    walker, ids = Walker(planted, "administrator", enforce_csrf_checks=True), planted.ids | planted.own["lead"]
    walker.headers = {}
    writes = [(rule, method) for rule, method in FIRST_CALLS if method != "GET"]
    visits = [(describe(*call), walker.visit(*call, ids)) for call in writes]
    assert [call for call, visit in visits if visit.response.status_code != 403 or visit.changed] == []


def test_a_number_too_large_for_the_database_is_no_server_error(planted):
    walker, ids = Walker(planted, "administrator"), planted.ids | planted.own["lead"]
    huge = {name: 10**30 if isinstance(value, int) else value for name, value in ids.items()} | {"0": 10**30}
    numbered = [(rule, method) for rule, method in CALLS if 10**30 in map(huge.get, rule.parts.split())]
    statuses = {describe(*call): walker.visit(*call, huge).response.status_code for call in numbered}
    assert {call: status for call, status in statuses.items() if status not in (302, 404)} == {}
