"""ui."""

import os
import secrets
import socket
import sys
from argparse import Namespace

from s3e_core.dashboard.policy import Policy, is_loopback
from s3e_core.dashboard.server import link, serve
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
    models = tuple(args.allow_model) if shared else None
    policy = Policy(args.workspace, args.read_only, models, args.judge_endpoint, args.judge_model)
    token = os.environ.get("S3E_TOKEN", "").strip() or None
    if not (token or args.read_only or is_loopback(args.host)):
        token = secrets.token_hex(24)
    print(f"The dashboard is at {link(args.host, args.port, token)}", file=sys.stderr)
    if token:
        print("Only those who have this link's token get in.", file=sys.stderr)
    elif args.read_only and shared:
        print("Anyone who reaches this server can read its runs.", file=sys.stderr)
    elif args.allow_host:
        print("The login is left to your proxy. If it has none, set S3E_TOKEN.", file=sys.stderr)
    serve(policy, args.host, args.port, args.allow_host, token, open_browser=not args.no_browser)
