"""Reading what earlier formats stored. Each step is made in memory: opening a run never writes.

The manifest and each part state their own format, so a resumed run may hold parts of several.
Format 1 lists no columns, has blank ones for the similarities that it didn't use, and keeps an
original only of XLIFF. Format 2 keeps one original, and has each row's reasons in its part.
Format 3 may hold draws that were made from a short list of tokens, which is wrong for many models.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from s3e_core.errors import StoreError

Fields = dict[str, Any]


class Migration(NamedTuple):
    manifest: Callable[[Fields, Path], Fields]
    part: Callable[[pa.Table], pa.Table]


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


def _part_from_1(part: pa.Table) -> pa.Table:
    """A scoring part of format 1 has every similarity's columns, and lists those that it filled."""
    if "similarities" not in part.column_names:
        return part
    unfilled = {"embedding", "chrf", "entities"} - set(part["similarities"][0].as_py())
    blank = {c for name in unfilled for c in (*_columns_of_1(name), f"distance_{name}")}
    return part.select([c for c in part.column_names if c not in (*blank, "similarities")])


def originals_from_2(original: Fields | None, name: str) -> list[Fields]:
    return [original | {"name": name}] if original else []


def _manifest_from_2(fields: Fields, _folder: Path) -> Fields:
    """Format 2 keeps one original at most, and doesn't state where its draws are from."""
    given = dict(fields["input"])
    given["originals"] = originals_from_2(given.pop("original", None), given.get("name", ""))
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
    }
    if is_reshaped and fields["draws"] in ("local", "hosted"):
        fields = fields | {"estimator": "x"}
    return added | fields


_FROM = {
    1: Migration(_manifest_from_1, _part_from_1),
    2: Migration(_manifest_from_2, lambda part: part),
    3: Migration(_manifest_from_3, lambda part: part),
}
FORMAT = len(_FROM) + 1


def manifest(fields: Fields, folder: Path) -> Fields:
    stored = fields.pop("format")
    if stored > FORMAT:
        raise StoreError(
            f"The run '{folder.name}' has format {stored}, and this version reads up "
            f"to {FORMAT}. Upgrade s3e-dashboard to open it."
        )
    for number in range(stored, FORMAT):
        fields = _FROM[number].manifest(fields, folder)
    return fields


def stamped(part: pa.Table) -> pa.Table:
    """A resumed run may hold parts of several formats, so each states its own."""
    return part.replace_schema_metadata({"format": str(FORMAT)})


def part(table: pa.Table) -> pa.Table:
    for number in range(int((table.schema.metadata or {}).get(b"format", 1)), FORMAT):
        table = _FROM[number].part(table)
    return table


def syntax_from_2(extras: Fields) -> str:
    """Format 2 has a PO message's flags among its extras.

    It lacks the plural source that a plural form is read against, so those get no syntax.
    """
    flags = "" if "plural_numbers" in extras else str(extras.get("po_flags", ""))
    return " ".join(flag for flag in flags.split() if flag.endswith("-format"))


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


def findings_from_2(reasons: list[list[Fields] | None]) -> tuple[Fields, list[Fields]]:
    """Format 2 has each row's reasons in its part. Gives their finders' versions, and them."""
    rows = [
        {
            "finder": reason["name"],
            "row": row,
            "finding": reason | {"label": _REASONS_OF_2[reason["name"]], "severity": "reason"},
        }
        for row, held in enumerate(reasons)
        for reason in held or ()
        if reason["name"] in _REASONS_OF_2
    ]
    return dict.fromkeys(_REASONS_OF_2, 1), rows
