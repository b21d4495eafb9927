"""Reading what earlier formats stored, so that all other code sees only the present one.

Each step is made in memory: opening a run never writes. Resuming rewrites the manifest and adds
parts, so a run may hold files of several formats. `draws.py` has the steps that need the whole run,
and `tables.py` the one that reads its input again.
"""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import pyarrow as pa

from s3e_core.config.settings import DEFAULT_JUDGE
from s3e_core.errors import StoreError
from s3e_core.store import files, schema

FORMAT = 4
Fields = dict[str, Any]


def _columns_of_1(similarity: str) -> list[str]:
    own = {"embedding": ["source_distance"], "entities": ["entity_recall"]}.get(similarity, [])
    return [f"{kind}_{similarity}_{e}" for kind in ("s3e", "sss") for e in ("xhat", "x")] + own


def _manifest_from_1(fields: Fields, folder: Path) -> Fields:
    """Format 1 lists no columns, and keeps an original only of XLIFF."""
    if fields["kind"] == "xmi":
        return fields
    columns = """surprisal_total surprisal_mean token_entropy_total token_entropy_mean
        sequence_entropy sample_surprisal_mean sample_token_entropy_mean""".split()
    columns += [c for name in fields["settings"]["similarities"] for c in _columns_of_1(name)]
    original = {"format": "xliff", "options": {}} if (folder / "original").exists() else None
    return fields | {"columns": columns, "input": fields["input"] | {"original": original}}


def _manifest_from_2(fields: Fields, _folder: Path) -> Fields:
    """Format 2 keeps one original at most, and doesn't state where its draws are from."""
    given = dict(fields["input"])
    original = given.pop("original", None)
    given["originals"] = [original | {"name": given.get("name", "")}] if original else []
    fields = fields | {"input": given}
    if fields["kind"] == "xmi":
        return fields
    settings = fields["settings"]
    if "model" in fields["models"]:
        draws = "hosted" if settings.get("endpoint") else "local"
    else:
        draws = "none" if settings["model"] == "none" else "supplied"
    if draws == "local":  # it records a temperature, but never applied one
        settings = settings | {"temperature": 1.0}
    return fields | {"draws": draws, "settings": settings, "last_stale_part": 0}


# The starts of the names by which format 3 knew label-smoothed models, by their vocabularies.
_SMOOTHED_IN_3 = {
    60_000: ("opus-mt-", "opus-tatoeba-"),
    128_000: ("m2m100",),
    256_000: ("nllb-200",),
}


def _manifest_from_3(fields: Fields, folder: Path) -> Fields:
    """Format 3 states no smoothing, and may name estimator X̂ for draws that it doesn't suit.

    It doesn't state the device either, so draws count as stale if a processor would have used the
    short list for them.
    """
    if fields["kind"] == "xmi":
        return fields
    settings, name = fields["settings"], Path(fields["models"].get("model", {}).get("id", "")).name
    neutral = {"temperature": 1, "top_k": 0, "top_p": 1}
    is_reshaped = any(settings.get(option, plain) != plain for option, plain in neutral.items())
    is_fast = fields["draws"] == "local" and settings["precision"] == "fast"
    is_stale = is_fast and settings["epsilon"] >= 2 / 256 and not is_reshaped
    parts = (int(part.stem) for part in folder.glob("parts/[0-9]*.parquet") if is_stale)
    size = next((size for size, starts in _SMOOTHED_IN_3.items() if name.startswith(starts)), None)
    added: Fields = {
        "last_stale_part": max(parts, default=0),
        "smoothing": {"epsilon": 0.1, "vocabulary": size} if size else {},
        "is_smoothing_measured": False,
    }
    if is_reshaped and fields["draws"] in ("local", "hosted"):
        fields = fields | {"estimator": "x"}
    if (settings.get("judge") or "").lower() == "entailment":  # its name for the default one
        fields = fields | {"settings": settings | {"judge": DEFAULT_JUDGE}}
    if "ner" in fields["models"]:  # its entities, S3E and recall are of all that the tagger marked
        fields = fields | {"settings": fields["settings"] | {"names": "raw"}}
    given = fields["input"] | {"originals": list(map(_with_options, fields["input"]["originals"]))}
    return added | fields | {"input": _with_fingerprint(given, folder)}


def _with_options(original: Fields) -> Fields:
    """An input file's description, stating what its reader settled without asking.

    Format 1 splits every XLIFF unit as its source is split. Format 3 notes a table's delimiter only
    where its quotes were text.
    """
    options = original["options"]
    if original["format"] == "xliff":
        options = {"always_split": True} | options
    if original["format"] in ("csv", "tsv") and "bare_delimiter" in options:
        quotes = "text" if options["bare_delimiter"] else "csv"
        options = options | {"reading": options["reading"] | {"quotes": quotes}}
    return original | {"options": options}


def _with_fingerprint(given: Fields, folder: Path) -> Fields:
    """A run that was begun in format 1 has no fingerprints, but may keep its original."""
    if given.get("fingerprints") or not (original := folder / "original").exists():
        return given
    from s3e_core.formats.file import fingerprint

    return given | {"fingerprints": [fingerprint(original.read_bytes())]}


def manifest(fields: Fields, folder: Path) -> Fields:
    stored = fields.pop("format")
    if stored > FORMAT:
        raise StoreError(
            f"The run '{folder.name}' has format {stored}, and this version reads up "
            f"to {FORMAT}. Upgrade s3e-dashboard to open it."
        )
    steps = {1: _manifest_from_1, 2: _manifest_from_2, 3: _manifest_from_3}
    for number in range(stored, FORMAT):
        fields = steps[number](fields, folder)
    return fields


def stamped(part: pa.Table) -> pa.Table:
    """The part, stating the present format."""
    return part.replace_schema_metadata({"format": str(FORMAT)})


def read_part(path: Path, columns: Collection[str] | None = None) -> pa.Table:
    """Those of `columns` that it has. Or all of a scoring part, with nulls for those it lacks."""
    part = files.read_table(path, columns and [*columns, "similarities"])
    if "similarities" in part.column_names:  # format 1 has the columns of all, and lists the filled
        unfilled = {"embedding", "chrf", "entities"} - set(part["similarities"][0].as_py())
        blank = {c for name in unfilled for c in (*_columns_of_1(name), f"distance_{name}")}
        part = part.select([c for c in part.column_names if c not in (*blank, "similarities")])
    for column in () if columns else schema.part_schema(()):
        if column.name not in part.column_names:
            part = part.append_column(column, pa.nulls(len(part), column.type))
    return part


def segments(table: pa.Table, columns: dict[str, str]) -> pa.Table:
    """Format 3 states no direction. It negates scores instead, and notes that among `columns`."""
    if schema.BETTER in (table.schema.metadata or {}):
        return table
    if "syntax" not in table.column_names:
        syntax = list(map(_syntax_from_2, schema.extras_from(table)))
        table = table.append_column("syntax", pa.array(syntax, pa.string()))
    was_negated = "negated" in columns
    return schema.with_direction(schema.negated(table) if was_negated else table, was_negated)


def _syntax_from_2(extras: Fields) -> str:
    """Format 2 has a PO message's flags among its extras.

    It lacks the plural source that a plural form is read against, so those get no syntax.
    """
    flags = "" if "plural_numbers" in extras else str(extras.get("po_flags", ""))
    return " ".join(flag for flag in flags.split() if flag.endswith("-format"))


def shared_alpha(tuning: Fields) -> float | None:
    """Format 2 saves one α, which holds for each similarity that has none of its own."""
    return tuning.get("alpha")


_REASONS_OF_2 = {
    "wrong_language": "Wrong language",
    "unrelated": "Unrelated to the source",
    "omission": "Something left out",
    "repetition": "Words repeated",
    "chatter": "Comment by the engine",
    "addition": "Something added",
    "negation": "Negation changed",
    "rival_meanings": "Rival meanings",
}


def findings(parts: list[str | None], reasons: list) -> tuple[Fields, list[Fields]]:
    """Format 2 has each row's reasons in its part. Only rows that have them count as looked at."""
    rows = [
        {
            "finder": reason["name"],
            "row": row,
            "finding": reason | {"label": _REASONS_OF_2[reason["name"]], "severity": "reason"},
        }
        for row, listed in enumerate(reasons)
        for reason in listed or ()
        if reason["name"] in _REASONS_OF_2
    ]
    read = [None if listed is None else part for part, listed in zip(parts, reasons, strict=True)]
    return {"parts": read, "versions": dict.fromkeys(_REASONS_OF_2, 1)}, rows
