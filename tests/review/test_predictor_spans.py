"""Review's part of `test_predictors.py`."""

import json

from test_predictors import (
    TEXT,
    run,  # noqa: F401
)

from s3e_core.review.triage.workbench import Review


def test_the_spans_of_xcomet_become_findings(run, write):  # noqa: F811
    rows = [{"src": source, "mt": TEXT, "COMET": 0.9} for source in run.texts["source"]]
    rows[2]["errors"] = [
        {"text": "Das", "confidence": 0.4, "severity": "minor", "start": 0, "end": 3},
        {"text": "Haus...", "confidence": 0.6, "severity": "critical", "start": 17, "end": 23},
        {"text": "Baum", "confidence": 0.5, "severity": "major", "start": 3, "end": 8},
        "garbled",
    ]
    run.switch_checks(off=[finding.name for finding in Review(run).findings(2)])
    notes = run.label(write("out.json", json.dumps({"mt.txt": rows})), "xcomet", predictor=True)
    assert "2 of 4 error spans" in notes[1]
    assert [(f.name, f.severity, f.translation_spans) for f in Review(run).findings(2)] == [
        ("xcomet_error", "reason", ((18, 23),)),
        ("xcomet_minor", "caution", ((0, 3),)),
    ]
    assert "Critical error at “Haus…”" in run.queue(share=1)["why"][2]
