import pytest
from card_holder import holding
from playwright.sync_api import expect
from web_page import chromium, serving

expect.set_options(timeout=30_000)


@pytest.fixture
def web(box):
    with serving(box) as served:
        yield served


@pytest.fixture
def holder(box):
    with holding(box.project) as made:
        yield made


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser, web):
    """Entered by the private file. It must raise no error, break no CSP rule and load nothing from elsewhere."""
    faults = []
    with browser.new_context() as context:
        opened = context.new_page()
        opened.on("pageerror", lambda error: faults.append(error))
        opened.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        opened.on("request", lambda sent: sent.url.startswith((web.origin, "file:")) or faults.append(sent.url))
        opened.goto(web.door.as_uri(), wait_until="commit")
        expect(opened.locator("#link")).to_have_text("Live")
        yield opened
    assert not faults
