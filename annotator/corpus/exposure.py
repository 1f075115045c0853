from collections.abc import Collection

from django.db.models import Q

from annotator.accounts.models import User
from annotator.corpus.models import Exposure

# The exposures that end a rater's blindness: other people's answers on any item, or an algorithm's on an unaided one.
TELLING = Q(kind=Exposure.Seen.ANSWERS) | Q(item__unaided=True)


def exposed_items(rater: User, item_ids: Collection[int]) -> set[int]:
    """Of these items, the ones that the rater can no longer judge blind."""
    return set(Exposure.objects.filter(TELLING, user=rater, item__in=item_ids).values_list("item", flat=True))
