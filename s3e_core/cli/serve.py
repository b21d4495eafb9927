"""The command that opens the dashboard."""

import os
from typing import Annotated

from s3e_core.cli.options import WHOLE, Endpoint, Name, Names, option
from s3e_core.cli.terminal import note
from s3e_core.errors import InputError

_HOST = (
    "anything but loopback lets others in. Unless it is read-only, they need the token in the "
    "printed link, which you can choose with S3E_TOKEN"
)
_PROXY = "a proxy's host name. On loopback the login is the proxy's, unless S3E_TOKEN is set"


def ui(
    *,
    port: Annotated[int, WHOLE] = 8501,
    host: Annotated[str, option(_HOST)] = "127.0.0.1",
    allow_model: Annotated[Names, option("one that visitors may use", "ID")] = (),
    allow_host: Annotated[Names, option(_PROXY)] = (),
    read_only: Annotated[bool, option("serve stored runs, and change nothing")] = False,
    judge_endpoint: Annotated[Endpoint, option("an OpenAI-compatible API for a judge")] = None,
    judge_model: Annotated[Name, option("the name that this endpoint knows")] = None,
    no_browser: bool = False,
) -> None:
    """Open the dashboard (the default)."""
    import secrets
    import socket

    from s3e_core.dashboard.policy import Policy, is_loopback
    from s3e_core.dashboard.server import link, serve

    if bool(judge_endpoint) != bool(judge_model):
        raise InputError("Give both --judge-endpoint and --judge-model, or neither.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Can't listen on {host}, port {port} ({error}). Choose another --port or --host."
        ) from error
    shared = not is_loopback(host) or bool(allow_host or allow_model)
    models = tuple(allow_model) if shared else None
    policy = Policy(read_only, models, judge_endpoint, judge_model)
    token = os.environ.get("S3E_TOKEN", "").strip() or None
    if not (token or read_only or is_loopback(host)):
        token = secrets.token_hex(24)
    note(f"The dashboard is at {link(host, port, token)}")
    if token:
        note("Only those who have this link's token get in.")
    elif read_only and shared:
        note("Anyone who reaches this server can read its runs.")
    elif allow_host:
        note("The login is left to your proxy. If it has none, set S3E_TOKEN.")
    serve(policy, host, port, list(allow_host), token, open_browser=not no_browser)
