from typing import Any

from django.db import IntegrityError, transaction

from annotator.accounts.models import User
from annotator.audit.recording import audit
from annotator.studies.access import Access, slug_for
from annotator.studies.models import Membership, Role, Study
from annotator.studies.presets import preset_design
from annotator.studies.versioning import record_design
from assertion import InputError


def check_name(name: str) -> str:
    """The slug for a new study's name."""
    slug = slug_for(name)
    if not slug or max(len(name), len(slug)) > 100 or not name.isprintable():
        raise InputError("A study's name needs a letter or digit, and may have up to 100 printable characters.")
    return slug


def create_study(lead: User | None, name: str, **design: Any) -> Access:
    """`design` holds fields of `Study`. A `preset` among them supplies those that are not given."""
    if preset := design.get("preset"):
        design = preset_design(preset) | design
    try:
        with transaction.atomic():
            access = Access(Study.objects.create(name=name, slug=check_name(name), **design), lead)
            if lead:
                Membership.objects.create(study=access.study, user=lead, role=Role.LEAD)
            record_design(access.study, lead)
            audit(access, "created study", access.study.slug)
    except IntegrityError:
        raise InputError(f"A study named {name!r} exists already.") from None
    return access
