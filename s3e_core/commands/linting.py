"""lint."""

import json
from argparse import Namespace
from collections import Counter

from s3e_core.api import linting
from s3e_core.commands.terminal import assignments, note
from s3e_core.records import Severity


def lint(args: Namespace) -> int:
    linted = linting.lint(
        args.paths,
        columns=dict(assignments(args.column, "ROLE=NAME")),
        encoding=dict(assignments(args.encoding or (), "[FILE=]E", key_optional=True)),
        memory=args.memory,
        skip_checks=args.skip_check,
        **{n: getattr(args, n) for n in ("hypothesis", "terms", "pair", "quotes", "sheet")},
    )
    note(*linted.notes)
    if args.json:
        print(
            json.dumps([each._asdict() for each in linted.problems], indent=1, ensure_ascii=False)
        )
    for problem in () if args.json else linted.problems:
        print(problem)
    counts = Counter(problem.severity for problem in linted.problems)
    tally = ", ".join(f"{counts[severity]:,} {severity}(s)" for severity in Severity)
    note(f"Checked {linted.segments:,} segment(s): {tally}.")
    return int(linted.failed)
