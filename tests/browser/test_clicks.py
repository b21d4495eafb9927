"""Clicks and keys on tables and charts, with Back and reloading between them."""

import re

import psutil
import pytest
from playwright.sync_api import expect
from support import drawn_rows, wait_for

pytestmark = pytest.mark.browser


def click_row(app, position):
    grid, at = app.page.locator(".dvn-scroller").first, {"x": 90, "y": 52 + 35 * position}
    grid.hover(position=at)
    app.settle()
    grid.click(position=at)
    return app.settle()


def test_a_click_lives_in_the_url_and_works_again_after_back(app):
    app.page.set_viewport_size({"width": 1280, "height": 800})
    app.open("entities", run="example").sees("Recall of the references")
    grid = app.page.locator(".dvn-scroller").first
    assert grid.evaluate("grid => grid.scrollWidth <= grid.clientWidth + 1")
    click_row(app, 0).sees("for “Genghis Khan”")
    for _ in range(2):
        click_row(app, 1).sees("for “Dunkirk”")
        app.page.go_back()
        app.settle().sees("for “Genghis Khan”")
    app.page.reload()
    app.settle().sees("for “Genghis Khan”")
    app.sees("never saw the Caspian Sea")
    click_row(app, 1).sees("for “Dunkirk”")
    app.page.keyboard.press("ArrowUp")
    app.sees("for “Genghis Khan”")

    app.open("explorer", run="example", view="glossary").sees("Click one to open a segment")
    click_row(app, 0).sees("The model is torn over ‘Home’")

    app.open("difficulty", xmi="example-xmi").sees("Click a cell")
    names = app.plot("directions").evaluate("plot => plot.data[0].x")
    for source, target in ((0, 1), (1, 0), (1, 0)):
        box = app.plot("directions").locator(".nsewdrag").bounding_box()
        x = box["x"] + box["width"] * (target + 0.06) / len(names)
        y = box["y"] + box["height"] * (source + 0.94) / len(names)
        app.page.mouse.move(x, y, steps=3)
        app.settle().page.mouse.click(x, y)
        app.sees(f"sentences of {names[source]} to {names[target]}")
        expect(app.page).to_have_url(re.compile("direction="))
        app.settle().page.go_back()
        app.settle()


def test_the_server_exits_while_a_map_is_being_made(serve, scored):
    scored(drawn_rows(1, draws=40))
    tab = serve(is_new=True)
    tab().open("explorer", run="run").sees("while UMAP gets ready")
    children = psutil.Process(tab.server.pid).children()
    tab.server.terminate()
    tab.server.wait(60)
    wait_for(lambda: all(not c.is_running() or c.status() == "zombie" for c in children))
