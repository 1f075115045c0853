"""Writing the audit log."""

from annotator.accounts.models import User
from annotator.audit.models import Event
from annotator.common.bulk import insert_rows
from annotator.studies.access import Access

COMMAND_LINE = "(command line)"  # brackets can't occur in an account's name


def audit(who: Access | User | None, action: str, detail: str = "") -> None:
    """Record an act, such as "viewed document" or "exported gold". `detail` names things by id, never by their text."""
    user, study_id = (who.user, who.study.pk) if isinstance(who, Access) else (who, None)
    actor = user.username if user else COMMAND_LINE
    insert_rows(Event, ["study_id", "actor", "action", "detail"], [(study_id, actor, action, detail)])
