"""terms."""

from argparse import Namespace

from s3e_core import open_run
from s3e_core.commands.terminal import assignments, note, print_table, write
from s3e_core.errors import InputError
from s3e_core.formats.export import export, format_of
from s3e_core.formats.file import File, Reading
from s3e_core.review.api import store_findings
from s3e_core.review.terms.editing import describe, read_given, set_term, terms_table


def terms(args: Namespace) -> None:
    run = open_run(args.run, args.workspace)
    reading = Reading(encoding=args.encoding, sheet=args.sheet, quotes=args.quotes)
    paths, picked = {"terms": args.file, "memory": args.memory}, assignments(args.set, "TERM=TEXT")
    if both := [kind for kind in args.clear if paths[kind]]:
        raise InputError(f"A file replaces the run's {both[0]}. Leave out --clear, or the file.")
    files = dict.fromkeys(args.clear) | {k: File.open(path) for k, path in paths.items() if path}
    read = {kind: read_given(kind, file, run.pair, reading) for kind, file in files.items()}
    for kind, given in read.items():
        run.annotations.save(kind, given.fields)
        note(*given.notes)
    for source, translation in picked:
        set_term(run, source, translation or None)
    if read or picked:
        store_findings(run)
    table = terms_table(run)
    if args.output:
        write(export(table, format_of(args.output)), args.output)
    elif args.json or not (read or picked or table.empty):
        print_table(table, args.json)
    note(describe(run))
