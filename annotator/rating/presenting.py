"""A task as JSON. Here, as everywhere in the rating API, offsets count from the start of the item."""

from collections.abc import Collection
from typing import Any

from annotator.rating.reading import OwnTask, is_exposed
from annotator.studies.access import Access
from assertion import Cue, Mention
from assertion.records import Span


def task_json(access: Access, task: OwnTask) -> dict[str, Any]:
    attributes = access.study.attributes
    if task.fixed is not None:
        spans = {mention.span for mention in task.fixed}
    else:
        spans = task.judged.keys() | (task.suggested.keys() - task.rejected)
    return {
        "id": task.id,
        "version": task.version,
        "text": task.text,
        "mentions": [
            mention_json(task, span, task.judged.get(span), task.suggested.get(span), attributes)
            for span in sorted(spans)
        ],
        "answers": task.answers,
        "rejected": [{"start": start - task.start, "end": end - task.start} for start, end in sorted(task.rejected)],
        "offset": task.start,
        "document": task.document_name,
        "heading": task.heading,
        "attributes": attributes,
        "fixed": task.fixed is not None,
        "aided": task.aided,
        "pilot": task.pilot,
        "state": task.state,
        "comment": task.comment,
        "skip_reason": task.skip_reason,
        "reopen_reason": task.reopen_reason,
        "exposed": is_exposed(access, task),
        "guidelines_version": task.guidelines_version,
    }


def mention_json(
    task: OwnTask, span: Span, judged: Mention | None, suggestion: Mention | None, attributes: Collection[str]
) -> dict[str, Any]:
    """Its labels are the rater's where it is `confirmed`, and otherwise the suggested ones, if any."""
    start, end = span[0] - task.start, span[1] - task.start
    data: dict[str, Any] = {"start": start, "end": end, "text": task.text[start:end], "confirmed": judged is not None}
    if suggestion:
        data["suggested"] = _asked(suggestion, attributes)
        data["cues"] = [_cue_json(task, cue) for cue in suggestion.cues if cue.attribute in attributes]
    data.update(_asked(judged, attributes) if judged else data.get("suggested", ()))
    return data


def _asked(mention: Mention, attributes: Collection[str]) -> dict[str, str]:
    return {name: value for name in attributes if (value := mention.get(name))}


def _cue_json(task: OwnTask, cue: Cue) -> dict[str, Any]:
    """A cue may lie outside a sentence, as its heading does; it is then empty, at the item's edge."""
    start, end, scope_start, scope_end = (
        min(max(offset, task.start), task.end) - task.start
        for offset in (cue.start, cue.end, cue.scope_start, cue.scope_end)
    )
    return {
        "attribute": cue.attribute,
        "value": cue.value,
        "overrules": cue.overrules,
        "start": start,
        "end": end,
        "scope_start": scope_start,
        "scope_end": scope_end,
    }
