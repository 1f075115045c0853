from playwright.sync_api import expect

from annotator.assignment.models import Task
from annotator.assignment.reopening import reopen
from annotator.rating.models import Judgment
from annotator.rating.saving import save_task
from annotator.studies.access import access_to
from annotator.studies.guidelines import save_guidelines
from assertion import Mention
from tests.browser.rating import assign, drag, press, shows, start, stored, tap

PRESENT, ABSENT = "present recent patient", "absent recent patient"


def test_keys_accept_change_undo_comment_skip_and_go_back(access, ann, page_for):
    assign(access, ann, "No [edema]. Has [gout].", "Has [asthma].", "Has [fever].")
    page = start(page_for(ann))
    expect(page.locator("#note .cue")).to_have_text("No")
    expect(page.locator("#note .labels")).to_have_text(["absentrecentpatient", "presentrecentpatient"])
    press(page, "Space 5 Space")
    shows(page, document="n2")
    assert stored(page) == ("done", [("edema", ABSENT), ("gout", "present historical patient")])

    press(page, "u")
    shows(page, document="n1", term="gout")
    press(page, "u")
    assert stored(page) == ("open", [("edema", ABSENT)])
    press(page, "Enter c")
    page.keyboard.type("Is 1 a <b>dose</b>?")
    press(page, "Enter s 3 Enter")
    shows(page, document="n3", counts="1 of 3 done, 1 skipped")
    assert stored(page, "n2") == ("skipped", [])
    assert Task.objects.get(state="skipped").comment == "Is 1 a <b>dose</b>?"
    assert Task.objects.get(item__document__name="n3").version == 0

    start(page)
    for earlier in ("n2", "n1"):
        press(page, "b")
        shows(page, document=earlier)
    press(page, "ArrowRight 3")
    assert stored(page) == ("done", [("edema", "ambiguous recent patient"), ("gout", PRESENT)])
    press(page, "n Space")
    expect(page.get_by_text("That’s everything")).to_be_visible()
    expect(page.locator("#item")).to_be_hidden()
    assert stored(page, "n3")[0] == "done"
    assert 0 < Task.objects.get(item__document__name="n1").seconds < 60


def test_spans_are_added_adjusted_rejected_and_overlapped_by_keyboard(access, ann, page_for):
    assign(access, ann, "Has gout and bad asthma today.\nDenies zorb flux here.")
    page = start(page_for(ann))
    press(page, "x Shift+ArrowUp Shift+ArrowRight Shift+ArrowLeft Space")
    press(page, "w ArrowDown ArrowRight Shift+ArrowRight a")
    expect(page.locator(".labels.current")).to_have_text("absentrecentpatient")
    assert stored(page) == ("open", [("bad asthma", PRESENT), ("zorb flux", "")])
    press(page, "w ArrowRight 3")
    shows(page, term="flux", action="Accept")
    press(page, "Space Space")
    shows(page, action="Finish item")
    press(page, "Space")
    expected = [("bad asthma", PRESENT), ("zorb flux", ABSENT), ("flux", "ambiguous recent patient")]
    assert stored(page) == ("done", expected)
    assert Judgment.objects.filter(labels__status="ambiguous").latest("pk").suggested["status"] == "absent"


def test_the_mouse_gets_offsets_right_among_emoji_accents_crlf_and_markup(access, ann, page_for):
    text = (
        "👩‍⚕️ 😀 <img src=x onerror=go(1)> &amp;\r\nHas gout, then 𝒳 Me\u0301nie\u0300re zorb.\r\n\r\nAlso asthma flux."
    )
    assign(access, ann, text)
    page = start(page_for(ann))
    assert page.locator("#note img").count() == 0
    drag(page, "nie", "zo")
    shows(page, term="Me\u0301nie\u0300re zorb")
    for name in ("ambiguous", "other", "recent"):
        page.get_by_role("button", name=name, exact=True).click()
    page.locator("mark", has_text="asthma").click()
    drag(page, "sthma", "fl")
    for name in ("Fit to selection", "Accept", "Not a mention", "Finish item"):
        page.get_by_role("button", name=name).click()
    assert stored(page) == ("done", [("Me\u0301nie\u0300re zorb", "ambiguous recent other"), ("asthma flux", PRESENT)])


def test_an_unaided_item_is_marked_by_touch_with_nothing_defaulted(access, ann, page_for):
    assign(access, ann, "She has no chest pain today.", unaided=True)
    page = start(page_for(ann, has_touch=True, is_mobile=True, viewport={"width": 820, "height": 1100}))
    assert page.locator("#note mark").count() == 0
    tap(page, "chest")
    tap(page, "today")
    for name in ("Add mention", "End a word earlier", "Choose a status"):
        page.get_by_role("button", name=name).tap()
    assert stored(page) == ("open", [("chest pain", "")])
    page.get_by_role("button", name="absent").tap()
    assert stored(page) == ("open", [("chest pain", "absent")])
    page.get_by_role("button", name="Not a mention").tap()
    shows(page, message="Removed “chest pain”. To bring it back, tap Undo.")
    message = page.locator("#message").bounding_box()
    assert message["y"] + message["height"] < page.locator(".panel").bounding_box()["y"]
    for name in ("Undo", "Accept as recent, patient", "Finish item"):
        page.get_by_role("button", name=name).tap()
    assert stored(page) == ("done", [("chest pain", ABSENT)])


def test_nothing_unseen_is_accepted(access, ann, page_for):
    assign(access, ann, "Has gout. Has asthma.\n" + "Seen in the clinic with her daughter, who drove her here.\n" * 150)
    page = start(page_for(ann))
    for _ in range(4):
        page.keyboard.down("Space")  # held down, so that all but the first repeat
    page.keyboard.up("Space")
    page.locator("#reading").evaluate("(reading) => reading.scrollTo(0, 3000)")
    press(page, "Space")
    expect(page.locator("#note .focus")).to_be_in_viewport()
    assert stored(page) == ("open", [("gout", PRESENT)])
    press(page, "Space")
    screenfuls = 0
    while page.locator("#action").text_content() == "Read on" and screenfuls < 40:
        press(page, "Space")
        screenfuls += 1
    assert 7 <= screenfuls <= 14
    shows(page, action="Finish item")


def test_a_sentence_has_its_heading_and_surroundings_and_one_key_rates_a_lone_attribute(access, study, ann, page_for):
    study.unit, study.attributes = "sentence", ["status"]
    study.save()
    assign(access, ann, "PLAN:\nRest at home. No [fever] or [rash]. Call soon.")
    page = start(page_for(ann))
    expect(page.locator("#heading")).to_contain_text("PLAN")
    expect(page.locator("#spans")).to_be_hidden()
    press(page, "t")
    shows(page, before="PLAN: Rest at home.", after="Call soon.")
    press(page, "3 2")
    assert stored(page) == ("done", [("fever", "ambiguous"), ("rash", "absent")])


def test_undo_stops_to_warn_once_other_answers_have_been_seen(access, lead, page_for):
    assign(access, lead, "No [edema].", "Has [gout].")
    page = start(page_for(lead))
    press(page, "Space")
    assert stored(page)[0] == "done"
    access_to(lead, "trial", "read").saw([Task.objects.get(state="done").item_id], answers=True)
    press(page, "u")
    expect(page.get_by_text("You have seen other answers")).to_be_visible()
    assert stored(page) == ("done", [("edema", ABSENT)])


def test_edited_guidelines_are_put_before_the_rater_and_each_task_records_what_was_shown(access, ann, page_for):
    assign(access, ann, *(f"No [edema] {number}." for number in range(4)))
    page = start(page_for(ann))
    save_guidelines(access, "Mind the **new** rule.")
    press(page, "Space")
    expect(page.locator("#guidelines-changed")).to_be_visible()
    expect(page.locator("#guidelines strong")).to_have_text("new")
    press(page, "Space Space Escape Space")
    shows(page, document="n3", saved="Saved")
    done = Task.objects.filter(state="done").order_by("pk")
    assert list(done.values_list("guidelines_version", flat=True)) == [1, 2]
    save_guidelines(access, "And another.")
    expect(start(page).locator("#guidelines-changed")).to_be_visible()


def test_correcting_a_finished_or_reopened_sentence_stays_on_it(access, study, ann, page_for):
    study.attributes = ["status"]
    study.save()
    assign(access, ann, "No [fever] or [rash].", "Has [gout].")
    page = start(page_for(ann))
    press(page, "2 2 b")
    shows(page, document="n1")
    press(page, "ArrowRight 3")
    shows(page, document="n1", term="rash")
    assert stored(page) == ("done", [("fever", "ambiguous"), ("rash", "absent")])

    reopen(access, ann, "Look at rash again")
    shows(start(page), **{"is-reopened": "The study’s lead sent this back to you: Look at rash again"})
    press(page, "ArrowLeft 1")
    shows(page, document="n1", action="Finish item")
    page.locator("#proceed").dblclick()
    shows(page, document="n2", counts="1 of 2 done")
    assert stored(page) == ("done", [("fever", "ambiguous"), ("rash", "present")])


def test_the_screen_is_accessible_in_light_and_dark(access, ann, page_for, serious_findings):
    assign(access, ann, "No [edema]. Possible [gout]. Her mother had [asthma]. Return if [fever].")
    page = start(page_for(ann))
    press(page, "Space")
    for scheme, dialog in (("light", "?"), ("dark", "s")):
        page.emulate_media(color_scheme=scheme)
        assert serious_findings(page) == []
        press(page, dialog)
        assert serious_findings(page) == []
        press(page, "Escape")


def test_a_long_note_is_marked_up_wherever_it_is_read_and_resumes_at_the_first_undecided(access, ann, page_for):
    assign(access, ann, "The patient was asked about it and has no [edema].\n" * 400 + "Has [gout].")
    page = start(page_for(ann))
    page.locator("#reading").evaluate("(reading) => reading.scrollTo(0, 1e6)")
    expect(page.locator("mark", has_text="gout")).to_be_visible()
    task = Task.objects.get()
    decided = [Mention(*each.span, "absent", "recent", "patient") for each in task.item.spans[:300]]
    save_task(access_to(ann, "trial", "rate"), task.pk, version=0, mentions=decided, done=False)
    shows(start(page), place="Mention 301 of 401")
    expect(page.locator(".focus")).to_be_in_viewport()
    press(page, "Space")
    assert len(stored(page)[1]) == 301


def test_no_stray_key_finishes_a_blank_item_picks_a_reason_or_erases_a_skip(access, ann, page_for):
    assign(access, ann, "Has gout.", "Has asthma.", "All is well.", unaided=True)
    page = start(page_for(ann))
    press(page, "Space Enter")
    shows(page, document="n1", term="Mark the mentions", action="Nothing marked yet")
    press(page, "s")
    page.keyboard.type("2 pages are missing")
    press(page, "Enter")
    shows(page, document="n2", saved="Saved")
    assert Task.objects.get(state="skipped").skip_reason == "2 pages are missing"

    press(page, "b")
    shows(page, document="n1")
    press(page, "z w Space")
    shows(page, document="n2", counts="0 of 3 done, 1 skipped")
    press(page, "b")
    shows(page, document="n1")
    press(page, "r z")
    shows(page, document="n2", counts="1 of 3 done")
    assert stored(page) == ("done", [])
