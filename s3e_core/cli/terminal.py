"""Notes, progress and data on a terminal. Data goes to standard output, and the rest to error."""

import json
import re
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from s3e_core.cli.streams import inert
from s3e_core.errors import Command, Option, in_shell, worded
from s3e_core.records.progress import STAGES, Progress

if TYPE_CHECKING:
    import pandas as pd

    from s3e_core.store.run import Run
    from s3e_core.store.workspace import Workspace

_FLAGS = {"columns": "column", "systems": "system", "similarities": "similarity"}


def in_terminal(said: object) -> str:
    """A message, with its options and commands as a terminal spells them."""
    return inert(worded(said, _spelled))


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


def current_workspace() -> "Workspace":
    from s3e_core.store.workspace import Workspace

    return Workspace.at()


def note(*lines: str | None) -> None:
    for line in filter(None, lines):
        print(in_terminal(line), file=sys.stderr)


def note_extent(run: "Run") -> None:
    note(run.extent and f"{run.extent} `s3e resume` does the rest.")


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None]]:
    """Around a job. The bar appears with the first step, so bad input prints its message alone."""
    from tqdm import tqdm

    from s3e_core.pipeline.hardware import tune_process

    tune_process()
    bars: dict[str, Any] = {}  # one for each pass

    def show(step: Progress) -> None:
        name, done, total = step.counted
        if step.note:
            tqdm.write(in_terminal(step.note), file=sys.stderr)
        if name in bars:
            bars[name].update(done - bars[name].n)
        elif not step.note:
            for bar in bars.values():
                bar.close()
            if "early" in bars and name == "draws":
                note("The first draws are done, so early figures are ready. The rest follow.")
            elif "quick" in bars and name in ("early", "draws"):
                note("The quick pass is done, so you can start to review. Draws follow.")
            label = STAGES.get(name)
            bars[name] = tqdm(
                None, label, total, initial=done, unit="segment", smoothing=0, delay=1
            )

    try:
        yield show
    finally:
        for bar in bars.values():
            bar.close()


def write(data: bytes, output: str | None) -> None:
    if output is not None and output != "-":
        from s3e_core.store.outputs import write_output

        write_output(Path(output), data)
    elif sys.stdout.isatty():
        print(data.decode(errors="replace"), end="")
    else:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()


def write_table(table: "pd.DataFrame", output: str | None, kind: str | None = None) -> None:
    """Write a table in a format, which is by default that of the output's suffix."""
    from s3e_core.formats.export import export, format_of

    write(export(table, kind or format_of(None if output == "-" else output)), output)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=1, ensure_ascii=False))


def visible(text: str) -> str:
    """On one line, and with no control character for the terminal to obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: ascii(found[0])[1:-1], text)


def print_table(frame: "pd.DataFrame", as_json: bool = False, digits: int = 3) -> None:
    import pandas as pd

    from s3e_core.formats.export import records

    if as_json:
        print_json(records(frame))
    else:
        cells = frame.map(
            lambda c: "–" if pd.isna(c) else f"{c:.{digits}f}" if isinstance(c, float) else c
        )
        print(cells.to_string(index=False))


def print_result(table: "pd.DataFrame", kind: str, signatures: list[str], title: str = "") -> None:
    """Print a table of results. LaTeX and CSV carry the signatures with them."""
    from s3e_core.formats.export import latex

    if kind == "latex":
        print(latex(table, signatures, title), end="")
    elif kind == "csv":
        write_table(table.assign(signature=" ".join(signatures)), None)
    else:
        print_table(table, kind == "json")
