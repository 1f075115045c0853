import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from assertion import InputError, Labeler, label_table

KINDS = [pd.DataFrame, pl.DataFrame, pa.table]


def columns(table):
    if isinstance(table, pd.DataFrame):
        return table.astype(object).where(table.notna(), None).to_dict("list")
    return table.to_dict(as_series=False) if isinstance(table, pl.DataFrame) else table.to_pydict()


@pytest.mark.parametrize("kind", KINDS)
def test_a_table_of_notes_gives_a_table_of_mentions_of_the_same_kind(kind):
    notes = kind({"id": [1, 2, 3], "status": ["signed"] * 3, "body": ["🫁 No fever, but a cough.", None, "Rash."]})
    mentions = label_table(notes, Labeler("negex"), text="body")
    assert type(mentions) is type(notes)
    assert columns(mentions) == {
        "id": [1, 1, 3],
        "note_status": ["signed"] * 3,
        "start": [5, 18, 0],
        "end": [10, 23, 4],
        "mention": ["fever", "cough", "Rash"],
        "code": ["R50.9", "R05.9", "R21"],
        "status": ["absent", "absent", "present"],
    }
    assert list(columns(notes)) == ["id", "status", "body"]


@pytest.mark.parametrize("kind", KINDS)
def test_given_spans_are_labelled_row_for_row(kind):
    texts = ["No zorp, but blick.", "Had zorp.", "No zorp, but blick."]
    found = columns(label_table(kind({"text": texts, "start": [13, 4, 3], "to": [18, 8, 7]}), spans=("start", "to")))
    assert list(found) == ["start", "end", "mention", "code", "status", "temporality", "experiencer"]
    assert (found["mention"], found["code"]) == (["blick", "zorp", "zorp"], [None] * 3)
    assert found["status"] == ["present", "present", "absent"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("texts", [[], ["Seen today."]])
def test_a_table_with_no_mention_keeps_its_columns(kind, texts):
    assert columns(label_table(kind({"text": texts}), Labeler("negex"))) == {
        name: [] for name in ["start", "end", "mention", "code", "status"]
    }


def test_a_pandas_index_still_names_the_note():
    notes = pd.DataFrame({"text": ["Gout and asthma.", "Well.", "Rash."]}, index=["a", "b", "a"])
    assert label_table(notes)["mention"].to_dict() == {"a": "Rash"}
    assert label_table(notes).index.tolist() == ["a", "a", "a"]


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (pl.LazyFrame({"text": ["a"]}), "in memory, not a LazyFrame"),
        (["a"], "not a list"),
        (pd.DataFrame({"note": ["a"]}), "the columns are note"),
        (pd.DataFrame({"text": [4]}), "must be a string"),
    ],
)
def test_a_wrong_table_is_refused(table, words):
    with pytest.raises(InputError, match=words):
        label_table(table)
