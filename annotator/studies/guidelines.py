"""What a study's raters are told. Each edit is a new version, and each task records the one it was rated under."""

import re
from functools import lru_cache

from django.db import transaction
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

from annotator.audit.recording import audit
from annotator.common.errors import Conflict
from annotator.studies import presets
from annotator.studies.access import Access, Right
from annotator.studies.models import Guidelines, Study
from annotator.studies.versioning import record_design
from assertion import STANDARD, InputError
from assertion.schema import I2B2_ASSERTION, TYPE

MOST_CHARACTERS = 50_000


def standard_text(study: Study) -> str:
    """Our own guidelines, cut to what this study asks of its raters."""
    own = [each for each in study.asked.attributes if each.name not in STANDARD.names]
    context = {
        "asks": [name for name in study.attributes if name in STANDARD.names],
        "marks": bool(study.attributes),
        "i2b2": I2B2_ASSERTION in own,
        "own": [each for each in own if each != I2B2_ASSERTION],
        "types": TYPE in study.attributes,
        "questions": study.asked.questions,
        "checks_concepts": study.asks_concepts,
        "concepts": [name for _, name in study.listed_concepts if study.asks_concepts],
        "mentions": study.mentions,
        "sentences": study.unit == Study.Unit.SENTENCE,
        "suggestions": study.unaided_share < 1,
        "negex": study.preset == presets.NEGEX,
        "temporal": study.preset == presets.TEMPORAL,
    }
    return re.sub(r"\n{3,}", "\n\n", render_to_string("studies/guidelines.md", context)).strip()


def current_guidelines(study: Study) -> Guidelines:
    """The latest version. Until one is stored, that is the standard text, as an unsaved version 1."""
    latest = study.guidelines.order_by("-version").first()
    return latest or Guidelines(study=study, version=1, text=standard_text(study))


def guidelines_versions(study: Study) -> list[Guidelines]:
    """The latest first."""
    return list(study.guidelines.select_related("author").order_by("-version")) or [current_guidelines(study)]


def record_guidelines(study: Study) -> Guidelines:
    """Store the current version, so that no later release changes what raters were told. Call inside a transaction."""
    Study.objects.select_for_update(no_key=True).only("pk").get(pk=study.pk)
    current = current_guidelines(study)
    if current.pk is None:
        current.save()
    return current


def check_text(text: str) -> str:
    text = text.replace("\r\n", "\n").strip()
    if not text:
        raise InputError("The guidelines can't be empty.")
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The guidelines have {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}.")
    return text


def save_guidelines(access: Access, text: str, *, based_on: int | None = None) -> Guidelines:
    """Add a version, unless the text is the same. `based_on` is the version that was edited."""
    access.require(Right.MANAGE)
    text = check_text(text)
    with transaction.atomic():
        current = record_guidelines(access.study)
        if text == current.text:
            return current
        if based_on not in (None, current.version):
            raise Conflict(f"Version {current.version} was saved while you were editing version {based_on}.")
        audit(access, "changed guidelines", f"version {current.version + 1}")
        saved = access.study.guidelines.create(version=current.version + 1, text=text, author=access.user)
        record_design(access.study, access.user)
    return saved


def follow_design(access: Access, before: Study) -> None:
    """Guidelines that nobody has edited follow a change of the design. Call inside its transaction."""
    stored = access.study.guidelines.order_by("-version").first()
    if stored and stored.text == standard_text(before):
        save_guidelines(access, standard_text(access.study))


def guidelines_html(guidelines: Guidelines) -> SafeString:
    """Markdown as HTML, to go in an element of class "guidelines". HTML in it stays text, and no image is loaded."""
    return _render(guidelines.text)


@lru_cache(maxsize=32)
def _render(text: str) -> SafeString:
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    tokens = markdown.parse(text)
    for token in tokens:
        token.attrs.pop("style", None)  # a table's alignment, which the content security policy would refuse
    return SafeString(markdown.renderer.render(tokens, markdown.options, {}))
