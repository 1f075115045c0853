"""Label a table of notes, and give a table of mentions."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, TypeVar

from assertion.errors import InputError
from assertion.labeler import Labeler
from assertion.records import Mention

Frame = TypeVar("Frame")


def label_table(
    table: Frame, labeler: Labeler | None = None, *, text: str = "text", spans: tuple[str, str] | None = None
) -> Frame:
    """From a pandas, Polars or Arrow table with a row for each note, one of the same kind with a row for each mention.

    Each row has its note's other columns, then `start`, `end`, `mention`, `code` and a column for each attribute.
    A column of the note that has one of those names becomes `note_NAME`. With `spans`, the names of two columns of
    offsets, each row is one mention to label, and none is looked for.

    >>> import pandas
    >>> label_table(pandas.DataFrame({"id": [7], "text": ["No fever."]}))[["id", "mention", "status"]].values.tolist()
    [[7, 'fever', 'absent']]
    """
    import narwhals.stable.v2 as nw  # here, so that `import assertion` stays quick

    labeler = labeler or Labeler()
    notes: Any = nw.from_native(table, eager_only=True, pass_through=True)
    if not isinstance(notes, nw.DataFrame):
        raise InputError(f"expected a pandas, Polars or Arrow table in memory, not a {type(table).__name__}")
    for name in text, *(spans or ()):
        if name not in notes.columns:
            raise InputError(f"there is no column “{name}”; the columns are {', '.join(map(str, notes.columns))}")
    # Missing text is None, NaN or NA, depending on the library.
    texts = [
        "" if missing else each for each, missing in zip(notes[text].to_list(), notes[text].is_null(), strict=True)
    ]
    if spans:
        mentions = _label_spans(labeler, texts, [*zip(*(notes[name].to_list() for name in spans), strict=True)])
        rows = list(range(len(texts)))
    else:
        found = labeler.label_many((each, None) for each in texts)
        mentions, rows = [*chain.from_iterable(found)], [row for row, each in enumerate(found) for _ in each]

    numbers = {"start": [each.start for each in mentions], "end": [each.end for each in mentions]}
    words = {
        "mention": [texts[row][each.start : each.end] for row, each in zip(rows, mentions, strict=True)],
        "code": [each.code for each in mentions],
        **{name: [each.get(name) for each in mentions] for name in labeler.attributes},
    }
    made = [nw.new_series(name, values, nw.Int64, backend=notes.implementation) for name, values in numbers.items()]
    # pandas before 3.0 would turn None into "None" if it were asked for strings.
    kind = None if notes.implementation.is_pandas() and mentions else nw.String
    made += [nw.new_series(name, values, kind, backend=notes.implementation) for name, values in words.items()]
    dropped = [text, *(spans or ())]
    renamed = {name: f"note_{name}" for name in [*numbers, *words] if name in notes.columns and name not in dropped}
    # A table with no columns loses its rows, so the text column stays as a placeholder until the new ones are added.
    kept = notes.with_columns(nw.lit(0).alias(text)).drop(dropped[1:]).rename(renamed)[rows]
    labelled: Frame = kept.with_columns(made).drop(text).to_native()
    return labelled


def _label_spans(labeler: Labeler, texts: Sequence[str], spans: Sequence[Sequence[int]]) -> list[Mention]:
    """A mention for each row. A text that is in several rows is read once, with all its spans."""
    rows_of: dict[str, list[int]] = {}
    for row, each in enumerate(texts):
        rows_of.setdefault(each, []).append(row)
    found = labeler.label_many((each, [spans[row] for row in rows]) for each, rows in rows_of.items())
    by_row = dict(zip(chain.from_iterable(rows_of.values()), chain.from_iterable(found), strict=True))
    return [by_row[row] for row in range(len(texts))]
