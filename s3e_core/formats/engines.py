"""What engines write: fairseq's output, n-best lists, and the replies to a batch of requests.

Each lists one or more entries for a source. The first is the translation.
"""

import math
import re
from collections import defaultdict
from typing import Any

from s3e_core.errors import InputError, Message, Option, counted
from s3e_core.formats.file import File, Reading, check_count
from s3e_core.formats.lines import unlimited_lines
from s3e_core.formats.table.cells import read_logprob, read_samples
from s3e_core.formats.table.columns import HeaderTest, candidates
from s3e_core.formats.table.grid import Table
from s3e_core.formats.table.nested import field

FIRST_ENTRIES = Message(
    "Only the first entry of each list is read.",
    (" If they were sampled, and are no beams, ", Option("sampled", True), " makes them draws."),
)
Row = dict[str, Any]
_FAIRSEQ = re.compile(r"([STHDP])-(\d{1,9})(?:\t(.*))?")
_NBEST = re.compile(r"(\d{1,9}) ?\|\|\|(.*)")
# Numbers or named features follow the text, which may hold the separator too.
_AFTER_TEXT = re.compile(r"\|\|\|(?=[\s\d.,e-]*+(?:\|\|\||$)|\s*+\w++[=:])")


def read_fairseq(file: File, reading: Reading, _test: HeaderTest) -> Table:
    """Its log lies among these lines. H- is divided by length, and P- is not."""
    lines: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for match in filter(None, map(_FAIRSEQ.fullmatch, unlimited_lines(file))):
        lines[int(match[2])][match[1]].append((match[3] or "").rstrip("\t"))
        check_count(file.name, len(lines))
    rows = []
    for number, own in sorted(lines.items()):
        where, texts = f"{file.name}, number {number}", own["D"] or own["H"]
        if not texts or len(set(own["S"])) > 1:
            fault = "has several sources" if texts else "has no translation"
            raise InputError(f"{where} {fault}. Give the whole output for one test set.")
        entries: list[Row] = [{"text": line.partition("\t")[2]} for line in texts]
        # The versions that write D- give base 2. Without it the base is not known.
        if reading.sampled and len(own["D"]) == len(own["P"]):
            for entry, line in zip(entries, own["P"], strict=False):
                bits = math.fsum(read_logprob(where, each) or 0 for each in line.split())
                entry["logprob"] = bits * math.log(2)
        given = {"source": own["S"], "reference": own["T"]}
        row = {role: found[0] for role, found in given.items() if found}
        rows.append({"id": number, **row, "samples": entries})
    return _with_entries(file, rows, reading)


def read_nbest(file: File, reading: Reading, _test: HeaderTest) -> Table:
    """Marian's F0 is one model's whole log-probability. The last score is normalised, or noisy."""
    lists: dict[int, list[Row]] = defaultdict(list)
    for number, line in enumerate(unlimited_lines(file), 1):
        if not line.strip():
            continue
        if not (match := _NBEST.fullmatch(line)) or match[2].count("|||") < 2:
            raise InputError(
                f"Line {number} of {file.name} is not NUMBER ||| TEXT ||| FEATURES ||| SCORE, as "
                "in an n-best list. Correct or remove it."
            )
        text, *rest = _AFTER_TEXT.split(match[2])
        scores = " ".join(rest)
        features = re.findall(r"\bF\d+= ?(\S+)", scores)
        logprob = features[0] if len(features) == 1 else None
        lists[int(match[1])].append({"text": text.strip(), "logprob": logprob})
        check_count(file.name, len(lists))
    return _with_entries(file, [{"id": n, "samples": lists[n]} for n in sorted(lists)], reading)


def with_replies(file: File, table: Table, reading: Reading) -> Table:
    """A batch's replies, which come in any order. Any other table stays as it is."""
    if not (table.rows and all("custom_id" in row for row in table.rows)):
        return table
    rows = [row | {"id": row["custom_id"]} for row in table.rows]
    choices = [field(row, "response.body.choices") for row in rows]
    if not any(choices):
        is_test_set = candidates("source", table.header, reading)
        return table if is_test_set else Table(rows, [], counts_lines=True)
    for row, own in zip(rows, choices, strict=True):
        row["samples"] = [
            {
                "text": str(field(choice, "message.content") or field(choice, "text") or ""),
                "logprobs": field(choice, "logprobs"),
            }
            for choice in (own if isinstance(own, list) else ())
        ]
    return _with_entries(file, rows, reading)


def _with_entries(file: File, rows: list[Row], reading: Reading) -> Table:
    lists = [row.pop("samples") for row in rows]
    for row, entries in zip(rows, lists, strict=True):
        row["hypothesis"] = entries[0]["text"] if entries else ""
        if reading.sampled:
            row["samples"] = read_samples(f"{file.name}, number {row['id']}", entries)
    notes: list[str] = [FIRST_ENTRIES] * (not reading.sampled and max(map(len, lists)) > 1)
    if failed := [row["id"] for row, own in zip(rows, lists, strict=True) if not own]:
        said = f"In {file.name}, {counted(len(failed), 'request')} failed, first '{failed[0]}'."
        notes.append(f"{said} Their translations are blank.")
    return Table(rows, notes, counts_lines=True)
