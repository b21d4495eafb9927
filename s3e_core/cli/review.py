"""The grammar of the commands for reviewing."""

from s3e_core.cli.options import AddCommand


def declare(command: AddCommand) -> None:
    add = command("review.review", "Write the segments that a person should read first.", "run")
    add("--words", type=int, metavar="N", help="the budget, in source words")
    add("--share", type=float, metavar="F", help="the budget, as a share of all words")
    add("--measure", help="default: the saved blend, or else doubt")
    add("--alpha", type=float, metavar="A")
    add("--system", metavar="NAME", help="only this system's segments")
    add("--doc", metavar="NAME", help="only this document's segments")
    add("--skip-matches", action="store_true", help="leave out the file's 100%% matches")
    add("--include-unchanged", action="store_true", help="in a run that was scored with --since")
    add(
        "--skip-check",
        action="append",
        default=[],
        metavar="CHECK",
        help="ignore a check for this queue; `s3e checks` lists them",
    )
    add("--own-file", action="store_true", help="write your own table, corrected, not the queue")
    add(
        "-o",
        "--output",
        required=True,
        metavar="FILE",
        help="the queue as .xlsx or .csv; or your own file, folder or zip, corrected",
    )

    add = command(
        "review.marks", "Read marks back from a table, or from an edited delivery.", "run"
    )
    add(
        "file",
        metavar="FILE",
        help="a queue or audit with verdict or correction filled in; or a delivered file or zip, "
        "whose changed translations become corrections",
    )
    add("--by", metavar="NAME", help="sign the marks with this name")
    add("--overwrite", action="store_true", help="let the file's marks replace stored ones")
    add("--encoding", metavar="E", help="default: UTF-8, or as the byte-order mark says")
    add("--sheet", metavar="NAME")
    add("--json", action="store_true", help="write JSON")

    add = command(
        "review.audit", "Sample the unreviewed segments, or say how good they are.", "run"
    )
    add("--size", type=int, metavar="N", help="draw the audit, or change its size")
    add("--seed", type=int, metavar="S", help="another seed starts another audit (at first, 0)")
    add("-o", "--output", metavar="FILE", help="write the sample, as .xlsx or .csv")
    add("--json", action="store_true", help="write JSON")

    add = command("review.approve", "Approve what the audit shows to be safe to skip.", "run")
    add("--max-error", type=float, metavar="F", help="the tolerated share of wrong segments")
    add("--include-suspected", action="store_true", help="also those with a suspected error")
    add("--withdraw", action="store_true", help="take the approval back")
    add("--json", action="store_true", help="write JSON")

    add = command("review.report", "Write a report of the review, as one HTML page.", "run")
    add("-o", "--output", metavar="FILE", help="default: standard output")

    add = command("terms.terms", "Give a run its terms or its memory, or list its terms.", "run")
    add("file", nargs="?", metavar="FILE", help="CSV, xlsx or TBX, in place of the run's terms")
    add("--memory", metavar="FILE", help="earlier translations to trust, such as a TMX file")
    add(
        "--set",
        action="append",
        default=[],
        metavar="TERM=TEXT",
        help="require one; TERM= undoes it",
    )
    add("--clear", action="append", default=[], choices=("terms", "memory"))
    add("--encoding", metavar="E", help="default: UTF-8, or as the byte-order mark says")
    add("--quotes", choices=("text", "csv"), help="whether quotes are text or wrap cells")
    add("--sheet", metavar="NAME")
    add("--json", action="store_true", help="write JSON")
    add("-o", "--output", metavar="FILE", help="write the terms, as .csv or .xlsx")

    add = command("checks.checks", "Count what each check finds, or switch checks off.", "run")
    add("--off", action="append", default=[], metavar="CHECK", help="switch it off for this run")
    add("--on", action="append", default=[], metavar="CHECK", help="switch it on again")
    add("--json", action="store_true", help="write JSON")
