"""A study's own rule sets and models. A version never changes: saving again adds one."""

from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header

from annotator.adjudication.origins import Origin, development_digests, origin_of, split_settings, stored_digests
from annotator.adjudication.systems import suggesting_run
from annotator.audit.recording import audit
from annotator.common.errors import Conflict
from annotator.corpus.concept_list import vocabulary_of
from annotator.corpus.engines import labeler
from annotator.corpus.models import Algorithm
from annotator.corpus.preannotating import algorithm_choices, change_preannotation
from annotator.jobs.models import Job
from annotator.studies.access import Access, Right, slug_for
from annotator.studies.models import Study
from annotator.workbench.editing import parse_rules
from annotator.workbench.sampling import withheld_gold
from assertion import ALGORITHMS, STANDARD, InputError
from assertion.learning.digests import Digests, with_digests, without_digests
from assertion.learning.loading import load_model
from assertion.learning.model import Model
from assertion.rules import RuleSet
from assertion.rules.lexicon import split_lines

LONGEST_NAME = 80
LARGEST_FILE = 64 * 2**20
FILES = {
    Algorithm.Kind.RULES.value: ("txt", "text/plain; charset=utf-8"),
    Algorithm.Kind.MODEL.value: ("model", "application/gzip"),
}


def versions(access: Access) -> QuerySet[Algorithm]:
    """Newest first."""
    return access.require(Right.MANAGE).study.algorithms.select_related("author").defer("content").order_by("-pk")


def version(access: Access, key: int) -> Algorithm:
    return get_object_or_404(versions(access), pk=key)


def named(access: Access, name: str) -> str | Algorithm:
    """A built-in algorithm's name, or the version that is called, say, "site v2"."""
    if found := algorithm_choices(access.require(Right.MANAGE)).get(name):
        return found
    raise Http404("This study has no rule set or model of that name.")


def rules_named(access: Access, name: str) -> RuleSet:
    """For a model, the rules that it builds on."""
    if (rules := labeler(named(access, name)).rules) is None:
        raise InputError(f"{name} has no rules to edit.")
    return rules


def summaries(access: Access, algorithms: list[Algorithm]) -> list[dict[str, Any]]:
    """Each version's details, for pages and the API."""
    run, blind = suggesting_run(access.study), withheld_gold(access)
    return [
        {
            "id": each.pk,
            "title": str(each),
            "name": each.name,
            "version": each.version,
            "kind": each.kind,
            "fingerprint": each.fingerprint,
            "author": each.author and each.author.username,
            "created_at": each.created_at,
            "base": each.details.get("base"),
            "preannotator": bool(run and run.algorithm_id == each.pk),
            "origin": (origin := origin_of(access.study, each)),
            "split_changed": origin == Origin.EARLIER_SPLIT,
            "training": None if blind and each.author != access.user else each.details.get("training"),
        }
        for each in algorithms
    ]


def checked_name(access: Access, name: str, kind: str) -> str:
    name = " ".join(name.split())
    if not slug_for(name) or len(name) > LONGEST_NAME or not name.isprintable():
        raise InputError(f"Give it a name of up to {LONGEST_NAME} characters, with a letter or digit in it.")
    if name.lower() in ALGORITHMS:
        raise InputError(f"“{name}” is a built-in algorithm. Give yours another name.")
    if other := versions(access).filter(name=name).exclude(kind=kind).first():
        raise InputError(f"“{name}” is already the name of a {other.get_kind_display().lower()}. Choose another.")
    return name


def unused_name(access: Access, wanted: str) -> str:
    taken = set(versions(access).values_list("name", flat=True))
    return next(name for name in chain([wanted], (f"{wanted} {n}" for n in count(2))) if name not in taken)


def save_rules(
    access: Access, name: str, source: str, base: str | None = None, *, only_after_base: bool = False
) -> Algorithm:
    """`base` names what it was copied from. The draft that it came from is deleted."""
    source, digests = without_digests("\n".join(split_lines(source)))
    fingerprint = parse_rules(source).fingerprint
    if base:
        digests |= _inherited_digests(access, base) | development_digests(access.study)
    with transaction.atomic():
        saved = _store(access, name, Algorithm.Kind.RULES, fingerprint, source.encode(), base, digests)
        before = f"{saved.name} v{saved.version - 1}"
        if only_after_base and saved.version > 1 and base not in (before, str(saved)):
            raise Conflict(
                f"This is a copy of {base}, so it lacks the changes in {before}. "
                f"Give it another name, or make your changes in a copy of {before}."
            )
        access.study.drafts.filter(author=access.user, base=base, source=source).delete()
    return saved


def save_model(access: Access, name: str, model: Model, base: str | None = None) -> Algorithm:
    if base:
        model = replace(model, digests=model.digests | _inherited_digests(access, base))
    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as folder:
        model.save(path := Path(folder, "model"))
        content = path.read_bytes()
    training = _training(model.report)
    return _store(
        access, name, Algorithm.Kind.MODEL, model.fingerprint, content, base, model.digests, training=training
    )


def upload(access: Access, name: str, kind: str, file: UploadedFile) -> Algorithm:
    """A file that was downloaded from a workbench, or made for `python -m assertion`. `name` defaults to the file's."""
    name = checked_name(access, name or Path(file.name or "").stem[:LONGEST_NAME], kind)
    if (file.size or 0) > LARGEST_FILE:
        raise InputError(f"it is larger than the limit of {LARGEST_FILE // 2**20} MB", file.name)
    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as folder:
        (path := Path(folder, "upload")).write_bytes(file.read())
        try:
            loaded = load_model(path) if kind == Algorithm.Kind.MODEL else RuleSet.load(path)
            if isinstance(loaded, Model):
                _check_own_attributes(access.study, loaded)
        except InputError as error:
            raise InputError(error.cause, file.name, error.line) from None
    return save_rules(access, name, loaded.source) if isinstance(loaded, RuleSet) else save_model(access, name, loaded)


def _check_own_attributes(study: Study, model: Model) -> None:
    """Refuse a model that would suggest labels that this study's raters can't give."""
    for head in model.heads:
        if head.attribute not in STANDARD.names and set(head.values) - set(study.schema.values.get(head.attribute, ())):
            labels = f"{head.attribute} ({', '.join(head.values)})"[:300]
            raise InputError(f"it labels {labels}; first give the study that attribute, with those values")


def download(access: Access, algorithm: Algorithm) -> HttpResponse:
    """The file that `python -m assertion label` takes as --rules or --model."""
    audit(access, f"exported {algorithm.get_kind_display().lower()}", str(algorithm))
    suffix, media_type = FILES[algorithm.kind]
    disposition = content_disposition_header(True, f"{slug_for(str(algorithm))}.{suffix}") or ""
    content = bytes(algorithm.content)
    if algorithm.kind == Algorithm.Kind.RULES:
        content = with_digests(content.decode(), stored_digests(algorithm)).encode()
    return HttpResponse(content, media_type, headers={"Content-Disposition": disposition})


def make_preannotator(access: Access, algorithm: Algorithm) -> Job:
    """The study keeps its vocabulary."""
    vocabulary = vocabulary_of(access.study)
    return change_preannotation(access, str(algorithm), vocabulary.pk if vocabulary else None)


@transaction.atomic
def _store(
    access: Access,
    name: str,
    kind: Algorithm.Kind,
    fingerprint: str,
    content: bytes,
    base: str | None,
    digests: Digests,
    **details: Any,
) -> Algorithm:
    """Saving the same content twice in a row makes one version, so a double click or a repeated job adds nothing."""
    study = Study.objects.select_for_update(no_key=True).get(pk=access.study.pk)
    name = checked_name(access, name, kind)
    last = study.algorithms.filter(name=name).order_by("version").last()
    if last and bytes(last.content) == content:
        return last
    saved = study.algorithms.create(
        name=name,
        version=last.version + 1 if last else 1,
        kind=kind,
        fingerprint=fingerprint,
        details={
            "base": base,
            "split": _split_seen(access, base) if base else None,
            "digests": sorted(digests),
            **details,
        },
        author=access.user,
        content=content,
    )
    audit(access, f"saved {kind.label.lower()}", str(saved))
    return saved


def _split_seen(access: Access, base: str) -> list[Any] | None:
    """The split that it was tuned under. A copy has its original's, and for an upload it is unknown."""
    original = named(access, base)
    return original.details.get("split") if isinstance(original, Algorithm) else split_settings(access.study)


def _inherited_digests(access: Access, base: str) -> Digests:
    original = named(access, base)
    return stored_digests(original) if isinstance(original, Algorithm) else frozenset()


def _training(report: dict[str, Any]) -> dict[str, Any]:
    """The part of a model's report that pages show, without characters or numbers that a database would refuse."""

    def printable(words: str) -> str:
        return "".join(filter(str.isprintable, words))

    return {
        **{size: min(abs(report[size]), 2**31) for size in ("mentions", "groups")},
        "attributes": [
            {"attribute": printable(name), "learned": one["learned"], "reason": printable(one["reason"])}
            for name, one in report["attributes"].items()
        ],
    }
