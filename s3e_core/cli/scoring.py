"""The grammar of the commands for reading and scoring a test set."""

from s3e_core.cli.options import (
    AddCommand,
    hardware_options,
    input_options,
    model_options,
    reading_options,
)
from s3e_core.config.settings import JUDGES, PRECISIONS, SIMILARITIES

_ENDPOINT = "an OpenAI-compatible API; its key is S3E_API_KEY or, only at OpenAI, OPENAI_API_KEY"
_DRAWS_FOR = "draw only for the most doubtful share of the segments, such as 0.2"


def declare(command: AddCommand) -> None:
    input_options(command("reading.inspect", "Print the segments as read, as JSON Lines."))

    add = command("linting.lint", "Check translations with no model. Exits with 1 on a failure.")
    add("paths", nargs="+", metavar="PATH", help="files, folders or zips")
    add("--hypothesis", metavar="PATH", help="the translations, if PATH holds only the sources")
    add("--terms", metavar="FILE", help="required and forbidden terms, as CSV, xlsx or TBX")
    add("--memory", metavar="FILE", help="earlier translations to trust, such as a TMX file")
    add("--pair", help="such as en-de (default: each pair that the files or their paths name)")
    add("--skip-check", action="append", default=[], metavar="CHECK", help="leave this one out")
    reading_options(add, several_files=True, scores=False)
    add("--json", action="store_true", help="write JSON")

    add = command("scoring.score", "Score a test set. The same command again resumes it.")
    input_options(add)
    add("--name", required=True, metavar="RUN")
    add("--terms", metavar="FILE", help="required and forbidden terms, as CSV, xlsx or TBX")
    add("--memory", metavar="FILE", help="earlier translations to trust, such as a TMX file")
    add("--like", metavar="RUN", help="take its settings and its models' revisions, unless given")
    add(
        "--since",
        metavar="RUN",
        help="the run of the last version: its settings, marks, terms and switches carry over, "
        "and the queue holds what has changed",
    )
    add(
        "--model",
        metavar="ID",
        help="a hub id, ID@REVISION, a folder, or none to judge the file's translations by the "
        "embedder alone (default: chosen for the pair)",
    )
    add(
        "--prompt",
        help="for T5 and chat models, with {source}, {source_language}, {target_language} "
        "and {context}",
    )
    add(
        "--context",
        type=int,
        metavar="N",
        help="give a chat or hosted model the N segments before, in the same document",
    )
    add("--endpoint", metavar="URL", help=_ENDPOINT)
    model_options(add)
    add("--pooling", choices=("mean", "cls"), help="instead of the embedder's own")
    add(
        "--similarity",
        help="any of "
        + ", ".join(f"{n} (compares {s.compares})" for n, s in SIMILARITIES.items())
        + ", or your own, as [NAME=]MODULE:FUNCTION",
    )
    add("--samples", type=int, metavar="N", help="0 is a quick pass")
    add("--draws-for", type=float, metavar="SHARE", help=_DRAWS_FOR)
    add("--temperature", type=float, metavar="T", help="of the draws (default: 1)")
    add("--top-k", type=int, metavar="K", help="draw from the K likeliest tokens")
    add("--top-p", type=float, metavar="P", help="draw from the likeliest tokens that add up to P")
    add("--epsilon", type=float, metavar="E", help="then drop rarer tokens (default: 0.02)")
    add("--beams", type=int, metavar="N", help="for the model's own translation (default: 5)")
    add("--seed", type=int, metavar="N")
    add(
        "--max-length", type=int, metavar="N", help="tokens a draw (default: 3 × the source's + 20)"
    )
    add("--precision", choices=PRECISIONS)
    add("--keep-markup", action="store_true", help="show tags and placeholders to the models")
    add("--keep-paragraphs", action="store_true", help="don't split segments into sentences")
    add("--preset", choices=("paper",), help="the S3E paper's settings")
    hardware_options(add)

    add = command("scoring.resume", "Finish a run, or add to it, without its input file.", "run")
    add("--similarity", default="", help="similarities to add")
    add("--samples", type=int, metavar="N", help="draws to have in all")
    add("--draws-for", type=float, metavar="SHARE", help=_DRAWS_FOR)
    add("--segment", type=int, action="append", metavar="N", help="draw only for the Nth segment")
    add("--endpoint", metavar="URL", help="a hosted run's own, if you haven't named it before")
    model_options(add)
    hardware_options(add)

    add = command("scoring.judge", "Add a judge's scores and findings to a run.", "run")
    add("judge", metavar="JUDGE", help=f"{', '.join(JUDGES)}, or [NAME=]MODULE:FUNCTION")
    add("--lower-is-better", action="store_true", help="if your own function gives a penalty")
    add("--model", metavar="ID", help="a hub id, a folder, or the name that the endpoint knows")
    add("--endpoint", metavar="URL", help=_ENDPOINT)
    add("--words", type=int, metavar="N", help="only the top of the queue, in source words")
    add("--share", type=float, metavar="F", help="the same, as a share of all words")
    add("--dry-run", action="store_true", help="only say what it would cost")
    add("--device", default="auto", metavar="D")

    add = command("difficulty.xmi", "Measure how hard each direction is to translate.")
    add("files", nargs="*", metavar="LANG=FILE", help="or one table with a column a language")
    add("--name", metavar="RUN", help="with no files, show this stored run")
    add("--published", action="store_true", help="show the XMI paper's figures")
    add("--model", action="append", default=[], metavar="[PAIR=]ID")
    add("--lm", action="append", default=[], metavar="self|[LANG=]ID")
    add(
        "--logprobs",
        action="append",
        default=[],
        metavar="PAIR|LANG=FILE",
        help="a sentence's natural log-probability a line, from a translator or a language model",
    )
    add("--bleu", action="store_true", help="also BLEU and chrF++ of the beam output")
    add("--limit", type=int, metavar="N")
    add("--precision", choices=PRECISIONS, help="default: exact, wherever the models fit")
    add("--device", default="auto", metavar="D")
    add("--encoding", metavar="E")
    add("--direction", metavar="PAIR", help="instead, this direction's sentences and their bits")
    add("--json", action="store_true")
