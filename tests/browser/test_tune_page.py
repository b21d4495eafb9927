import re

import pytest
from playwright.sync_api import expect
from support import drawn_rows

from s3e_core.analysis import answers

pytestmark = pytest.mark.browser


def test_a_drag_shows_the_exports_figures_and_asks_the_server_nothing(app, scored):
    run, page, sent = scored(drawn_rows(30)), app.page, []
    page.on("request", lambda request: sent.append(request.url))
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    app.open("tune", run="run", segment=2).plot("whole-run")
    slider, part = page.get_by_role("slider"), lambda name: page.locator(f"[data-part={name}]")
    slider.scroll_into_view_if_needed()
    app.settle()
    box, steps = page.locator(".s3e-plot").bounding_box(), page.evaluate("history.length")
    assert sent
    sent.clear()
    pictures = set()
    for alpha in (4, 1.25, -1, 0.5):
        page.mouse.move(box["x"] + box["width"] * (alpha + 1) / 11, box["y"] + 20, steps=4)
        if alpha == 4:
            page.mouse.down()
        expect(part("value")).to_have_text(f"{alpha:g}")
        table = run.table(alpha)
        listed = page.locator("button.s3e-rank").evaluate_all(
            "rows => rows.map(row => [...row.children].slice(0, 3).map(cell => cell.textContent))"
        )
        top = enumerate(table.nlargest(8, "s3e_chrf").itertuples(), 1)
        assert sorted(listed) == [[str(n), row.source, f"{row.s3e_chrf:.2f}"] for n, row in top]
        own = table.iloc[1]
        expect(part("scores")).to_contain_text(f"S3E {own.s3e_chrf:.2f} · SSS {own.sss_chrf:.2f}")
        shares = [f"{s:.0%}" for s in run.meanings(alpha).query("id == @own.id")["share"]]
        assert part("bars").locator("b").all_inner_texts()[: len(shares)] == shares
        pictures |= {page.locator("canvas").first.evaluate("c => c.toDataURL()")}
        pictures |= {part("bins").inner_html()}
    assert len(pictures) == 8
    assert sent == []

    page.mouse.up()
    expect(page).to_have_url(re.compile(r"alpha=0\.5"))
    app.sees("Save 0.5 as the α of S3E and SSS")
    assert page.evaluate("history.length") == steps + 1
    page.go_back()
    expect(part("value")).to_have_text("4")
    for _ in range(3):  # faster than the server answers
        slider.press("ArrowLeft")
    app.sees("Save 3.25 as")
    app.click("Back to the run's own").sees("Save 4 as")
    assert "&alpha" not in page.url
    page.locator("button.s3e-rank").first.press("Enter")
    expect(part("source")).to_have_text(run.table().nlargest(1, "s3e_chrf")["source"].item())


def test_a_key_answers_the_pair_that_was_shown_in_either_tab(serve, scored):
    run, tab = scored(drawn_rows(12)), serve()
    app, late = (tab().open("tune", run="run", tuning="answers") for _ in range(2))
    for each in (app, late):
        each.sees("Pair 1 of")
        each.page.get_by_role("button", name="Can't tell").wait_for()  # buttons' code loads later
        each.settle()
    shown = app.page.locator(".st-key-question .s3e-text").all_inner_texts()[1:]
    app.page.keyboard.down("y")
    app.sees("Pair 2 of")
    app.settle().page.keyboard.down("y")  # it is held, and repeats
    app.page.keyboard.up("y")
    late.page.keyboard.press("n")
    expect(late.page.get_by_text("already has the answer")).to_be_visible()
    assert [[a.first, a.second, a.same] for a in answers.stored(run)] == [[*shown, True]]
    app.page.keyboard.press("u")
    app.sees("Pair 1 of")
    assert run.answers().empty
