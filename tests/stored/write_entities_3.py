"""Writes `entities-3.zip` into the current folder. Run it with commit 8f5c136 on the path."""

import shutil
import tempfile

import pandas as pd
import spacy

import s3e_core

rows = [
    ("Anna met <b>Anna</b> in Bonn.", "Anna traf Ana in Bonn.", "Anna traf Anna in Bonn."),
    ("It pours.", "Es gießt.", "Es regnet in Strömen."),
]
table = pd.DataFrame(rows, columns=["source", "hypothesis", "reference"])
table["samples"] = [list(row[1:]) for row in rows]
with tempfile.TemporaryDirectory() as home:
    tagger = spacy.blank("de")
    patterns = [{"label": "PER", "pattern": name} for name in ("Anna", "Ana", "Bonn", "Strömen")]
    tagger.add_pipe("entity_ruler").add_patterns(patterns)  # type: ignore[attr-defined]
    tagger.to_disk(f"{home}/tagger")
    options = {"similarities": "entities", "ner": f"{home}/tagger", "workspace": home}
    run = s3e_core.score(table, pair="en-de", name="old", **options)
    shutil.make_archive("entities-3", "zip", run.path)
