"""The grammar of the commands for reviewing."""

from s3e_core.cli.options import Command


def declare(command: Command) -> None:
    add = command("review.review", "Write the segments that a person should read first.", "run")
    add("--words", type=int, metavar="N", help="the budget, in source words")
    add("--share", type=float, metavar="F", help="the budget, as a share of all words")
    add("--measure", help="default: the saved blend, or else doubt")
    add("--alpha", type=float, metavar="A")
    add("-o", "--output", required=True, metavar="FILE", help=".xlsx, .csv or, from XLIFF, .xlf")
