"""Edits that are not yet a version. The server keeps them, so closing a tab loses nothing."""

import hashlib
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.common.errors import Conflict
from annotator.studies.access import Access, Right
from annotator.studies.models import Study
from annotator.workbench.editing import parse_rules
from annotator.workbench.models import Draft
from annotator.workbench.versioning import rules_named
from assertion import InputError
from assertion.rules.lexicon import split_lines


class Copy(NamedTuple):
    """A rule set's text as one person has it."""

    source: str
    edited: bool

    @property
    def revision(self) -> str:
        return hashlib.sha256(self.source.encode()).hexdigest()[:16]

    def line_of(self, rule: str) -> int | None:
        """None if the rule is gone, or the text can't be read as rules."""
        try:
            return parse_rules(self.source).line_of(rule) if rule else None
        except InputError:
            return None


def drafts_of(access: Access) -> QuerySet[Draft]:
    return access.require(Right.MANAGE).study.drafts.filter(author=access.user)


def working_copy(access: Access, base: str) -> Copy:
    """The person's draft of this algorithm's rules, or else the rules themselves."""
    draft = drafts_of(access).filter(base=base).first()
    return Copy(draft.source, True) if draft else Copy(rules_named(access, base).source, False)


def keep_draft(access: Access, base: str, source: str, revision: str | None = None) -> Copy:
    """`revision` is that of the copy that was edited. Without it, any draft is overwritten."""
    source, original = "\n".join(split_lines(source)), rules_named(access, base).source
    with transaction.atomic():
        Study.objects.select_for_update(no_key=True).get(pk=access.study.pk)
        kept = working_copy(access, base)
        if revision not in (None, kept.revision) and source != kept.source:
            raise Conflict("You have changed these rules in another window since this one was opened.")
        if source == original:
            discard_draft(access, base)
        else:
            changes = {"source": source, "changed_at": timezone.now()}
            access.study.drafts.update_or_create(author=access.user, base=base, defaults=changes)
    return Copy(source, source != original)


def discard_draft(access: Access, base: str) -> None:
    drafts_of(access).filter(base=base).delete()
