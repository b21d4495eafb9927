"""Seconds on the server for each page to show a stored run, and to answer the α slider."""

import argparse
import statistics

import streamlit as st
from streamlit.testing.v1 import AppTest

from benchmarks.harness import timed
from s3e_core.config.paths import APP
from s3e_core.dashboard.frame import PAGES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", help="a run in the workspace that $S3E_HOME names")
    args = parser.parse_args()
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
