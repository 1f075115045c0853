"""No work is lost."""

import json

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotator.assignment.models import Task
from tests.browser.rating import assign, press, shows, start, stored
from tests.helpers import PASSWORD
from tests.servers import Server

PRESENT, ABSENT = "present recent patient", "absent recent patient"
THREE = "No edema. Has gout. Has asthma."


def test_a_reload_shows_what_was_decided_and_the_browser_stores_nothing(access, ann, page_for):
    assign(access, ann, THREE)
    page = start(page_for(ann))
    press(page, "Space x")
    assert stored(page) == ("open", [("edema", ABSENT)])
    start(page)
    expect(page.locator("mark.settled")).to_have_text(["edema"])
    expect(page.locator("mark.pending")).to_have_text(["asthma"])
    stores = "[localStorage, sessionStorage, await indexedDB.databases(), await caches.keys()]"
    assert page.evaluate(f"async () => {stores}.map((store) => store.length)") == [0, 0, 0, 0]
    assert {cookie["name"].rpartition("_")[2] for cookie in page.context.cookies()} == {"csrf", "session"}


def test_work_goes_on_without_a_connection_and_is_saved_after(access, ann, page_for):
    assign(access, ann, "No [edema].", "Has [gout].")
    page = start(page_for(ann))
    page.context.set_offline(True)
    press(page, "Space 3 Space")
    shows(page, saved="Not saved", counts="2 of 2 done")
    expect(page.locator("#trouble")).to_contain_text("The server can’t be reached")
    with page.expect_event("dialog") as warning:
        page.evaluate("setTimeout(() => location.reload())")
    warning.value.dismiss()
    page.context.set_offline(False)
    assert stored(page) == ("done", [("edema", ABSENT)])
    assert stored(page, "n2") == ("done", [("gout", "ambiguous recent patient")])

    # For a later tab, the browser keeps an unsaved label, but no word of the note or comment.
    press(page, "b")
    expect(page.locator("#note")).to_contain_text("gout")
    page.context.set_offline(True)
    press(page, "ArrowRight 2 c")
    page.keyboard.type("Gouty")
    press(page, "Enter")
    shows(page, saved="Not saved")
    kept = page.evaluate("JSON.stringify(localStorage)")
    assert ("absent" in kept, "gout" in kept.lower()) == (True, False)
    later = page_for(ann)
    later.goto("/static/common/icon.svg")
    later.evaluate("(kept) => void Object.assign(localStorage, JSON.parse(kept))", kept)
    later.goto("/studies/trial/rate/")
    expect(later.locator("#message")).to_contain_text("left unsaved last time")
    assert stored(later, "n2") == ("done", [("gout", ABSENT)])
    assert later.evaluate("localStorage.length") == 0
    page.context.set_offline(False)
    assert stored(page, "n2") == ("done", [("gout", ABSENT)])

    # The same copy can't undo what has been finished since.
    start(later, f"?task={Task.objects.get(item__document__name='n2').pk}")
    press(later, "ArrowRight 1")
    assert stored(later, "n2") == ("done", [("gout", PRESENT)])
    later.evaluate("(kept) => void Object.assign(localStorage, JSON.parse(kept))", kept)
    later.reload()
    expect(later.locator("#note")).to_be_visible()
    assert (stored(later, "n2"), later.evaluate("localStorage.length")) == (("done", [("gout", PRESENT)]), 0)


def test_a_save_whose_answer_is_lost_is_counted_once(access, ann, page_for):
    assign(access, ann, THREE)
    page = start(page_for(ann))
    page.route("**/api/tasks/*/", lambda route: (route.fetch(), route.abort()), times=1)
    press(page, "Space")
    assert stored(page) == ("open", [("edema", ABSENT)])
    assert Task.objects.get().version == 1


def test_an_expired_session_hides_the_note_and_saves_after_signing_in(access, ann, page_for):
    assign(access, ann, THREE)
    page = start(page_for(ann))
    Session.objects.all().delete()
    press(page, "Space")
    expect(page.get_by_label("Password")).to_be_focused()
    press(page, "Escape")
    expect(page.locator("#note")).to_be_hidden()
    for password, fault in (("wrong", "That password doesn’t match."), (PASSWORD, "")):
        page.get_by_label("Password").fill(password)
        press(page, "Enter")
        expect(page.locator("#sign-in-fault")).to_have_text(fault)
    assert stored(page) == ("open", [("edema", ABSENT)])
    press(page, "Space")
    assert stored(page) == ("open", [("edema", ABSENT), ("gout", PRESENT)])


@pytest.mark.parametrize(("choice", "status"), [("What I did here", "ambiguous"), ("What I did there", "present")])
def test_two_tabs_join_their_work_and_ask_where_it_clashes(access, ann, page_for, choice, status):
    assign(access, ann, THREE)
    first, second = start(page_for(ann)), start(page_for(ann))
    press(first, "Space")
    stored(first)
    press(second, "ArrowRight Space")
    assert stored(second) == ("open", [("edema", ABSENT), ("gout", PRESENT)])
    press(first, "3")
    expect(first.locator("#conflict")).to_be_visible()
    press(first, "Space Escape")
    first.get_by_role("button", name=choice).click()
    assert stored(first) == ("open", [("edema", ABSENT), ("gout", f"{status} recent patient")])


@pytest.mark.parametrize(("choice", "words"), [("What I did here", "bad gout"), ("What I did there", "gout today")])
def test_two_tabs_that_resize_one_mention_keep_one_span(access, ann, page_for, choice, words):
    assign(access, ann, "Has bad gout today.")
    first, second = start(page_for(ann)), start(page_for(ann))
    press(second, "Shift+ArrowRight")
    stored(second)
    press(first, "Shift+ArrowUp")
    first.get_by_role("button", name=choice).click()
    assert stored(first) == ("open", [(words, "")])


def test_a_comment_is_saved_while_it_is_being_typed_and_undone_whole(access, ann, page_for):
    assign(access, ann, THREE)
    page = start(page_for(ann))
    press(page, "c")
    typed = "(field) => (field.dispatchEvent(new Event('input')), document.getElementById('saved').textContent)"
    assert page.locator("#comment-text").evaluate(typed) == "Saving…"
    for words, comment in (("Wrong", "Wrong"), (" patient", "Wrong patient")):
        page.keyboard.type(words)
        shows(page, saved="Saved")
        assert Task.objects.get().comment == comment
    press(page, "Escape u")
    shows(page, saved="Saved")
    assert Task.objects.get().comment == ""


def test_a_task_that_was_taken_away_is_reported_and_the_rest_go_on(access, ann, page_for):
    assign(access, ann, "No [edema].", "Has [gout].")
    page = start(page_for(ann))
    Task.objects.filter(item__document__name="n1").delete()
    press(page, "Space")
    shows(page, saved="Not saved")
    page.get_by_role("button", name="Give up these changes").click()
    press(page, "Space")
    assert stored(page, "n2") == ("done", [("gout", PRESENT)])


def test_work_is_kept_when_the_study_begins_to_ask_for_more(access, study, ann, page_for):
    study.attributes = ["status"]
    study.save()
    assign(access, ann, "No [edema].")
    page = start(page_for(ann))
    study.attributes = ["status", "experiencer"]
    study.save()
    press(page, "3")
    expect(page.get_by_role("button", name="patient", exact=True)).to_be_visible()
    assert stored(page) == ("open", [("edema", "ambiguous")])


@pytest.mark.process
def test_work_done_while_the_server_is_down_is_saved_when_it_is_back(tmp_path, new_page):
    notes = tmp_path / "notes.jsonl"
    notes.write_text(json.dumps({"id": "n1", "text": THREE}))
    with Server(tmp_path) as server:
        page = new_page(server.url)
        page.goto(server.first_run_link)
        for name, value in {"username": "ann", "password1": PASSWORD, "password2": PASSWORD}.items():
            page.fill(f"[name={name}]", value)
        with page.expect_navigation():
            press(page, "Enter")
        server.command("ingest", "trial", notes)
        server.command("assign", "trial", "--rater", "ann")
        press(start(page), "w 2 4 7")
        shows(page, saved="Saved")

        server.kill()
        press(page, "3")
        shows(page, saved="Not saved")
        server.start()
        shows(page, saved="Saved")
        expect(start(page).locator(".labels.settled")).to_have_text(["ambiguousrecentpatient"])
