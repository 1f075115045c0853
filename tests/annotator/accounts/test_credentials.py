import re
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from annotator.accounts.models import Token, User
from tests.helpers import PASSWORD

NEW = "violet anchor staple"


def shown_secret(response):
    return re.search(r'id="secret" readonly value="([^"]+)"', response.text)[1]


def status_with(token):
    return Client().get("/api/account/", headers={"Authorization": f"Token {token}"}).status_code


def can_sign_in(name, password):
    return Client().post("/login/", {"username": name, "password": password}).status_code == 302


def follow_password_link(link):
    client = Client()
    page = client.get(link, follow=True)
    return client.post(page.request["PATH_INFO"], {"new_password1": NEW, "new_password2": NEW})


def printed(*arguments):
    call_command(*arguments, stdout=(out := StringIO()))
    return out.getvalue()


def test_changing_a_password_needs_the_old_one_and_ends_other_sessions(signed_in, ann):
    here, there = signed_in(ann), signed_in(ann)
    change = {"action": "password", "new_password1": NEW, "new_password2": NEW}
    assert "errorlist" in here.post("/account/", change | {"old_password": "wrong"}).text
    here.post("/account/", change | {"old_password": PASSWORD})
    assert (here.get("/account/").status_code, there.get("/account/").status_code) == (200, 302)
    assert can_sign_in("ann", NEW)


def test_a_password_changes_through_the_api_under_the_same_rules(api, ann):
    def change(old, new):
        return api(ann).post("/api/account/password/", {"old_password": old, "new_password": new}).status_code

    assert [change("wrong", NEW), change(PASSWORD, "short"), change(PASSWORD, NEW)] == [400, 400, 204]
    assert can_sign_in("ann", NEW)


def test_a_token_is_shown_once_stored_hashed_and_revoked_by_its_owner_alone(signed_in, api, ann, ben):
    client = signed_in(ann)
    secret = shown_secret(client.post("/account/", {"action": "token", "name": "pandas"}, follow=True))
    token = Token.objects.get()
    assert secret not in client.get("/account/").text + str(list(Token.objects.values()))
    assert signed_in(ben).post("/account/", {"action": "revoke", "id": token.pk}).status_code == 404
    assert api(ben).delete(f"/api/account/tokens/{token.pk}/").status_code == 404
    assert status_with(secret) == 200
    client.post("/account/", {"action": "revoke", "id": token.pk})
    assert status_with(secret) == 401


def test_tokens_are_made_listed_and_revoked_through_the_api(api, ann, ben):
    client, _ = api(ann), api(ben)
    made = client.post("/api/account/tokens/", {"name": "nightly"}).json()
    assert [each["name"] for each in client.get("/api/account/tokens/").json()["results"]] == ["", "nightly"]
    assert status_with(made["token"]) == 200
    assert client.delete(f"/api/account/tokens/{made['id']}/").status_code == 204
    assert status_with(made["token"]) == 401


def test_the_token_command_prints_a_token_and_nothing_else(ann):
    token = printed("token", "ANN")
    assert re.fullmatch(r"\w+\n", token)
    assert status_with(token.strip()) == 200
    with pytest.raises(CommandError, match="no account named 'nobody'"):
        printed("token", "nobody")


def test_a_password_link_works_once_and_ends_lockout_sessions_and_tokens(signed_in, api, administrator, ann):
    session, script = signed_in(ann), api(ann)
    for _ in range(5):
        can_sign_in("ann", "wrong")
    link = shown_secret(signed_in(administrator).post("/accounts/", {"action": "link", "id": ann.pk}, follow=True))
    assert follow_password_link(link).url == "/"
    assert can_sign_in("ann", NEW)
    assert (session.get("/account/").status_code, script.get("/api/account/").status_code) == (302, 401)
    assert follow_password_link(link).status_code == 404


def test_only_an_administrator_manages_accounts(signed_in, api, lead, ann):
    page, script = signed_in(lead), api(lead)
    answers = [
        page.get("/accounts/"),
        page.post("/accounts/", {"action": "link", "id": ann.pk}),
        script.get("/api/accounts/"),
        script.patch(f"/api/accounts/{lead.pk}/", {"administrator": True}),
        script.post(f"/api/accounts/{ann.pk}/password-link/"),
    ]
    assert {answer.status_code for answer in answers} == {403}


def test_an_account_that_is_turned_off_has_no_way_in(signed_in, api, administrator, ann):
    session, unused, script, root = signed_in(ann), signed_in(ann), api(ann), api(administrator)
    link = root.post(f"/api/accounts/{ann.pk}/password-link/").json()["link"]
    assert root.patch(f"/api/accounts/{ann.pk}/", {"active": False}).json()["active"] is False
    assert (session.get("/account/").status_code, script.get("/api/account/").status_code) == (302, 401)
    assert follow_password_link(link).status_code == 404
    assert not can_sign_in("ann", PASSWORD)
    signed_in(administrator).post("/accounts/", {"action": "turn-on", "id": ann.pk})
    assert (unused.get("/account/").status_code, script.get("/api/account/").status_code) == (302, 401)
    assert follow_password_link(link).status_code == 404
    assert can_sign_in("ann", PASSWORD)


@pytest.mark.parametrize("change", [{"active": False}, {"administrator": False}])
def test_an_administrator_cannot_shut_themselves_out(api, administrator, change):
    assert api(administrator).patch(f"/api/accounts/{administrator.pk}/", change).status_code == 400


def test_the_account_command_lets_a_locked_out_administrator_back_in(administrator):
    User.objects.update(is_active=False)
    assert follow_password_link(printed("account", "root").strip()).url == "/"
    assert can_sign_in("root", NEW)


def test_the_schema_is_for_people_who_are_signed_in(client, api, ann):
    assert client.get("/api/schema/").status_code == 401
    assert "/api/account/tokens/" in api(ann).get("/api/schema/").text


def test_a_token_expires_after_ninety_days(signed_in, ann):
    secret = printed("token", "ann").strip()
    token = Token.objects.get()
    assert round((token.expires_at - token.created_at) / timedelta(days=1)) == 90
    Token.objects.update(expires_at=timezone.now())
    refusal = Client().get("/api/account/", headers={"Authorization": f"Token {secret}"})
    assert (refusal.status_code, "expired on" in refusal.json()["detail"]) == (401, True)
    assert ">expired<" in signed_in(ann).get("/account/").text
