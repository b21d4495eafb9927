"""The `s3e` command: the one place where errors become an exit status."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from importlib import import_module
from typing import Any, NoReturn

from s3e_core.cli import results, review, scoring, workspace
from s3e_core.commands.wording import in_terminal
from s3e_core.errors import DamageWarning, InputError, S3EError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="s3e", description="Explore machine-translation uncertainty.")
    parser.add_argument(
        "--workspace", help="the folder of runs (default: $S3E_HOME, or your data folder)"
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(handler: str, summary: str, *run: str) -> Any:
        name = handler.split(".")[1].rstrip("_")
        sub = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        sub.add_argument("--workspace", default=argparse.SUPPRESS, help="the folder of runs")
        sub.set_defaults(handler=handler)
        for argument in run:
            sub.add_argument(argument, metavar=argument.upper(), help="as `s3e runs` lists it")
        return sub.add_argument

    for group in (scoring, results, review, workspace):
        group.declare(command)
    return parser


@contextmanager
def _damage_as_notes() -> Iterator[None]:
    """Each damaged file gets one line, however often it is read."""
    say, show = cache(partial(print, "s3e:", file=sys.stderr)), warnings.showwarning

    def route(message: Any, category: type[Warning], *rest: Any) -> None:
        if category is DamageWarning:
            say(in_terminal(message.args[0]))
        else:
            show(message, category, *rest)

    with warnings.catch_warnings(action="always", category=DamageWarning):
        warnings.showwarning = route  # type: ignore[assignment]
        yield


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # `s3e --port 9000` means `s3e ui --port 9000`.
    rest = words[2:] if words[:1] == ["--workspace"] else words
    rest = rest[1:] if rest[:1] and rest[0].startswith("--workspace=") else rest
    if not rest or (rest[0].startswith("-") and rest[0] not in ("-h", "--help")):
        words.insert(0, "ui")
    try:
        args = _parser().parse_args(words)
        terminal = import_module("s3e_core.commands.terminal")
        module, function = args.handler.split(".")
        with _damage_as_notes(), terminal.protecting_input(args):
            return getattr(import_module(f"s3e_core.commands.{module}"), function)(args) or 0
    except S3EError as error:
        print(f"s3e: {in_terminal(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("s3e: Stopped. Finished work is kept; the same command resumes.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as in `s3e export … | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
