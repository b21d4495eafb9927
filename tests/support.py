"""What several test files need, beside fixtures."""

import json
import os
import shutil
import socket
import time
import urllib.request
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from s3e_core.config.paths import APP, EXAMPLES
from s3e_core.errors import ModelError
from s3e_core.runtime.hub import resolve

HAS_REVIEW = find_spec("s3e_core.review") is not None
INPUTS = Path(__file__).parent / "inputs"


def unavailable(reason):
    """A laptop may lack Chromium or a connection. CI may not."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def from_hub(name):
    try:
        return resolve(name)
    except ModelError as error:
        return unavailable(f"the hub is out of reach: {error}")


def samples(*suffixes):
    """The names of those inputs that have their expected rows beside them."""
    files = (path for path in sorted(INPUTS.iterdir()) if path.suffix in suffixes)
    return [path.name for path in files if path.with_suffix(".expected.jsonl").exists()]


def assert_read_as_expected(s3e, name):
    expected = (INPUTS / name).with_suffix(".expected.jsonl")
    wanted = [json.loads(line) for line in expected.read_bytes().splitlines()]
    rows = s3e("inspect", INPUTS / name).rows
    assert [{k: row[k] for k in want} for row, want in zip(rows, wanted, strict=True)] == wanted


def drawn_rows(count, seed=0, draws=16):
    """Rows with their own draws. The more the draws scatter, the lower the quality."""
    rng = np.random.default_rng(seed)
    vocabulary = np.array("rot blau Haus Baum geht steht schnell leise Hund Katze Weg Berg".split())
    rows = []
    for number in range(count):
        noise, base = rng.uniform(0.05, 0.6), rng.choice(vocabulary, 6)
        samples = {}
        for _ in range(draws):
            changed = rng.random(6) < noise
            text = " ".join(np.where(changed, rng.choice(vocabulary, 6), base))
            entry = samples.setdefault(
                text, {"text": text, "count": 0, "logprob": -rng.uniform(3, 9)}
            )
            entry["count"] += 1
        rows.append(
            {
                "source": f"source {seed} {'x' * (number % 7 + 1)} {number}",
                "hypothesis": " ".join(base),
                "hypothesis_logprob": -rng.uniform(3, 9),
                "quality": rng.normal(-noise, 0.08),
                "samples": list(samples.values()),
            }
        )
    return rows


def partly_drawn(home, drawn):
    """The example as the run 'part', whose scores say that only its first segments have draws."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    path = shutil.copytree(EXAMPLES / "example", home / "runs" / "part")
    blanks = {"asked": 0, "draws": 0, "distinct": 0, "sequence_entropy": None, "torn": None}
    for file in (path / "scores.parquet", path / "torn.parquet"):
        table = pq.read_table(file)
        for at, field in enumerate(table.schema):
            if field.name in blanks or field.name.startswith(("s3e_", "sss_")):
                cells = table[at].to_pylist()[:drawn] + [blanks.get(field.name)] * (120 - drawn)
                table = table.set_column(at, field, pa.array(cells, field.type))
        pq.write_table(table, file)


def job_rows(count):
    """Distinct rows that pass every check, with the ids s0, s1 and so on."""
    rows = drawn_rows(count, draws=3)
    for number, row in enumerate(rows):
        name = "".join("abcdefghij"[int(digit)] for digit in str(number))
        row |= {"id": f"s{number}", "source": f"the red house stands near {name}", "quality": None}
    return rows


def page(name, /, **query):
    """A page of the dashboard, run without a browser."""
    from streamlit.components.v2.component_manager import BidiComponentManager
    from streamlit.testing.v1 import AppTest

    # Each app would read every installed package's metadata, and none holds a component of ours.
    BidiComponentManager.discover_and_register_components = lambda *_, **__: None
    app = AppTest.from_file(str(APP / "app.py"), default_timeout=120)
    app.query_params.update(query)
    app.switch_page(f"pages/{name}.py").run()
    assert not app.exception, [(e.message, e.stack_trace[-3:]) for e in app.exception]
    return app


def said(app):
    kinds = (app.markdown, app.caption, app.error, app.success, app.info, app.warning)
    return " ".join(item.value for kind in kinds for item in kind).replace("\\", "")


def dial(app):
    """What Tune α sends to the browser."""
    (sent,) = (e.proto for e in app.get("bidi_component") if e.proto.component_name == "s3e_dial")
    return json.loads(sent.json)


def assert_agree(first, second):
    pairs = [
        pair
        for row in range(len(first))
        for pair in zip(*(run.compared(row).draws.listed() for run in (first, second)), strict=True)
    ]
    matching = [(a, b) for a, b in pairs if a.tokens == b.tokens]
    assert len(matching) >= 0.999 * len(pairs)
    assert max(abs(a.logprob - b.logprob) for a, b in matching) < 1e-3


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def answers(url):
    with suppress(OSError), urllib.request.urlopen(url, timeout=2):
        return True
    return False
