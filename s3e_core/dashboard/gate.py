"""Who gets in: no other site's page and, if the server has a token, only those who show it."""

import hashlib
import hmac
from dataclasses import dataclass
from html import escape
from urllib.parse import quote, urlencode

from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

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
