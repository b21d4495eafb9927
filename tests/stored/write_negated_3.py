"""Writes `negated-3.*` into the current folder. Run it with commit 8f5c136 on the path."""

import json
import shutil
import tempfile
from pathlib import Path

import s3e_core

WORDS = "Haus Baum Hund Katze Auto Tisch Stuhl Buch Fenster Garten Wasser Brot".split()
rows = [
    {
        "source": f"Thing number {at}.",
        "hypothesis": f"Das {word}.",
        "samples": [f"Das {word}."] * (13 - at) + [f"Ein {other}." for other in WORDS[:at]],
        "quality": at / 10,
    }
    for at, word in enumerate(WORDS)
]
given = Path("negated-3.jsonl")
given.write_text("".join(json.dumps(row) + "\n" for row in rows))
with tempfile.TemporaryDirectory() as home:
    options = {"pair": "en-de", "name": "old", "similarities": "chrf", "workspace": home}
    run = s3e_core.score(s3e_core.read_test_set(given, lower_is_better=True), **options)
    shutil.make_archive("negated-3", "zip", run.path)
    print(s3e_core.evaluate(run).table.set_index("measure")["spearman"].to_dict())
