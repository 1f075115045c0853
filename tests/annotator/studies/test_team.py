import re

import pytest
from django.test import Client
from django.utils import timezone

from annotator.accounts.models import User
from annotator.audit.models import Event
from annotator.studies.access import command_access
from annotator.studies.enrolling import ensure_rater
from annotator.studies.models import Invitation, Membership, Role
from tests.helpers import PASSWORD, give_task, item_of, load, member, note, run_jobs

TEAM, API = "/studies/trial/team/", "/api/studies/trial"


@pytest.fixture
def act(signed_in, lead, study):
    client = signed_in(lead)
    return lambda action, **data: client.post(TEAM, {"action": action, **data}, follow=True)


@pytest.fixture
def kim(study):
    """An account that a command made, without a password."""
    return ensure_rater(command_access("trial"), "kim")


def link_in(response):
    found = re.search(r'id="secret" readonly value="([^"]+)"', response.text)
    return found and found[1]


def sign_up(link, name="zoe"):
    return Client().post(link, {"username": name, "password1": PASSWORD, "password2": PASSWORD})


def role_of(name):
    return Membership.objects.filter(study__slug="trial", user__username=name).values_list("role", flat=True).first()


@pytest.mark.parametrize("role", Role.values)
def test_a_link_gives_its_role_once(act, role):
    link = link_in(act("invite", role=role))
    assert link.split("/")[-2] not in str([*Invitation.objects.values(), *Event.objects.values()])
    assert sign_up(link).url == "/studies/trial/"
    assert role_of("zoe") == role
    assert sign_up(link, "second").status_code == 404


def test_an_expired_or_revoked_link_is_dead(act):
    expired = link_in(act("invite", role="rater"))
    Invitation.objects.update(expires_at=timezone.now())
    revoked = link_in(act("invite", role="rater"))
    act("revoke", id=Invitation.objects.latest("pk").pk)
    assert [sign_up(link).status_code for link in (expired, revoked)] == [404, 404]


def test_someone_with_an_account_signs_in_and_joins(act, client, outsider):
    path = link_in(act("invite", role="viewer")).removeprefix("http://testserver")
    assert client.post("/login/", {"username": "outsider", "password": PASSWORD, "next": path}).url == path
    client.get(path)
    assert role_of("outsider") is None
    client.post(path)
    assert role_of("outsider") == "viewer"


def test_a_member_who_opens_a_link_keeps_their_role_and_leaves_it_unused(act, signed_in, ann):
    link = link_in(act("invite", role="lead"))
    signed_in(ann).post(link)
    assert role_of("ann") == "rater"
    assert sign_up(link).status_code == 302


def test_an_open_link_cannot_take_an_account_by_naming_it(act, kim):
    link = link_in(act("invite", role="rater"))
    assert "That name is taken" in sign_up(link, "KIM").text
    assert not User.objects.get(pk=kim.pk).has_usable_password()


def test_a_link_claims_an_account_that_a_command_made(act, kim):
    assert sign_up(link_in(act("claim", id=kim.pk)), "ignored").status_code == 302
    assert User.objects.get(pk=kim.pk).check_password(PASSWORD)
    assert (role_of("kim"), role_of("ignored")) == ("rater", None)


def test_a_lead_cannot_claim_an_account_that_opens_more_than_their_study(act, api, lead, kim, ann, outsider):
    earlier = link_in(act("claim", id=kim.pk))
    ensure_rater(command_access("elsewhere"), "kim")
    root = User.objects.create_user("root", is_superuser=True)
    Membership.objects.create(study=command_access("trial").study, user=root, role="lead")
    assert sign_up(earlier).status_code == 404
    for account in (kim, ann, root):
        assert not link_in(act("claim", id=account.pk))
        assert api(lead).post(f"{API}/invitations/", {"account": account.username}).status_code == 400
    assert act("claim", id=outsider.pk).status_code == 404


def test_work_left_in_another_study_also_bars_a_claim(act, kim, outsider):
    elsewhere = command_access("elsewhere")
    load(elsewhere, note("n1", "No fever."))
    give_task(item_of(elsewhere.study, "n1"), kim)
    assert not link_in(act("claim", id=kim.pk))


def test_an_administrator_can_hand_over_an_account_that_is_in_several_studies(act, lead, kim, outsider):
    ensure_rater(command_access("elsewhere"), "kim")
    User.objects.filter(pk=lead.pk).update(is_superuser=True)
    assert "/reset/" in link_in(act("claim", id=kim.pk))


@pytest.mark.parametrize("at_once", [0, 2000])
def test_removal_ends_access_keeps_finished_work_and_frees_the_rest(act, access, signed_in, ann, monkeypatch, at_once):
    monkeypatch.setattr("annotator.studies.staffing.AT_ONCE", at_once)
    load(access, note("done", "No [fever|absent]."), rater="ann")
    load(access, note("open", "No cough."))
    give_task(item_of(access.study, "open"), ann)
    act("remove", id=ann.pk)
    run_jobs()
    assert signed_in(ann).get("/studies/trial/").status_code == 404
    assert list(ann.tasks.filter(state="done").values_list("item__document__name", flat=True)) == ["done"]
    assert not ann.tasks.filter(state="open").exists()


def test_the_last_lead_stays(act, lead):
    assert "only lead" in act("remove", id=lead.pk).text
    assert "only lead" in act("role", id=lead.pk, role="rater").text
    assert role_of("lead") == "lead"


def test_a_removed_lead_cannot_return_by_a_link_that_they_kept(act, api, study):
    other = member(study, "other", "lead")
    link = api(other).post(f"{API}/invitations/", {"role": "lead"}).json()["link"]
    act("remove", id=other.pk)
    assert api(other).post("/api/join/", {"link": link}).status_code == 404


def test_the_api_manages_the_team(api, lead, study, outsider):
    client = api(lead)
    first, second = (client.post(f"{API}/invitations/", {"role": "viewer"}).json() for _ in range(2))
    assert client.delete(f"{API}/invitations/{second['id']}/").status_code == 204
    assert [each["id"] for each in client.get(f"{API}/invitations/").json()["results"]] == [first["id"]]
    assert api(outsider).post("/api/join/", {"link": first["link"]}).json() == {"study": "trial"}
    assert client.put(f"{API}/members/{outsider.pk}/", {"role": "rater"}).json()["role"] == "rater"
    assert client.delete(f"{API}/members/{outsider.pk}/").status_code == 204
    assert [each["username"] for each in client.get(f"{API}/members/").json()["results"]] == ["lead"]
    assert client.delete(f"{API}/members/{10**30}/").status_code == 404


def test_only_this_studys_leads_manage_its_team(act, signed_in, api, ann, adjudicator, viewer, outsider):
    act("invite", role="rater")
    for user, status in [(ann, 403), (adjudicator, 403), (viewer, 403), (outsider, 404)]:
        assert signed_in(user).post(TEAM, {"action": "invite", "role": "lead"}).status_code == status
        assert api(user).put(f"{API}/members/{user.pk}/", {"role": "lead"}).status_code == status
    theirs = f"/api/studies/elsewhere/invitations/{Invitation.objects.get().pk}/"
    assert api(outsider).delete(theirs).status_code == 404


def test_reloading_the_page_with_a_new_link_makes_no_other_and_shows_it_no_more(signed_in, lead, study):
    client = signed_in(lead)
    assert client.post(TEAM, {"action": "invite", "role": "rater"}).url == TEAM
    link = link_in(client.get(TEAM))
    assert link_in(client.get(TEAM)) is None
    assert Invitation.objects.count() == 1
    assert sign_up(link).status_code == 302


def test_removing_an_administrator_is_refused_while_it_would_leave_them_a_leads_rights(act, api, lead, ann):
    User.objects.filter(pk=ann.pk).update(is_superuser=True)
    page = act("remove", id=ann.pk).text
    assert "could still enter this study as a lead" in page
    assert page.count("They lose access at once") == 1  # said of the lead alone
    assert api(lead).delete(f"{API}/members/{ann.pk}/").status_code == 400
    assert api(ann).get(f"{API}/documents/").status_code == 403
    User.objects.filter(pk=ann.pk).update(is_superuser=False)
    act("remove", id=ann.pk)
    assert api(ann).get(f"{API}/").status_code == 404
