"""Chromium, or the Firefox that FIREFOX names, on a live server. Without Chromium these tests skip, except in CI."""

import inspect
import os
import shutil
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from django.test import Client
from playwright.sync_api import expect, sync_playwright

TIMEOUT_MS = 20_000
# Firefox's driver sends a double click as two single ones, and can't act as a touch screen.
NOT_IN_FIREFOX = [".dblclick(", "has_touch="]


def pytest_collection_modifyitems(items):
    for item in [item for item in items if Path(__file__).parent in item.path.parents]:
        item.add_marker("browser")
        if os.environ.get("FIREFOX") and any(act in inspect.getsource(item.function) for act in NOT_IN_FIREFOX):
            items.remove(item)


@pytest.fixture(scope="session")
def browser():
    expect.set_options(timeout=TIMEOUT_MS)
    if firefox := os.environ.get("FIREFOX"):
        with sync_playwright() as playwright:
            # This channel drives an ordinary Firefox, by WebDriver BiDi.
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=firefox)
        return
    # The headless shell is the same Chromium without its windows, and runs these tests in half the time.
    names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH, and CHROMIUM is not set.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def new_page(browser):
    """`new_page(base_url)` is a fresh browser profile's page. Script errors and CSP violations fail the test."""
    contexts, faults = [], []

    def make(base_url, **options):
        context = browser.new_context(base_url=base_url, **{"viewport": {"width": 1280, "height": 800}, **options})
        context.set_default_timeout(TIMEOUT_MS)
        context.on("weberror", lambda error: faults.append(error.error.message))
        context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        contexts.append(context)
        return context.new_page()

    yield make
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page_for(live_server, transactional_db, new_page):
    """`page_for(user)` is a page signed in to the live server."""

    def make(user, **options):
        client = Client()
        client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        page = new_page(live_server.url, **options)
        name = settings.SESSION_COOKIE_NAME
        page.context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": live_server.url}])
        return page

    return make


@pytest.fixture
def serious_findings():
    """`serious_findings(page)` lists what axe-core rates serious or critical."""

    def find(page):
        violations = Axe().run(page).response["violations"]
        serious = [each for each in violations if each["impact"] in ("serious", "critical")]
        return [(each["id"], [node["target"] for node in each["nodes"]]) for each in serious]

    return find
