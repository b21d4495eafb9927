"""The grammar of the command for a run's checks."""

from s3e_core.cli.options import Command


def declare(command: Command) -> None:
    add = command("checks.checks", "Count what each check finds, or switch checks off.", "run")
    add("--off", action="append", default=[], metavar="CHECK", help="switch it off for this run")
    add("--on", action="append", default=[], metavar="CHECK", help="switch it on again")
    add("--json", action="store_true", help="write JSON")
