"""The query behind a count: which mentions it counted."""

from rest_framework import serializers

from annotator.reports.options import ALL, LABELS, OptionsSerializer, choice, text

CELLS = {
    "tp": "true positives",
    "fp": "false positives",
    "fn": "false negatives",
    "tn": "true negatives",
    "wrong": "errors",
    "only": "right where the other algorithm is wrong",
    "disputed": "disagreed on",
}


class SelectionSerializer(OptionsSerializer):
    """Every count in a report carries one of these as its `query`."""

    of = choice(["gold", "ratings", "spans"], "Gold mentions (the default), rated mentions, or found spans.")
    cell = choice(CELLS, "Which of them, by how the algorithm or the raters did.")
    view = choice([ALL, "unaided", "weighted"], "The view of the gold.")
    gold = choice(LABELS, "The gold's label.")
    said = choice([*LABELS, "none"], "The algorithm's label.")
    match = choice(["exact", "overlapping"], "How spans are matched.")
    by = text("A way to group mentions.")
    key = text("The group, as a count's query gives it.")
    first = choice(LABELS, "One rater's label.")
    second = choice(LABELS, "Another rater's label.")
    one = serializers.IntegerField(required=False, min_value=0, max_value=2**31, help_text="The first rater.")
    another = serializers.IntegerField(required=False, min_value=0, max_value=2**31, help_text="The second rater.")
