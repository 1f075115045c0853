"""From the body of a save to the arguments of `save_task`."""

from typing import Any

from annotator.rating.reading import OwnTask
from annotator.rating.serializers import MAX_SAVE_ID, MAX_SECONDS
from annotator.rating.submissions import read_labels, read_list, read_mentions, read_span
from assertion import InputError, Mention


def read_save(body: object, task: OwnTask) -> dict[str, Any]:
    """Keys that it doesn't know are ignored, so that a client may send back a task as it came."""
    if not isinstance(body, dict):
        raise InputError("Send an object with `version`, `mentions` and `done`.")
    version, done = body.get("version"), body.get("done", False)
    seconds, save_id = body.get("seconds", 0), body.get("save_id", "")
    if type(version) is not int or version < 0:
        raise InputError("`version` must be the whole number that came with the task.")
    if not isinstance(done, bool):
        raise InputError("`done` must be true or false.")
    if type(seconds) not in (int, float) or not 0 <= seconds <= MAX_SECONDS:
        raise InputError(f"`seconds` must be a number from 0 to {MAX_SECONDS:,}.")
    if not isinstance(save_id, str) or len(save_id) > MAX_SAVE_ID or not save_id.isprintable():
        raise InputError(f"`save_id` must be text of up to {MAX_SAVE_ID} printable characters.")

    mentions = read_mentions(body.get("mentions"), task.text, task.start)
    prelabels = {
        mention.span: Mention(*mention.span, *read_labels(entry["suggested"], "`suggested`")).labels()
        for mention, entry in zip(mentions, body["mentions"], strict=True)
        if isinstance(entry.get("suggested"), dict) and mention.span not in task.suggested
    }
    rejected = None
    if "rejected" in body:
        entries = enumerate(read_list(body["rejected"], "rejected"), 1)
        rejected = {read_span(entry, task.text, task.start, f"Rejected span {number}") for number, entry in entries}
    return {
        "version": version,
        "mentions": mentions,
        "done": done,
        "seconds": seconds,
        "comment": body.get("comment"),
        "skip": body.get("skip"),
        "rejected": rejected,
        "prelabels": prelabels,
        "save_id": save_id,
    }
