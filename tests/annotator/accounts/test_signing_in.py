from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.sessions.models import Session
from django.db import IntegrityError, connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotator.accounts import first_run
from annotator.accounts.models import User
from annotator.accounts.users import create_user, ensure_user
from annotator.audit.models import Event
from annotator.studies.models import Membership
from assertion import InputError
from tests.helpers import PASSWORD


def sign_in(client, name, password=PASSWORD, **more):
    return client.post("/login/", {"username": name, "password": password}, **more)


def new_account(name, password=PASSWORD):
    return {"username": name, "password1": password, "password2": password}


def test_signing_in_and_out_is_audited(client, lead):
    assert sign_in(client, "LEAD").url == "/"
    assert client.get("/account/").status_code == 200
    client.post("/logout/")
    assert client.get("/account/").url == "/login/?next=/account/"
    assert list(Event.objects.order_by("pk").values_list("actor", "action")) == [
        ("lead", "signed in"),
        ("lead", "signed out"),
    ]


def test_a_password_typed_as_a_name_is_not_audited(client, lead):
    sign_in(client, PASSWORD, "x")
    sign_in(client, "lead", "x")
    assert list(Event.objects.values_list("actor", "action")) == [("lead", "failed to sign in")]


def test_five_wrong_passwords_lock_the_name_out_for_a_while_whatever_its_case(client, lead, ann):
    for name in ["lead", "LEAD", "Lead", " lEad", "leaD"]:
        sign_in(client, name, "wrong")
    locked = sign_in(client, "lead")
    assert locked.status_code == 429
    assert "Too many tries" in locked.text
    assert sign_in(Client(), "ann").status_code == 302
    assert sign_in(Client(), "lead", REMOTE_ADDR="192.0.2.7").status_code == 302
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=16))
    assert sign_in(client, "lead").status_code == 302


def test_signing_in_never_leads_to_another_site(client, lead):
    assert client.post("/login/?next=https://example.org/", {"username": "lead", "password": PASSWORD}).url == "/"


@pytest.mark.parametrize(("first", "second"), [("Ann", "aNN"), ("Émile", "éMILE")])
def test_names_are_unique_in_any_case(first, second):
    user = create_user(first)
    assert ensure_user(second) == user
    with pytest.raises(InputError, match="taken"):
        create_user(second)


def test_the_database_refuses_a_name_in_another_case(lead):
    with pytest.raises(IntegrityError):
        User.objects.create_user("Lead")


def test_the_first_run_link_makes_one_administrator(client):
    link = first_run.first_run_path()
    assert client.get(link[:-2] + "/").status_code == 404
    assert client.post(link, new_account("Dr Lee")).url == "/"
    assert User.objects.get(username="Dr-Lee").is_superuser
    assert client.get("/accounts/").status_code == 200
    assert Client().post(link, new_account("second")).status_code == 404


def test_the_first_run_link_can_take_an_account_that_a_command_made(client, study):
    made = ensure_user("kim")
    Membership.objects.create(study=study, user=made, role="rater")
    assert "That name is taken" in client.post(first_run.first_run_path(), new_account("lead")).text
    client.post(first_run.first_run_path(), new_account("Kim"))
    assert User.objects.get(is_superuser=True) == made
    assert client.get("/studies/trial/team/").status_code == 200


@pytest.mark.parametrize("password", ["short pass", "123456789012345", "1q2w3e4r5t6y", "maximilian-lee1"])
def test_weak_passwords_are_refused(client, password):
    assert "errorlist" in client.post(first_run.first_run_path(), new_account("maximilian-lee", password)).text
    assert not User.objects.exists()


@pytest.fixture
def nearly_idle(signed_in, lead):
    """A client whose session ends in a minute."""
    Session.objects.filter(pk=(client := signed_in(lead)).session.session_key).update(
        expire_date=timezone.now() + timedelta(minutes=1)
    )
    return client


def minutes_left():
    return round((Session.objects.get().expire_date - timezone.now()) / timedelta(minutes=1))


def test_polling_does_not_keep_a_session_alive(nearly_idle):
    assert nearly_idle.get("/account/", headers={"HX-Request": "true"}).status_code == 200
    assert nearly_idle.get("/account/", headers={"Sec-Fetch-Mode": "cors"}).status_code == 200
    assert nearly_idle.get("/api/account/").status_code == 200
    assert minutes_left() == 1


@pytest.mark.parametrize(("method", "path"), [("get", "/account/"), ("post", "/api/join/")])
def test_activity_keeps_a_session_alive_at_one_write_a_minute(nearly_idle, method, path):
    getattr(nearly_idle, method)(path)
    assert minutes_left() == 30
    with CaptureQueriesContext(connection) as queries:
        getattr(nearly_idle, method)(path)
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}


def test_an_idle_session_ends_and_a_polling_page_is_reloaded(nearly_idle):
    Session.objects.update(expire_date=timezone.now())
    assert nearly_idle.get("/account/", headers={"HX-Request": "true"})["HX-Refresh"] == "true"
    assert nearly_idle.get("/account/").status_code == 302
    assert nearly_idle.get("/api/account/").status_code == 401


def test_a_failed_sign_in_keeps_neither_an_invitation_nor_what_was_typed_as_a_name(client, lead):
    client.post(
        "/login/?next=/join/s3cr3t/", {"username": "hunter2-typed-here", "password": "x", "next": "/join/s3cr3t/"}
    )
    [kept] = AccessAttempt.objects.values()
    assert not any(secret in str(kept) for secret in ("s3cr3t", "hunter2"))


def test_signing_in_forgets_earlier_failures(client, lead):
    sign_in(client, "LEAD", "wrong")
    assert AccessAttempt.objects.exists()
    sign_in(client, "Lead")
    assert not AccessAttempt.objects.exists()
