"""The `s3e` command: its grammar, and the one place where errors become an exit status."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from s3e_core.errors import InputError, S3EError
from s3e_core.settings import PRECISIONS, Settings

_DEFAULT = Settings()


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

    add = command("serve.ui", "Open the dashboard (the default).")
    add("--port", type=int, default=8501)
    add("--host", default="127.0.0.1", help="anything but loopback lets others in")
    add(
        "--allow-model", action="append", default=[], metavar="ID", help="one that visitors may use"
    )
    add("--allow-host", action="append", default=[], metavar="NAME", help="a proxy's host name")
    add("--read-only", action="store_true", help="serve stored runs, and change nothing")
    add("--no-browser", action="store_true")

    _input_options(command("scoring.inspect", "Print the segments as read, as JSON Lines."))

    add = command("scoring.score", "Score a test set. The same command again resumes it.")
    _input_options(add)
    add("--name", required=True, metavar="RUN")
    add("--model", metavar="ID", help="a hub id or a folder (default: chosen for the pair)")
    add(
        "--prompt",
        help="for T5 and chat models, with {source}, {source_language}, {target_language}",
    )
    add(
        "--endpoint",
        metavar="URL",
        help="an OpenAI-compatible API; the key is read from S3E_API_KEY",
    )
    add("--temperature", type=float, default=_DEFAULT.temperature, help="for --endpoint")
    add("--embedder", metavar="ID")
    add("--pooling", choices=("mean", "cls"), help="instead of the embedder's own")
    add("--ner", metavar="NAME", help="a spaCy pipeline or a token-classification model")
    add("--similarity", default="embedding,chrf", help="any of embedding,chrf,entities")
    add("--samples", type=int, default=_DEFAULT.samples, metavar="N", help="0 is a quick pass")
    add("--epsilon", type=float, default=_DEFAULT.epsilon, metavar="E")
    add("--seed", type=int, default=_DEFAULT.seed, metavar="N")
    add(
        "--max-length", type=int, metavar="N", help="tokens a draw (default: 3 × the source's + 20)"
    )
    add("--precision", choices=PRECISIONS, default=_DEFAULT.precision)
    add("--keep-markup", action="store_true", help="show tags and placeholders to the models")
    add("--preset", choices=("paper",), help="the S3E paper's settings")
    _hardware_options(add)

    add = command("scoring.resume", "Finish a run, or add to it, without its input file.", "run")
    add("--similarity", default="", help="similarities to add")
    add("--samples", type=int, metavar="N", help="draws to have in all")
    add("--embedder", metavar="ID")
    add("--ner", metavar="NAME")
    _hardware_options(add)

    add = command("results.export", "Write a run's table, one row a segment.", "run")
    _measure_options(add)
    add("--format", choices=("csv", "jsonl", "parquet", "xlsx"), help="default: by -o, or csv")
    add("--with-samples", action="store_true", help="add the draws; reads back in as input")
    add("-o", "--output", metavar="FILE")

    add = command("evaluating.evaluate", "Correlate each measure with quality.")
    add("run", nargs="+", metavar="RUN", help="several runs join into one table")
    add("--tune-on", action="append", default=[], metavar="RUN", help="one for each RUN")
    add("--against", default="quality", help="quality, chrf, netr, or a column's name")
    add("--lower-is-better", action="store_true", help="for a column such as HTER")
    add("--statistic", choices=("spearman", "pearson"), default="spearman", help="to tune and test")
    add("--estimator", choices=("xhat", "x"), type=_estimator)
    add("--save", action="store_true", help="keep the tuned α and the blend with the run")
    add("--draws", metavar="MEASURE", help="instead, show how this measure depends on the draws")
    add("--other-seed", metavar="RUN", help="for --draws: the same job with another seed")
    add("--format", choices=("text", "json", "csv", "latex"), default="text")
    add("--json", dest="format", action="store_const", const="json")

    add = command("results.label", "Attach quality scores to a run.", "run")
    add("file", metavar="FILE", help="a number a line, a table, or comet-score's output")
    add("--name", default="quality", help="the name of the new column")
    _reading_options(add)

    add = command("results.blend", "Give a run the blend that was saved with another.", "run")
    add("--from", dest="source", required=True, metavar="RUN")

    add = command("results.compare", "Compare two runs on the same sources.", "first", "second")
    add("--measure", default="sss_embedding")
    add("--alpha", type=float, metavar="A")

    add = command("results.review", "Write the segments that a person should read first.", "run")
    add("--words", type=int, metavar="N", help="the budget, in source words")
    add("--share", type=float, metavar="F", help="the budget, as a share of all words")
    add("--measure", help="default: the saved blend, or else doubt")
    add("--alpha", type=float, metavar="A")
    add("-o", "--output", required=True, metavar="FILE", help=".xlsx, .csv or, from XLIFF, .xlf")

    add = command("difficulty.xmi", "Measure how hard each direction is to translate.")
    add("files", nargs="*", metavar="LANG=FILE", help="or one table with a column a language")
    add("--name", metavar="RUN", help="with no files, show this stored run")
    add("--published", action="store_true", help="show the XMI paper's figures")
    add("--model", action="append", default=[], metavar="[PAIR=]ID")
    add("--lm", action="append", default=[], metavar="self|[LANG=]ID")
    add("--bleu", action="store_true", help="also BLEU and chrF++ of the beam output")
    add("--limit", type=int, metavar="N")
    add("--precision", choices=PRECISIONS, default=_DEFAULT.precision)
    add("--device", default="auto", metavar="D")
    add("--encoding", metavar="E")
    add("--json", action="store_true")

    command("housekeeping.runs", "List the runs.")
    command("housekeeping.delete", "Delete a run.", "run")
    add = command("housekeeping.pack", "Write a run as one zip file.", "run")
    add("-o", "--output", required=True, metavar="FILE")
    add = command("housekeeping.import_", "Add a run from a zip file.")
    add("file", metavar="FILE")
    add("--name", metavar="RUN", help="default: the file's name")
    command("housekeeping.project", "Store every segment's UMAP with a run.", "run")
    add = command("housekeeping.cache", "Show the cache's size.")
    add("--clear", action="store_true", help="empty it; no run is lost")

    add = command("models.models", "Suggest models for a pair.")
    add("--pair", required=True)
    add = command("models.check", "Compare our decoding of a model with transformers' own.")
    add("model", metavar="MODEL")
    add("--pair", required=True)
    add("--source", action="append", default=[], metavar="TEXT", help="a sentence to try")
    add("--prompt")
    add("--device", default="auto", metavar="D")
    return parser


def _estimator(spelling: str) -> str:
    return spelling.lower().replace("\N{COMBINING CIRCUMFLEX ACCENT}", "hat").replace("-", "")


def _reading_options(add: Any) -> None:
    add(
        "--column",
        action="append",
        default=[],
        metavar="ROLE=NAME",
        help="roles: id, source, hypothesis, reference, quality",
    )
    add("--encoding", metavar="E", help="default: UTF-8, or as the byte-order mark says")
    add("--quotes", choices=("text", "csv"), help="whether quotes are text or wrap cells")
    add("--sheet", metavar="NAME")
    add("--lower-is-better", action="store_true", help="for scores such as HTER")


def _input_options(add: Any) -> None:
    add("file", metavar="FILE")
    for role in ("hypothesis", "reference", "quality"):
        add(f"--{role}", metavar="FILE", help="one line a segment")
    _reading_options(add)
    add("--pair", help="such as en-de, unless the file states it")
    add("--own-output", action="store_true", help="ignore the file's translations and labels")
    add("--limit", type=int, metavar="N", help="only the first N segments")


def _hardware_options(add: Any) -> None:
    add("--device", default="auto", metavar="D", help="auto, cpu, mps, cuda or cuda:N")
    add("--workers", type=int, metavar="N", help="local processes, one a GPU")
    add("--cluster", metavar="ADDRESS", help="a Dask scheduler")


def _measure_options(add: Any) -> None:
    add("--alpha", type=float, metavar="A", help="default: the run's saved α, or 6")
    add("--estimator", choices=("xhat", "x"), type=_estimator, help="default: the run's")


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
        module, function = args.handler.split(".")
        return getattr(import_module(f"s3e_core.commands.{module}"), function)(args) or 0
    except S3EError as error:
        print(f"s3e: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("s3e: Stopped. Finished work is kept; the same command resumes.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as in `s3e export … | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


if __name__ == "__main__":
    sys.exit(main())
