"""Test sets with planted errors of meaning, as runs. `kind` says what each segment has.

    pip download --no-deps django==5.2.20 wagtail==8.1.1 -d WHEELS
    python -m benchmarks.planted tune --demetr FOLDER --ntrex FOLDER --wheels WHEELS

DEMETR (Karpinska et al., 2022) brings its own. NTREX's translations get gross ones. A tenth of
the strings of public German PO files, drawn at random, get the model-written errors of
`meaning_errors.tsv`, which were written before any of our models had read those strings.
"""

import argparse
import csv
import json
import random
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import polib

import s3e_core
from benchmarks import reasons_planting
from s3e_core.config.settings import LABSE
from s3e_core.store.run import Run
from s3e_core.store.workspace import Workspace
from s3e_core.text.languages import Pair
from s3e_core.text.words import differences

TRANSLATOR = "google-t5/t5-small"
HUMAN = (("en", "de"), ("en", "fr"), ("en", "zh"), ("es", "en"))
HALVES = {
    "tune": ("django/contrib/admin", "wagtail", "wagtail/images"),
    "report": ("wagtail/admin",),
}


def messages(folder: Path, catalogue: str) -> Iterator[dict[str, Any]]:
    """Those that are translated and have no plural. `kind` is sound or planted."""
    with Path(__file__).with_name("meaning_errors.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        errors = {int(row["message"]): row for row in rows if row["catalogue"] == catalogue}
    (wheel,) = folder.glob(f"{catalogue.partition('/')[0]}-*.whl")
    text = zipfile.ZipFile(wheel).read(f"{catalogue}/locale/de/LC_MESSAGES/django.po").decode()
    entries = [entry for entry in polib.pofile(text).translated_entries() if not entry.msgid_plural]
    for at, entry in enumerate(entries):
        translation = entry.msgstr
        if error := errors.get(at):
            assert error["old"] in translation, f"{wheel.name} is another version: {error}"
            translation = translation.replace(error["old"], error["new"], 1)
        kind = "planted" if error else "sound"
        yield {
            "source": entry.msgid,
            "hypothesis": translation,
            "kind": kind,
            "changed": error and error["new"],
        }


def demetr(folder: Path, half: str) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """The judge is tuned only on the kinds that it should find."""
    for path in sorted(folder.glob("*.jsonl")):
        rows = [row for row in map(json.loads, path.open(encoding="utf-8")) if row["half"] == half]
        sound = {row["source"]: row["hypothesis"] for row in rows if row["kind"] == "sound"}
        for row in rows:
            parts = differences(row["hypothesis"], sound.get(row["source"], row["hypothesis"]))
            row["changed"] = " ".join(text for text, kind in parts if kind == "added") or None
        kinds = ("sound", "negation", "antonym", "name")
        yield path.stem, [row for row in rows if half == "report" or row["kind"] in kinds]


def human(folder: Path, half: str) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    texts = reasons_planting.read(folder)
    lines = random.Random(0).sample(reasons_planting.SPLITS[half], 240)
    for at, (source, target) in enumerate(HUMAN):
        sides = (
            (texts[source][n].strip(), texts[target][n].strip()) for n in lines[at :: len(HUMAN)]
        )
        yield (
            f"{source}-{target}",
            [{"source": s, "hypothesis": t, "kind": "sound"} for s, t in sides],
        )


def gross(folder: Path, half: str) -> list[dict[str, Any]]:
    """Omissions, additions, loops and the like, in NTREX's German."""
    found = reasons_planting.errors(reasons_planting.read(folder), Pair("en", "de"), half, 60)
    kinds = {"untouched": "sound"}
    return [
        {
            "source": p.source,
            "hypothesis": p.translation,
            "kind": kinds.get(p.kind, p.kind),
            "system": p.kind,
        }
        for p in found
    ]


def runs(prefix: str) -> list[Run]:
    """Those that `main` has made, such as "tune" or "report-demetr"."""
    return [s3e_core.open_run(n) for n in sorted(Workspace.at().names()) if n.startswith(prefix)]


def kinds_of(run: Run) -> pd.Series:
    return pd.Series([extras["kind"] for extras in run.extras])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", choices=HALVES)
    for name in ("demetr", "ntrex", "wheels"):
        parser.add_argument(f"--{name}", type=Path, required=True)
    args = parser.parse_args()

    def score(name: str, pair: str, rows: list[dict[str, Any]], **settings: Any) -> None:
        s3e_core.score(
            pd.DataFrame(rows), pair=pair, name=f"{args.half}-{name}", samples=0, **settings
        )

    strings = [row for catalogue in HALVES[args.half] for row in messages(args.wheels, catalogue)]
    score("strings-translator", "en-de", strings, model=TRANSLATOR)
    score("strings-embedder", "en-de", strings, model="none")
    score("strings-labse", "en-de", strings, model="none", embedder=LABSE)
    score("gross-en-de", "en-de", gross(args.ntrex, args.half), model=TRANSLATOR)
    for pair, rows in demetr(args.demetr, args.half):
        score(f"demetr-{pair}", pair, rows, model="none")
    for pair, rows in human(args.ntrex, args.half):
        score(
            f"human-{pair}", pair, rows, model=TRANSLATOR if pair in ("en-de", "en-fr") else "none"
        )


if __name__ == "__main__":
    main()
