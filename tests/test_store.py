import errno
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import drawn_rows, wait_for

import s3e_core
from s3e_core.config.paths import EXAMPLES
from s3e_core.config.settings import Settings
from s3e_core.errors import S3EError, StoreError
from s3e_core.pipeline.jobs import Job
from s3e_core.pipeline.scoring import ScoringSpec
from s3e_core.records.draws import Compared, Decoded, Draws, Output
from s3e_core.records.test_set import Sample, Segment
from s3e_core.store import archive, schema
from s3e_core.store.manifest import read_manifest
from s3e_core.store.workspace import Workspace
from s3e_core.text.languages import Pair

FIXTURES = Path(__file__).parent / "stored"
NUMBER = st.floats(-50, 0)
TEXT = st.text(max_size=8)
DECODED = st.builds(
    Decoded,
    text=TEXT,
    tokens=st.lists(st.integers(0, 9), max_size=3).map(tuple),
    logprob=st.none() | NUMBER,
)


@pytest.mark.slow
@given(
    st.lists(
        st.builds(
            Segment,
            id=TEXT,
            source=TEXT,
            hypothesis=st.none() | TEXT,
            quality=st.none() | NUMBER,
            extras=st.dictionaries(TEXT, TEXT | NUMBER | st.none(), max_size=2),
            samples=st.none()
            | st.tuples(st.builds(Sample, TEXT, st.integers(1, 9), st.none() | NUMBER)),
        ),
        max_size=4,
    )
)
def test_segments_round_trip(segments):
    assert schema.segments_from(schema.segments_table(segments)) == tuple(segments)


@given(
    st.lists(DECODED, max_size=5),
    st.lists(st.tuples(st.none() | DECODED, st.none() | TEXT), min_size=1, max_size=3),
)
def test_a_source_round_trips(drawn, sides):
    outputs = tuple(
        Output(row=4 + at, hypothesis=h, reference=r) for at, (h, r) in enumerate(sides)
    )
    record = Compared(draws=Draws.of(drawn), outputs=outputs)
    record.distances["chrf"] = np.random.default_rng(0).random((len(record.texts),) * 2, np.float32)
    part = pa.Table.from_pylist(
        schema.part_rows(record, [{}] * len(outputs)), schema.part_schema(["chrf"])
    )
    back = schema.compared_from(part)[4]
    assert (back.draws, back.outputs) == (record.draws, record.outputs)
    np.testing.assert_array_equal(back.distances["chrf"], record.distances["chrf"])


def test_runs_of_format_1_still_open():
    table = s3e_core.open_run(FIXTURES / "score-1").table(alpha=2)
    expected = pd.read_json(FIXTURES / "score-1.jsonl", lines=True, dtype=False, precise_float=True)
    pd.testing.assert_frame_equal(table[expected.columns], expected, check_dtype=False)
    assert len(s3e_core.open_run(FIXTURES / "score-1").compared(0).draws.picks) == 8
    xmi = s3e_core.open_xmi(FIXTURES / "xmi-1").table["xmi"].tolist()
    assert xmi == pytest.approx(json.loads((FIXTURES / "xmi-1.json").read_text()))


def test_a_newer_format_is_refused(s3e, scored):
    run = scored(drawn_rows(1))
    (run.path / "manifest.json").write_text(json.dumps({"format": 99}))
    assert s3e("export", "run").refused("format 99", "Upgrade")
    assert "format 99" in s3e("runs").out


def test_a_damaged_part_is_named_and_computed_again(s3e, scored):
    run = scored(drawn_rows(20))
    before, part = run.table(1.1), run.path / "parts" / "000002.parquet"
    data = bytearray(part.read_bytes())
    data[len(data) // 3] ^= 0xFF
    part.write_bytes(data)
    assert s3e("export", "run", "--alpha", 1.1).refused("000002.parquet", "s3e resume")
    assert "damaged part" in s3e("resume", "run").err
    assert [path.read_bytes() for path in run.path.glob("damaged/000002*")] == [data]
    pd.testing.assert_frame_equal(s3e_core.open_run("run").table(1.1), before)


def test_a_damaged_cache_entry_is_computed_again(home):
    cache = Workspace.at().cache
    assert cache.through("scope", ["a", "a"], lambda new: [len(new)]) == [1, 1]
    (entry,) = home.glob("cache/*/*")
    entry.write_bytes(entry.read_bytes()[:-3])
    assert cache.through("scope", ["a"], lambda new: [7]) == [7]


def test_a_full_disk_keeps_finished_work(scored, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(StoreError, match=r"No space left.*Free some space"):
        scored(
            drawn_rows(20),
            progress=lambda step: step.done and monkeypatch.setattr("os.fsync", full),
        )
    partial = s3e_core.open_run("run")
    assert partial.done == 8
    assert partial.table()["flags"].str.contains("not_scored_yet").sum() == 12
    monkeypatch.setattr("os.fsync", lambda _: None)
    assert scored(drawn_rows(20)).finished


def test_two_writers_cannot_share_a_run(scored):
    with Workspace.at().lock("run"), pytest.raises(StoreError, match="Another process"):
        scored(drawn_rows(1))


def test_a_packed_run_opens_elsewhere_with_its_annotations(s3e, scored, tmp_path):
    run = scored(drawn_rows(3))
    run.annotations.save("tuning", {"alpha": 2.5})
    s3e("pack", "run", "-o", tmp_path / "moved.zip")
    assert s3e("import", tmp_path / "moved.zip", "--workspace", tmp_path / "other").status == 0
    pd.testing.assert_frame_equal(
        s3e_core.open_run("moved", tmp_path / "other").table(), run.table(2.5)
    )
    assert s3e("delete", "run").status == 0
    assert s3e("export", "run").refused("no run 'run'")


@pytest.mark.parametrize("member", ["../outside.json", "/manifest.json", "manifest.json"])
def test_an_archive_that_is_no_run_leaves_nothing(home, member):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as packed:
        packed.writestr(member, '{"format": 1}')
    with pytest.raises(S3EError, match="Can't import"):
        archive.unpack(buffer, "bad", Workspace.at())
    assert not list(home.parent.rglob("*.json"))


@pytest.mark.slow
def test_jobs_queue_and_a_dead_worker_can_be_resumed(write, home):
    from filelock import FileLock

    job, corpus = (
        Job(Workspace.at(), "job"),
        s3e_core.read_test_set(write("in.jsonl", drawn_rows(3))),
    )
    (home / "jobs").mkdir(parents=True)
    with FileLock(home / "jobs" / ".queue.lock"):
        job.start(ScoringSpec(corpus, Pair("en", "de"), Settings(similarities=("chrf",))))
        assert job.status().state == "queued"
        psutil.Process(json.loads((job.path / "process.json").read_text())[0]).kill()
        assert "resume it" in wait_for(lambda: job.status().error)
        job.retry()
        job.cancel()
        assert job.status().state == "cancelled"
    job.retry()
    wait_for(lambda: job.status().state == "done")
    assert s3e_core.open_run("job").finished


@pytest.mark.parametrize(
    ("option", "value", "rule"),
    [
        ("samples", "many", "be a count"),
        ("beams", 5.0, "be a count, from 1 to 64"),
        ("epsilon", float("nan"), "be at least 0 and below 1"),
        ("keep_markup", "no", "be a valid boolean"),
        ("prompt", "Translate", "contain {source}"),
        ("endpoint", "https://host/v1?key=secret", "be an http(s) URL with no key in it"),
    ],
)
def test_a_wrong_setting_is_refused_by_its_name(option, value, rule):
    with pytest.raises(S3EError) as refused:
        Settings(**{option: value})
    assert f"`{option}=` must {rule}" in str(refused.value)
    assert refused.value.__cause__ is None


@pytest.mark.parametrize(
    ("section", "name", "value"), [("input", "segments", "few"), ("settings", "sample", 8)]
)
def test_a_damaged_manifest_names_its_faulty_field(tmp_path, section, name, value):
    fields = json.loads((EXAMPLES / "example" / "manifest.json").read_text("utf-8"))
    fields[section][name] = value
    (tmp_path / "manifest.json").write_text(json.dumps(fields))
    with pytest.raises(StoreError, match=f"is damaged .{section}.{name}: "):
        read_manifest(tmp_path)


def test_default_settings_are_made_without_pydantic():
    program = (
        "import sys, s3e_core.config.settings as s; s.Settings(); exit('pydantic' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
