"""checks."""

from argparse import Namespace

import pandas as pd

from s3e_core.api import open_run
from s3e_core.commands.terminal import print_table
from s3e_core.review.checked import counts, switch, switched_off
from s3e_core.review.checks import CHECKS


def checks(args: Namespace) -> None:
    run = open_run(args.run, args.workspace)
    switch(run, off=args.off, on=args.on)
    off, found = switched_off(run), counts(run)
    rows = [
        {
            "check": name,
            "kind": "failure" if check.is_certain else "caution",
            "state": "off" if name in off else "on",
            "segments": found[name],
            "meaning": check.label,
        }
        for name, check in CHECKS.items()
    ]
    print_table(pd.DataFrame(rows), args.json)
