"""The `s3e` command: the one place where errors become an exit status.

Each command is a typed function, which Cyclopts reads. Every start loads them all, so they import
what is heavy only when they run.
"""

import atexit
import gc
import os
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, CycloptsError, Group, Parameter

from s3e_core import hooks
from s3e_core.cli import (
    alpha,
    difficulty,
    entities,
    evaluation,
    meanings,
    models,
    results,
    scoring,
    serve,
    slices,
    workspace,
)
from s3e_core.cli.options import option
from s3e_core.cli.streams import Inert, guarded_streams
from s3e_core.cli.terminal import current_workspace, in_terminal
from s3e_core.errors import DamagedError, DamageWarning, S3EError

_COMMANDS: dict[str, list[Callable[..., int | None]]] = {
    "Uncertainty": [
        scoring.inspect,
        scoring.score,
        scoring.resume,
        difficulty.xmi,
        meanings.meanings,
        alpha.alpha,
        entities.entities,
        slices.slices,
        slices.select,
        *results.COMMANDS,
        evaluation.evaluate,
    ],
    "Workspace and models": [serve.ui, *workspace.COMMANDS, models.models, models.check],
}


def _app() -> App:
    """A wing's command takes the place of the core's that has its name."""
    app = App(
        name="s3e",
        help="Explore machine-translation uncertainty.",
        help_format="plaintext",
        version_flags=(),
        default_parameter=Parameter(negative=(), show_default=False, allow_repeating=True),
        exit_on_error=False,
        print_error=False,
        suppress_keyboard_interrupt=False,
        result_action="return_value",
    )
    titled = [*_COMMANDS.items(), *hooks.more_commands().items()]
    groups = {title: Group.create_ordered(title) for title in dict(titled)}
    by_name = {each.__name__: (each, title) for title, commands in titled for each in commands}
    for place, (command, title) in enumerate(by_name.values()):
        app.command(command, group=groups[title], sort_key=place)

    @app.meta.default
    def launch(
        *words: Annotated[str, Parameter(show=False, allow_leading_hyphen=True)],
        workspace: Annotated[str, option("default: $S3E_HOME, or your data folder", "FOLDER")] = "",
    ) -> int | None:
        if not words or words[0].startswith("-"):  # `s3e --port 9000` is `s3e ui --port 9000`
            words = ("ui", *words)
        command, given, _ = app.parse_args(words)
        with _working_in(workspace), _damage_as_notes(), redirect_stdout(Inert(sys.stdout)):
            if (output := given.kwargs.get("output")) not in (None, "", "-"):
                from s3e_core.store.outputs import require_no_input

                with suppress(DamagedError):  # the command meets it too, and says what it can do
                    require_no_input(Path(output), current_workspace().locate(given.args[0]))
            return command(*given.args, **given.kwargs)

    return app


@contextmanager
def _working_in(workspace: str) -> Iterator[None]:
    """`--workspace` is S3E_HOME for the length of one command."""
    usual = os.environ.get("S3E_HOME", "")
    os.environ["S3E_HOME"] = workspace or usual
    try:
        yield
    finally:
        os.environ["S3E_HOME"] = usual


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
    if argv is None:  # the process is our own
        atexit.register(gc.freeze)  # so that it ends without a last search for garbage
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # or it reads every package's files
    with guarded_streams():
        return _status(argv)


def _status(argv: Sequence[str] | None) -> int:
    try:
        try:
            return _app().meta(argv) or 0
        finally:
            sys.stdout.flush()
    except CycloptsError as error:
        command = " ".join(["s3e", *(error.command_chain or ())])
        print(f"s3e: {in_terminal(error)} See `{command} --help`.", file=sys.stderr)
        return 2
    except S3EError as error:
        print(f"s3e: {in_terminal(error)}", file=sys.stderr)
        return 2
    except UnicodeEncodeError as error:  # Python keeps an argument's stray bytes as surrogates
        near = error.object[max(error.start - 20, 0) : error.end]
        print(f"s3e: The text {near!a} is not UTF-8. Give it in UTF-8.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("s3e: Stopped. Finished work is kept; the same command resumes.", file=sys.stderr)
        return 130
