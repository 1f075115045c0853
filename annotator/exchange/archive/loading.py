"""Making a new study from an archive."""

from array import array
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import orjson
from django.db import DataError, IntegrityError, transaction
from django.db.models import Field

from annotator.accounts.models import User
from annotator.audit.models import Event
from annotator.audit.recording import audit
from annotator.common.bulk import insert_rows
from annotator.common.fields import MentionsField, name_labels
from annotator.common.locks import exclusive
from annotator.common.progress import Progress, no_progress
from annotator.common.wording import counted
from annotator.corpus.batching import weighed_chunks
from annotator.exchange.archive import cells
from annotator.exchange.archive.people import AccountMatcher, placeholders
from annotator.exchange.archive.reading import Archive, open_archive
from annotator.exchange.archive.tables import archived_tables, columns, name_of
from annotator.exchange.archive.validating import find_fault
from annotator.studies.access import Access
from annotator.studies.creating import check_name
from annotator.studies.deleting import purge
from annotator.studies.models import Membership, Role, Study
from annotator.studies.ownership import ModelClass, links, rows_of, study_tables
from annotator.studies.versioning import record_design
from assertion import InputError

UNFINISHED = "UNFINISHED-IMPORT"  # addresses are matched in lower case, so none leads to this slug
FROM_ARCHIVE = " (from archive)"  # after the actor of each of its audit lines; no account's name has brackets
LAST = (Membership, Event)  # loaded last: members would see the unfinished study, and audit lines can't be removed


def check_archive(archive: Archive, name: str, accounts: Mapping[str, User]) -> tuple[str, AccountMatcher]:
    """The checks that need only the manifest. Returns the new study's name and people."""
    name = name.strip() or archive.name
    if Study.objects.filter(slug=check_name(name)).exists():
        raise InputError(f"A study named {name!r} exists already. Give this one another name.")
    return name, AccountMatcher(archive.people, accounts)


def load_archive(
    lead: User | None,
    path: Path,
    name: str = "",
    accounts: Mapping[str, User] | None = None,
    progress: Progress = no_progress,
) -> dict[str, Any]:
    """`accounts` says who some of the archive's people are on this server.

    The rows are inserted in short transactions, so that other studies' raters can go on saving. Nobody can enter the
    study until the last transaction. A failed import removes its rows, and a killed one's are removed by the next.
    """
    with open_archive(path) as archive, exclusive("study-archive"):
        _clear_unfinished()
        name, people = check_archive(archive, name, accounts or {})
        archive.verify()
        try:
            study = _Loader(archive, people, progress).load(name, lead)
        except (IntegrityError, DataError):
            raise archive.damaged("its rows contradict each other, or its name has just been taken") from None
        finally:
            _clear_unfinished()
    message = f"Imported {study.name}, with {counted(study.documents.count(), 'document')}."
    return {"message": message, "notes": people.notes(), "study": study.slug}


def clear_killed_import() -> None:
    with exclusive("study-archive", wait=False) as free:
        if free:
            _clear_unfinished()


def _clear_unfinished() -> None:
    for study in Study.objects.filter(slug=UNFINISHED):
        purge(study)
    placeholders().delete()


class _Keys:
    """Maps a row's key in the archive to its key here. Two sorted arrays take less memory than a dict of millions."""

    def __init__(self) -> None:
        self.old, self.new = array("q"), array("q")

    def __call__(self, old: int) -> int:
        index = bisect_left(self.old, old)
        if index == len(self.new) or self.old[index] != old:
            raise ValueError
        return self.new[index]


class _Loader:
    def __init__(self, archive: Archive, people: AccountMatcher, progress: Progress) -> None:
        self.archive, self.people, self.progress = archive, people, progress
        self.done, self.total = 0, sum(table.rows for table in archive.tables.values())
        self.keys = {target: _Keys() for model in archived_tables() for target in links(model).values()}

    def load(self, name: str, lead: User | None) -> Study:
        self.people.make_accounts()
        for old, user in sorted(self.people.accounts.items()):
            self.keys[User].old.append(old)
            self.keys[User].new.append(user.pk)
        [[row]] = self._rows(Study)
        design = dict(zip(self._names(Study), row, strict=True))
        study = Study.objects.create(**design | {"slug": UNFINISHED, "name": f"{name[:80]} (being imported)"})
        self.keys[Study].new.append(study.pk)
        for model in self.archive.tables:
            if model is not Study and model not in LAST:
                self._insert(model)
                if model in self.keys:
                    keys = rows_of(study, model).order_by("pk").values_list("pk", flat=True)
                    self.keys[model].new.extend(keys.iterator())

        if fault := find_fault(study):
            raise self.archive.damaged(fault)

        with transaction.atomic():
            study.slug, study.name = check_name(name), name
            study.save()
            self.people.name_newcomers()
            for model in LAST:
                if model in self.archive.tables:
                    self._insert(model)
            record_design(study, lead)
            if lead:
                Membership.objects.update_or_create(study=study, user=lead, defaults={"role": Role.LEAD})
            detail = "; ".join([self.archive.name, "the lines before this came with it", *self.people.renamings()])
            audit(Access(study, lead), "imported archive", detail)
        return study

    def _insert(self, model: ModelClass) -> None:
        for rows in self._rows(model):
            with transaction.atomic():
                insert_rows(model, self._names(model), rows)

    def _fields(self, model: ModelClass) -> "list[Field[Any, Any]]":
        return [columns(model)[name] for name in self.archive.tables[model].columns]

    def _names(self, model: ModelClass) -> list[str]:
        return [field.attname for field in self._fields(model) if field is not model._meta.auto_field]

    def _reader(self, field: "Field[Any, Any]") -> cells.Convert:
        if field.is_relation:
            return self.keys[links(field.model)[field]]
        if field is Event._meta.get_field("actor"):
            text, renamed = (
                cells.reader(field),
                {each.name: self.people.names[each.id] for each in self.people.archived},
            )
            return lambda name: (renamed.get(name) or text(name)).removesuffix(FROM_ARCHIVE)[:130] + FROM_ARCHIVE
        if isinstance(field, MentionsField) and self.archive.version == 1:
            read = cells.reader(field)
            return lambda rows: read(name_labels(rows))
        if field is Study._meta.get_field("unapplied") and self.archive.version == 1:
            return lambda reshaping: {"regroup": 0, "recut": 0} if reshaping else {}
        return cells.reader(field)

    def _rows(self, model: ModelClass) -> Iterator[list[list[Any]]]:
        """The table's rows in batches, with their columns in the order of `_names`."""
        fields = self._fields(model)
        readers, own = list(map(self._reader, fields)), self.keys.get(model)
        if model._meta.pk not in fields:
            raise self.archive.damaged(f"{name_of(model)}.jsonl has no keys")
        # Each row must name its study. An audit line without one would pass for the server's own.
        owner = columns(model).get(study_tables()[model].partition("__")[0], model._meta.pk)
        if owner not in fields or (model is Event and "actor" not in self._names(model)):
            raise self.archive.damaged(f"{name_of(model)}.jsonl doesn't say which study its rows belong to")
        owned = fields.index(owner)
        key, number = fields.index(model._meta.pk), 0
        for lines in weighed_chunks(self.archive.lines(model), len, 2_000):
            self.progress(self.done, self.total)
            self.done += len(lines)
            rows = []
            for line in lines:
                number += 1
                try:
                    given = orjson.loads(line)
                    row = [None if cell is None else read(cell) for read, cell in zip(readers, given, strict=True)]
                    if row[owned] is None:
                        raise ValueError
                    if own:
                        own.old.append(given[key])
                except (AttributeError, TypeError, ValueError, OverflowError):
                    raise self.archive.damaged(f"line {number} of {name_of(model)}.jsonl is not a valid row") from None
                if model._meta.auto_field:
                    del row[key]
                rows.append(row)
            yield rows
