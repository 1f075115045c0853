"""Which of the notes' metadata fields are shown to people who may not read the notes."""

from collections.abc import Collection

from django.db import transaction

from annotator.audit.recording import audit
from annotator.reports.models import SharedField
from annotator.studies.access import Access, Right
from annotator.studies.models import Study
from assertion import InputError


def shared_fields(study: Study) -> list[str]:
    """The field that groups the notes identifies patients, so it is never shared."""
    return list(study.shared_fields.exclude(name=study.group_by).order_by("name").values_list("name", flat=True))


@transaction.atomic
def share_fields(access: Access, names: Collection[str]) -> None:
    """Replace the list of shared fields."""
    study = access.require(Right.MANAGE).study
    if study.group_by in names:
        raise InputError(f"“{study.group_by}” tells patients apart, so it can't be shown to viewers.")
    study.shared_fields.all().delete()
    SharedField.objects.bulk_create([SharedField(study=study, name=name) for name in names], ignore_conflicts=True)
    audit(access, "shared metadata fields", ", ".join(sorted(names)) or "none")
