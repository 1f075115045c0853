"""A task as JSON. Here, as everywhere in the rating API, offsets count from the start of the item."""

from typing import Any

from annotator.corpus.concept_list import ConceptList
from annotator.rating.choices import choices_token
from annotator.rating.reading import OwnTask, is_exposed
from annotator.studies.access import Access
from assertion import Cue, Mention
from assertion.deriving import derive_labels
from assertion.records import Span


class Presenter:
    """Turns tasks into JSON. Make one for each request, since it holds the study's design."""

    def __init__(self, access: Access) -> None:
        self.access, self.study = access, access.study
        self.concepts, self.token = ConceptList(access.study), choices_token(access.study)
        # The cue for a standard label is also the cue for any of the study's own labels that follows from it.
        self.cued = {label: (each.name, value) for each in self.study.asked.attributes for label, value in each.follows}

    def task(self, task: OwnTask) -> dict[str, Any]:
        study = self.study
        if not study.attributes:
            spans: set[Span] = set()
        elif task.fixed is not None:
            spans = set(task.offered)
        else:
            spans = task.judged.keys() | (task.suggested.keys() - task.rejected)
        mentions = [
            self._mention(task, span, task.judged.get(span), task.suggested.get(span)) for span in sorted(spans)
        ]
        terms = () if study.attributes else self.concepts.vocabulary.find(task.text)
        rejected = sorted(task.rejected) if study.attributes else ()
        return {
            "id": task.id,
            "version": task.version,
            "save_id": task.save_id,
            "text": task.text,
            "mentions": mentions,
            "highlights": [{"start": term.start, "end": term.end} for term in terms],
            "answers": {name: value for name, value in task.answers.items() if name in study.questions},
            "rejected": [{"start": start - task.start, "end": end - task.start} for start, end in rejected],
            "offset": task.start,
            "document": task.document_name,
            "metadata": study.shown_of(task.meta) if study.shown_fields else [],
            "heading": task.heading,
            "attributes": study.attributes,
            "questions": study.questions,
            "choices_token": self.token,
            "fixed": task.fixed is not None or not study.attributes,
            "aided": task.aided,
            "pilot": task.pilot,
            "state": task.state,
            "comment": task.comment,
            "skip_reason": task.skip_reason,
            "reopen_reason": task.reopen_reason,
            "exposed": is_exposed(self.access, task),
            "guidelines_version": task.guidelines_version,
        }

    def marked_span(self, task: OwnTask, span: Span, suggestion: Mention | None) -> dict[str, Any]:
        """A span that the rater means to add."""
        derive_labels(self.study.schema, [suggestion] if suggestion else [])
        return self._mention(task, span, None, suggestion)

    def _mention(self, task: OwnTask, span: Span, judged: Mention | None, suggestion: Mention | None) -> dict[str, Any]:
        """Its labels are the rater's where it is `confirmed`, and otherwise the suggested ones, if any."""
        words = task.words(span)
        start, end = span[0] - task.start, span[1] - task.start
        data: dict[str, Any] = {"start": start, "end": end, "text": words, "confirmed": judged is not None}
        if suggestion:
            data["suggested"] = self._labels(suggestion)
            data["cues"] = [_cue_json(task, cue) for cue in map(self._asked_cue, suggestion.cues) if cue]
        data.update(self._labels(judged) if judged else data.get("suggested", ()))
        if self.study.asks_concepts:
            source = judged or task.offered.get(span)
            code = source.code if source else None
            # Finished work is shown as it is, even if the study's list has changed since.
            data["code"] = code = code if judged and task.state == "done" else self.concepts.current(code, words)
            data["concept"] = self.concepts.name(code) if code else None
        return data

    def _labels(self, mention: Mention) -> dict[str, str]:
        return {name: value for name in self.study.attributes if (value := mention.get(name))}

    def _asked_cue(self, cue: Cue) -> Cue | None:
        if cue.attribute in self.study.attributes:
            return cue
        own = self.cued.get(cue.value)
        return own and cue._replace(attribute=own[0], value=own[1])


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
