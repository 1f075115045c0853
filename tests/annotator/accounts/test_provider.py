import socket
from datetime import timedelta

import pytest
import requests
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone

from annotator.accounts import credentials, first_run
from annotator.accounts.models import User
from annotator.server import environment
from annotator.studies import inviting
from annotator.studies.access import command_access
from annotator.studies.enrolling import ensure_rater
from annotator.studies.models import Invitation
from tests.helpers import PASSWORD

pytestmark = pytest.mark.usefixtures("provider")


def way_back(client, page, subject, **claims):
    """Press the page's provider button and sign in there. Gives the address to which the provider sends the browser."""
    address = client.post(page, {"provider": "1", "password": PASSWORD}).context["address"]
    requests.put(f"{address.partition('/oauth2')[0]}/users/{subject}", json=claims).raise_for_status()
    return requests.post(address, {"sub": subject}, allow_redirects=False).headers["Location"]


def through_provider(page, subject, client=None, **claims):
    """The name of the account that the browser ends in, or else the page that refused it."""
    client = client or Client()
    answer = client.get(way_back(client, page, subject, **claims))
    return client.get("/api/account/").json()["username"] if answer.status_code == 302 else answer.text


def invitation(access, **terms):
    return f"/join/{inviting.invite(access, **terms)[1]}/"


def test_an_invitation_decides_the_role_and_nobody_gets_in_without_one(access):
    assert "no account here" in through_provider("/login/", "u1", preferred_username="zoe", role="lead")
    assert not User.objects.filter(username="zoe").exists()
    link = invitation(access, role="viewer")
    assert through_provider(link, "u1", preferred_username="zoe@example.org", role="lead") == "zoe"
    assert access.study.memberships.get(user__username="zoe").role == "viewer"
    assert Client().get(link).status_code == 404
    assert through_provider("/login/", "u1", preferred_username="renamed") == "zoe"


def test_a_name_or_an_email_never_opens_an_existing_account(access, ann):
    User.objects.filter(pk=ann.pk).update(email="ann@example.org")
    kim = ensure_rater(command_access("trial"), "kim")
    same = {"preferred_username": "ANN", "email": "ann@example.org", "email_verified": True}
    assert "no account here" in through_provider("/login/", "ann", **same)
    assert through_provider(invitation(access), "ann", **same) == "ANN-2"
    assert through_provider(invitation(access), "kim", preferred_username="kim") == "kim-2"
    assert not User.objects.filter(pk__in=[ann.pk, kim.pk], identity__isnull=False).exists()


def test_a_link_claims_an_account_once_and_never_for_someone_who_has_another(access):
    kim = ensure_rater(command_access("trial"), "kim")
    through_provider(invitation(access), "u1", preferred_username="zoe")
    link = invitation(access, account=kim)
    assert "belongs to the account zoe" in through_provider(link, "u1")
    assert through_provider(link, "u2") == "kim"
    assert not inviting.is_claimable(access.study, User.objects.get(pk=kim.pk))


def test_an_invitation_that_is_revoked_meanwhile_lets_nobody_in(access, client):
    back = way_back(client, invitation(access), "u1")
    Invitation.objects.all().delete()
    assert "used or revoked" in client.get(back).text
    assert User.objects.count() == 1


def test_the_owner_connects_their_account_and_turning_it_off_closes_that_way_too(signed_in, ann):
    assert through_provider("/account/", "u1", signed_in(ann)) == "ann"
    assert through_provider("/login/", "u1") == "ann"
    credentials.change_account(None, ann, active=False)
    assert "turned off" in through_provider("/login/", "u1")


@pytest.mark.parametrize("password", ["", "a guess at it"])
def test_a_session_alone_cannot_connect_an_account(signed_in, ann, password):
    page = signed_in(ann).post("/account/", {"provider": "1", "password": password})
    assert ("Refresh" in page, list(page.context["connect_form"].errors)) == (False, ["password"])


def test_a_connected_account_works_only_for_a_day_after_the_provider_signed_it_in(signed_in, api, ann, ben):
    def last_signed_in(**ago):
        User.objects.update(last_login=timezone.now() - timedelta(**ago))

    browser, script, unconnected = signed_in(ann), api(ann), [api(ben), signed_in(ben)]
    through_provider("/account/", "u1", browser)
    assert "don&#x27;t match" in Client().post("/login/", {"username": "ann", "password": PASSWORD}).text
    last_signed_in(hours=23)
    assert [each.get("/api/account/").status_code for each in (browser, script)] == [200, 200]

    last_signed_in(hours=25)
    refusal = script.get("/api/account/")
    assert (refusal.status_code, refusal.json()["detail"][:33]) == (401, "Sign in to Pertinent in a browser")
    assert browser.post("/api/account/tokens/").status_code == 401
    assert [each.get("/api/account/").status_code for each in unconnected] == [200, 200]

    through_provider("/login/", "u1")
    assert [each.get("/api/account/").status_code for each in (browser, script)] == [401, 200]


def test_a_password_link_lets_a_connected_person_in_while_the_provider_is_down(signed_in, ann, client):
    through_provider("/account/", "u1", signed_in(ann))
    page = client.get(credentials.password_path(None, User.objects.get(pk=ann.pk))).url
    client.post(page, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert client.get("/api/account/").json()["uses_provider"] is False


def test_with_passwords_off_only_the_provider_lets_anyone_in(settings, access, ann, api):
    settings.PASSWORDS, script = False, api(ann)
    new = {"username": "zoe", "password1": PASSWORD, "password2": PASSWORD}
    assert Client().post("/login/", {"username": "ann", "password": PASSWORD}).status_code == 403
    for page in "/login/", invitation(access), first_run.first_run_path():
        assert 'type="password"' not in Client().get(page).text
    for page in invitation(access), first_run.first_run_path():
        assert Client().post(page, new).status_code == 403

    assert through_provider(first_run.first_run_path(), "u0", preferred_username="lead") == "lead-2"
    assert [user.username for user in User.objects.filter(is_superuser=True)] == ["lead-2"]
    assert not first_run.is_first_run()

    client, link = Client(), credentials.password_path(None, ann)
    page = client.get(link).url
    assert client.post(page, {"new_password1": PASSWORD + "!", "new_password2": PASSWORD + "!"}).status_code == 403
    assert through_provider(page, "u1", client) == "ann"
    assert (Client().get(link).status_code, script.get("/api/account/").status_code) == (404, 401)


def test_the_way_back_works_once_and_only_in_the_browser_that_set_out(access, client):
    back = way_back(client, invitation(access), "u1")
    assert "another browser" in Client().get(back).text
    assert client.get(back).status_code == 302
    assert client.get(back).status_code == 400


def test_an_id_token_that_was_made_for_another_sign_in_is_refused(access, client):
    back = way_back(client, invitation(access), "u1")
    session = client.session
    [state] = (key for key in session.keys() if key.startswith("_state_"))  # noqa: SIM118
    session[state]["data"]["nonce"] = "another"
    session.save()
    assert "could not be verified" in client.get(back).text
    assert User.objects.count() == 1


def test_no_session_holds_the_invitation(access, client):
    link = invitation(access)
    way_back(client, link, "u1")
    assert link.split("/")[2] not in str(Session.objects.get().get_decoded())


def test_a_refusal_or_an_absent_provider_is_explained(settings, client):
    address = client.post("/login/", {"provider": "1"}).context["address"]
    back = requests.post(address, {"action": "deny"}, allow_redirects=False).headers["Location"]
    assert "sign you in" in client.get(back).text
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        settings.OIDC = f"http://127.0.0.1:{silent.getsockname()[1]}", "pertinent", "secret"
        assert "be reached" in client.post("/login/", {"provider": "1"}).text


def test_settings_that_are_unsafe_or_would_lock_everyone_out_are_refused(monkeypatch):
    monkeypatch.setenv("PERTINENT_PASSWORDS", "off")
    with pytest.raises(SystemExit, match="nobody could sign in"):
        environment.passwords()
    monkeypatch.setenv("PERTINENT_OIDC_ISSUER", "http://login.example.org")
    with pytest.raises(SystemExit, match="needs all of"):
        environment.oidc()
    monkeypatch.setenv("PERTINENT_OIDC_CLIENT_ID", "a")
    monkeypatch.setenv("PERTINENT_OIDC_CLIENT_SECRET", "b")
    with pytest.raises(SystemExit, match="https"):
        environment.oidc()
