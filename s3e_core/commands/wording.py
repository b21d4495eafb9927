"""The options and commands that the core's messages name, as a terminal spells them."""

import shlex

from s3e_core.errors import Command, Option, in_shell, worded

_FLAGS = {"columns": "column", "systems": "system", "similarities": "similarity"}


def in_terminal(said: object) -> str:
    return worded(said, _spelled)


def _spelled(named: Option | Command) -> str:
    if isinstance(named, Command):
        return in_shell(named)
    name, value = _FLAGS.get(named.argument, named.argument).replace("_", "-"), named.value
    if value is None or isinstance(value, bool):
        return f"--no-{name}" if value is False else f"--{name}"
    if isinstance(value, dict):
        value = [f"{key}={each}" for key, each in value.items()]
    values = value if isinstance(value, list | tuple) else [value]
    return " ".join(f"--{name} {shlex.quote(str(each))}" for each in values)
