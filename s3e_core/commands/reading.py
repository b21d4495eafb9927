"""inspect, and the reading of a test set that it shares with score."""

import json
from argparse import Namespace
from dataclasses import asdict

from s3e_core.api.reading import read_test_set
from s3e_core.commands.terminal import assignments, note
from s3e_core.records.flags import Flag
from s3e_core.records.test_set import Corpus

_READ_OPTIONS = (
    "hypothesis reference quality systems pair quotes sheet header lower_is_better own_output limit"
)


def read(args: Namespace) -> Corpus:
    columns = dict(assignments(args.column, "ROLE=NAME"))
    options = {name: getattr(args, name) for name in _READ_OPTIONS.split()}
    encodings = dict(assignments(args.encoding or (), "[FILE=]E", key_optional=True))
    corpus = read_test_set(args.file, columns=columns, encoding=encodings, **options)
    note(*corpus.notes)
    return corpus


def inspect(args: Namespace) -> None:
    for segment in read(args).segments:
        row = {name: value for name, value in asdict(segment).items() if value is not None}
        extras = row.pop("extras")
        origin = {
            name: row.pop(name) for name in ("file", "key", "note", "syntax", "plural_source")
        }
        row |= {f"{name}_input" if name in row else name: value for name, value in extras.items()}
        row |= {name: value for name, value in origin.items() if value and name not in row}
        if not segment.source.strip():
            row["flags"] = Flag.BLANK
        print(json.dumps(row, ensure_ascii=False))
