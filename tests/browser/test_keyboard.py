"""What a click on a table or a chart opens, opened with keys alone."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def tab_to(app, target, *keys):
    target.wait_for(state="attached")
    for _ in range(80):
        if target.evaluate("target => target.contains(document.activeElement)"):
            break
        app.page.keyboard.press("Tab")
    else:
        pytest.fail(f"Tab does not reach {target}")
    for key in keys:
        app.settle().page.keyboard.press(key)
    return app.settle()


def pick(app, label, typed):
    tab_to(app, app.page.get_by_role("combobox", name=label)).page.keyboard.press("Control+a")
    app.page.keyboard.type(typed)
    app.settle().page.keyboard.press("Enter")
    return app.settle()


def test_keys_open_what_a_click_opens(app):
    grid = app.page.get_by_test_id("data-grid-canvas").first
    for name, typed, source in ("overview", "3. The", "The train"), ("explorer", "bat", "The bat"):
        query = {"view": "glossary"} if name == "explorer" else {"sort": "file"}
        app.open(name, run="example", **query)
        grid.wait_for()
        if name == "explorer":
            tab_to(app, app.page.get_by_role("button", name="Excel"))
            assert "view=glossary" in app.page.url
        pick(app, "Open one", typed)
        expect(app.page.locator(".s3e-source")).to_contain_text(source)

    app.open("entities", run="example")
    tab_to(app, grid, "ArrowDown").sees("What the draws have for “Dunkirk”")
    app.open("difficulty", xmi="example-xmi")
    pick(app, "Direction", "French to English").sees("The sentences of French to English")
