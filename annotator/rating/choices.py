"""The labels that the rating and adjudication screens offer, each with its key and its look."""

from itertools import chain, repeat
from typing import Any

from annotator.corpus.markup import look
from annotator.studies.models import Study

KEYS = "1234567890"


def label_choices(study: Study) -> list[dict[str, Any]]:
    """The asked attributes. Keys follow the whole schema, so that a value keeps its key whatever is asked.

    Accepting a mention gives it each `usual` value that it lacks. The schema's first attribute has none, so that
    a rater always chooses something.
    """
    keys = chain(KEYS, repeat(""))
    choices = [
        {
            "name": attribute.name,
            "default": attribute.default,
            "usual": attribute.default if place else None,
            "values": [{"name": v, "key": next(keys), "look": look(attribute.name, v)} for v in attribute.values],
        }
        for place, attribute in enumerate(study.schema.attributes)
    ]
    return [choice for choice in choices if choice["name"] in study.attributes]
