"""lint."""

import json
from argparse import Namespace
from collections import Counter

from s3e_core.commands.terminal import assignments, note
from s3e_core.errors import counted
from s3e_core.review import lint as linting
from s3e_core.review.findings.records import Severity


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
    tally = ", ".join(counted(counts[severity], severity) for severity in Severity)
    note(f"Checked {counted(linted.segments, 'segment')}: {tally}.")
    return int(linted.failed)
