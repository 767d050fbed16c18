import os

import pytest
from playwright.sync_api import expect, sync_playwright
from support.browser import chromium, launch


@pytest.fixture(scope="module")
def browser():
    if not chromium() and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def page(browser):
    errors = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert not errors
