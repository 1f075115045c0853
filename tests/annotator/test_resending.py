"""A form that arrives twice is acted on once."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import pytest
from django.conf import settings
from django.contrib.messages.storage.cookie import CookieStorage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import HttpResponseRedirect

from annotator.common.resending import OnceOnlyMiddleware
from annotator.studies import inviting
from annotator.studies.models import Study
from tests.helpers import PASSWORD

TEAM = "/studies/trial/team/"


def filled(client, page, **fields):
    """What a browser sends from a fresh copy of the page."""
    return {"csrfmiddlewaretoken": re.search(r'csrfmiddlewaretoken" value="(\w+)', client.get(page).text)[1], **fields}


def test_the_repeat_goes_where_the_first_went_and_says_so(access, lead, signed_in):
    browser = signed_in(lead)
    form = filled(browser, "/new-study/", name="Second", preset="general")
    first, second = (browser.post("/new-study/", form, follow=True) for _ in range(2))
    assert first.redirect_chain == second.redirect_chain == [("/studies/second/", 302)]
    assert ("already been sent" in first.text, "already been sent" in second.text) == (False, True)
    assert Study.objects.count() == 2


def test_a_fresh_page_other_fields_or_a_scripts_token_make_a_new_request(access, lead, signed_in):
    browser, invite = signed_in(lead), {"action": "invite", "role": "rater"}
    form = filled(browser, TEAM, **invite)
    scripted = form | {"csrfmiddlewaretoken": browser.cookies[settings.CSRF_COOKIE_NAME].value}
    counts = []
    for sent in form, form, filled(browser, TEAM, **invite), form | {"role": "viewer"}, scripted, scripted:
        browser.post(TEAM, sent)
        counts.append(access.study.invitations.count())
    assert counts == [1, 1, 2, 3, 4, 5]
    assert "revoke that one" in browser.get(TEAM).text


def test_a_refused_form_can_be_tried_again(access, lead, signed_in):
    browser = signed_in(lead)
    form = filled(browser, TEAM, action="invite", role="rater")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(inviting, "MOST_PENDING", 0)
        assert "which is the limit" in browser.post(TEAM, form, follow=True).text
    assert "Send this link" in browser.post(TEAM, form, follow=True).text


def test_a_repeated_sign_up_is_not_told_that_its_link_is_dead(access, client):
    link = f"/join/{inviting.invite(access)[1]}/"
    form = filled(client, link, username="zoe", password1=PASSWORD, password2=PASSWORD)
    cookies = deepcopy(client.cookies)
    first = client.post(link, form)
    client.cookies = cookies  # the first response was lost
    assert first.url == client.post(link, form).url == "/studies/trial/"


def test_a_repeat_waits_for_the_first_to_end(rf):
    calls, both_sent = [], threading.Barrier(2)

    def view(request):
        calls.append(request)
        threading.Event().wait(0.05)
        return HttpResponseRedirect("/done/")

    def send(_):
        request = rf.post("/new-study/", {"csrfmiddlewaretoken": "masked"})
        request._messages = CookieStorage(request)
        both_sent.wait()
        return OnceOnlyMiddleware(view).process_view(request, view, (), {}).url

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(send, range(2))) == ["/done/"] * 2
    assert len(calls) == 1


def test_going_back_and_sending_a_refilled_form_is_no_failure(access, lead, signed_in):
    browser = signed_in(lead)
    for page, fields, result in [
        ("/new-study/", {"name": "Second", "preset": "general"}, "/studies/second/"),
        ("/studies/trial/design/schema/", {"name": "side", "values": "left, right"}, "/studies/trial/design/"),
    ]:
        assert [browser.post(page, filled(browser, page, **fields)).url for _ in range(2)] == [result] * 2
    assert Study.objects.count() == 2


def test_a_form_from_an_old_page_counts_again_once_another_was_sent(access, lead, ann, signed_in):
    """Undo, go Back, and redo."""
    browser, member = signed_in(lead), access.study.memberships.filter(user=ann)
    promote, undo = (filled(browser, TEAM, action="role", id=ann.pk, role=role) for role in ("adjudicator", "rater"))
    roles = []
    for sent in promote, undo, promote:
        browser.post(TEAM, sent)
        roles.append(member.get().role)
    assert roles == ["adjudicator", "rater", "adjudicator"]


def test_a_file_of_the_same_name_and_size_is_new_if_its_content_is(access, lead, signed_in):
    browser, page = signed_in(lead), "/studies/trial/notes/"
    form = filled(browser, page)

    def upload(text):
        return browser.post(page, form | {"file": SimpleUploadedFile("n1.txt", text)}).url

    first, repeat, mended = map(upload, [b"No fever.", b"No fever.", b"No cough."])
    assert first == repeat != mended
    assert "No cough." in browser.get(mended).text
