"""Gold brought in from a file, which is stored as decisions."""

from annotator.adjudication.models import Decision, Outcome
from annotator.adjudication.settling import settle
from annotator.common.bulk import insert_rows
from annotator.corpus.spans import bare
from annotator.rating.importing import Answered, Labelled, same_labels
from annotator.studies.access import Access
from annotator.studies.models import Study


def differing_gold(study: Study, labelled: Labelled, answered: Answered) -> list[int]:
    """The items on which the import would overwrite a decision, or gold that raters made."""
    items, fields, asked = list(labelled), ("item", "mentions", "answers"), study.attributes
    gold = Outcome.objects.filter(item__in=items, state=Outcome.State.GOLD).values_list(*fields)
    decided = Decision.objects.filter(item__in=items).order_by("number").values_list(*fields)
    latest = {item: (mentions, answers) for item, mentions, answers in (*gold, *decided)}
    return [
        item
        for item, (mentions, answers) in latest.items()
        if not same_labels([bare(m, asked) for m in mentions], [bare(m, asked) for m in labelled[item]])
        or answers != answered[item]
    ]


def import_gold(access: Access, labelled: Labelled, answered: Answered) -> list[int]:
    """Decide the items that have neither gold nor a decision, and return them. Call inside a transaction."""
    items = list(labelled)
    settled = {
        *Decision.objects.filter(item__in=items).values_list("item", flat=True),
        *Outcome.objects.filter(item__in=items, state=Outcome.State.GOLD).values_list("item", flat=True),
    }
    new = [item for item in items if item not in settled]
    author = access.user.pk if access.user else None
    insert_rows(
        Decision,
        ["item_id", "mentions", "answers"],
        [(item, labelled[item], answered[item]) for item in new],
        number=1,
        imported=True,
        adjudicator_id=author,
        design_version=access.study.design_version,
    )
    settle(access.study, new)
    return new
