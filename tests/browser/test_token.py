"""A server that listens beyond loopback. The tests reach it through 127.0.0.1 alone."""

import re
from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect
from support import drawn_rows

from browser.test_hosts import socket_status

pytestmark = pytest.mark.browser


@pytest.fixture
def shared(serve, tmp_path):
    """A function that opens browsers, and the token that the server printed."""
    with (log := tmp_path / "server.txt").open("w") as stderr:
        tab = serve("--host", "0.0.0.0", stderr=stderr)
    return tab, re.search(r"\?token=(\w+)", log.read_text())[1]


def ask(url, path, method="GET", **headers):
    connection = HTTPConnection(url.removeprefix("http://"), timeout=30)
    connection.request(method, path, headers=headers)
    return connection.getresponse()


def test_a_plain_client_gets_nothing_without_the_token(shared):
    tab, token = shared
    url = tab().url
    welcome = ask(url, f"/explorer?run=example&token={token}")
    assert (welcome.status, welcome.headers["Location"]) == (303, "./explorer?run=example")
    cookie, *attributes = welcome.headers["Set-Cookie"].split("; ")
    assert {"HttpOnly", "SameSite=lax"} <= set(attributes)
    assert token not in cookie
    forged = cookie.split("=")[0] + "=é"

    for path in ("/", "/explorer", "/_stcore/host-config", "/_stcore/metrics"):
        assert ask(url, path, Cookie=cookie).status == 200
        assert ask(url, path).status == ask(url, path, Cookie=forged).status == 403
    for wrong in ("", token[:-1], "%C3%A9"):
        assert ask(url, f"/?token={wrong}").status == 403
    assert b"<b>" not in ask(url, "/?run=%22%3E%3Cb%3E").read()
    assert b"needs its token" in ask(url, "/_stcore/upload_file/a/b", "PUT").read()
    assert socket_status(url, Origin=url, Cookie=cookie) == 101
    assert socket_status(url, Origin=url) == 403
    assert socket_status(url, Origin="http://127.0.0.1:1", Cookie=cookie) == 403


def test_the_link_lets_one_browser_in_for_every_page_upload_and_download(shared, scored, write):
    tab, token = shared
    scored(drawn_rows(2), "own")
    app = tab().open("", token=token)
    assert token not in app.page.url
    app.page.reload()
    app.sees("own")

    with app.page.expect_download() as download:
        app.click("Download")
        app.page.get_by_role("button", name="Scores as csv").first.click()
    assert "s3e_chrf" in download.value.path().read_text("utf-8")
    assert ask(app.url, download.value.url.removeprefix(app.url)).status == 403

    app.click("New run", role="link").upload(write("a.txt", ["A quokka sleeps."]))
    app.sees("1 segment")
    app.page = app.page.context.new_page()
    app.open("explorer", run="own").sees("Sample explorer")


def test_a_copied_link_asks_for_the_token_and_then_leads_to_its_page(shared):
    tab, token = shared
    app = tab()
    assert app.page.goto(f"{app.url}/tune?run=example").status == 403
    app.page.get_by_label("Token").fill("guess")
    app.page.keyboard.press("Enter")
    expect(app.page.get_by_role("heading")).to_contain_text("not this server's token")
    app.page.get_by_label("Token").fill(f"{token} ")
    app.page.keyboard.press("Enter")
    app.sees("Tune α")
    assert "run=example" in app.page.url
    assert token not in app.page.url


def test_two_servers_on_one_machine_keep_their_own_tokens(serve, shared, monkeypatch):
    tab, token = shared
    monkeypatch.setenv("S3E_TOKEN", "a fixed; tökén")
    app, other = tab().open("", token=token), serve(is_new=True)().url
    assert app.page.goto(other).status == 403
    assert app.page.goto(f"{other}/?token=a+fixed%3B+tökén").status == 200
    assert app.page.goto(app.url).status == 200
