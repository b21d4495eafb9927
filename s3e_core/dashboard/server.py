"""Starting Streamlit with our settings: its defaults listen everywhere and send usage
statistics.
"""

import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlencode

import streamlit as st
from starlette.middleware import Middleware
from streamlit import cli_util

from s3e_core.config import limits
from s3e_core.config.paths import APP
from s3e_core.dashboard import workers
from s3e_core.dashboard.gate import Gate
from s3e_core.dashboard.policy import Policy, is_loopback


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
