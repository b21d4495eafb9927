"""Seconds on the server for each page to show a stored run, and to answer the α slider.

With no run, it times the Overview and its selections on the example, repeated to 20,000 segments.
"""

import argparse
import json
import os
import shutil
import statistics
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import streamlit as st
from streamlit.testing.v1 import AppTest

from benchmarks.harness import timed
from s3e_core.analysis.selection import packed
from s3e_core.config.paths import APP, EXAMPLES
from s3e_core.dashboard.frame import PAGES
from s3e_core.store import files
from s3e_core.store.manifest import read_manifest
from s3e_core.store.run import Run

SEGMENTS = 20_000


def enlarged(path: Path) -> None:
    """Write the example with its rows repeated, as distinct sources in 1,000 documents.

    The draws are not repeated, so only the Overview, which reads none, can show it.
    """
    shutil.copytree(EXAMPLES / "example", path)
    manifest, rows = read_manifest(path), np.arange(SEGMENTS)
    size = manifest.input.segments
    for name in ("segments", "scores", "torn", "map"):
        table = files.read_table(path / f"{name}.parquet").take(rows % size)
        changed = {"row": pa.array(rows, pa.int32())} if name == "scores" else {}
        if name == "segments":
            given = list(enumerate(table.to_pylist()))
            extras = (
                json.loads(row["extras"]) | {"doc": f"d{n // 20}", "year": 1990 + n % 31}
                for n, row in given
            )
            changed["extras"] = pa.array(map(json.dumps, extras))
            changed["source"] = pa.array(f"{row['source']} {n}" for n, row in given)
        for column, cells in changed.items():
            table = table.set_column(table.column_names.index(column), column, cells)
        files.write_table(path / f"{name}.parquet", table)
    for name in ("findings", "entities"):  # each of their rows names its segment
        table = files.read_table(path / f"{name}.parquet")
        listed = table.to_pylist()
        copies = (row | {"row": n} for row in listed for n in range(row["row"], SEGMENTS, size))
        table = pa.Table.from_pylist(list(copies), table.schema)
        if name == "findings":
            head = json.loads(table.schema.metadata[b"found"])
            head["parts"] = [head["parts"][row % size] for row in rows]
            table = table.replace_schema_metadata({"found": json.dumps(head)})
        files.write_table(path / f"{name}.parquet", table)
    labels = files.read_json(path / "annotations" / "labels.json")
    labels = {name: [cells[row % size] for row in rows] for name, cells in labels.items()}
    files.write_json(path / "annotations" / "labels.json", labels)
    replace(manifest, input=replace(manifest.input, segments=SEGMENTS)).write(path)


def overview() -> None:
    enlarged(path := Path(os.environ["S3E_HOME"], "runs", "large"))
    app = AppTest.from_file(APP / "app.py", default_timeout=600)
    app.query_params["run"] = "example"
    app.switch_page("pages/overview.py").run()  # it pays for the imports
    st.cache_resource.clear()
    lasso = packed(Run(path), np.random.default_rng(0).choice(SEGMENTS, 5000, replace=False))
    steps = {
        "first showing": {},
        "a lasso of 5,000": {"lasso": lasso},
        "a slice": {"slice": "kind=idiom"},
        "a search": {"search": "the"},
        "the map": {"picture": "map"},
        "a lasso on the map": {"picture": "map", "lasso": packed(Run(path), range(1400))},
    }
    for name, query in steps.items():
        app.query_params = {"run": "large"} | query
        print(f"{name:20}{timed(app.run)[0]:6.2f}")
        assert not (app.exception or app.error), [each.value for each in app.exception]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", nargs="?", help="a run in the workspace that $S3E_HOME names")
    args = parser.parse_args()
    if args.run is None:
        with tempfile.TemporaryDirectory() as os.environ["S3E_HOME"]:
            overview()
        return
    for run in ("example", args.run):  # the first round pays for the imports
        for name in PAGES:
            app = AppTest.from_file(APP / "app.py", default_timeout=600)
            app.query_params["run"] = run
            app.run().switch_page(f"pages/{name}.py")
            st.cache_resource.clear()  # so that each page opens the run itself
            first, again = timed(app.run)[0], timed(app.run)[0]
            assert not app.exception, app.exception
            line = f"{name:12} first {first:6.2f}   again {again:6.2f}"
            if any(slider.key == "widget_alpha" for slider in app.slider):
                moves = [
                    timed(app.slider("widget_alpha").set_value(a).run)[0]
                    for a in (1.0, 2.5, 4.0, 7.0, 9.0)
                ]
                line += f"   slider: median {statistics.median(moves):.2f}, worst {max(moves):.2f}"
            if run == args.run:
                print(line)


if __name__ == "__main__":
    main()
