"""ui."""

import socket
import sys
from argparse import Namespace

from s3e_core.dashboard.policy import Policy, is_loopback
from s3e_core.dashboard.server import browser_host, serve
from s3e_core.errors import InputError


def ui(args: Namespace) -> None:
    if bool(args.judge_endpoint) != bool(args.judge_model):
        raise InputError("Give both --judge-endpoint and --judge-model, or neither.")
    try:
        family = socket.AF_INET6 if ":" in args.host else socket.AF_INET
        socket.create_server((args.host, args.port), family=family).close()
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Can't listen on {args.host}, port {args.port} ({error}). Choose another --port "
            "or --host."
        ) from error
    shared = not is_loopback(args.host) or bool(args.allow_host or args.allow_model)
    if shared:
        print(
            "Others can reach this server, and it has no login: see docs/sharing.md.",
            file=sys.stderr,
        )
    models = tuple(args.allow_model) if shared else None
    policy = Policy(args.workspace, args.read_only, models, args.judge_endpoint, args.judge_model)
    if not args.no_browser:
        host = browser_host(args.host)
        address = f"[{host}]" if ":" in host else host
        print(f"The dashboard opens at http://{address}:{args.port}", file=sys.stderr)
    serve(policy, args.host, args.port, args.allow_host, open_browser=not args.no_browser)
