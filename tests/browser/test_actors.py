"""Those of a running operator are in test_demo.py, whose operator is on Ray."""

from playwright.sync_api import expect


def test_without_the_charts_pods_the_page_says_so(page, console):
    page.goto(f"{console}/actors")
    expect(page.get_by_text("no pod of the operator's chart is running in any namespace")).to_be_visible()
    expect(page.locator("#pulse")).to_have_text("Live")
