import pytest

from tests.helpers import give_task, item_of, load, note


@pytest.fixture
def task_on(access, ann):
    """`task_on(marked)` gives Ann a task. Brackets make its mentions fixed."""

    def make(marked, *, unaided=False, rater=ann):
        name = f"n{access.study.documents.count() + 1}"
        load(access, note(name, marked))
        item = item_of(access.study, name)
        item.unaided = unaided
        item.save()
        return give_task(item, rater)

    return make


@pytest.fixture
def client(api, ann):
    return api(ann)
