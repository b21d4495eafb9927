"""Starting Streamlit with our settings: its defaults listen everywhere and send usage statistics.

A gate lets in no other site's page and, if the server has a token, only those who show it.
"""

import hashlib
import hmac
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from html import escape
from urllib.parse import quote, urlencode

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit import cli_util

from s3e_core.config import limits
from s3e_core.config.paths import APP
from s3e_core.dashboard import workers
from s3e_core.dashboard.policy import Policy, is_loopback

_HEALTH = "/_stcore/health"  # says only "ok", to whatever keeps the server running
_COOKIE_SECONDS = 30 * 24 * 3600
_FORM = """<!doctype html>
<html lang="en"><title>Token · S3E</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<body style="font: 1rem/1.5 sans-serif; max-width: 32rem; margin: 15vh auto; padding: 1rem">
<h1>{heading}</h1>
<p>Open the link that <code>s3e</code> printed when it last started, or paste what follows
<code>token=</code> in it. Whoever runs this server has that link.</p>
<form>{kept}<label>Token <input name="token" type="password" required autofocus></label>
<button>Open</button></form>"""


def _browser_host(host: str) -> str:
    """Where a browser on this machine finds a server that listens on `host`."""
    return "localhost" if host in ("0.0.0.0", "::") else host


def link(host: str, port: int, token: str | None) -> str:
    name = _browser_host(host)
    address = f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"
    return f"{address}/?{urlencode({'token': token})}" if token else address


def serve(
    policy: Policy, host: str, port: int, names: list[str], token: str | None, open_browser: bool
) -> None:
    policy.install()
    # Checking the Host header keeps other web sites from reaching a local server by DNS tricks.
    hosts = ["localhost", "127.0.0.1", "::1", host, *names] if is_loopback(host) or names else []
    options = {
        "server.address": host,
        "server.port": port,
        "server.allowedHosts": hosts,
        # Streamlit's own link has no token, and it comes with an advertisement.
        "server.headless": True,
        "logger.hideWelcomeMessage": True,
        "server.fileWatcherType": "none",
        "server.maxUploadSize": limits.FILE_BYTES // 2**20,
        "browser.gatherUsageStats": False,
        # Given an address, Streamlit doesn't ask an outside service for this machine's.
        "browser.serverAddress": _browser_host(host),
        "client.showSidebarNavigation": False,
        "client.showErrorDetails": "type",
        "client.showErrorLinks": "false",
        "client.toolbarMode": "viewer",
        "runner.magicEnabled": False,
        "theme.light.primaryColor": "#0072B2",
        "theme.dark.primaryColor": "#2F8FCB",
    }

    @asynccontextmanager
    async def listening(_: st.App) -> AsyncIterator[None]:
        if open_browser:
            cli_util.open_browser(link(host, port, token))
        yield

    app = st.App(APP / "app.py", lifespan=listening, middleware=[Middleware(Gate, token=token)])
    # Uvicorn raises the signal again once it has stopped, which would leave our workers running.
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            app.run(config=options)
    finally:
        signal.signal(signal.SIGTERM, handler)
        workers.stop()


def _digest(token: str) -> str:
    """What the cookie holds, since a token may have characters that a cookie can't."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


@dataclass(frozen=True)
class Gate:
    """Middleware in front of every route: pages, the socket, uploads and downloads."""

    app: ASGIApp
    token: str | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer: ASGIApp | None = None
        if scope["type"] != "lifespan":
            answer = self._answer(HTTPConnection(scope))
        if answer and scope["type"] == "websocket":
            answer = WebSocketClose()
        await (answer or self.app)(scope, receive, send)

    def _answer(self, request: HTTPConnection) -> Response | None:
        """None lets the request through."""
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        # Streamlit would let in any port of this machine, and a cookie goes to them all.
        if origin not in (None, f"http://{host}", f"https://{host}"):
            return PlainTextResponse("Another site's page can't use this server.", 403)
        if self.token is None or request.scope["path"] == _HEALTH:
            return None
        # Named by host and port, or two servers on one machine would overwrite each other's.
        cookie, expected = f"s3e-{_digest(host)[:8]}", _digest(self.token)
        given = request.query_params.get("token")
        proofs = (request.cookies.get(cookie, ""), _digest((given or "").strip()))
        query = [pair for pair in request.query_params.multi_items() if pair[0] != "token"]
        if not any(hmac.compare_digest(proof.encode(), expected.encode()) for proof in proofs):
            return _form(query, is_wrong=given is not None)
        if given is None or request.scope.get("method") != "GET":
            return None
        # On to the same page without the token, so that no address that people copy holds it.
        page = quote(request.scope["path"].rpartition("/")[2])
        response = RedirectResponse(f"./{page}?{urlencode(query)}".rstrip("?"), 303)
        is_https = request.scope["scheme"] == "https"
        response.set_cookie(cookie, expected, _COOKIE_SECONDS, secure=is_https, httponly=True)
        return response


def _form(query: list[tuple[str, str]], is_wrong: bool) -> Response:
    """It keeps the query, so that a link to a segment still leads there."""
    kept = "".join(
        f'<input type="hidden" name="{escape(name)}" value="{escape(value)}">'
        for name, value in query
    )
    heading = "That is not this server's token" if is_wrong else "This server needs its token"
    return HTMLResponse(_FORM.format(heading=heading, kept=kept), 403)
