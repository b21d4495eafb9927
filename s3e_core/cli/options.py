"""Options that several commands share."""

from collections.abc import Callable
from typing import Any

from s3e_core.config.settings import SIMILARITIES, Settings

# (handler in `commands`, summary, *names of its run arguments) -> its `add_argument`
AddCommand = Callable[..., Any]
DEFAULT = Settings()


def estimator(spelling: str) -> str:
    return spelling.lower().replace("\N{COMBINING CIRCUMFLEX ACCENT}", "hat").replace("-", "")


def reading_options(add: Any, several_files: bool = False, scores: bool = True) -> None:
    add(
        "--column",
        action="append",
        default=[],
        metavar="ROLE=NAME",
        help="roles: id, source, hypothesis, reference, quality, key, note",
    )
    add(
        "--encoding",
        action="append" if several_files else "store",
        metavar="[FILE=]E" if several_files else "E",
        help="default: UTF-8, or as the byte-order mark says",
    )
    add("--quotes", choices=("text", "csv"), help="whether quotes are text or wrap cells")
    add("--sheet", metavar="NAME")
    if scores:
        add("--lower-is-better", action="store_true", help="for scores such as HTER")


def input_options(add: Any) -> None:
    add("file", metavar="PATH", help="a file, a folder or a zip")
    paired = "paired with PATH by line, key or path; one a system"
    add("--hypothesis", action="append", metavar="PATH", help=paired)
    add("--quality", action="append", metavar="FILE", help="one line a segment; one a system")
    add("--reference", metavar="FILE", help="one line a segment")
    add("--system", action="append", dest="systems", metavar="COLUMN", help="one for each system")
    reading_options(add, several_files=True)
    add("--no-header", action="store_false", dest="header", help="the first row is a segment")
    add("--pair", help="such as en-de, unless the file states it")
    add("--own-output", action="store_true", help="ignore the file's translations and labels")
    add("--limit", type=int, metavar="N", help="only the first N segments")


def model_options(add: Any) -> None:
    for kind in SIMILARITIES.values():
        if kind.model:
            add(f"--{kind.model}", metavar="ID", help=f"the {kind.model_label.lower()}")
    add(
        "--judge",
        metavar="ID",
        help="the entailment model that looks for changed meanings, or none",
    )


def hardware_options(add: Any) -> None:
    add("--device", default="auto", metavar="D", help="auto, cpu, mps, cuda or cuda:N")
    add("--workers", type=int, metavar="N", help="local processes, one a GPU")
    add("--cluster", metavar="ADDRESS", help="a Dask scheduler")


def measure_options(add: Any) -> None:
    add("--alpha", type=float, metavar="A", help="default: each similarity's own")
    add("--estimator", choices=("xhat", "x"), type=estimator, help="default: the run's")
