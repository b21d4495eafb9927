"""Starting Streamlit with our settings: its defaults listen everywhere and send usage
statistics.
"""

from streamlit.web import cli

from s3e_core import limits
from s3e_core.dashboard import sentence
from s3e_core.dashboard.explorer import projector
from s3e_core.dashboard.policy import Policy, is_loopback
from s3e_core.paths import APP


def browser_host(host: str) -> str:
    """Where a browser on this machine finds a server that listens on `host`."""
    return "localhost" if host in ("0.0.0.0", "::") else host


def serve(policy: Policy, host: str, port: int, names: list[str], open_browser: bool) -> None:
    policy.install()
    options = {
        "server.address": host,
        "server.port": port,
        "server.headless": not open_browser,
        "server.showEmailPrompt": False,
        # Unless it is headless, Streamlit would also lay an advertisement over the page.
        "logger.hideWelcomeMessage": open_browser,
        "server.fileWatcherType": "none",
        "server.maxUploadSize": limits.FILE_BYTES // 2**20,
        "browser.gatherUsageStats": False,
        # Given an address, Streamlit doesn't ask an outside service for this machine's.
        "browser.serverAddress": browser_host(host),
        "client.showSidebarNavigation": False,
        "client.showErrorDetails": "type",
        "client.showErrorLinks": "false",
        "client.toolbarMode": "viewer",
        "runner.magicEnabled": False,
        "theme.light.primaryColor": "#0072B2",
        "theme.dark.primaryColor": "#2F8FCB",
    }
    # Checking the Host header keeps other web sites from reaching a local server by DNS tricks.
    hosts = ["localhost", "127.0.0.1", "::1", host, *names] if is_loopback(host) else names
    arguments = [f"--{name}={value}" for name, value in options.items()]
    arguments += [f"--server.allowedHosts={name}" for name in hosts]
    try:
        cli.main(["run", str(APP / "app.py"), *arguments], prog_name="s3e")
    finally:
        projector.stop()
        sentence.stop()
