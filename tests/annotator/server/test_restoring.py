"""A restore brings back the studies, but not the access that was taken away since the backup."""

import pytest
from django.db import transaction

from annotator.accounts import credentials
from annotator.accounts.models import User
from annotator.audit.models import Event
from annotator.corpus.exposure import exposed_items
from annotator.server import restoring
from annotator.server.restoring import NOTHING_TO_COMPARE, apply_safeguards, read_safeguards
from annotator.studies import deleting, inviting, staffing
from annotator.studies.access import Access
from annotator.studies.creating import create_study
from assertion import InputError
from tests.helpers import PASSWORD, give_task, item_of, load, note


def restored_after(changes, **options):
    """Make the changes, then go back to the database as it was before them. Gives what `restore` prints."""
    with transaction.atomic():
        changes()
        kept = read_safeguards()
        transaction.set_rollback(True)
    return apply_safeguards(kept, **options)


def test_access_that_was_taken_away_stays_away(access, lead, ann, ben, cat, adjudicator, api, signed_in):
    load(access, note("n1", "No fever."))
    give_task(item_of(access.study, "n1"), cat)
    User.objects.filter(pk=ben.pk).update(is_superuser=True)
    revoked, turned_off, untouched, browser = api(lead), api(ann), api(ben), signed_in(lead)
    invitation, secret = inviting.invite(access)

    def changes():
        credentials.revoke_token(lead, lead.tokens.get().pk)
        credentials.set_password(User.objects.get(pk=lead.pk), "a newer password")
        credentials.change_account(None, ann, active=False)
        credentials.change_account(None, User.objects.get(pk=ben.pk), administrator=False)
        inviting.revoke(access, invitation.pk)
        staffing.remove_member(access, cat.pk)
        staffing.change_role(access, adjudicator.pk, "viewer")
        staffing.change_role(access, ben.pk, "lead")

    assert restored_after(changes)[1:-1] == [
        "The account ann stays turned off.",
        "ben does not become an administrator again.",
        "lead has changed how they sign in, and needs a link from `pertinent account lead`.",
        "cat stays removed from Trial.",
        "adjudicator keeps the role of viewer in Trial.",
        "Tokens and invitations that were revoked or used stay so (3).",
    ]
    statuses = [each.get("/api/account/").status_code for each in (revoked, turned_off, untouched, browser)]
    assert statuses == [401, 401, 200, 401]
    lead.refresh_from_db()
    assert (lead.check_password("a newer password"), lead.check_password(PASSWORD)) == (False, False)
    assert not User.objects.filter(is_superuser=True).exists()
    assert not inviting.find_invitation(secret)
    roles = dict(access.study.memberships.values_list("user__username", "role"))
    assert roles == {"lead": "lead", "ann": "rater", "ben": "rater", "adjudicator": "viewer"}
    assert not cat.tasks.exists()


def test_the_log_and_what_people_saw_are_kept_and_undone_deletions_are_named(access, lead, ann):
    load(access, note("n1", "No fever."), note("n2", "No cough."))
    item, other, earlier = item_of(access.study, "n1"), create_study(lead, "Other"), Event.objects.count()

    def changes():
        Access(access.study, ann, "rater").saw([item.pk], answers=True)
        deleting.delete_document(access, access.study.documents.get(name="n2"), "n2")
        deleting.delete_study(other, "Other")
        create_study(lead, "Newer")

    assert restored_after(changes)[1:] == [
        "These notes of Trial were deleted after the backup, and are back: n2.",
        "The study Other was deleted after the backup, and is back. Delete it again if it must go.",
    ]
    assert list(Event.objects.order_by("pk").values_list("action", "study")[earlier:]) == [
        ("deleted document", access.study.pk),
        ("deleted study", other.study.pk),
        ("created study", None),  # its id is free for another study, whose leads must not see this line
    ]
    assert exposed_items(ann, [item.pk]) == {item.pk}
    assert other.study.memberships.get().user == lead


def test_nothing_is_taken_from_another_servers_database(access, ann, api):
    foreign, script = read_safeguards(), api(ann)
    foreign.events[0] = foreign.events[0]._replace(actor="a stranger")
    assert apply_safeguards(foreign) == [NOTHING_TO_COMPARE]
    assert script.get("/api/account/").status_code == 200


def test_a_mistaken_removal_can_be_undone_on_request(access, cat):
    load(access, note("n1", "No fever."))
    give_task(item_of(access.study, "n1"), cat)
    restored_after(lambda: staffing.remove_member(access, cat.pk), old_access=True)
    assert (cat.memberships.count(), cat.tasks.count()) == (1, 1)
    assert Event.objects.filter(action="removed member").exists()


def test_an_interrupted_restore_stops_other_commands_and_keeps_its_safeguards(access, ann, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    with pytest.raises(OSError, match="full"), restoring.replacing(read_safeguards()):
        raise OSError("full")
    restoring.refuse_half_restored()

    credentials.change_account(None, ann, active=False)
    with restoring.replacing(read_safeguards()):
        User.objects.update(is_active=True)
    with pytest.raises(InputError, match="interrupted"):
        restoring.refuse_half_restored()
    assert "The account ann stays turned off." in apply_safeguards(read_safeguards())
    restoring.mark_finished()
    restoring.refuse_half_restored()
