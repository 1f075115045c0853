"""Driving the rating screen."""

from playwright.sync_api import expect

from annotator.assignment.models import Task
from tests.helpers import give_task, load, note


def assign(access, rater, *texts, unaided=False):
    """A note for each text, named n1, n2 and so on. Brackets make its mentions fixed."""
    load(access, *(note(f"n{number}", text) for number, text in enumerate(texts, 1)))
    access.study.items.update(unaided=unaided)
    for item in access.study.items.filter(ratable=True).order_by("pk"):
        give_task(item, rater)


def start(page, query=""):
    page.goto(f"/studies/trial/rate/{query}")
    expect(page.locator("#note")).to_be_visible()
    return page


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def shows(page, **texts):
    """Wait until the elements with these ids hold these texts."""
    for name, text in texts.items():
        expect(page.locator(f"#{name}")).to_have_text(text)


def stored(page, name="n1"):
    """Once the screen says "Saved": the task's state, and each judgment as its words and labels."""
    shows(page, saved="Saved")
    task = Task.objects.get(item__document__name=name, version__gt=0)
    text = task.item.document.text
    return task.state, [(text[m.start : m.end], " ".join(m.labels().values())) for m in task.mentions]


def box_of(page, words):
    """Where these words, which must lie in one stretch of the note's text, are in the window."""
    return page.evaluate(
        """(words) => {
            const walker = document.createTreeWalker(document.getElementById("note"), NodeFilter.SHOW_TEXT);
            while (!walker.nextNode().data.includes(words));
            const node = walker.currentNode, range = document.createRange();
            range.setStart(node, node.data.indexOf(words));
            range.setEnd(node, node.data.indexOf(words) + words.length);
            const { left, right, top, bottom } = range.getBoundingClientRect();
            return { left, right, x: (left + right) / 2, y: (top + bottom) / 2 };
        }""",
        words,
    )


def drag(page, first, last):
    begin, end = box_of(page, first), box_of(page, last)
    page.mouse.move(begin["left"] + 1, begin["y"])
    page.mouse.down()
    page.mouse.move(end["right"] - 1, end["y"], steps=2)
    page.mouse.up()


def tap(page, words):
    box = box_of(page, words)
    page.touchscreen.tap(box["x"], box["y"])
