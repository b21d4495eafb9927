"""checks."""

from argparse import Namespace

import pandas as pd

from s3e_core import open_run
from s3e_core.commands.terminal import print_table
from s3e_core.review.findings.switches import kinds, switch, switched_off


def checks(args: Namespace) -> None:
    run = open_run(args.run, args.workspace)
    switch(run, off=args.off, on=args.on)
    off = switched_off(run)
    rows = [
        {
            "check": name,
            "kind": str(kind.severity),
            "state": "off" if name in off else "on",
            "segments": kind.segments,
            "meaning": kind.label,
        }
        for name, kind in kinds(run).items()
    ]
    print_table(pd.DataFrame(rows), args.json)
