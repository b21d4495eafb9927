"""Notes, progress and data on a terminal.

Every command imports this module, so it imports a heavy one only where that is used.
"""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from s3e_core.commands.wording import in_terminal
from s3e_core.errors import DamagedError, InputError
from s3e_core.records.progress import STAGES, Progress

if TYPE_CHECKING:
    import pandas as pd

    from s3e_core.store.run import Run


def note(*lines: str | None) -> None:
    for line in filter(None, lines):
        print(in_terminal(line), file=sys.stderr)


def note_extent(run: "Run") -> None:
    note(run.extent and f"{run.extent} `s3e resume` does the rest.")


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None]]:
    """The bar appears with the first step, so that bad input prints its message alone."""
    from tqdm import tqdm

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
            if "quick" in bars and name == "draws":
                note("The queue is whole, so `s3e review` can start. Draws follow.")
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
    if output is None or output == "-":
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    else:
        from s3e_core.store.outputs import write_output

        write_output(Path(output), data)


def protecting_input(args: Namespace) -> AbstractContextManager[None]:
    """For any command that writes a file from a run."""
    if getattr(args, "output", None) not in (None, "", "-") and hasattr(args, "run"):
        from s3e_core.store.outputs import sparing_inputs
        from s3e_core.store.workspace import Workspace

        with suppress(DamagedError):  # the command meets it too, and says what it can still do
            return sparing_inputs(Path(args.output), Workspace.at(args.workspace).locate(args.run))
    return nullcontext()


def print_table(frame: "pd.DataFrame", as_json: bool = False, digits: int = 3) -> None:
    import pandas as pd

    from s3e_core.formats.export import records

    if as_json:
        print(json.dumps(records(frame), indent=1, ensure_ascii=False))
    else:
        cells = frame.map(
            lambda c: "–" if pd.isna(c) else f"{c:.{digits}f}" if isinstance(c, float) else c
        )
        print(cells.to_string(index=False))


def assignments(
    words: Iterable[str], form: str, key_optional: bool = False
) -> list[tuple[str, str]]:
    """KEY=VALUE arguments."""
    pairs = []
    for word in words:
        key, equals, value = word.partition("=")
        if not equals and not key_optional:
            raise InputError(f"'{word}' should have the form {form}.")
        pairs.append((key.strip(), value) if equals else ("", word))
    return pairs
