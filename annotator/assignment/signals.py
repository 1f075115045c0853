from django.dispatch import Signal

# Sent with `study` and `item_ids`, inside the transaction, after tasks are added, removed, finished, reopened, or
# changed once finished. The gold follows from it.
tasks_changed = Signal()
